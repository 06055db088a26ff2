import pytest

from rumourwatch.stream.monitor.signals import Expired
from rumourwatch.stream.triage import triage
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, UNRELATED, Newsroom, replies, source


@pytest.mark.parametrize(
    "more",
    [
        replies("a", 3),
        [source(f"copy{n}", BRIDGE) for n in range(3)],
        [source("b", BRIDGE_AGAIN), source("c", BRIDGE_AGAIN, reposts=10)],
    ],
    ids=["replies", "repeats", "reposts"],
)
def test_a_claim_alerts_at_its_third_sign_of_traction(model, more):
    room = Newsroom(model, traction=3)
    assert room.hear(source("a", BRIDGE), *more[:-1]) == []
    assert [alert.status for alert in room.hear(more[-1])] == ["raised"]


def test_a_source_with_nothing_to_check_never_alerts(model):
    assert Newsroom(model).hear(source("a", ""), *replies("a", 20)) == []


def test_a_lone_post_of_a_claim_that_was_found_false_needs_none(model):
    room = Newsroom(model, traction=3)
    room.hear(source("a", BRIDGE))
    room.judge("a", "false")
    room.send(Expired("a"))
    [alert] = room.hear(source("b", BRIDGE_AGAIN))
    assert (alert.reason, alert.suggestion.label) == ("resembles_false", "false")


def test_lone_chatter_is_forgotten_and_comes_back_if_it_grows(model, monkeypatch):
    monkeypatch.setattr(triage, "MAX_QUIET", 2)
    monkeypatch.setattr(triage, "_SWEEP", 1)
    room = Newsroom(model, traction=3)
    room.hear(
        source("told", BRIDGE, reposts=50), *(source(str(n), t) for n, t in enumerate(UNRELATED))
    )
    assert list(room.triage.claim_store.members) == ["told", "4", "5"]
    assert len(room.triage.claim_store.claims) == 3
    assert room.hear(*replies("0", 3))[-1].conversation_id == "0"
