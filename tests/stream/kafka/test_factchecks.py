"""The topic of fact-checks and its mirrors. The fact-checks are invented."""

import json
import time
from contextlib import ExitStack, closing

import pytest
from kafka import KafkaProducer, TopicPartition

from rumourwatch.inference.errors import BrokerError, LibraryError
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.kafka.connection import admin_client
from rumourwatch.stream.kafka.factchecks import (
    mirror_path,
    mirroring,
    publish_factchecks,
    remove_factchecks,
    update_mirror,
)
from rumourwatch.stream.kafka.mirror_file import MirrorFile, Update
from rumourwatch.stream.runners.settings import Settings
from tests.cluster import wait_until

DAM = FactCheck(id="dam", claim="The Averly dam has burst", rating="False")
WATER = FactCheck(id="water", claim="Tap water in Averly is poisoned", rating="False")


@pytest.fixture
def open_library(tmp_path):
    with ExitStack() as stack:
        yield lambda name="library": stack.enter_context(closing(Library(tmp_path / name)))


@pytest.fixture
def library(open_library):
    return open_library()


def claims(library):
    return {factcheck.id: factcheck.claim for factcheck in library}


def elsewhere(cluster):
    return cluster.settings.model_copy(update={"prefix": f"{cluster.prefix}-other"})


def test_publishing_twice_sends_nothing_and_a_correction_replaces(cluster, library, open_library):
    settings, corrected = cluster.settings, DAM.model_copy(update={"claim": "The dam has cracked"})
    assert publish_factchecks(settings, library, [DAM, WATER]) == {"added": 2}
    changes = publish_factchecks(settings, other := open_library("other"), [corrected, WATER])
    assert changes == {"replaced": 1, "unchanged": 1}
    assert remove_factchecks(settings, library, ["water", "unknown"]) == 1
    sent = [(record.key, record.value) for record in cluster.records(cluster.topics.factchecks)]
    assert sent[2:] == [(b"dam", corrected.to_json()), (b"water", None)]
    update_mirror(settings, other)
    assert list(library) == list(other) == [corrected]


def test_a_files_own_factchecks_are_neither_lost_nor_published(cluster, library):
    library.put([DAM, WATER])
    cluster.send_factchecks({"dam": {"claim": "Another dam"}, "bus": {"claim": "Buses are free"}})
    update_mirror(cluster.settings, library)
    assert claims(library) == {"dam": "Another dam", "water": WATER.claim, "bus": "Buses are free"}
    library.put([FactCheck(id="bus", claim="Corrected here")])
    cluster.send_factchecks({"dam": None, "water": None, "bus": None})
    update_mirror(cluster.settings, library)
    assert claims(library) == {"dam": DAM.claim, "water": WATER.claim, "bus": "Corrected here"}
    assert len(cluster.records(cluster.topics.factchecks)) == 5
    assert publish_factchecks(cluster.settings, library, [DAM]) == {"added": 1}


def test_another_clients_records_are_taken_or_rejected_with_their_cause(cluster, library):
    topic = cluster.add_topic("loose", partitions=2)  # A compacted one refuses keyless records.
    records = [
        (b"7", b'{"id": 7, "claim": "A number as its id"}', 1),
        (b"key", b'{"claim": "Only a key"}', 1),
        (None, b'{"id": "id", "claim": "Only an id"}', 0),
        (b"key", b'{"rating": "False"}', 1),
        (b"one", b'{"id": "two", "claim": "Two ids"}', 1),
        (b"\xff", b'{"claim": "A key that is not text"}', 1),
        (b"junk", b"", 1),
    ]
    cluster.send(records, topic)
    update_mirror(cluster.settings.model_copy(update={"factchecks_topic": topic}), library)
    assert claims(library) == {"7": "A number as its id", "key": "Only a key", "id": "Only an id"}
    rejects, offsets = MirrorFile(library).rejects_from({}, limit=2)
    assert [(r.place.offset, r.cause.split(":")[0]) for r in rejects] == [(2, "claim"), (3, "id")]
    rejects, offsets = MirrorFile(library).rejects_from(offsets, limit=10)
    assert [reject.fault for reject in rejects] == ["not_utf8", "not_json"]
    assert MirrorFile(library).rejects_from(offsets, limit=10) == ([], offsets)


def test_an_open_or_aborted_transaction_adds_nothing(cluster, library):
    options = {"bootstrap_servers": cluster.broker, "transactional_id": cluster.prefix}
    with closing(KafkaProducer(**options)) as producer:
        producer.init_transactions()
        for factcheck, end in (WATER, "abort"), (DAM, "commit"):
            producer.begin_transaction()
            key, value = factcheck.id.encode(), factcheck.to_json()
            producer.send(cluster.topics.factchecks, value, key).get(60)
            update_mirror(cluster.settings, library)
            assert not list(library)
            getattr(producer, f"{end}_transaction")()
    wait_until(lambda: update_mirror(cluster.settings, library) or list(library), "the commit")
    assert list(library) == [DAM]


def test_a_running_mirror_outlasts_a_topic_that_is_made_again(cluster, library):
    library.put([WATER])
    cluster.send_factchecks({"dam": {"claim": DAM.claim}})
    with mirroring(cluster.settings, library) as mirror, admin_client(cluster.settings) as admin:
        wait_until(lambda: mirror.is_ready, "the mirror")
        admin.delete_topics([cluster.topics.factchecks])
        wait_until(lambda: "is missing" in (mirror.trouble or ""), "the warning")
        assert claims(library).keys() == {"dam", "water"}
        new = [FactCheck(id=f"new{n}", claim=f"Road {n} is shut") for n in range(2)]
        publish_factchecks(cluster.settings, library, new)
        wait_until(lambda: mirror.trouble is None, "the new topic")
    assert claims(library).keys() == {"water", "new0", "new1"}


@pytest.mark.parametrize("cause", ["a long stop", "removed records"])
def test_a_mirror_that_may_have_missed_a_tombstone_reads_everything(
    cluster, library, monkeypatch, cause
):
    """The topic's start is cut off, which leaves it as compaction would."""
    topic = cluster.add_topic("cut")
    settings = cluster.settings.model_copy(update={"factchecks_topic": topic})
    publish_factchecks(settings, library, [DAM, WATER])
    if cause == "removed records":
        cluster.send([(b"dam", None, 0), (b"water", WATER.to_json(), 0)], topic)
    with admin_client(settings) as admin:
        admin.delete_records({TopicPartition(topic, 0): cluster.end(topic) - 1})
    if cause == "a long stop":
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 24 * 60 * 60)
    serial = library.serial
    update_mirror(settings, library)
    assert (list(library), library.serial) == ([WATER], serial + 1)


def test_a_file_changes_topic_only_when_no_mirror_is_running(cluster, library, open_library):
    publish_factchecks(elsewhere(cluster), open_library("other"), [WATER])
    cluster.send_factchecks({"dam": json.loads(DAM.to_json())})
    with mirroring(cluster.settings, library) as mirror:
        wait_until(lambda: mirror.is_ready, "the mirror")
        update_mirror(cluster.settings, open_library())
        with pytest.raises(LibraryError, match=f"mirror of {cluster.topics.factchecks}"):
            update_mirror(elsewhere(cluster), open_library())
        assert list(library) == [DAM]
    update_mirror(elsewhere(cluster), library)
    assert list(library) == [WATER]


def test_the_slower_of_two_mirrors_of_one_file_writes_nothing(cluster, library):
    publish_factchecks(cluster.settings, library, [DAM])
    early = MirrorFile(library).position
    remove_factchecks(cluster.settings, library, ["dam"])
    assert not MirrorFile(library).apply(Update(True, {"dam": DAM.to_json()}), None, early)
    assert not list(library)


def test_reading_creates_no_topic(cluster, library):
    with pytest.raises(BrokerError, match=r"other\.factchecks is missing"):
        update_mirror(elsewhere(cluster), library)


def test_each_cluster_and_prefix_has_a_mirror_of_its_own(tmp_path):
    pairs = ("127.0.0.1:1", "a"), ("127.0.0.1:1", "b"), ("127.0.0.1:2", "a")
    paths = {mirror_path(Settings(broker=b, prefix=p, data_dir=tmp_path)) for b, p in pairs}
    assert [path.parent for path in paths] == [tmp_path] * 3
    assert mirror_path(Settings(library=tmp_path / "own")) == tmp_path / "own"
