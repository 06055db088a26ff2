"""Owners that crash, freeze and overlap, each writing what is true of the offsets it reaches."""

from hypothesis import given, settings
from hypothesis import strategies as st

from rumourwatch.stream.kafka.checkpoints import CheckpointedState, StateRecord, checkpoint

EVENTS = st.lists(st.tuples(st.sampled_from([b"a", b"b", b"c"]), st.booleans()), max_size=12)


def truth(events, at):
    return {key: b"%s%d" % (key, n) if kept else None for n, (key, kept) in enumerate(events[:at])}


def batch(events, start, end):
    changed = dict.fromkeys(key for key, _ in events[start:end])
    return [
        *(StateRecord(key, truth(events, end)[key], end) for key in changed),
        checkpoint(end, {}, {}),
    ]


def read(topic):
    state = CheckpointedState()
    for record in topic:
        state.take(StateRecord.of(*record[:2], record.to("topic").headers))
    return state


@settings(max_examples=500)
@given(EVENTS, st.data())
def test_the_state_is_always_that_of_the_last_checkpoint(events, data):
    topic, frozen = [], []
    for _ in range(6):
        state = read(topic)
        assert set(state.values()) == set(truth(events, state.at).values()) - {None}
        topic += state.repairs()
        compacted = read({record.key: record for record in topic}.values())
        assert (compacted.at, set(compacted.values())) == (state.at, set(state.values()))
        records = batch(events, state.at, data.draw(st.integers(state.at, len(events))))
        cut = data.draw(st.integers(0, len(records)))
        topic += records[:cut]
        if frozen and data.draw(st.booleans()):
            topic += frozen.pop()
        if read(topic).at > state.at or not records[:cut]:
            frozen.append(records[cut:])
