"""The state topic's content, compacted here as the broker would."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from rumourwatch.stream.kafka.state import Snapshot
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.monitor.records import state_records
from tests.invented import deletion, edit, histories, post

NOW = 1_800_000_000.0


def compact(records):
    return [value for value in dict(records).values() if value is not None]


def read(records):
    snapshot = Snapshot()
    for key, value in records:
        snapshot.take(key, value)
    return snapshot


@settings(max_examples=300)
@given(histories(), st.data())
def test_a_crash_after_any_state_record_changes_no_output(model, messages, data):
    undisturbed = Monitor(model)
    expected = undisturbed.process(messages, NOW)
    records = list(state_records(expected))
    written = records[: data.draw(st.integers(0, len(records)))]

    successor = Monitor(model)
    outcomes = successor.resume(read(written).stored.values()), successor.process(messages, NOW)
    for kind in "assessments", "signals":
        again = [message for outcome in outcomes for message in getattr(outcome, kind)]
        first = getattr(expected, kind)
        assert again == first[len(first) - len(again) :]
    assert successor.memory.conversations["1"].timeline() == (
        undisturbed.memory.conversations["1"].timeline()
    )


@given(
    st.sampled_from([None, 1, 9]),
    st.sampled_from(["1", None]),
    st.sampled_from(["1", None]),
    st.data(),
)
def test_deleted_text_leaves_the_state_in_any_order(model, parent, edited_in, deleted_in, data):
    secret = post(
        2,
        parent,
        "secret",
        urls=["https://secret.example"],
        author={"handle": "secret"},
        permalink="https://secret.example/2",
    )
    messages = [secret, secret, edit(2, "secret too", 5, edited_in), deletion(2, deleted_in)]
    messages += data.draw(st.lists(st.sampled_from([post(1), post(3, 2)])))
    outcome = Monitor(model).process(data.draw(st.permutations(messages)), NOW)
    assert b"secret" not in b"".join(compact(state_records(outcome)))


@settings(max_examples=300)
@given(histories(), st.data())
def test_a_frozen_workers_late_writes_undo_nothing_and_are_found(model, messages, data):
    records = list(state_records(Monitor(model).process(messages, NOW)))
    late = records[data.draw(st.slices(len(records)))]
    snapshot = read(records + late)
    assert snapshot.stored == read(records).stored
    assert snapshot.overwritten == {key for key, _ in dict(late).items() - dict(records).items()}


@given(histories())
def test_expiry_leaves_nothing(model, messages):
    monitor = Monitor(model)
    records = list(state_records(monitor.process(messages, NOW)))
    assert monitor.expiry_is_due(NOW * 2)
    assert compact([*records, *state_records(monitor.expire())]) == []


def test_format_1_opens_whole(model):
    """The file holds an invented conversation with every kind of record. Never rewrite it."""
    values = Path(__file__).with_name("state-format-1.jsonl").read_bytes().splitlines()
    monitor = Monitor(model)
    assert not monitor.resume(read(enumerate(values)).stored.values()).assessments
    outcome = monitor.process(
        [post(1), post(2, 1), post(3, 2), post(7, 1), post(5, conversation="5")]
    )
    assert outcome.repeats == 3
    seen = [(a.post_id, a.revision, a.posts) for a in outcome.assessments]
    assert seen == [("7", 8, 2), ("5", 1, 1), ("6", 2, 2)]
    assert monitor.memory.conversations["1"].source.packed_source.post().text == "Edited"
