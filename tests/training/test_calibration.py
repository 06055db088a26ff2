import numpy as np

from rumourwatch.training.calibration import expected_calibration_error, fit_curve


def overconfident(seed, size=20_000):
    rng = np.random.default_rng(seed)
    scores = rng.random(size)
    return scores, rng.random(size) < 0.3 + 0.4 * scores, np.ones(size)


def test_a_curve_calibrates_fresh_scores_and_keeps_their_order():
    curve = fit_curve(*overconfident(0))
    scores, outcomes, weight = overconfident(1)
    assert expected_calibration_error(scores, outcomes, weight) > 0.14
    assert expected_calibration_error(curve(scores), outcomes, weight) < 0.02
    assert (np.diff(curve(np.sort(scores))) >= 0).all()


def test_a_few_examples_never_promise_certainty():
    curve = fit_curve(np.array([0.1, 0.9]), np.array([False, True]), np.ones(2))
    assert 0.2 < min(curve.chances) < max(curve.chances) < 0.8
