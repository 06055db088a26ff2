"""Each platform's reversible removals, in invented saved payloads."""

import json
from itertools import permutations

import pytest

from rumourwatch.inference.posts import parse_message
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.sources.intake.index import PostIndex
from rumourwatch.stream.sources.intake.intake import Intake
from rumourwatch.stream.sources.platforms.parser import RecordParser
from tests.commands import read_lines, succeed
from tests.invented import START
from tests.platforms import bluesky, reddit, x
from tests.platforms.world import Entry, iso
from tests.saved import write_lines

AT = START.timestamp()
SOURCE = Entry("The Averly dam is said to have burst", at=AT)
SKEET, TWEET = bluesky.event(AT, "create", SOURCE), {"data": x.tweet(SOURCE)}
ACTIVE = bluesky.account(AT + 20, None, "ana")


def status(name):
    return bluesky.account(AT + 10, name, "ana")


def look(seconds, category=None, words=""):
    fields = {"removed_by_category": category, "selftext": words, "retrieved_on": AT + seconds}
    return reddit.thing(SOURCE)["data"] | fields


def compliance(name, seconds=10, **fields):
    kind, id = ("user", "13") if name.startswith("user_") else ("tweet", x.number(SOURCE))
    return {"data": {name: {kind: {"id": id}, "event_at": iso(AT + seconds), **fields}}}


def result(reason):
    return {"id": x.number(SOURCE), "action": "delete", "created_at": iso(AT), "reason": reason}


def take(intake, records):
    items = (item for r in records for item in RecordParser().parse(json.dumps(r).encode()))
    messages = [found.message for item in items for found in intake.process(item, "file")]
    return [parse_message(message.to_json()) for message in messages]


def source_after(model, messages):
    monitor = Monitor(model)
    monitor.process(messages)
    [conversation] = monitor.memory.conversations.values()
    return conversation.source


CASES = {
    **{f"{s}": (False, SKEET, status(s)) for s in ("takendown", "suspended", "deactivated")},
    "reinstated": (True, SKEET, status("takendown"), ACTIVE),
    "throttled": (True, SKEET, status("throttled")),
    "account deleted": (False, SKEET, status("deleted"), ACTIVE),
    "post deleted": (
        False,
        SKEET,
        status("takendown"),
        bluesky.event(AT, "delete", SOURCE),
        ACTIVE,
    ),
    "filtered": (False, look(1), look(2, "automod_filtered")),
    "approved": (True, look(1), look(2, "moderator", "[removed]"), look(3)),
    "deleted by its author": (False, look(1), look(2, "deleted", "[deleted]"), look(3)),
    "dropped": (False, TWEET, compliance("drop")),
    "undropped": (True, TWEET, compliance("drop"), compliance("undrop", 20)),
    "protected": (False, TWEET, compliance("user_protect")),
    "undeleted": (True, TWEET, compliance("user_delete"), compliance("user_undelete", 20)),
    "one cause left": (
        *(False, TWEET, compliance("drop")),
        *(compliance("user_suspend"), compliance("user_unsuspend", 20)),
    ),
    "withheld everywhere": (False, TWEET, compliance("withheld", withheld_in_countries=["XY"])),
    "withheld in one country": (True, TWEET, compliance("withheld", withheld_in_countries=["DE"])),
    "in a batch": (False, TWEET, result("protected")),
    "deleted on X": (False, TWEET, compliance("delete"), compliance("undrop", 20)),
}


@pytest.mark.parametrize("name", CASES)
def test_the_platforms_last_word_counts_in_any_order(model, name):
    is_shown, *records = CASES[name]
    untouched = source_after(model, take(Intake(PostIndex.temporary()), records[:1]))
    for ordered in permutations(records):
        messages = take(Intake(PostIndex.temporary()), ordered * 2)
        for source in source_after(model, messages), source_after(model, messages[::-1]):
            assert source.changes.is_gone != is_shown
            assert (source.packed_source == untouched.packed_source) == is_shown


def test_undated_looks_count_in_the_order_that_they_are_read(model):
    filtered, approved = (look(0, c) | {"retrieved_on": None} for c in ("automod_filtered", None))
    edited = approved | {"title": "Reworded", "edited": AT}
    messages = take(Intake(PostIndex.temporary()), [filtered, approved, edited, filtered])
    texts = [source_after(model, messages[:n]).post.text for n in range(2, 6)]
    assert texts == ["", SOURCE.text, "Reworded", ""]


def test_a_relay_that_has_restarted_restores_a_post_as_last_edited(model):
    update = bluesky.event(AT + 5, "update", SOURCE)
    update["commit"]["record"]["text"] = "Reworded"
    sent = take(Intake(PostIndex.temporary()), [SKEET, update, status("takendown")])
    successor = Intake(PostIndex.temporary())
    for message in sent:
        successor.record_sent(message)
    assert source_after(model, sent + take(successor, [ACTIVE])).post.text == "Reworded"


def test_a_replay_hides_a_post_for_as_long_as_its_account_was_down(tmp_path):
    replies = [Entry("Source?", SOURCE, "bo", at=AT + seconds) for seconds in (15, 25)]
    records = [SKEET, status("takendown"), ACTIVE]
    records += (bluesky.event(reply.at, "create", reply) for reply in replies)
    succeed("replay", write_lines(tmp_path / "in", records), "--assessments", tmp_path / "out")
    assert [a["posts"] for a in read_lines(tmp_path / "out")] == [1, 0, 1, 2, 3]
