"""Pictures as evidence. The fingerprints are of drawn pictures, and no address is fetched."""

import random
from functools import cache
from itertools import permutations

import pytest

from rumourwatch.inference.pictures.hashing import fingerprint_of
from rumourwatch.stream.monitor.signals import Expired
from rumourwatch.stream.triage import decisions, stored
from rumourwatch.stream.triage.events import EVENT, Fingerprinted, Merge, Split
from tests.invented import deletion
from tests.newsroom import BRIDGE, UNRELATED, Newsroom, replies, source
from tests.pictures import cropped, encoded, scene

FALSE = "A picture in it matches one in a claim that was found false."


@cache
def fingerprint(seed, crop):
    return fingerprint_of(encoded(cropped(scene(seed), crop, crop, 0, 0)))


class Room(Newsroom):
    """The model sees no rumour. It may restart from its stored state after every step."""

    def __init__(self, model, restarts):
        super().__init__(model, threshold=1, traction=3)
        self.records, self._restarts = {}, restarts

    def send(self, *events):
        alerts = super().send(*events)
        self.records.update(stored.changes(self.triage))
        if self._restarts:
            self.triage = stored.restore(filter(None, reversed(self.records.values())), self.rules)
        return alerts

    def post(self, id, text, traction=3):
        self.hear(source(id, text, media=[f"https://example.org/{id}.jpg"]), *replies(id, traction))

    def show(self, id, seed=1, crop=0):
        event = Fingerprinted(id, f"https://example.org/{id}.jpg", fingerprint(seed, crop))
        return self.send(EVENT.validate_json(EVENT.dump_json(event)))

    def add(self, id, text, seed=1, crop=0):
        self.post(id, text)
        return self.show(id, seed, crop)

    def claim(self, id):
        return self.triage.claim_store.members[id].claim_id

    def seen(self, id):
        return [(each.claim_id, each.verdict) for each in self.alert(id).evidence.pictures]

    @property
    def fingerprints_stored(self):
        return sum(value.count(b'"fine"') for value in self.records.values() if value)


@pytest.fixture(params=[False, True], ids=["running", "restarted"])
def room(model, request):
    return Room(model, request.param)


@pytest.fixture
def judged(room):
    """The id of a claim that was found false, whose one conversation is "old"."""
    room.add("old", BRIDGE)
    room.judge("old", "false", wording="The bridge fell")
    return room.claim("old")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_false_claims_picture_alerts_in_any_order_and_decides_nothing(room, order):
    room.post("old", BRIDGE)
    room.post("new", UNRELATED[0])
    steps = (
        lambda: room.show("old"),
        lambda: room.judge("old", "false", wording="The bridge fell"),
        lambda: room.show("new", crop=0.08),
    )
    for step in order:
        steps[step]()
    [alert] = [each for each in room.alerts if each.conversation_id == "new"]
    assert (alert.status, alert.reason, alert.notify) == ("raised", "reused_picture", True)
    assert (alert.why[0], alert.why.count(FALSE)) == (FALSE, 1)
    [seen] = alert.evidence.pictures
    assert (seen.url, seen.conversation_id) == ("https://example.org/new.jpg", "new")
    assert (seen.claim_id, seen.verdict_id) == (room.claim("old"), "v0")
    assert (seen.verdict, seen.wording) == ("false", "The bridge fell")
    assert alert.claim_id != seen.claim_id
    assert (alert.suggestion, alert.verdict, room.seen("old")) == (None, None, [])
    assert alert.priority >= 25
    assert room.show("new", crop=0.08) == []


def test_another_picture_does_not_alert_nor_the_same_until_it_has_traction(room, judged):
    assert room.add("other", UNRELATED[0], seed=2) == []
    room.post("quiet", UNRELATED[1], traction=0)
    assert room.show("quiet") == []
    room.hear(*replies("quiet", 3))
    assert room.seen("quiet") == [(judged, "false")]


def test_a_claim_that_is_in_the_queue_keeps_its_reason_and_gains_the_sentence(model):
    room = Room(model, restarts=False)
    room.monitor = Newsroom(model).monitor
    room.add("old", BRIDGE)
    room.judge("old", "true")
    room.post("new", UNRELATED[0])
    before, [after] = room.alert("new"), room.show("new")
    assert (after.reason, after.notify) == (before.reason, False)
    assert after.why[:2] == [before.why[0], FALSE.replace("false", "true")]


def test_a_correction_withdraws_the_alert_and_another_raises_it_again(room, judged):
    room.add("new", UNRELATED[0])
    room.judge("old", "true")
    assert (room.alert("new").status, room.seen("new")) == ("withdrawn", [(judged, "true")])
    room.judge("old", "false")
    assert (room.alert("new").status, room.alert("new").episode) == ("raised", 2)


def test_a_picture_that_is_mostly_in_harmless_claims_stops_alerting(room, judged):
    for id, text in zip("ab", UNRELATED, strict=False):
        assert room.add(id, text)[0].reason == "reused_picture"
        room.judge(id, "not_a_rumour")
    assert room.add("c", UNRELATED[2]) == []


def test_a_judged_picture_outlives_its_conversation_and_follows_a_correction(room, judged):
    room.add("unjudged", UNRELATED[1], seed=2)
    room.send(Expired("old"), Expired("unjudged"))
    assert room.fingerprints_stored == 1
    room.add("new", UNRELATED[0], crop=0.05)
    assert room.seen("new") == [(judged, "false")]
    room.judge(None, "unverified", claim_id=judged)
    assert room.seen("new") == [(judged, "unverified")]


def test_a_picture_goes_when_its_claim_is_no_longer_kept(room, judged, monkeypatch):
    monkeypatch.setattr(decisions, "MAX_EMPTY_CLAIMS", 0)
    room.send(Expired("old"))
    assert room.fingerprints_stored == 0
    assert room.add("new", UNRELATED[0]) == []


def test_a_merge_moves_the_pictures_to_the_claim_that_stays(room, judged):
    room.post("copy", BRIDGE)
    room.send(Expired("old"))
    room.add("new", UNRELATED[0])
    room.add("target", UNRELATED[1], seed=2)
    room.judge("target", "false")
    alerts = room.send(Merge(judged, target := room.claim("target")))
    assert (room.seen("new"), room.seen("target")) == ([(target, "false")], [])
    assert [each.status for each in alerts if each.conversation_id == "new"] == ["updated"]


def test_a_picture_is_judged_once_merged_in_and_no_longer_once_split_off(room, judged):
    room.add("joined", UNRELATED[0], seed=2)
    room.add("new", UNRELATED[1], seed=2)
    room.send(Merge(room.claim("joined"), judged))
    assert room.seen("new") == [(judged, "false")]
    room.send(Split(judged, ["joined"], "apart"))
    assert (room.alert("new").status, room.seen("new"), room.seen("joined")) == (
        "withdrawn",
        [],
        [],
    )


def test_a_verdict_does_not_cover_a_picture_that_came_after_it(room, judged):
    room.add("later", BRIDGE, seed=2)
    assert room.claim("later") == judged
    assert room.add("new", UNRELATED[0], seed=2) == []


def test_a_deleted_source_takes_its_picture_and_its_evidence_with_it(room, judged):
    room.add("new", UNRELATED[0], crop=0.05)
    before = room.fingerprints_stored
    room.hear(deletion("new", "new"))
    room.show("new", crop=0.05)
    assert (room.alert("new").status, room.seen("new")) == ("withdrawn", [])
    assert room.fingerprints_stored == before - 1
    assert not any(b"new.jpg" in value for value in room.records.values() if value)


@pytest.mark.parametrize(("verdict", "kept"), [("false", 1), ("true", 0), ("not_a_rumour", 0)])
def test_only_a_false_claim_keeps_the_fingerprint_of_a_deleted_picture(room, verdict, kept):
    room.add("old", BRIDGE)
    room.judge("old", verdict)
    room.hear(deletion("old", "old"))
    assert room.fingerprints_stored == kept
    assert not any(b"old.jpg" in value for value in room.records.values() if value)
    assert len(room.add("new", UNRELATED[0])) == kept


def test_a_claim_keeps_twelve_different_pictures_and_first_the_one_that_was_read(model):
    room = Room(model, restarts=False)
    for n in range(20):
        room.add(f"copy{n}", BRIDGE, seed=max(n, 5))
    room.judge("copy19", "false")
    [kept] = room.triage.pictures.judged.values()
    assert [each.fingerprint for each in kept] == [fingerprint(n, 0) for n in (19, *range(5, 16))]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_history_the_evidence_is_true_and_restarts_have_changed_nothing(model, seed):
    def play(room):
        rng, texts = random.Random(seed), [BRIDGE, *UNRELATED]
        for n in range(30):
            room.add(f"c{n}", rng.choice(texts), rng.randrange(4), rng.choice([0, 0.05]))
            one, other = rng.choices(sorted(room.triage.claim_store.members), k=2)
            match rng.choice(["judge", "judge", "merge", "split", "expire", "delete"]):
                case "judge":
                    room.judge(one, rng.choice(["false", "false", "true"]))
                case "merge":
                    room.send(Merge(room.claim(one), room.claim(other)))
                case "split":
                    room.send(Split(room.claim(one), [one], f"split{n}"))
                case "expire":
                    room.send(Expired(one))
                case "delete":
                    room.hear(deletion(one, one))
        return room

    room = play(Room(model, restarts=False))
    assert room.alerts == play(Room(model, restarts=True)).alerts
    assert any(alert.evidence.pictures for alert in room.alerts)
    store, judged = room.triage.claim_store, room.triage.pictures.judged
    for member in store.members.values():
        assert {(each.claim_id, each.verdict_id) for each in member.seen_pictures} == {
            (id, store.claims[id].verdict.id)
            for id, kept in judged.items()
            for own in member.pictures.values()
            if any(own.matches(each.fingerprint) for each in kept)
        }
