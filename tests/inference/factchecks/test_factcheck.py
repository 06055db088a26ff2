"""The fact-check's fields. All are invented."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.factchecks.factcheck import MAX_CLAIM, FactCheck, parse_factcheck
from rumourwatch.inference.factchecks.ratings import finding_of
from rumourwatch.inference.records import MAX_RECORD_BYTES
from tests.markup import DAM, PAGE, WATER


def parse(**fields):
    return parse_factcheck(json.dumps({"claim": DAM} | fields).encode())


def test_a_derived_id_outlasts_a_new_rating_and_other_spellings_but_not_another_claim():
    id = parse(url=PAGE, rating="True").id
    other_spelling = "http://WWW.checks.example/dam/?utm_source=x#top"
    assert parse(claim=f"“{DAM.upper()}.”", url=other_spelling, rating="False").id == id
    assert len({id, parse(claim=WATER, url=PAGE).id, parse(url=f"{PAGE}?p=2").id, parse().id}) == 4
    assert parse(publisher="A").id != parse(publisher="B").id


def test_derived_ids_are_those_that_libraries_already_hold():
    assert parse(url=PAGE).id == "fc:a6a0daa408a2873f"


def test_a_given_finding_stands_even_after_storage():
    assert parse(rating="Falso").finding == "false"
    assert parse_factcheck(parse(rating="Falso", finding="unknown").to_json()).finding == "unknown"


def test_blanks_numbers_and_names_are_read():
    found = parse(id=7, title=" ", url="", date=None, rating=False, language="Spanish")
    assert found == FactCheck(id="7", claim=DAM, rating="false", language="es", finding="false")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"claim": None}, "claim: Field required"),
        ({"claim": " ... "}, "claim: it has no words"),
        ({"claim": "a" * (MAX_CLAIM + 1)}, "claim: String should have at most"),
        ({"url": "javascript:alert(1)"}, "url: 'javascript:alert"),
        ({"url": "https://"}, "url: "),
        ({"finding": "maybe"}, "finding: "),
    ],
)
def test_a_bad_field_is_named(fields, cause):
    with pytest.raises(RecordError, match=cause):
        parse(**fields)


def test_the_largest_fact_check_can_be_read_again():
    wide = "\U00020000" * MAX_CLAIM
    fields = dict.fromkeys(["claim", "title", "summary", "publisher"], wide)
    record = FactCheck(**fields, rating=wide[:5000], url=PAGE + wide[:4000]).to_json()
    assert len(record) < MAX_RECORD_BYTES
    assert parse_factcheck(record).to_json() == record


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14", "2026-03-14T23:30:00-0800", "2026-03-14 06:49", "2026/3/14", 20260314),
        *("14 March 2026", "March 14th, 2026", "Sat, 14 Mar 2026 01:00:00 +0530", "14-Mar-26"),
        *("14.03.2026", "14/03/2026", "3/14/2026", 1773489600, "1773489600000"),
        *("14 de marzo de 2026", "14. März 2026", "14 mars 2026", "2026年3月14日"),
    ],
)
def test_a_date_is_the_writers_own_day(written):
    assert parse(date=written).date == date(2026, 3, 14)


@pytest.mark.parametrize(
    "written", ["01/02/2026", "March 2026", "2026", "14 March", "0001-01-01", "2026-02-30", 46095]
)
def test_no_part_of_a_date_is_guessed(written):
    assert parse(date=written).date is None


@given(st.fixed_dictionaries({}, optional=dict.fromkeys(FactCheck.model_fields, st.text())))
def test_any_record_is_refused_or_survives_storage(fields):
    try:
        found = parse(**fields)
    except RecordError:
        return
    assert parse_factcheck(found.to_json()) == found


RATINGS = {
    "false": """False|FALSO.|Not true|Pants on Fire!|Faux|Frei erfunden|YANLIŞ|錯誤|زائف|फ़र्ज़ी|Фейк
        |Miscaptioned|Four Pinocchios|Rating: False|False. The dam is sound|Falso: no hay rotura""",
    "true": "True|Verdadeiro|C'est vrai|DOĞRU|Correct Attribution|正確|सच|Правда",
    "mixed": """Mostly false|Mostly True|Half-true|Mixture|Engañoso|Missing context|部分錯誤
        |Verdadeiro, mas...|Größtenteils falsch|Partly false: it only cracked|Two Pinocchios""",
    "unknown": """Unproven|Satire|Unverified|No evidence|Outdated|證據不足|1|5|4/5|Not false|False?
        |True or false|It is not true that this is false|True. But it was in 1926|False - True
        |False alarms were common|Nicht falsch|No es falso|Not entirely true|""",
}


@pytest.mark.parametrize("finding", RATINGS)
def test_only_a_plain_rating_is_classified(finding):
    ratings = [rating.strip() for rating in RATINGS[finding].split("|")]
    assert {rating: finding_of(rating) for rating in ratings} == dict.fromkeys(ratings, finding)
