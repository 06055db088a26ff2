"""Nothing on any topic, and no limit on one, keeps a worker from going on."""

import random
from contextlib import closing

import pytest
from kafka import KafkaProducer

from rumourwatch.inference.records import MAX_RECORD_BYTES
from rumourwatch.stream.kafka.batches import MAX_BATCH_BYTES
from rumourwatch.stream.kafka.topics import KINDS
from rumourwatch.stream.triage.events import EVENT
from tests.cluster import Cluster, wait_until
from tests.invented import edit, feed
from tests.newsroom import BRIDGE, UNRELATED, Newsroom, replies, source

ALERT_ON_ALL = "--rumour-threshold=0", "--traction=0"


@pytest.fixture
def cluster(broker, tmp_path):
    with closing(Cluster(broker.address, tmp_path, partitions=1)) as cluster:
        yield cluster


def causes(cluster, topic):
    rejects = cluster.messages(cluster.topics.rejects)
    return [reject["cause"] for reject in rejects if reject["place"]["topic"] == topic]


def test_junk_on_every_topic_is_passed(cluster, broker, reader, model):
    topics, raw = cluster.topics, cluster.add_topic("raw")
    cluster.configure([topics.posts, topics.verdicts], {"message.timestamp.type": "CreateTime"})
    flags = *ALERT_ON_ALL, "--raw-topic", raw
    cluster.send_posts([source("before", BRIDGE)])
    worker = cluster.start_worker(*flags)
    wait_until(lambda: cluster.queue() and cluster.is_triaged(), "the first alert")
    assert worker.stop() == 0

    inputs = topics.posts, raw, topics.verdicts, topics.triage
    claim_key = next(r.key for r in cluster.records(topics.triage_state) if b"claim" in r.key)
    post_key = cluster.records(topics.state)[-1].key
    signal = Newsroom(model).monitor.process([source("odd", UNRELATED[0])]).signals[0]
    without_zone = EVENT.dump_json(signal).replace(b'Z"', b'"').replace(b"2026-03", b"0001-01")
    options = {"compression_type": "zstd", "max_request_size": 2 * MAX_BATCH_BYTES}
    with closing(KafkaProducer(bootstrap_servers=cluster.broker, **options)) as producer:

        def send(topic, value, key=b"junk", **more):
            producer.send(topic, value, key, **more).get(60)

        for topic in *inputs, topics.state, topics.triage_state, topics.alerts:
            send(topic, bytes(MAX_BATCH_BYTES))
            for value in None, b"\xff", b'{"format": 1}':
                send(topic, value, b"k" * 500_000, headers=[("at", b"x" * 500_000)])
        send(topics.state, b"over a post", post_key)
        send(topics.triage_state, b'{"format": 1, "claim": 7}', claim_key, headers=[("at", b"1")])
        send(topics.triage_state, b"over the checkpoint", b'["checkpoint",""]')
        send(topics.triage, without_zone)
        send(topics.posts, replies("before", 1)[0].to_json(), timestamp_ms=-1)
        send(topics.verdicts, b'{"conversation_id": "before", "verdict": "false"}', timestamp_ms=-1)
    cluster.send([(None, b"to be damaged on disk", 0)])
    with broker.segment(topics.posts).open("r+b") as segment:
        segment.seek(-3, 2)
        segment.write(b"!")
    cluster.send([(None, source("after", UNRELATED[1]).to_json(), 0)], raw)

    worker = cluster.start_worker(*flags)
    query = "SELECT lead || ' ' || status FROM claims ORDER BY 1"
    reader.read_until(query, ["after raised", "before resolved"])
    reader.read_until("SELECT count(*) FROM posts", [3])
    for topic in inputs:
        assert "does not unpack within" in causes(cluster, topic)[0]
    assert "fails its checksum" in causes(cluster, topics.posts)[-1]
    assert "triage fails on this event" in causes(cluster, topics.triage)[-1]
    for topic in topics.state, topics.triage_state:
        assert worker.metric("rumourwatch_skipped_records_total", topic=topic) >= 4
    assert worker.process.poll() is None

    cluster.send([(b"key", b'{"format": 2}', 0)], topics.state)
    wait_until(lambda: reader.link.jobs[0]() or reader.link.trouble, "the desk to stop")
    assert "is from a later release" in reader.link.trouble


def test_the_largest_records_fit_and_smaller_limits_lose_only_what_cannot(cluster):
    topics, rng = cluster.topics, random.Random(0)

    def longest():
        """Give text that is hard to compress, and doubles when it is quoted again."""
        return "".join(rng.choices('"\\', k=MAX_RECORD_BYTES // 2 - 200))

    worker = cluster.start_worker(*ALERT_ON_ALL)
    largest = source("largest", "", permalink=longest())
    cluster.send_posts([largest, edit("largest", longest(), conversation="largest")])
    wait_until(lambda: cluster.queue() and cluster.is_triaged(), "the largest post")
    assert max(map(len, cluster.state())) > 2**20
    assert worker.metric("rumourwatch_unsent_records_total") == 0

    outputs = [getattr(topics, kind) for kind in KINDS if kind not in ("posts", "rejects")]
    cluster.configure(outputs, {"max.message.bytes": "20000"})
    posts = [source("long", rng.randbytes(30_000).hex()), *feed(30)]
    cluster.send_posts(posts)
    wait_until(cluster.is_triaged, "the worker")
    assert len(cluster.messages(topics.assessments)) == 2 + len(posts)
    assert len(cluster.state()) == 2 + len(posts) - 1
    assert worker.metric("rumourwatch_unsent_records_total") == 2
    for topic in topics.triage, topics.state:
        [cause] = causes(cluster, topic)
        assert cause.endswith("raise its max.message.bytes")
