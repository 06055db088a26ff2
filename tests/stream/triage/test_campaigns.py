"""Thousands of copies of one invented source."""

from dataclasses import replace

import pytest

from rumourwatch.stream.messages import to_json
from rumourwatch.stream.monitor.signals import Expired
from rumourwatch.stream.triage import stored
from rumourwatch.stream.triage.events import End
from rumourwatch.stream.triage.member import Member
from tests.commands import read_lines, succeed
from tests.invented import write_posts
from tests.newsroom import BRIDGE, Newsroom, source

COPIES = 3000


def name(n):
    return f"at://did:plc:{n:024}/app.bsky.feed.post/3lbxyzabcde2f"


def copies(room, count, name=name):
    """Make the signals directly, since the model would read the same words every time."""
    [signal] = room.monitor.process([source("first", BRIDGE)]).signals
    for id in map(name, range(count)):
        post = signal.source.model_copy(update={"id": id, "conversation_id": id})
        yield replace(
            signal, source=post, assessment=replace(signal.assessment, conversation_id=id)
        )


def listed(room):
    return {each.id for alert in room.alerts for each in alert.conversations}


@pytest.mark.parametrize("threshold", [0, 1], ids=["alerting", "harmless"])
def test_no_stored_record_grows_with_a_campaign(model, threshold):
    room = Newsroom(model, threshold)
    room.send(*copies(room, COPIES))
    assert len(room.triage.claim_store.claims) == 1
    assert max(len(value) for _, value in stored.changes(room.triage)) < 4000


def test_a_campaign_sends_few_messages_and_lists_every_copy(model):
    room = Newsroom(model)
    for signal in copies(room, COPIES + 1):
        room.send(signal)
        room.wait(seconds=1)
    assert len(listed(room)) <= COPIES
    room.wait(minutes=5)
    assert len(listed(room)) == room.alerts[-1].spread.conversations == COPIES + 1
    assert len(room.alerts) < COPIES / 25


def test_the_end_of_the_input_and_a_restart_lose_no_copy(model):
    room = Newsroom(model)
    room.send(*copies(room, 151))
    assert len(listed(room)) < 151
    values = [value for _, value in stored.changes(room.triage)]
    room.triage = stored.restore(values, room.rules)
    room.send(End())
    assert len(listed(room)) == 151


def test_a_verdict_does_not_cover_the_copies_that_wait_for_an_alert(model):
    room = Newsroom(model)
    room.send(*copies(room, 151))
    seen = listed(room)
    room.judge(name(0), "false", revision=room.alerts[-1].revision)
    assert {id for id, each in room.triage.claim_store.members.items() if each.checked} == seen


def test_a_harmless_campaign_is_listed_whole_once_it_is_judged(model):
    room = Newsroom(model, threshold=1)
    assert room.send(*copies(room, 500, lambda n: f"{n}".rjust(512, "\x01"))) == []
    room.judge("\x01" * 511 + "0", "false")
    assert len(listed(room)) == 500
    assert max(len(to_json(alert)) for alert in room.alerts) < 200_000


@pytest.mark.parametrize("threshold", [0, 1], ids=["alerting", "harmless"])
def test_a_campaign_expires_with_one_change_of_lead(model, threshold, monkeypatch):
    room, compared, lead_rank = Newsroom(model, threshold), [], Member.lead_rank
    room.send(*copies(room, 500), End())
    monkeypatch.setattr(Member, "lead_rank", lambda self: compared.append(1) or lead_rank(self))
    assert len(room.send(*(Expired(name(n)) for n in range(500)))) <= 1
    assert len(compared) < 1000


def test_a_replay_ends_with_every_copy_listed(tmp_path):
    posts = write_posts(tmp_path / "posts", [source(name(n), BRIDGE) for n in range(151)])
    succeed("replay", posts, "--rumour-threshold=0", "--alerts", tmp_path / "alerts")
    alerts = read_lines(tmp_path / "alerts")
    assert len({each["id"] for alert in alerts for each in alert["conversations"]}) == 151
    assert len(alerts) < 75
