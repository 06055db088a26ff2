from datetime import date
from functools import cache

import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError
from hypothesis import given, settings
from hypothesis import strategies as st

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.questions import Question
from rumourwatch.stream.factchecks.encoders import ENTAILMENT, load_matcher
from tests import invented_claims as invented
from tests.invented_claims import holding

FACTCHECKS = [FactCheck(id=id, claim=claim) for id, claim in invented.CLAIMS.items()]
DAM = FactCheck(
    id="dam", claim=invented.CLAIMS["dam"], rating="False", url="https://checks.example/a/día/"
)


@cache
def matcher(name="english"):
    return holding(load_matcher(name), FACTCHECKS)


@pytest.fixture
def _entailment():
    try:
        hf_hub_download(ENTAILMENT.repository, "tokenizer.json", revision=ENTAILMENT.revision)
    except HfHubHTTPError:
        pytest.skip(f"this hub does not serve {ENTAILMENT.repository}")


def matched(text, within=None):
    found = (within or matcher()).match(Question(text))
    return [(each.factcheck.id, each.attitude) for each in found if each.matched]


@pytest.mark.parametrize(
    ("cases", "attitude"),
    [
        (invented.REPEATS + invented.FORWARDS, "asserts"),
        (invented.DEBUNKS, "denies"),
        (invented.QUESTIONS, "questions"),
    ],
)
def test_a_claim_is_found_with_what_the_text_does_with_it(cases, attitude):
    nearest = [matcher().match(Question(text))[0] for _, text in cases]
    assert [(each.factcheck.id, each.attitude) for each in nearest] == [
        (id, attitude) for id, _ in cases
    ]
    assert sum(each.matched for each in nearest) >= 0.8 * len(cases)


@pytest.mark.parametrize("name", ["english", "none"])
@pytest.mark.parametrize("text", invented.OTHER_DETAILS)
def test_another_number_place_date_or_name_is_no_match(name, text):
    assert matched(text, matcher(name)) == []


def test_a_near_miss_says_what_differs_and_gives_way_to_the_right_factcheck():
    text = invented.CLAIMS["deaths"].replace("12", "forty")
    assert matcher().match(Question(text))[0].differs == "forty, not 12"
    both = holding(matcher().empty_copy(), [*FACTCHECKS, FactCheck(id="forty", claim=text)])
    assert matched(text.replace("forty", "40"), both) == [("forty", "asserts")]


@pytest.mark.usefixtures("_entailment")
def test_talk_about_the_same_things_or_the_opposite_is_no_repeat():
    texts = [
        *invented.SAME_TOPIC,
        "The Averly dam is intact",
        "Garlic water worsens the flu",
        "Mayor Okafor was cleared of bribes",
    ]
    assert [text for text in texts if "asserts" in dict(matched(text)).values()] == []


def test_several_publishers_checks_of_one_claim_all_match():
    wordings = "The Averly dam has burst", "The dam at Averly has collapsed", "Averly's dam broke"
    checks = [FactCheck(id=str(n), claim=claim) for n, claim in enumerate(wordings)]
    assert len(matched("The Averly dam has burst!", holding(matcher().empty_copy(), checks))) == 3


def test_another_language_finds_an_english_factcheck():
    across = matcher("multilingual")
    nearest = [across.match(Question(text))[0] for *_, text in invented.TRANSLATED]
    assert [(each.factcheck.id, each.attitude) for each in nearest] == [
        case[:2] for case in invented.TRANSLATED
    ]
    assert sum(each.matched for each in nearest) >= 0.75 * len(nearest)
    assert all(across.may_match(Question(text)) for *_, text in invented.TRANSLATED)
    assert [text for text in invented.TRANSLATED_OTHERS if matched(text, across)] == []


@pytest.mark.parametrize("language", ["La alcaldesa", "12 Tote"])
def test_english_finds_a_factcheck_in_another_language(language):
    [(id, claim)] = [(id, text) for id, _, text in invented.TRANSLATED if text.startswith(language)]
    across = holding(load_matcher("multilingual"), [FactCheck(id=id, claim=claim)])
    assert matched(invented.CLAIMS[id], across) == [(id, "asserts")]


def test_the_english_encoder_compares_other_languages_by_their_words():
    claim = "Beber agua caliente con ajo cura la gripe en un solo día"
    spanish = holding(matcher().empty_copy(), [FactCheck(id="ajo", claim=claim)])
    assert matched("Dicen que el agua caliente con ajo cura la gripe", spanish)
    assert not matched("Hoy hace un día precioso para pasear por el parque con el perro", spanish)


@pytest.mark.parametrize(
    "link",
    [
        "http://www.checks.example/a/d%C3%ADa?utm_source=x#top",
        "checks.example/a/día/amp/",
        "https://web.archive.org/web/2026/https://checks.example/a/día",
    ],
)
def test_a_link_matches_however_it_is_spelt(link):
    [found] = holding(load_matcher("none"), [DAM]).match(Question(f"Read this ({link})."))
    assert (found.matched, found.found_by, found.attitude) == (True, "link", "denies")


def test_a_link_to_a_publishers_front_page_or_another_article_matches_nothing():
    front = DAM.model_copy(update={"id": "front", "url": "https://checks.example/"})
    held = holding(load_matcher("none"), [DAM, front])
    assert held.linked("https://checks.example") == held.linked("https://checks.example/a") == []


def test_a_later_factcheck_is_left_out_and_a_removed_or_replaced_one_is_gone():
    dated = DAM.model_copy(update={"date": date(2026, 3, 2)})
    held = holding(matcher().empty_copy(), [dated])
    assert held.match(Question(DAM.claim, asked_on=date(2026, 3, 1))) == []
    assert not held.may_match(Question(DAM.claim, asked_on=date(2026, 3, 1)))
    assert held.match(Question(DAM.claim, asked_on=date(2026, 3, 2)))[0].matched
    holding(held, [FactCheck(id="dam", claim=invented.CLAIMS["tax"])])
    assert (len(held), matched(DAM.claim, held), held.linked(DAM.url)) == (1, [], [])
    held.remove(["dam", "unknown"])
    assert held.match(Question(invented.CLAIMS["tax"])) == []


def test_the_first_stage_passes_repeats_and_little_else():
    assert all(matcher().may_match(Question(text), thorough=True) for _, text in invented.REPEATS)
    assert not matcher().may_match(Question("Anybody know a good plumber? Mine has retired"))


@settings(max_examples=15)
@given(st.permutations(FACTCHECKS), st.sampled_from(invented.REPEATS))
def test_the_order_of_adding_changes_nothing(factchecks, case):
    shuffled, question = holding(matcher().empty_copy(), factchecks), Question(case[1])
    assert shuffled.match(question, 1) == matcher().match(question, 1)


PIECES = st.sampled_from(["Averly ", "dam ", "1,5", "٣", " in ", "May ", "水", "?", "\n", "€", "İ"])


@given(st.lists(st.text(max_size=8) | PIECES, max_size=30).map("".join))
def test_any_text_gets_ordered_chances(text):
    held = holding(matcher().empty_copy(), [DAM, FactCheck(id="odd", claim=f"a {text}")])
    chances = [each.chance for each in held.match(Question(text))]
    assert chances == sorted(chances, reverse=True)
    assert all(0 <= chance <= 1 for chance in chances)
