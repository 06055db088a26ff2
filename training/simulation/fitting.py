"""Fitting the learner's kernel, and choosing the least chance at which a label is suggested."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from rumourwatch.inference.arrays import Arrays, Doubles, Flags, Integers
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.votes import Kernel, Pair
from rumourwatch.training.simulation.suggestion_scores import Suggested

START = Kernel(midpoint=0.5, steepness=5, other_numbers=0, noise=0.1)
"""Not the defaults, which have seen every event."""
_BOUNDS = (-1, 1), (0, 30), (0, 10), (0.01, 0.5)
_LEAST_CHANCES = [percent / 100 for percent in range(75, 96)]


class Arrivals(NamedTuple):
    """The conversations of one run, with the verdicts that could vote on each as it arrived."""

    gold: Integers
    is_scored: Flags
    votes: Doubles
    """[votes, ...]: the conversation's row, the verdict's label, and the fields of their `Pair`."""

    @staticmethod
    def of(run: Arrays, gold: Integers, among: Flags) -> "Arrivals":
        """Take some of a run's conversations, but for those that were reviewed."""
        return Arrivals(gold, among & np.isnan(run["reviewed"]), run["votes"])

    def chances(self, kernel: Kernel) -> Doubles:
        """Give what the learner would have given: [scored conversations, labels]."""
        rows, labels, *fields = self.votes.T
        cells, weights = rows * len(LABELS) + labels, np.exp(kernel.log_weight(Pair(*fields)))
        sums = np.bincount(cells.astype(int), weights, len(self.gold) * len(LABELS))
        return kernel.chances(sums.reshape(-1, len(LABELS))[self.is_scored].astype("f8"))


def fit_kernel(runs: Sequence[Arrivals]) -> Kernel:
    """Minimise the log loss of the gold labels."""

    def loss(values: Doubles) -> float:
        picked = (_of_gold(run, Kernel(*values)) for run in runs)
        return -sum(float(np.log(chances).sum()) for chances in picked)

    found = minimize(loss, START, method="L-BFGS-B", bounds=_BOUNDS)
    return Kernel(*(round(float(value), 3) for value in found.x))


def choose_least_chance(runs: Sequence[Arrivals], kernel: Kernel) -> float:
    """Give the lowest from which every run meets the targets, or else the highest."""
    said = [(run.chances(kernel), run.gold[run.is_scored]) for run in runs]
    each = [Suggested(chances.argmax(1), chances.max(1), gold) for chances, gold in said]
    safe = (least for least in _LEAST_CHANCES if all(s.meets_targets(least) for s in each))
    return next(safe, _LEAST_CHANCES[-1])


def _of_gold(run: Arrivals, kernel: Kernel) -> Doubles:
    return np.take_along_axis(run.chances(kernel), run.gold[run.is_scored, None], 1)
