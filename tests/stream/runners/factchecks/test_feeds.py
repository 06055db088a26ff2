"""Addresses and followed feeds, on a loopback site with invented fact-checks."""

import gzip
import json
import logging
import threading
from contextlib import closing

import pytest

from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.factchecks.feeds import Feeds
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.runners.factchecks import upkeep
from rumourwatch.stream.runners.factchecks.upkeep import following_feeds
from tests.cluster import wait_until
from tests.commands import error_of, run, succeed
from tests.desk import DeskProcess
from tests.invented import post
from tests.markup import DAM, SCHOOL, WATER, data_feed, page, review, search_result
from tests.saved import write_lines
from tests.web import redirect

pytestmark = pytest.mark.usefixtures("own_library")


def serve(site, *claims, path="/feed"):
    site.pages[path] = json.dumps(data_feed(*map(review, claims)))
    return site.address + path


def claims(factchecks):
    return {each.claim for each in factchecks}


@pytest.fixture
def settings(factchecks, monkeypatch):
    monkeypatch.setattr(upkeep, "POLL_SECONDS", 0.02)
    return FactCheckSettings(library=factchecks.path)


def test_a_page_takes_its_address_from_where_it_was_found(factchecks, site):
    site.pages = {"/short": redirect("/dam"), "/dam": page(review(url=None))}
    site.pages["/all.csv.gz"] = 200, {}, gzip.compress(f"claim\n{WATER}".encode())
    factchecks.add(f"{site.address}/short", f"{site.address}/all.csv.gz")
    assert [each.url for each in factchecks] == [f"{site.address}/dam", None]


def test_a_search_is_read_to_its_last_page(factchecks, site):
    site.pages["/search?query=dam"] = json.dumps(
        {"claims": [search_result()], "nextPageToken": "b"}
    )
    last = {"claims": [search_result(WATER)], "nextPageToken": "b"}
    site.pages["/search?query=dam&pageToken=b"] = json.dumps(last)
    factchecks.add(f"{site.address}/search?query=dam")
    assert (claims(factchecks), len(site.paths)) == ({DAM, WATER}, 2)


def test_a_refresh_brings_news_but_not_what_was_removed(factchecks, site):
    succeed("factchecks", "add", serve(site, DAM, WATER), "--follow", "--every", "6")
    serve(site, f"{DAM} hall", WATER)
    assert "1 replaced" in succeed("factchecks", "refresh").stdout
    factchecks.remove(*(each.id for each in factchecks if each.claim != WATER))
    url = serve(site, f"{DAM} hall", SCHOOL)
    assert "1 left out as removed before" in succeed("factchecks", "refresh").stdout
    assert claims(factchecks) == {WATER, SCHOOL}
    assert "every 6 h" in succeed("factchecks", "feeds").stdout
    assert succeed("factchecks", "feeds", "--stop", url).stdout == "0 feeds followed.\n"
    assert "no feed is followed" in error_of("factchecks", "refresh")
    assert factchecks.add(url).added == 1


def test_a_followed_table_keeps_its_columns(factchecks, site):
    site.pages["/sheet"] = f"Text,Day\n{DAM},01/03/2026\n"
    layout = {"columns": {"claim": "Text", "date": "Day"}, "date_order": "dmy"}
    factchecks.add(f"{site.address}/sheet", follow_hours=1, **layout)
    assert factchecks.refresh().unchanged == 1


def test_only_an_address_that_could_be_read_is_followed(factchecks, site, tmp_path):
    site.pages = {"/quiet": "{}", "/error": '{"error": {"code": 403}}'}
    assert "only an address" in error_of("factchecks", "add", tmp_path, "--follow")
    assert "above 0" in error_of("factchecks", "add", site.address, "--follow", "--every=0")
    factchecks.add(*(site.address + path for path in ["/gone", *site.pages]), follow_hours=1)
    assert [feed.url for feed in factchecks.feeds] == [f"{site.address}/quiet"]


def test_a_key_is_sent_but_never_shown(factchecks, site, settings, tmp_path, caplog):
    path, rejects = "/search?query=dam&key=SECRET", tmp_path / "rejects"
    site.pages[path] = page(review(url=None), review(""))
    url = site.address.replace("//", "//me:SECRET@") + path
    results = [run("factchecks", "add", url, "--follow", "--every=1e-9", "--rejects", rejects)]
    assert claims(factchecks) == {DAM}
    site.pages.clear()
    with caplog.at_level(logging.INFO), following_feeds(settings):
        wait_until(lambda: factchecks.feeds[0].error, "the failure")
    commands = ["refresh"], ["feeds"], ["list", "--json"], ["remove", url], ["add", url]
    results += [run("factchecks", *command) for command in commands]
    said = "".join(result.stdout + result.stderr for result in results)
    assert "SECRET" not in said + caplog.text + rejects.read_text()
    assert f"failed: {site.address}/search?query=dam&key=... cannot be read" in said
    assert factchecks.unfollow(f"{site.address}/search?query=dam&key=...") == 1


def test_a_host_reads_due_feeds_and_outlasts_a_failure(factchecks, site, settings):
    with following_feeds(settings):
        assert not factchecks.path.exists()
        factchecks.add(serve(site, SCHOOL, path="/daily"), follow_hours=24)
        factchecks.add(serve(site, DAM), follow_hours=1e-6)
        del site.pages["/feed"]
        wait_until(lambda: factchecks.feeds[1].error, "the failure")
        serve(site, WATER)
        wait_until(lambda: WATER in claims(factchecks), "the new fact-check")
    assert site.paths.count("/daily") == 1
    assert "feeds" not in [thread.name for thread in threading.enumerate()]


def test_put_is_handed_only_the_changes_and_again_if_it_fails(factchecks, site, settings):
    site.pages["/dam"] = page(review(), review(WATER), review(SCHOOL))
    factchecks.add(f"{site.address}/dam", follow_hours=1e-6)
    before, calls = {each.claim: each.id for each in factchecks}, []
    site.pages["/dam"] = page(review(), review(WATER, "True"))

    def put(changed, removed):
        calls.append(([each.id for each in changed], removed))
        raise OSError("the broker is away")

    with following_feeds(settings, put):
        wait_until(lambda: len(calls) > 1, "a second try")
    assert calls[:2] == [([before[WATER]], [before[SCHOOL]])] * 2
    assert {each.rating for each in factchecks} == {"False"}


def test_only_one_process_takes_a_feed_that_is_due(factchecks, site):
    factchecks.add(serve(site, DAM), follow_hours=1e-9)
    [feed] = factchecks.feeds
    with closing(Library(factchecks.path)) as one, closing(Library(factchecks.path)) as other:
        assert [Feeds(one).take(feed), Feeds(other).take(feed)] == [True, False]


def test_a_replay_reads_an_overdue_feed_only_with_a_desk(factchecks, site, tmp_path):
    factchecks.add(serve(site, DAM), follow_hours=1, publisher="Courier")
    assert "Overdue" not in succeed("factchecks", "feeds").stdout
    with closing(Library(factchecks.path)) as library, library.write() as db:
        db.execute("UPDATE feeds SET due = due - 7200")
    site.pages["/feed"] = f"claim\n{WATER}"
    posts = write_lines(tmp_path / "posts.jsonl", [post("1").model_dump(mode="json")])
    succeed("replay", posts)
    assert "Overdue" in succeed("factchecks", "feeds").stdout
    flags = "--desk", "--library", factchecks.path, "--encoder=none"
    with closing(DeskProcess(tmp_path / "log", "replay", posts, *flags)):
        wait_until(lambda: WATER in claims(factchecks), "the new fact-check")
    assert [each.publisher for each in factchecks] == ["Averly Checks", "Courier"]
