"""The desk's verdicts in the library of fact-checks."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from rumourwatch.stream.factchecks.library import Library
from tests.cluster import wait_until
from tests.desk import DeskProcess, LocalDesk
from tests.invented import deletion, write_posts
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS, UNRELATED, source


def published(desk):
    """Let the desk publish, and give each entry's words and rating by its claim's id."""
    desk.publisher.publish()
    with closing(Library(desk.settings.library_path)) as library:
        return {each.id.removeprefix("verdict:"): (each.claim, each.rating) for each in library}


def judge(desk, conversation_id, verdict, **fields):
    claim = desk.claim_of(conversation_id)
    assert desk.editor("Noor").act(claim, "verdict", verdict=verdict, **fields).status_code == 303
    desk.deliver()
    return claim


def test_a_verdict_is_the_newsrooms_fact_check_without_its_note(desk, model):
    path = desk.settings.library_path
    judge(desk, "other", "not_a_rumour")
    desk.publisher.publish()
    assert not path.exists()
    claim = judge(desk, "a", "false", wording="The bridge fell", note="Private source")
    LocalDesk(model, desk.database.path, newsroom="The Averly Post").publisher.publish()
    with closing(Library(path)) as library:
        [entry] = library
    assert entry.model_dump(exclude_none=True) == {
        "id": f"verdict:{claim}",
        "claim": "The bridge fell",
        "rating": "False",
        "finding": "false",
        "publisher": "The Averly Post",
        "date": datetime.now(UTC).date(),
    }


def test_a_source_that_only_asks_enters_under_a_wording_alone(desk):
    desk.match("other", {"attitude": "questions"})
    claim, plain = judge(desk, "other", "false"), judge(desk, "cars", "false")
    assert published(desk).keys() == {plain}
    judge(desk, "other", "false", wording="The tour is off")
    assert published(desk)[claim] == ("The tour is off", "False")


def test_corrections_merges_and_splits_keep_it_right(desk):
    cars = judge(desk, "cars", "unverified")
    assert published(desk) == {cars: (BRIDGE_CARS, "Unverified")}
    judge(desk, "cars", "not_a_rumour")
    assert published(desk) == {}
    other, cars = judge(desk, "other", "false"), judge(desk, "cars", "false")
    assert published(desk) == {cars: (BRIDGE_CARS, "False"), other: (UNRELATED[0], "False")}
    desk.editor().merge(cars, other)
    assert published(desk) == {other: (BRIDGE_CARS, "False")}
    desk.editor().act(other, "split", conversation="cars")
    apart = {desk.claim_of("cars"): (BRIDGE_CARS, "False"), other: (UNRELATED[0], "False")}
    assert published(desk) == apart
    desk.deliver()
    assert published(desk) == apart


def test_a_deleted_posts_words_leave_the_library_and_its_file(desk):
    claim = judge(desk, "a", "false")
    assert published(desk) == {claim: (BRIDGE, "False")}
    with closing(Library(path := desk.settings.library_path)):  # As a running monitor has it.
        desk.hear(deletion("a", "a"))
        assert published(desk) == {claim: (BRIDGE_AGAIN, "False")}
        desk.hear(deletion("b", "b"))
        assert published(desk) == {}
        assert not [file for file in path.parent.glob("*.sq*") if b"Northg" in file.read_bytes()]


def test_one_that_was_removed_returns_only_with_another_verdict(desk, model):
    claim = judge(desk, "a", "false")
    assert claim in published(desk)
    with closing(Library(desk.settings.library_path)) as library:
        library.remove([f"verdict:{claim}"])
    desk.hear(deletion("a", "a"))
    assert published(desk) == published(LocalDesk(model, desk.database.path, newsroom="New")) == {}
    judge(desk, "b", "true")
    assert published(desk) == {claim: (BRIDGE_AGAIN, "True")}


def test_a_library_that_is_made_anew_gets_them_all(desk):
    first = judge(desk, "a", "false")
    assert first in published(desk)
    desk.settings.library_path.unlink()
    second = judge(desk, "cars", "true")
    assert published(desk).keys() == {first, second}


@pytest.mark.parametrize("failing", ["put", "truncate_log"])
@pytest.mark.parametrize("later", [None, "not_a_rumour"])
def test_a_failure_before_or_after_the_write_loses_nothing(
    desk, model, monkeypatch, failing, later
):
    def fail(*_):
        raise sqlite3.OperationalError("the disk is full")

    claim = judge(desk, "a", "false")
    with monkeypatch.context() as patch:
        patch.setattr(Library, failing, fail)
        desk.publisher.publish()
    assert "not reaching the library of fact-checks: the disk" in desk.editor().get("/").text
    if later:
        judge(desk, "a", later)
    restarted = LocalDesk(model, desk.database.path)
    assert published(restarted) == ({} if later else {claim: (BRIDGE, "False")})


def test_a_replays_verdicts_go_only_to_a_library_that_was_named(model, tmp_path):
    desk = LocalDesk(model, tmp_path / "desk")
    desk.hear(source("a", BRIDGE, replay=True))
    claim = judge(desk, "a", "false")
    desk.publisher.publish()
    assert not desk.settings.library_path.exists()
    named = LocalDesk(model, tmp_path / "desk", library=tmp_path / "trial")
    assert published(named) == {claim: (BRIDGE, "False")}


def test_a_verdict_alerts_on_a_later_desk_which_remembers_its_library(desk, tmp_path):
    judge(desk, "other", "false")
    published(desk)
    library = desk.settings.library_path.rename(tmp_path / "library")
    posts = write_posts(tmp_path / "posts", [source("again", UNRELATED[0])])
    database = "--database", tmp_path / "later"
    flags = "--desk", "--hindsight", "--encoder=none", "--library", library
    with closing(DeskProcess(tmp_path / "log", "replay", posts, *flags, *database)) as later:
        [claim] = later.editor().queue("reason=fact_checked")
        assert "Our desk" in later.editor().get(f"/claims/{claim}").text
    with closing(DeskProcess(tmp_path / "log", "desk", *database)) as later:
        noor = later.editor()
        assert "Our desk" in noor.ask(UNRELATED[0])
        noor.review(claim, "dismiss", f"verdict:{desk.claim_of('other')}")
        wait_until(lambda: noor.queue("view=withdrawn") == [claim], "its withdrawal")
