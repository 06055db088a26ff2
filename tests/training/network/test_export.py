import random

import pytest

from rumourwatch.training.network.export import export
from tests.experiments import assert_equals_torch, experiment_on
from tests.invented import conversation
from tests.invented_corpora import write_rumoureval, write_twitter


@pytest.mark.parametrize("seed", [0, 1])
def test_the_papers_network_is_served_as_torch_computes_it(tmp_path, seed):
    """It has two layers, four classes and measures by branch. The second seed reuses the trace."""
    corpora = write_twitter(tmp_path / "twitter"), write_rumoureval(tmp_path / "stance", threads=4)
    experiment = experiment_on(corpora, choices={"preset": "paper", "seed": seed}, epochs=1)
    network = experiment.train(experiment.training_set())
    scorer = export(network, experiment.recipe)
    assert (scorer.classes, scorer.per_branch, network.veracity.lstm.num_layers) == (4, True, 2)
    assert_equals_torch(scorer, network, conversation("1", 25, random.Random(0)))
