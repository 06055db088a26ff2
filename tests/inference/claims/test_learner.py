import numpy as np
import pytest

from rumourwatch.inference.claims.features import Similarity, features_of
from rumourwatch.inference.claims.learner import Case, Kernel, TrainingExample, VerdictLearner
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS, UNRELATED, source


def case(text, minute=0, rumour=0.7):
    return Case(
        features_of(source("1", text, minute), None, lambda term: 1), (0.5, 0.3, 0.2), rumour
    )


def trained(*examples, caution=1):
    learner = VerdictLearner(Kernel(), caution)
    for number, (text, finding) in enumerate(examples):
        learner.add(TrainingExample(number, text, case(text), finding))
    return learner


def test_the_advice_is_the_textbook_posterior():
    kernel, texts = Kernel(), [BRIDGE, BRIDGE_CARS, BRIDGE_AGAIN]
    forecast = trained((texts[0], "false"), (texts[1], "true")).predict(case(texts[2]))
    covariance = kernel.covariance(Similarity.among([case(text).features for text in texts]))
    covariance += (kernel.noise + 1e-3) * np.eye(3)
    weights = np.linalg.solve(covariance[:2, :2], covariance[2, :2])
    prior = kernel.prior(np.array([0.5, 0.3, 0.2]))
    odds = np.exp(kernel.sharpness * (prior + weights @ (np.eye(3)[[1, 0]] - 1 / 3 - prior)))
    assert list(forecast.chances.values())[:3] == pytest.approx(odds / odds.sum(), abs=1e-3)
    assert forecast.novelty == pytest.approx(
        1 - weights @ covariance[2, :2] / covariance[2, 2], abs=1e-3
    )
    assert forecast.cited.claim_id == BRIDGE


@pytest.mark.parametrize("text", [*UNRELATED, ""])
def test_a_verdict_says_nothing_of_another_story(text):
    forecast = trained((BRIDGE, "true")).predict(case(text))
    assert (forecast.cited, forecast.novelty) == (None, 1)


def test_a_hoax_is_known_again_years_later():
    assert trained((BRIDGE, "false")).predict(case(BRIDGE, minute=10**6)).cited.finding == "false"


def test_a_true_denial_does_not_make_the_claim_true():
    denial = BRIDGE.replace("has collapsed", "has not collapsed")
    assert trained((denial, "true")).predict(case(BRIDGE)).cited is None
    assert trained((BRIDGE, "false"), (BRIDGE_CARS, "false")).predict(case(denial)).cited is None


def test_one_true_death_toll_does_not_make_another_true():
    learner = trained(("14 dead in the Averly blast", "true"), ("A blast at Averly docks", "true"))
    assert learner.predict(case("14 people dead in Averly blast")).cited
    assert learner.predict(case("40 dead in the Averly blast")).cited is None


def test_an_earlier_death_toll_does_not_hold_back_the_one_that_was_confirmed_since():
    tolls = [(f"{toll} dead in the Averly blast", "true") for toll in (14, 40)]
    forecast = trained(*tolls).predict(case("40 people dead in Averly blast"))
    assert forecast.cited.finding == "true"


def test_caution_holds_back_true_and_nothing_else():
    assert trained((BRIDGE, "true")).predict(case(BRIDGE_CARS)).cited
    assert not trained((BRIDGE, "true"), caution=1000).predict(case(BRIDGE_CARS)).cited
    assert trained((BRIDGE, "false"), caution=1000).predict(case(BRIDGE_CARS)).cited


def test_a_claim_in_hand_lowers_novelty_and_suggests_nothing():
    forecast = trained((BRIDGE, None)).predict(case(BRIDGE_AGAIN))
    assert forecast.novelty < 0.3
    assert forecast.chances == trained().predict(case(BRIDGE_AGAIN)).chances
    assert forecast.cited is None


def test_not_a_rumour_lowers_the_chance_of_its_like():
    forecast = trained((BRIDGE, "not_a_rumour")).predict(case(BRIDGE_AGAIN))
    assert forecast.chances["not_a_rumour"] > 0.9
    assert forecast.cited.finding == "not_a_rumour"
