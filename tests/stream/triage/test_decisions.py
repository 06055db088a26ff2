"""Verdicts through merges and splits."""

from dataclasses import replace

import pytest

from rumourwatch.stream.triage.events import Merge, Split, Take
from tests.newsroom import (
    BRIDGE,
    BRIDGE_AGAIN,
    BRIDGE_CARS,
    UNRELATED,
    Newsroom,
    source,
    verdict_event,
)


@pytest.fixture
def room(model):
    room = Newsroom(model)
    room.hear(source("a", BRIDGE), source("b", UNRELATED[0]), source("cars", BRIDGE_CARS))
    return room


def merge(room, one, other, **revisions):
    room.send(Merge(room.alert(one).claim_id, room.alert(other).claim_id, **revisions))


def split(room, *ids):
    room.send(Split(room.alert(ids[0]).claim_id, list(ids), "new"))


def found(room, id):
    alert = room.alert(id)
    return alert.status, alert.verdict and alert.verdict.note


@pytest.mark.parametrize("ticked", ["a", "b"])
def test_a_split_leaves_a_verdict_with_the_words_that_were_judged(room, ticked):
    judged = room.alert("a").claim_id
    room.judge("a", "false", note="Of the bridge")
    merge(room, "a", "b")
    split(room, ticked)
    assert (found(room, "a"), found(room, "b")) == (("resolved", "Of the bridge"), ("raised", None))
    assert room.alert("a").claim_id == judged
    assert not room.alert("b").conversations[0].checked


@pytest.mark.parametrize("ticked", ["a", "b"])
def test_a_split_gives_back_both_of_two_merged_verdicts(room, ticked):
    room.judge("a", "false", note="Of the bridge")
    room.wait(minutes=1)
    room.judge("b", "false", note="Of the singer")
    merge(room, "b", "a")
    split(room, ticked)
    assert found(room, "a") == ("resolved", "Of the bridge")
    assert found(room, "b") == ("resolved", "Of the singer")
    assert room.alert("cars").suggestion.verdict_id == room.alert("a").verdict.id


def test_a_correction_reaches_a_merged_verdict_and_all_that_it_taught(room):
    room.judge("a", "false")
    room.judge("b", "false")
    merge(room, "a", "b")
    room.wait(minutes=1)
    room.judge("b", "unverified")
    assert room.alert("cars").suggestion.label == "unverified"
    split(room, "a")
    assert found(room, "a") == ("raised", None)


def test_a_verdict_covers_a_merge_that_its_giver_made_before_any_alert_told_of_it(room):
    seen = {room.alert(id).claim_id: room.alert(id).revision for id in ("a", "b")}
    revision = room.alert("b").revision
    room.hear(source("unseen", BRIDGE_AGAIN))
    merge(room, "a", "b", revisions=seen)
    room.judge("b", "false", revision=revision)
    checked = {each.id: each.checked for each in room.alert("a").conversations}
    assert checked == {"a": True, "b": True, "unseen": False}


def test_a_merge_does_not_cover_what_a_claims_own_verdict_did_not(room):
    room.judge("a", "false")
    room.judge("b", "false")
    room.hear(source("later", BRIDGE_AGAIN))
    merge(room, "a", "b")
    assert (room.alert("b").reason, room.alert("b").conversation_id) == ("repeated", "later")


def test_a_verdict_that_comes_again_after_a_merge_and_a_split_changes_nothing(room):
    given = verdict_event("v", room.now, conversation_id="a", verdict="false")
    room.send(given)
    room.judge("b", "false")
    merge(room, "a", "b")
    assert room.send(given) == []
    split(room, "a")
    assert room.send(given) == room.rejects == []


def test_a_merge_keeps_a_take(room):
    room.send(Take(room.alert("a").claim_id, taken=True))
    merge(room, "a", "b")
    assert room.triage.claim_store.claims[room.alert("b").claim_id].is_taken


def test_a_verdict_on_a_claim_alone_records_the_conversation(room):
    room.judge(None, "false", claim_id=room.alert("a").claim_id)
    assert room.alert("a").verdict.conversation_id == "a"


@pytest.mark.parametrize(("text", "status"), [(BRIDGE, "resolved"), (UNRELATED[1], "raised")])
def test_a_hidden_source_that_comes_back_keeps_its_verdict_unless_reworded(room, text, status):
    room.judge("a", "false")
    shown = room.triage.claim_store.members["a"].signal
    for revision, words in (2, ""), (3, text):
        post = shown.source.model_copy(update={"text": words})
        assessment = replace(shown.assessment, revision=revision)
        room.send(replace(shown, source=post, source_deleted=not words, assessment=assessment))
    assert (room.alert("a").status, room.alert("a").source.text) == (status, text)


def test_a_claim_that_the_model_calls_true_notifies(model):
    room = Newsroom(model)
    [signal] = room.monitor.process([source("a", BRIDGE)]).signals
    [alert] = room.send(replace(signal, concern="likely_true"))
    assert (alert.reason, alert.notify) == ("likely_true", True)
