"""What adding and removing do to a library. The fact-checks are invented."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from rumourwatch.inference.errors import EncoderError, LibraryError
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.runners.factchecks.collection import FactChecks
from tests.markup import DAM, PAGE, SCHOOL, WATER, page, review, search_result
from tests.newsroom import BRIDGE

REWORDED = DAM.replace("the town", "the old town")


def held(factchecks):
    return {each.claim: each.id for each in factchecks}


def test_adding_twice_changes_nothing_even_where_a_source_repeats_itself(factchecks):
    source = [review(rating="True"), review(WATER), review(), {"claim": SCHOOL}]
    first = factchecks.add(source)
    assert (first.added, first.repeats) == (3, 1)
    with closing(Library(factchecks.path)) as library:
        serial, again = library.serial, factchecks.add(source)
        assert (again.added, again.replaced, again.unchanged, library.serial) == (0, 0, 3, serial)
    assert {each.rating for each in factchecks} == {"False", None}


def test_the_later_of_two_versions_counts_whatever_their_order(factchecks):
    factchecks.add(
        review(dateModified="2026-03-05"), review(rating="True", dateModified="2026-03-02")
    )
    assert [each.rating for each in factchecks] == ["False"]


def test_a_correction_keeps_its_id_and_the_pages_other_claims(factchecks):
    factchecks.add(review(), review(WATER))
    before = held(factchecks)
    assert factchecks.add(review(rating="Misleading")).replaced == 1
    assert factchecks.add(review(REWORDED)).replaced == 1
    assert factchecks.add(review(REWORDED)).unchanged == 1
    assert held(factchecks) == {REWORDED: before[DAM], WATER: before[WATER]}
    assert factchecks.add(review(SCHOOL)).added == 1
    assert factchecks.add(review(), review(REWORDED)).added == 1
    assert factchecks.add(review(), review(REWORDED)).unchanged == 2


def test_like_claims_from_a_search_or_a_home_page_are_not_corrections(factchecks):
    for claim in DAM, REWORDED:
        factchecks.add(search_result(claim))
        factchecks.add(review(claim, url="https://checks.example/"))
    assert len(factchecks) == 4


def test_a_page_that_is_read_whole_withdraws_what_it_has_dropped(factchecks, tmp_path):
    def add(*scripts):
        (tmp_path / "page.html").write_text(page(*scripts))
        return factchecks.add(tmp_path / "page.html")

    add(review(), review(WATER), review(SCHOOL))
    assert add(review(), '{"@type": "ClaimReview", ').withdrawn == 0
    assert add(review(), review(BRIDGE, url=f"{PAGE}2")).withdrawn == 0
    result = add(review(), review("A wholly new wording"))
    assert (result.replaced, result.withdrawn) == (1, 1)
    assert held(factchecks).keys() == {DAM, BRIDGE, "A wholly new wording"}


def test_two_archives_that_number_their_rows_alike_lose_nothing(factchecks):
    factchecks.add({"id": 1, "claim": DAM, "publisher": "A"})
    for added in 1, 0:
        result = factchecks.add({"id": 1, "claim": SCHOOL, "publisher": "B"})
        assert (result.added, result.replaced) == (added, 0)
    assert "another fact-check has the id '1'" in result.notices[0].text
    assert "replaces another claim" in factchecks.add({"id": 1, "claim": WATER}).notices[0].text
    assert held(factchecks).keys() == {WATER, SCHOOL}


def test_removing_spares_the_desks_verdicts_unless_one_is_named(factchecks):
    verdict = FactCheck(id="verdict:1", claim=BRIDGE, publisher="Averly Checks")
    other = review(SCHOOL, url="https://www.other.example/1", author="Other")
    factchecks.add(review(), review(WATER), other, verdict, {"claim": REWORDED})
    assert factchecks.remove(publisher="averly checks") == 2
    assert factchecks.remove(publisher="other.example") == 1
    assert factchecks.remove(everything=True) == 1
    assert list(factchecks) == [verdict]
    assert factchecks.remove("verdict:1", "verdict:1", "absent") == 1


def test_a_match_sees_what_was_added_and_removed_since_the_last(factchecks):
    factchecks.add(review())
    assert not any(match.matched for match in factchecks.match(WATER))
    factchecks.add({"id": "water", "claim": WATER})
    assert factchecks.match(WATER)[0].factcheck.id == "water"
    factchecks.remove("water")
    assert "water" not in [match.factcheck.id for match in factchecks.match(WATER)]


def test_nothing_is_made_by_reading_or_without_the_encoder(tmp_path):
    with FactChecks(tmp_path / "new", encoder="english", encoder_dir=tmp_path) as factchecks:
        assert (list(factchecks), factchecks.remove("a"), factchecks.feeds) == ([], 0, [])
        with pytest.raises(LibraryError, match="there is no library"):
            factchecks.match(DAM)
        with pytest.raises(EncoderError):
            factchecks.add(review())
    assert list(tmp_path.iterdir()) == []


def test_another_programs_file_and_a_later_format_are_refused(factchecks, tmp_path):
    factchecks.add(review())
    factchecks.close()
    for path, change, cause in [
        (tmp_path / "other", "CREATE TABLE t (a)", "some other program's"),
        (factchecks.path, "PRAGMA user_version = 99", "format 99, from a later release"),
    ]:
        with closing(sqlite3.connect(path)) as db:
            db.execute(change)
        with pytest.raises(LibraryError, match=cause):
            FactChecks(path).add(review())


def test_several_may_make_one_library_at_once(tmp_path):
    def add(number):
        with closing(Library(tmp_path / "new" / str(number // 4))) as library:
            return library.put([FactCheck(claim=f"{DAM} {number}")])["added"]

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(add, range(40))) == 40


def test_remove_takes_a_list_and_other_types_are_refused(factchecks):
    factchecks.add({"id": "a", "claim": DAM}, {"id": "b", "claim": WATER})
    for wrong in ["a"], None, float("nan"):
        with pytest.raises(TypeError, match="match takes one text"):
            factchecks.match(wrong)
    with pytest.raises(TypeError, match="remove takes ids"):
        factchecks.remove(["a", None])
    assert factchecks.remove(["a", "b"]) == 2


def test_a_library_of_format_1_opens_with_its_ids_and_matches(factchecks):
    with closing(sqlite3.connect(factchecks.path)) as db:
        db.executescript(Path(__file__).with_name("library-format-1.sql").read_text("utf-8"))
    [dam, water, verdict] = factchecks
    assert (dam.id, water.id, verdict.id) == (dam.derived_id, water.derived_id, "verdict:1")
    for text in DAM, PAGE:
        assert [match.factcheck for match in factchecks.match(text) if match.matched] == [dam]
    assert [feed.hours for feed in factchecks.feeds] == [24]
    assert factchecks.add(review()).unchanged == 1
