from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.runners.replay.pacing import BATCH
from rumourwatch.stream.runners.replay.schedule import Schedule
from rumourwatch.stream.sources.items import LocatedMessage
from tests.invented import post


def test_finished_conversations_make_room_and_one_with_more_to_come_is_kept(model):
    lone = [post(n, conversation=str(n)) for n in range(2, 3 * BATCH)]
    slots = list(Schedule(LocatedMessage(p, "file") for p in [post(1), *lone, post(9999, 1)]))
    monitors, held, outcomes = Monitor(model), 0, []
    for start in range(0, len(slots), 50):
        some = slots[start : start + 50]
        outcomes.append(monitors.process([slot.message for slot in some]))
        ended = [slot.message.conversation_id for slot in some if slot.is_last]
        outcomes += filter(None, [monitors.make_room(ended, 100)])
        held = sum(len(outcome.begun) - len(outcome.expired) for outcome in outcomes)
        assert held <= 100
    assert [a.posts for o in outcomes for a in o.assessments if a.conversation_id == "1"] == [1, 2]
