"""What an editor is told of earlier verdicts. Every source is invented."""

import pytest

from rumourwatch.stream.monitor.signals import Expired
from rumourwatch.stream.triage.events import Matched, Merge, Take
from rumourwatch.stream.triage.verdicts import digest_of
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS, BRIDGE_STORY, Newsroom, source

NOTHING_CLOSE = "Nothing worded like it has been checked."
OTHER_WORDS = "High water has brought down the main crossing north of town"


@pytest.fixture
def room(model):
    room = Newsroom(model)
    room.hear(source("a", BRIDGE))
    return room


def match(room, id, text, claim_id, chance=0.999):
    return room.send(Matched(id, digest_of(text), verdicts={claim_id: chance}))


@pytest.mark.parametrize("finding", ["true", "false", "unverified"])
@pytest.mark.parametrize("has_expired", [False, True])
@pytest.mark.parametrize("text", [BRIDGE, BRIDGE_AGAIN])
def test_a_copy_of_a_judged_claim_gets_its_label_and_a_chance(room, text, has_expired, finding):
    room.judge("a", finding)
    room.send(*[Expired("a")] * has_expired)
    [alert] = room.hear(source("copy", text))
    assert alert.suggestion.label == finding
    assert room.rules.least_chance <= alert.suggestion.chance < 1
    assert NOTHING_CLOSE not in alert.why


def test_not_a_rumour_lowers_a_like_claim_and_is_not_suggested(room):
    [before] = room.hear(source("cars", BRIDGE_CARS))
    room.judge("a", "not_a_rumour")
    assert room.alert("cars").priority < before.priority
    assert room.alert("cars").suggestion is None


def test_a_claim_that_is_reopened_does_not_say_that_nothing_was_checked(room):
    assert NOTHING_CLOSE in room.alert("a").why
    room.judge("a", "unverified")
    [alert] = room.wait(hours=4)
    assert (alert.reason, alert.suggestion) == ("second_look", None)
    assert NOTHING_CLOSE not in alert.why


def test_a_verdict_on_the_same_story_lowers_the_priority_and_says_nothing_else(model):
    told = {}
    for finding in None, "true", "false":
        room = Newsroom(model)
        room.hear(source("a", BRIDGE))
        if finding:
            room.judge("a", finding)
        [told[finding]] = room.hear(source("b", BRIDGE_STORY))
    assert told["true"] == told["false"]
    assert told["false"].priority < told[None].priority
    assert told["false"].suggestion is None
    assert set(told["false"].why) <= set(told[None].why)


def test_a_match_in_other_words_gives_a_suggestion_even_after_a_merge(room):
    room.hear(source("twin", "The span is gone"), source("b", OTHER_WORDS))
    first, twin = room.alert("a").claim_id, room.alert("twin").claim_id
    room.judge("a", "false")
    room.judge("twin", "false")
    assert room.alert("b").suggestion is None
    merged = next(alert for alert in room.send(Merge(first, twin)) if alert.merged_into)
    [alert] = match(room, "b", OTHER_WORDS, merged.claim_id)
    assert (alert.suggestion.label, alert.suggestion.claim_id) == ("false", merged.merged_into)
    assert NOTHING_CLOSE not in alert.why
    assert match(room, "b", OTHER_WORDS, "a claim that has gone")[0].suggestion is None


@pytest.mark.parametrize("first", ["true", "not_a_rumour"])
def test_like_verdicts_that_disagree_suggest_nothing(room, first):
    room.judge("a", first)
    room.send(Expired("a"))
    room.hear(source("b", BRIDGE))
    room.judge("b", "false")
    room.send(Expired("b"))
    [alert] = room.hear(source("c", BRIDGE))
    assert alert.suggestion is None
    assert "Earlier verdicts leave it in doubt." in alert.why


def test_a_negation_joins_a_judged_claim_and_takes_no_label(room):
    room.judge("a", "false")
    [alert] = room.hear(source("b", BRIDGE.replace("has collapsed", "has not collapsed")))
    assert (alert.reason, alert.suggestion) == ("repeated", None)


def test_taking_a_judged_claim_keeps_its_suggestion(room):
    room.judge("a", "false")
    [alert] = room.hear(source("b", BRIDGE_AGAIN))
    room.send(Take(alert.claim_id, taken=True))
    assert room.alert("b").suggestion == alert.suggestion


def test_only_much_the_same_claim_as_a_false_one_alerts_for_that_alone(model):
    room = Newsroom(model, threshold=1)
    room.hear(source("a", BRIDGE), source("cars", BRIDGE_CARS), source("b", OTHER_WORDS))
    [judged] = room.judge("a", "false")
    [alert] = match(room, "b", OTHER_WORDS, judged.claim_id)
    assert (alert.status, alert.reason) == ("raised", "fact_checked")
