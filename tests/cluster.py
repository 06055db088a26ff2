"""Real worker processes on a real broker, and what a consumer sees of them."""

import json
import re
import signal
import subprocess
import time
import uuid
from contextlib import closing
from urllib.request import urlopen

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from rumourwatch.stream.kafka.topics import ensure_topics
from rumourwatch.stream.settings import Settings
from tests.commands import BIN


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def finals(assessments):
    """Give each conversation's assessment of the highest revision, but for the post behind it."""
    ordered = sorted(assessments, key=lambda a: a["revision"])
    return {a["conversation_id"]: a | {"post_id": None} for a in ordered}


class Worker:
    def __init__(self, log, arguments):
        self.log = log
        with log.open("wb") as file:
            command = [BIN / "rumourwatch", "worker", "--metrics-port=0", *map(str, arguments)]
            self.process = subprocess.Popen(command, stdout=file, stderr=file)

    def logged(self, pattern):
        def search():
            found = re.search(pattern, self.log.read_text())
            assert found or self.process.poll() is None, self.log.read_text()
            return found

        return wait_until(search, f"{pattern!r} in {self.log}")

    @property
    def url(self):
        return self.logged(r"(http://\S+)/metrics")[1]

    def metric(self, name, **labels):
        with urlopen(f"{self.url}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)


class Cluster:
    """The topics under a fresh prefix, and their workers."""

    def __init__(self, broker, folder, partitions=4):
        self.broker, self.folder = broker, folder
        self.prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.flags = ["--broker", broker, "--prefix", self.prefix]
        self.topics = ensure_topics(
            Settings(broker=broker, prefix=self.prefix, partitions=partitions)
        )
        self.workers = []
        self._read = {}

    def start_worker(self, *flags):
        log = self.folder / f"worker-{len(self.workers)}.log"
        self.workers.append(Worker(log, [*self.flags, *flags]))
        return self.workers[-1]

    def send(self, records):
        """Publish (key, value, partition) to the posts topic."""
        with closing(KafkaProducer(bootstrap_servers=self.broker, linger_ms=20)) as producer:
            sent = [producer.send(self.topics.posts, v, k, partition=n) for k, v, n in records]
            for future in sent:
                future.get(60)

    def send_posts(self, posts):
        self.send((p.conversation_id.encode(), p.to_json(), None) for p in posts)

    def records(self, topic):
        """Give all that a topic has held so far."""
        if topic not in self._read:
            consumer = KafkaConsumer(bootstrap_servers=self.broker, auto_offset_reset="earliest")
            consumer.assign(
                [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
            )
            self._read[topic] = consumer, []
        consumer, records = self._read[topic]
        ends = consumer.end_offsets(list(consumer.assignment()))
        while any(consumer.position(place) < end for place, end in ends.items()):
            records += (r for batch in consumer.poll(200, 10_000).values() for r in batch)
        return records

    def messages(self, topic, at_least=0):
        wait_until(lambda: len(self.records(topic)) >= at_least, f"{at_least} on {topic}")
        return [json.loads(record.value) for record in self.records(topic)]

    def close(self):
        for worker in self.workers:
            worker.stop(signal.SIGKILL)
        for consumer, _ in self._read.values():
            consumer.close()
