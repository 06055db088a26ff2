"""Consumers on a real broker, ours and the copiers, each with topics of its own to be timed on."""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import quantiles
from tempfile import mkdtemp

import psutil
from kafka import TopicPartition
from kafka.admin import OffsetSpec

from rumourwatch.inference.posts import Post
from rumourwatch.stream.kafka.connection import admin_client, client_options
from rumourwatch.stream.kafka.producer import OutgoingRecord, Sender
from rumourwatch.stream.runners.settings import Settings
from tests.cluster import Cluster, wait_until
from tests.invented import post

COPIERS = Path(__file__).parent / "copiers"
PARTITIONS = Settings.model_fields["partitions"].default
_TICK_SECONDS = 0.005


class Consumer:
    """Processes that write one record to the assessments topic for each post."""

    def __init__(self, cluster: Cluster, processes: Sequence[subprocess.Popen]) -> None:
        self.cluster, self._processes = cluster, [psutil.Process(p.pid) for p in processes]
        self._due = 0
        self._publish([post("up", conversation="up")])
        self._catch_up()

    def work_through(self, posts: Sequence[Post]) -> tuple[float, float]:
        """Give the posts for each CPU-second and each second, from a backlog until all is quiet."""
        for process in self._processes:
            process.suspend()
        self._publish(posts)
        began, used = time.monotonic(), self._cpu()
        for process in self._processes:
            process.resume()
        ended = self._catch_up()
        return len(posts) / (self._cpu() - used), len(posts) / (ended - began)

    def latency(self, posts: Sequence[Post], rate: float) -> tuple[float, float]:
        """Give the median and 99th percentile in milliseconds, by the broker's stamps."""
        self._publish(posts, rate)
        self._catch_up()
        came, went = (
            {_post_of(record.value): record.timestamp for record in self.cluster.records(topic)}
            for topic in (self.cluster.topics.posts, self.cluster.topics.assessments)
        )
        ids = ((post.conversation_id, post.id) for post in posts)
        percentiles = quantiles([went[id] - came[id] for id in ids], n=100)
        return percentiles[49], percentiles[98]

    def _publish(self, posts: Sequence[Post], rate: float = float("inf")) -> None:
        topic = self.cluster.topics.posts
        sender = Sender(client_options(self.cluster.settings), self.cluster.topics.rejects)
        records = [OutgoingRecord(topic, p.conversation_id.encode(), p.to_json()) for p in posts]

        async def publish() -> None:
            await sender.send(records[:1])
            began, sent = time.monotonic(), 1
            while sent < len(records):
                await asyncio.sleep(_TICK_SECONDS)
                due = max(int(min((time.monotonic() - began) * rate, len(records))), sent)
                await sender.send(records[sent:due])
                sent = due
            await sender.close()

        asyncio.run(publish())
        self._due += len(posts)

    def _catch_up(self) -> float:
        """Wait for every output and then for triage to fall idle, and say when that was."""
        places = [TopicPartition(self.cluster.topics.assessments, n) for n in range(PARTITIONS)]
        with admin_client(self.cluster.settings) as admin:

            def written() -> int:
                ends = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
                return sum(end.offset for end in ends.values())

            wait_until(lambda: written() >= self._due, "the last output", 600)
        while True:
            ended, used = time.monotonic(), self._cpu()
            time.sleep(0.4)
            if self._cpu() - used < 0.04:
                return ended

    def _cpu(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._processes)


def _post_of(value: bytes) -> tuple[str, str]:
    fields = json.loads(value)
    return fields["conversation_id"], fields.get("post_id") or fields["id"]


@contextmanager
def workers(broker: str, scratch: Path, count: int = 1, *flags: str) -> Iterator[Consumer]:
    """Start workers, and wait until they have shared out the partitions."""
    with closing(Cluster(broker, Path(mkdtemp(dir=scratch)), PARTITIONS)) as cluster:
        started = [cluster.start_worker(*flags) for _ in range(count)]
        for worker in started:
            worker.logged(rf"Assigned partitions \[\d+(, \d+){{{PARTITIONS // count - 1}}}\]")
            worker.wait_until_ready()
        yield Consumer(cluster, [worker.process for worker in started])


@contextmanager
def copier(broker: str, scratch: Path, quix_python: Path | None = None) -> Iterator[Consumer]:
    """Start Faust's copier or, given the Python that has it, Quix Streams'."""
    command = [sys.executable, COPIERS / "with_faust.py", "-q", "worker", "--without-web"]
    if quix_python:
        command = [quix_python.absolute(), COPIERS / "with_quix.py"]
    with closing(Cluster(broker, scratch, PARTITIONS)) as cluster:
        copy = {"COPY": f"{broker} {cluster.topics.posts} {cluster.topics.assessments}"}
        with (
            (scratch / "copiers.log").open("ab") as log,
            subprocess.Popen(
                command, env=os.environ | copy, cwd=scratch, stdout=log, stderr=log
            ) as process,
        ):
            try:
                yield Consumer(cluster, [process])
            finally:
                process.kill()
