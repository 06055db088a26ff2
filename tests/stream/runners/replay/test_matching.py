"""Replaying an archive with a library, and the same from Python."""

from datetime import timedelta

import pytest

from rumourwatch.stream import MatchReview, MemoryStore, Pipeline, RumourwatchError
from rumourwatch.stream.monitor.models import Models
from rumourwatch.stream.runners.replay import pacing, run
from tests.commands import error_of, read_lines, succeed
from tests.invented import START, write_posts
from tests.matching import ONIONS, SHARK, factcheck, make_library
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, UNRELATED, source

YEAR = 365 * 24 * 60


@pytest.fixture
def library(tmp_path):
    later = START.date() + timedelta(days=10)
    factchecks = factcheck("shark", SHARK), factcheck("onions", ONIONS, date=later)
    return make_library(tmp_path / "library.sqlite", *factchecks)


@pytest.fixture
def replay(library, tmp_path):
    def replay(posts, *flags):
        archive, alerts = write_posts(tmp_path / "posts.jsonl", posts), tmp_path / "alerts"
        shown = succeed("replay", archive, "--library", library, "--alerts", alerts, *flags).stdout
        return read_lines(alerts), " ".join(shown.split())

    return replay


def test_lone_hoaxes_years_apart_all_alert_each_at_its_own_time(replay, library):
    make_library(library, *(factcheck(f"f{n}", text) for n, text in enumerate(UNRELATED)))
    posts = [source(f"p{n}", text, minute=(n - 6) * YEAR) for n, text in enumerate(UNRELATED)]
    alerts, shown = replay(posts)
    assert [(a["reason"], a["at"]) for a in alerts] == [
        ("fact_checked", post.model_dump(mode="json")["created_at"]) for post in posts
    ]
    assert "Fact-checks 6 claims matched" in shown


def test_a_large_replay_is_repeatable_and_loses_no_match_to_the_limits_of_memory(
    replay, monkeypatch
):
    monkeypatch.setattr(run, "_SMALL", 0)
    monkeypatch.setattr(pacing, "BATCH", 30)
    posts = [source(f"p{n}", f"Lunch {n}" if n % 50 else SHARK, minute=n / 10) for n in range(400)]
    for flags in [], ["--set=max_live_posts=100"]:
        alerts, _ = replay(posts, *flags)
        assert {c["id"] for a in alerts if a["factchecks"] for c in a["conversations"]} == {
            f"p{n}" for n in range(0, 400, 50)
        }
    assert replay(posts, *flags)[0] == alerts


def test_a_later_factcheck_is_left_out_and_the_summary_says_how_to_have_it(replay):
    alerts, shown = replay([source("a", ONIONS)])
    assert (alerts, "1 of them came out after" in shown, "--hindsight" in shown) == ([], True, True)
    alerts, shown = replay([source("a", ONIONS)], "--hindsight", "--speed=1000")
    assert (len(alerts), "--hindsight" in shown) == (1, False)
    assert "Averly Checks, rated \u201cFalse\u201d. https://checks.example/onions" in shown


def test_a_library_that_is_missing_or_would_be_overwritten_stops_a_replay(library, tmp_path):
    archive, typo = write_posts(tmp_path / "posts.jsonl", [source("a", SHARK)]), tmp_path / "typo"
    assert "no library at" in error_of("replay", archive, "--library", typo)
    assert str(library) in error_of("replay", archive, "--library", library, "--alerts", library)
    with pytest.raises(RumourwatchError, match="no library at"):
        Pipeline(library=typo)
    assert not typo.exists()


def test_python_gets_its_matches_in_the_same_call_and_a_dismissal_lasts(model, library):
    options = {"models": Models([model]), "library": library, "store": MemoryStore()}
    with Pipeline(**options) as pipeline:
        posts = [source("a", SHARK), *(source(f"p{n}", f"Lunch {n}") for n in range(600))]
        alerts = pipeline.process([*posts, source("z", ONIONS)]).alerts
        shark, onions = (alert for alert in alerts if alert.factchecks)
        pipeline.process([source("b", BRIDGE)])
        make_library(library, factcheck("bridge", BRIDGE))
        assert [alert.conversation_id for alert in pipeline.process([]).alerts] == ["b"]
        confirmation = {"claim_id": onions.claim_id, "factcheck_id": "onions", "confirmed": True}
        reviews = MatchReview(shark.claim_id, "shark", False), confirmation
        dismissed, confirmed = pipeline.process(reviews).alerts
        assert (dismissed.status, confirmed.factchecks[0].confirmed) == ("withdrawn", True)
    with Pipeline(**options) as pipeline:
        assert not any(alert.factchecks for alert in pipeline.process([source("c", SHARK)]).alerts)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"confirmed": True}, "unknown"), ({"confirmed": "perhaps"}, "confirmed"), ({}, "confirmed")],
)
def test_a_review_that_cannot_be_applied_is_rejected(model, fields, cause):
    review = {"claim_id": "nowhere", "factcheck_id": "shark"} | fields
    [reject] = Pipeline(models=Models([model])).process([review]).rejects
    assert (reject.place.line, cause in reject.cause) == (1, True)


def test_with_no_library_python_matches_verdicts_in_its_own_process(model, monkeypatch):
    monkeypatch.delattr("subprocess.Popen")
    pipeline = Pipeline(models=Models([model]))
    verdict = {"conversation_id": "a", "verdict": "false"}
    pipeline.process([source("a", BRIDGE), verdict, source("b", BRIDGE_AGAIN)])
    assert pipeline.triage_stage.triage.claim_store.members["b"].similar_verdicts
