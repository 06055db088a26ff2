"""Scoring suggested labels: how many conversations get one, and how often it is right."""

from typing import Any, NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Flags, Integers
from rumourwatch.inference.assessments import LABELS
from rumourwatch.training import measures
from rumourwatch.training.scores import figure

LEAST_PRECISION, MOST_FALSE_AS_TRUE, WANTED_COVERAGE = 0.85, 0.03, 1 / 3
_TRUE, _FALSE = LABELS.index("true"), LABELS.index("false")
_CURVE_POINTS = 50


class Suggested(NamedTuple):
    """A label for each of some conversations, with a score that is 0 where there is none."""

    labels: Integers
    scores: Doubles
    gold: Integers

    def among(self, kept: Flags) -> "Suggested":
        """Keep only some of the conversations."""
        return Suggested(self.labels[kept], self.scores[kept], self.gold[kept])

    def at_least(self, least: float) -> "Suggested":
        """Keep only the labels that score this much."""
        return self._replace(scores=self.scores * (self.scores >= least))

    def rates(self, weights: Doubles) -> dict[str, Doubles]:
        """Give each rate under each weighting of the conversations: [weightings, conversations]."""
        is_given = self.scores > 0
        is_said_true = is_given & (self.labels == _TRUE)
        return {
            "precision": measures.mean(weights * is_given, self.labels == self.gold),
            "coverage": measures.mean(weights, is_given),
            "false_as_true": measures.mean(weights * (self.gold == _FALSE), is_said_true),
        }

    def figures(self) -> dict[str, float | None]:
        """Give the rates, with each conversation counting once."""
        rates = self.rates(measures.evenly(len(self.gold)))
        return {name: figure(rate) for name, rate in rates.items()}

    def calibration_error(self) -> float | None:
        """Give the expected calibration error of the labels' scores, read as chances."""
        weights = measures.evenly(len(self.gold)) * (self.scores > 0)
        return figure(measures.ece(weights, self.scores, self.labels == self.gold))

    def meets_targets(self, least: float) -> bool:
        """Say whether the labels that score this much are right enough, and safe enough."""
        found = self.at_least(least).figures()
        is_safe = (found["false_as_true"] or 0) < MOST_FALSE_AS_TRUE
        return is_safe and (found["precision"] or 0) >= LEAST_PRECISION

    def trade_off(self) -> dict[str, Any]:
        """Give precision against coverage, as the least score falls."""
        order = np.argsort(-self.scores, kind="stable")[: np.count_nonzero(self.scores)]
        counts = np.arange(1, len(order) + 1)
        precision = (self.labels == self.gold)[order].cumsum() / counts
        coverage = counts / max(len(self.gold), 1)
        wide = precision[coverage >= WANTED_COVERAGE]
        step = len(order) // _CURVE_POINTS + 1
        return {
            "precision_at_a_third": figure(wide[0]) if len(wide) else None,
            "coverage_at_85": figure(coverage[precision >= LEAST_PRECISION].max(initial=0)),
            "curve": np.column_stack([coverage, precision])[step - 1 :: step].round(4).tolist(),
        }
