import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.claims.features import Similarity, features_of
from rumourwatch.inference.claims.index import ClaimIndex
from rumourwatch.inference.claims.learner import Kernel
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS, BRIDGE_DENIED, UNRELATED, source


def features(text, minute=0):
    return features_of(source("1", text, minute), None, lambda term: 1)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (BRIDGE, BRIDGE_AGAIN, True),
        (BRIDGE, f"RT @somebody: {BRIDGE.upper()}!!! https://example.org/x", True),
        (BRIDGE, BRIDGE_DENIED, True),
        ("Gas leaking from the train wreck", "Crews say no gas leak from the train wreck", True),
        ("Twelve people dead in the Averly blast", "12 people dead in Averly blast", True),
        (BRIDGE, "Engineers warned about the Northgate bridge for years", False),
        (BRIDGE, UNRELATED[0], False),
        ("11 people dead in the Averly blast", "12 people dead in the Averly blast", False),
        (
            "The mayor has died after the dock fire",
            "The mayor has resigned after the dock fire",
            False,
        ),
        ("Fourteen people dead in the Averly blast", "40 people dead in the Averly blast", False),
        ("Train driver has died in hospital", "Train driver has been arrested in hospital", False),
        ("", "", False),
        ("BREAKING!", "BREAKING!", False),
    ],
)
def test_only_repeats_of_one_claim_match(one, other, is_same):
    index = ClaimIndex()
    index.add("first", features(one))
    assert index.match(features(other))[0] == ("first" if is_same else None)


def test_a_negation_counts_only_if_it_is_of_the_claim():
    claim = features(BRIDGE)
    assert features("The Northgate bridge has not collapsed").negates(claim)
    assert not features(f"{BRIDGE}, no word yet on casualties").negates(claim)
    assert not features(f"Not surprised that {BRIDGE_AGAIN}").negates(claim)
    assert features(BRIDGE_DENIED).attitude == "denies"


@given(
    st.lists(
        st.tuples(
            st.sampled_from([BRIDGE, BRIDGE_CARS, *UNRELATED]) | st.text(), st.integers(0, 10**6)
        ),
        min_size=1,
        max_size=8,
    )
)
def test_the_covariance_of_any_sources_is_one(sources):
    covariance = Kernel().covariance(Similarity.among([features(*each) for each in sources]))
    assert np.allclose(covariance, covariance.T, atol=1e-5)
    assert np.linalg.eigvalsh(covariance).min() > -1e-4


def test_the_likeness_to_a_few_gists_is_a_row_of_the_likeness_among_all():
    texts = "Bridge collapsed at noon", "The bridge has collapsed", "11 dead at noon", "", "?"
    first, *others = claims = [features(text) for text in texts]
    among = Similarity.among(claims)
    expected = (among.wording[0, 1:] + among.meaning[0, 1:]) / 2
    assert first.similarity_to(others) == pytest.approx(expected, abs=1e-5)
    assert Similarity.among([*others, first]).to_last() == pytest.approx(expected, abs=1e-5)
