"""Pictures in the monitor. Each is drawn here, and served by the test's own server on loopback."""

import json
from contextlib import closing
from datetime import timedelta

import pytest

from rumourwatch.inference.pictures.hashing import fingerprint_of
from rumourwatch.stream.config.links import LinkSettings
from rumourwatch.stream.enrich import pool
from rumourwatch.stream.enrich.pictures import PictureReader
from rumourwatch.stream.stages import TriageStage
from rumourwatch.stream.triage import stored
from rumourwatch.stream.triage.events import Fingerprinted
from tests.commands import read_lines, succeed
from tests.invented import START, write_posts
from tests.newsroom import BRIDGE, UNRELATED, Newsroom, replies, source
from tests.pictures import cropped, encoded, resized, scene


def served(content, type="image/jpeg"):
    return 200, {"Content-Type": type}, content


@pytest.fixture
def read(model, site):
    """Give a function that posts messages, and lists the paths that are then fingerprinted."""
    room = Newsroom(model, traction=3)
    settings = LinkSettings(fetch_links=True, fetch_also="127.0.0.1")
    with closing(PictureReader(settings)) as reader:
        stage = TriageStage(room.rules, enricher=reader)
        room.triage = stage.triage

        def read(*messages):
            events = stage.follow_ups(room.hear(*messages), finish=True)
            room.send(*events)
            return sorted((e.conversation_id, e.url.removeprefix(site.address)) for e in events)

        yield read


def test_a_claims_pictures_are_fetched_once_it_has_traction_and_each_once(read, site, monkeypatch):
    monkeypatch.setattr(pool, "_MOST_WAITING", 1)
    site.pages = {f"/{n}": served(encoded(scene(n))) for n in range(6)}
    urls = [f"{site.address}/{n}" for n in range(6)]
    assert read(source("a", BRIDGE, media=urls[:5]), source("copy", BRIDGE, media=urls[5:])) == []
    assert site.requests == []
    assert read(*replies("a", 3)) == [*(("a", f"/{n}") for n in range(4)), ("copy", "/5")]
    again = source("b", UNRELATED[0], media=urls[:1])
    assert read(*replies("a", 9, "Really"), again, *replies("b", 3)) == [("b", "/0")]
    assert sorted(site.paths) == ["/0", "/1", "/2", "/3", "/5"]


def test_what_is_no_picture_is_passed_over_and_a_passing_fault_is_tried_again(read, site):
    answers = iter([(503, {}, b""), served(encoded(scene(1)))])
    site.pages = {
        "/film": served(encoded(scene(2)), "video/mp4"),
        "/broken": served(b"\xff\xd8\xff"),
        "/busy": lambda: next(answers),
    }
    paths = "film.MP4?size=2", "list.m3u8", "film", "broken", "gone", "busy"
    media = ["file:///nothing.jpg", *(f"{site.address}/{path}" for path in paths)]
    assert read(source("a", BRIDGE, media=media), *replies("a", 3)) == [("a", "/busy")]
    assert sorted(site.paths) == ["/broken", "/busy", "/busy", "/film", "/gone"]


@pytest.fixture
def replay(site, tmp_path):
    """A picture is found false, and comes back altered a year later. The model sees no rumour."""
    copy = resized(cropped(scene(1), 0.06, 0.03, 0, 0.08), 0.6)
    site.pages = {"/old": served(encoded(scene(1))), "/other": served(encoded(scene(2)))}
    site.pages["/new"] = served(encoded(copy, "WEBP", quality=40), "image/webp")
    posts, year = [source("old", BRIDGE, media=[f"{site.address}/old"])], 365 * 24 * 60
    for id, text in zip(["other", "new"], UNRELATED, strict=False):
        posts += source(id, text, year, media=[f"{site.address}/{id}"]), *replies(id, 3, "Oh", year)
    given_at = (START + timedelta(minutes=5)).isoformat()
    verdict = {"conversation_id": "old", "verdict": "false", "given_at": given_at}
    (verdicts := tmp_path / "verdicts.jsonl").write_text(json.dumps(verdict))

    def replay(*flags):
        archive, alerts = write_posts(tmp_path / "posts.jsonl", posts), tmp_path / "alerts"
        common = "--rumour-threshold=1", "--set=encoder=none", "--verdicts", verdicts
        succeed("replay", archive, *common, "--alerts", alerts, *flags)
        return {alert["conversation_id"]: alert for alert in read_lines(alerts)}

    return replay


def test_a_replay_finds_a_false_claims_picture_under_new_words(replay):
    alerts = replay("--fetch-links", "--set=fetch_also=127.0.0.1")
    assert alerts.keys() == {"old", "new"}
    [seen] = alerts["new"]["evidence"]["pictures"]
    assert (seen["claim_id"], seen["verdict"]) == (alerts["old"]["claim_id"], "false")
    assert alerts["new"]["reason"] == "reused_picture"


@pytest.mark.parametrize(
    "flags",
    [
        ["--set=fetch_also=127.0.0.1"],
        ["--set=fetch_also=127.0.0.1", "--fetch-links", "--set=fetch_pictures=false"],
        ["--fetch-links"],
    ],
    ids=["by default", "turned off", "not public"],
)
def test_no_picture_is_fetched(replay, site, flags):
    assert replay(*flags).keys() == {"old"}
    assert site.requests == []


def test_a_restart_does_not_fetch_what_triage_holds(model, site):
    room, url = Newsroom(model), f"{site.address}/a"
    room.hear(source("a", BRIDGE, media=[url]))
    room.send(Fingerprinted("a", url, fingerprint_of(encoded(scene(1)))))
    with closing(PictureReader(LinkSettings(fetch_links=True, fetch_also="127.0.0.1"))) as reader:
        stage = TriageStage(room.rules, dict(stored.changes(room.triage)).values(), reader)
        assert stage.follow_ups([], finish=True) == []
    assert site.requests == []
