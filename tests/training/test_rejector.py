from dataclasses import replace

import numpy as np
import pytest

from rumourwatch.inference.errors import SettingsError
from rumourwatch.inference.rejection import trust_of
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.training.recipe import Recipe
from rumourwatch.training.rejector import (
    KINDS,
    export_forest,
    fit_forest,
    fit_rejector,
    training_rows,
)
from tests.invented import feed


@pytest.fixture
def rows(fitted):
    return fitted.held_out.labelled()


def test_the_exported_forest_scores_as_scikit_learn_does(rows):
    forest = fit_forest(*training_rows(rows, Recipe()), Recipe())
    trust = trust_of(export_forest(forest, rows.features[:1]), rows.features)
    np.testing.assert_allclose(trust, forest.predict_proba(rows.features)[:, 1], atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_rejects_errors_that_low_confidence_gives_away(rows, kind):
    unsure = rows.probabilities.max(1) < np.median(rows.probabilities.max(1))
    rows = replace(rows, gold=(rows.predicted + unsure) % 3)
    trust = trust_of(fit_rejector(kind, rows, Recipe()), rows.features)
    assert ((trust < 0.5) == unsure).mean() > 0.8


def test_with_no_errors_to_learn_from_everything_is_rejected(rows):
    rejector = fit_rejector("forest", rows[rows.correct], Recipe())
    assert (trust_of(rejector, rows.features) < 0.5).all()


def test_the_papers_rejector_reads_only_the_papers_features(rows):
    rejector = fit_rejector("svm", rows, Recipe(paper_protocol=True))
    longer = replace(rows, posts=rows.posts + 50)
    assert (trust_of(rejector, rows.features) == trust_of(rejector, longer.features)).all()


def test_a_higher_target_precision_rejects_more_and_one_out_of_reach_is_refused(model):
    precisions = [point.precision for point in model.calibration.precision]

    def rejected(target):
        assessments = Monitor(model.with_target_precision(target)).process(feed(60)).assessments
        return sum(a.rejected for a in assessments)

    assert 0 == rejected(precisions[0]) < rejected(max(precisions))
    with pytest.raises(SettingsError, match="reached at most"):
        model.with_target_precision(1)
