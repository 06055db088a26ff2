"""Kafka as other people use it: with compression, transactions and short retention."""

import json
from contextlib import closing

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaTimeoutError, TopicAuthorizationFailedError, UnsupportedVersionError

from rumourwatch.stream.kafka.connection import admin_client, describe
from rumourwatch.stream.kafka.topics import KINDS
from rumourwatch.stream.messages import to_json
from rumourwatch.stream.triage.events import EVENT, Tick
from tests.cluster import Cluster, wait_until
from tests.newsroom import BRIDGE, UNRELATED, Newsroom, replies, source

ALERT_ON_ALL = "--rumour-threshold=0", "--traction=0"
CODECS = {"gzip": 1, "snappy": 2, "lz4": 3, "zstd": 4}


@pytest.fixture
def cluster(broker, tmp_path):
    with closing(Cluster(broker.address, tmp_path, partitions=2)) as cluster:
        yield cluster


def verdict(id, finding):
    return json.dumps({"conversation_id": id, "verdict": finding}).encode()


def findings(cluster):
    alerts = cluster.queue().values()
    return {a["conversation_id"]: a["verdict"] and a["verdict"]["verdict"] for a in alerts}


def codecs_in(segment):
    data, at, found = segment.read_bytes(), 0, set()
    while at < len(data):
        found.add(data[at + 22] & 7)
        at += 12 + int.from_bytes(data[at + 8 : at + 12])
    return found


def test_every_codec_is_read_on_every_topic(cluster, broker, reader):
    """The broker packs each topic's batches itself, as a Java producer would."""
    topics, raw = cluster.topics, cluster.add_topic("raw")
    flags = *ALERT_ON_ALL, "--raw-topic", raw
    worker, expected = cluster.start_worker(*flags), {}
    for codec, text in zip(CODECS, UNRELATED, strict=False):
        cluster.configure([raw, *(getattr(topics, k) for k in KINDS)], {"compression.type": codec})
        cluster.send([(None, source(codec, text).to_json(), 0)], raw)
        cluster.send([(None, verdict(codec, "false"), 0)], topics.verdicts)
        expected[codec] = "false"
        wait_until(lambda: findings(cluster) == expected and cluster.is_triaged(), codec)
    for topic in raw, topics.verdicts, topics.triage, topics.triage_state, topics.alerts:
        assert codecs_in(broker.segment(topic)) >= set(CODECS.values())
    assert worker.stop() == 0

    worker = cluster.start_worker(*flags).wait_until_ready()
    worker.logged("Restored triage: 4 claims")
    worker.logged("Relaying")
    assert worker.metric("rumourwatch_live_posts") == 4
    cluster.send_posts(replies("zstd", 1))
    reader.read_until("SELECT count(*) FROM posts", [5])
    reader.read_until("SELECT status FROM claims", ["resolved"] * 4)


def test_only_committed_transactions_count(cluster, reader, model):
    topics, raw = cluster.topics, cluster.add_topic("raw")
    worker = cluster.start_worker(*ALERT_ON_ALL, "--raw-topic", raw)
    newsroom = Newsroom(model)
    signal = newsroom.monitor.process([source("signalled", UNRELATED[0])]).signals[0]
    [alert] = newsroom.send(signal)
    quiet = topics.partition_of("real")
    busy = next(id for id in "abcdef" if topics.partition_of(id) != quiet)
    producer = KafkaProducer(bootstrap_servers=cluster.broker, transactional_id=cluster.prefix)

    def begin(*records):
        producer.begin_transaction()
        for topic, value in records:
            producer.send(topic, value, b"real")
        producer.flush()

    with closing(producer):
        producer.init_transactions()
        begin((topics.posts, source("real", BRIDGE).to_json()))
        producer.commit_transaction()
        wait_until(lambda: findings(cluster), "the alert")
        begin(
            *((topics.posts, reply.to_json()) for reply in replies("real", 3)),
            (raw, source("relayed", UNRELATED[1]).to_json()),
            (topics.verdicts, verdict("real", "true")),
            (topics.triage, EVENT.dump_json(signal)),
            (topics.alerts, to_json(alert).replace(alert.claim_id.encode(), b"aborted")),
            (topics.state, b'{"format": 2}'),
        )
        wait_until(lambda: worker.metric("rumourwatch_consumer_lag") == 3, "what is held back")
        reader.read_until("SELECT lead FROM claims", ["real"])
        producer.abort_transaction()

    def has_no_lag_while_another_partition_is_busy():
        cluster.send_posts(replies(busy, 1))
        return worker.metric("rumourwatch_consumer_lag", partition=str(quiet)) == 0

    wait_until(has_no_lag_while_another_partition_is_busy, "no lag")
    cluster.send([(None, source("last", UNRELATED[2]).to_json(), 0)], raw)
    wait_until(lambda: "last" in findings(cluster) and cluster.is_triaged(), "the commits")
    assessed = {a["post_id"] for a in cluster.messages(topics.assessments)}
    assert assessed == {"real", "last"}
    assert worker.metric("rumourwatch_verdicts_total") == 0
    reader.read_until(
        "SELECT lead || ' ' || status FROM claims ORDER BY 1", ["last raised", "real raised"]
    )
    assert worker.metric("rumourwatch_lost_records_total") == 0


def test_what_retention_removed_unread_is_counted_once(cluster, reader):
    topics, raw = cluster.topics, cluster.add_topic("raw")

    def lose(topic, value, count):
        cluster.send([(b"key", value, 0)] * count, topic)
        with admin_client(cluster.settings) as admin:
            admin.delete_records({TopicPartition(topic, 0): -1})

    lose(raw, b"from before the first start", 9)
    lose(topics.verdicts, b"from before the first start", 9)
    flags = *ALERT_ON_ALL, "--raw-topic", raw
    worker = cluster.start_worker(*flags)
    cluster.send([(None, source("first", BRIDGE).to_json(), 0)], raw)
    wait_until(lambda: findings(cluster) and cluster.is_triaged(), "the first alert")
    reader.read_until("SELECT lead FROM claims", ["first"])
    assert (worker.metric("rumourwatch_lost_records_total"), worker.stop()) == (0, 0)

    lost = {topics.posts: 5, raw: 4, topics.verdicts: 3, topics.triage: 2}
    for topic, count in (lost | {topics.alerts: 7}).items():
        lose(topic, EVENT.dump_json(Tick()), count)
    worker = cluster.start_worker(*flags)
    cluster.send([(None, source("next", UNRELATED[0]).to_json(), 0)], raw)
    cluster.send([(None, verdict("next", "false"), 0)], topics.verdicts)
    wait_until(lambda: findings(cluster).get("next") and cluster.is_triaged(), "what follows")
    for topic, count in lost.items():
        assert worker.metric("rumourwatch_lost_records_total", topic=topic) == count
        worker.logged(rf"Retention removed {count} unread records from {topic}\[0\]")
    for _ in "running", "started again":
        reader.read_until("SELECT count(*) FROM claims", [2])
        missed = reader.column("SELECT detail FROM audit WHERE action LIKE 'missed%'")
        assert missed == [f"7 of {topics.alerts}[0]"]
        reader.restart()


def test_only_an_outage_is_called_one():
    assert describe(KafkaTimeoutError()) == "Kafka does not answer"
    assert describe(UnsupportedVersionError()) == "Kafka fails with UnsupportedVersionError"
    assert "ACLs" in describe(TopicAuthorizationFailedError())
