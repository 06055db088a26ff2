"""Fitting and judging calibration (section 3.5)."""

import numpy as np
from sklearn.isotonic import isotonic_regression

from rumourwatch.inference.arrays import Doubles, Flags
from rumourwatch.inference.calibration import Curve
from rumourwatch.training.held_out import HeldOut

BINS = 15
IDENTITY = Curve(scores=(0, 1), chances=(0, 1))


def fit_curve(scores: Doubles, outcomes: Flags, weight: Doubles) -> Curve:
    """Histogram binning, with bins of equal weight, made monotone by isotonic regression.

    Isotonic regression alone would promise certainty on the strength of a few extreme scores.
    """
    shares = np.arange(1, BINS) / BINS
    edges = np.quantile(scores, shares, weights=weight, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, scores), return_inverse=True)[1]
    mass = np.bincount(bins, weight)
    # One more right and one more wrong in each bin keeps small corpora from 0 and 1.
    chances = (np.bincount(bins, weight * outcomes) + 1) / (mass + 2)
    return Curve(
        scores=(np.bincount(bins, weight * scores) / mass).tolist(),
        chances=isotonic_regression(chances, sample_weight=mass).tolist(),
    )


def calibrate_across_events(scores: Doubles, outcomes: Flags, rows: HeldOut) -> Doubles:
    """Calibrate each event's scores by a curve fitted on the other events."""
    chances = np.empty_like(scores)
    for event in np.unique(rows.event):
        own = rows.event == event
        chances[own] = fit_curve(scores[~own], outcomes[~own], rows.weight[~own])(scores[own])
    return chances


def expected_calibration_error(chances: Doubles, outcomes: Flags, weight: Doubles) -> float:
    """ECE = sum(|B_m| / n * |acc(B_m) - conf(B_m)|), over bins of equal width."""
    bins = np.minimum((chances * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, weight * (outcomes - chances))).sum() / weight.sum())
