"""Calibration: turning a model's scores into probabilities (section 3.5)."""

from typing import Self

import numpy as np
from pydantic import BaseModel, PrivateAttr, model_validator

from rumourwatch.inference.arrays import Doubles


class Curve(BaseModel):
    """A piecewise-linear map from scores to chances, which stores any method's result as JSON."""

    scores: tuple[float, ...]
    chances: tuple[float, ...]
    _points: Doubles = PrivateAttr()

    @model_validator(mode="after")
    def _join_points(self) -> Self:
        if not len(self.scores) == len(self.chances) > 0:
            raise ValueError("a curve needs one chance for each score")
        self._points = np.array([self.scores, self.chances])
        return self

    def __call__(self, scores: Doubles) -> Doubles:
        """Map scores to chances; beyond the points, keep the nearest one's."""
        known_scores, chances = self._points
        return np.asarray(np.interp(scores, known_scores, chances))


class OperatingPoint(BaseModel):
    """The rejector's coverage and precision at one threshold."""

    threshold: float
    coverage: float
    """The share of predictions kept."""
    precision: float
    """The share of those that are right."""


class Calibration(BaseModel):
    """A model's calibration curves and operating points, measured on held-out events."""

    confidence: Curve
    """From the rejector's score to the chance that the label is right."""
    rumour: Curve
    """From the rumour head's output to the chance of a rumour."""
    precision: list[OperatingPoint]
    """From the lowest threshold, which keeps everything, upwards."""

    def threshold_for(self, precision: float) -> float | None:
        """Find the lowest threshold that kept predictions of this precision, if any did."""
        return next((p.threshold for p in self.precision if p.precision >= precision), None)
