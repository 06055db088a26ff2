import numpy as np
import pytest

from rumourwatch.inference.rejection import trust_of
from rumourwatch.training.held_out import NO_LABEL
from rumourwatch.training.rejector import KINDS, export_classifier, fit_classifier


@pytest.mark.parametrize("kind", KINDS)
def test_the_exported_rejector_scores_as_scikit_learn_does(fitted, kind):
    rows = fitted.held_out[fitted.held_out.gold != NO_LABEL]
    classifier = fit_classifier(kind, rows, seed=0)
    if kind == "forest":
        expected = classifier.predict_proba(rows.features)[:, 1]
    else:
        expected = 1 / (1 + np.exp(-classifier.decision_function(rows.features)))
    trust = trust_of(export_classifier(classifier, rows.features[:1]), rows.features)
    np.testing.assert_allclose(trust, expected, atol=1e-4)
    assert trust[rows.correct].mean() > trust[~rows.correct].mean()
