"""Measures of predictions, under many weightings of them at once.

`weights` is [weightings, predictions], and a measure gives one figure for each weighting. That
makes a thousand bootstrap samples as simple as one. A figure that is undefined is NaN.
"""

import numpy as np
from scipy.sparse import csr_array

from rumourwatch.inference.arrays import Doubles, Flags, Integers

BINS = 15


def evenly(count: int) -> Doubles:
    """Give the one weighting under which each prediction counts once."""
    return np.ones((1, count))


def resampled(rng: np.random.Generator, count: int, times: int) -> Doubles:
    """Draw bootstrap samples, as how often each of some groups is drawn: [times, count]."""
    return rng.multinomial(count, np.ones(count) / count, times).astype(np.float64)


def mean(weights: Doubles, values: Doubles | Flags) -> Doubles:
    """Give the weighted mean of some values. Of whether each is right, that is the accuracy."""
    return _ratio(weights @ values, weights.sum(1))


def f1_by_class(weights: Doubles, gold: Integers, predicted: Integers) -> Doubles:
    """Give F1 for each class that has a gold example: [weightings, classes]."""
    classes = np.unique(gold)
    truly, said = gold[:, None] == classes, predicted[:, None] == classes
    return np.nan_to_num(_ratio(2 * (weights @ (truly & said)), weights @ truly + weights @ said))


def macro_f1(weights: Doubles, gold: Integers, predicted: Integers) -> Doubles:
    """Average the classes' F1."""
    return np.where(weights.any(1), f1_by_class(weights, gold, predicted).mean(1), np.nan)


def keep_highest(
    weights: Doubles, scores: Doubles, share: float, groups: Integers | None = None
) -> Doubles:
    """Weigh only the top share by score, of all or of each group. Ties share what room is left."""
    kept = np.zeros_like(weights)
    for own in _each(groups, len(scores)):
        rank = np.unique(-scores[own], return_inverse=True)[1]
        mass = _sums(weights[:, own], rank)
        room = share * mass.sum(1, keepdims=True) - (mass.cumsum(1) - mass)
        kept[:, own] = weights[:, own] * np.nan_to_num(_ratio(room, mass)).clip(0, 1)[:, rank]
    return kept


def auroc(
    weights: Doubles, scores: Doubles, positive: Flags, groups: Integers | None = None
) -> Doubles:
    """Give the chance that a positive outscores a negative, or its mean within groups by size.

    A pooled figure can come from telling the groups apart, which is no help within one.
    """
    total, sizes = np.zeros(len(weights)), np.zeros(len(weights))
    for own in _each(groups, len(scores)):
        rank = np.unique(scores[own], return_inverse=True)[1]
        above, below = (_sums(weights[:, own] * side[own], rank) for side in (positive, ~positive))
        area = _ratio((above * (below.cumsum(1) - below / 2)).sum(1), above.sum(1) * below.sum(1))
        size = weights[:, own].sum(1) * ~np.isnan(area)
        total += np.nan_to_num(area) * size
        sizes += size
    return _ratio(total, sizes)


def bin_of(chances: Doubles) -> Integers:
    """Sort chances into bins of equal width."""
    return (chances * BINS).astype(np.int64).clip(0, BINS - 1)


def ece(weights: Doubles, chances: Doubles, outcomes: Flags) -> Doubles:
    """ECE = sum(|B_m| / n * |acc(B_m) - conf(B_m)|)."""
    gaps = _sums(weights * (outcomes - chances), bin_of(chances))
    return _ratio(np.abs(gaps).sum(1), weights.sum(1))


def brier(weights: Doubles, chances: Doubles, outcomes: Flags) -> Doubles:
    """Give the mean squared error of chances."""
    return mean(weights, (chances - outcomes) ** 2)


def _each(groups: Integers | None, count: int) -> list[Flags]:
    return [np.ones(count, bool)] if groups is None else [groups == g for g in np.unique(groups)]


def _sums(values: Doubles, bins: Integers) -> Doubles:
    return np.asarray(values @ csr_array((np.ones(len(bins)), (np.arange(len(bins)), bins))))


def _ratio(top: Doubles, bottom: Doubles) -> Doubles:
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))
