import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.controversy.bundle import SHIPPED, load_detector
from rumourwatch.inference.controversy.tokens import MAX_CHARACTERS, PADDING, PageTokens
from rumourwatch.inference.errors import RecordError
from tests.web import CALM, CONTESTED, HEATED, PEACEFUL

FRENCH = "Le gouvernement est accusé par l'opposition d'avoir menti sur la réforme des retraites."


@pytest.fixture(scope="module")
def detector():
    return load_detector()


def test_the_shipped_model_is_small_and_tells_a_dispute_from_a_recipe(detector):
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 5e6
    heated, calm = detector(CONTESTED), detector(PEACEFUL)
    assert (heated.controversial, calm.controversial) == (True, False)
    assert 0 < heated.uncertainty < 0.5
    assert detector(CONTESTED) == heated


def test_the_sentence_that_weighs_most_is_the_heated_one(detector):
    assert detector(" ".join([*CALM[:3], HEATED[0], *CALM[3:]])).sentences[0].text == HEATED[0]


def test_another_language_gets_no_opinion(detector):
    found = detector(FRENCH * 5)
    assert (found.known_language, found.controversial, found.sentences) == (False, False, [])


def test_the_end_of_a_huge_page_is_not_read(detector):
    long = PEACEFUL * (MAX_CHARACTERS // len(PEACEFUL) + 1)
    assert detector(long + CONTESTED * 2000) == detector(long)


def test_titles_and_initials_end_no_sentence(detector):
    sentences = ["Dr. Vale met Mrs. J. Brandt at St. Olave's.", '"Why?"', "Nobody knows."]
    assert PageTokens.of(" ".join(sentences), detector.network.vectors).sentences == sentences


@given(st.lists(st.sampled_from([*CALM, "\n", "word " * 70]) | st.text(), max_size=6))
def test_any_text_is_scored_within_bounds_or_has_no_words(detector, parts):
    page = PageTokens.of(text := " ".join(parts), detector.network.vectors)
    if not page.sentences:
        with pytest.raises(RecordError, match="no words"):
            detector(text)
        return
    rows, sentence_of = page.rows()
    assert np.array_equal(rows[rows != PADDING], page.tokens)
    assert set(sentence_of) == set(range(len(page.sentences)))
    found = detector(text)
    assert 0 <= found.score <= 1
    assert 0 <= sum(sentence.weight for sentence in found.sentences) <= 1.01
    assert all(sentence.text in text for sentence in found.sentences)
