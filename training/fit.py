"""Training one model on everything."""

from typing import NamedTuple

from rumourwatch.inference.model.model import Model
from rumourwatch.training.assembly import assemble
from rumourwatch.training.held_out import HeldOut
from rumourwatch.training.jobs import Jobs
from rumourwatch.training.network.towers import Network
from rumourwatch.training.validation import validate


class Fitted(NamedTuple):
    """A model, the torch network inside it, and the rows that its rejector was fitted on."""

    model: Model
    network: Network
    held_out: HeldOut


def fit(jobs: Jobs, name: str) -> Fitted:
    """Train a network on all the folds, and its rejector and calibration on unseen ones only."""
    experiment = jobs.experiment
    [validated] = validate(jobs, [()], experiment.recipe.seed)
    assert validated is not None
    jobs.report("Training on everything", 0)
    training_set = experiment.training_set()
    network = experiment.train(training_set)
    model = assemble(name, network, training_set, validated.inner, experiment.recipe)
    jobs.report("Training on everything", 1)
    return Fitted(model, network, validated.inner)
