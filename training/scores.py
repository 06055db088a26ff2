"""The scores of a model, each beside its trivial baseline, under any weightings."""

from typing import NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Flags, Integers
from rumourwatch.training import measures
from rumourwatch.training.held_out import HeldOut


class Score(NamedTuple):
    """A model's score and its baseline's, each with a figure for each weighting."""

    model: Doubles
    baseline: Doubles


Scores = dict[str, Score]


def label_scores(weights: Doubles, gold: Integers, predicted: Integers) -> Scores:
    """Score labels against always giving the commonest one."""
    both = predicted, np.full_like(gold, np.bincount(gold).argmax())
    return {
        "macro_f1": Score(*(measures.macro_f1(weights, gold, answers) for answers in both)),
        "accuracy": Score(*(measures.mean(weights, gold == answers) for answers in both)),
    }


def confidence_scores(
    weights: Doubles, rows: HeldOut, confidence: Doubles, constant: Doubles
) -> Scores:
    """Score a confidence against rejecting at random, and against one that ignores the input."""
    gold, predicted, correct = rows.gold, rows.predicted, rows.correct
    overall, scores = label_scores(weights, gold, predicted), {}
    for scope, groups in ("pooled", None), ("within_folds", rows.fold):
        half = label_scores(
            measures.keep_highest(weights, confidence, 0.5, groups), gold, predicted
        )
        for name, score in half.items():
            scores[f"confident_half_{name}_{scope}"] = Score(score.model, overall[name].model)
        area = measures.auroc(weights, confidence, correct, groups)
        scores[f"auroc_{scope}"] = against_chance(area)
    for name, measure in ("ece", measures.ece), ("brier", measures.brier):
        scores[name] = Score(*(measure(weights, each, correct) for each in (confidence, constant)))
    return scores


def in_mixed_folds(fold: Integers, is_rumour: Flags) -> Flags:
    """Find where detection can be judged: in folds with both kinds, if there is more than one.

    With only one, the network that scores it may have seen no non-rumour.
    """
    mixed = np.intersect1d(fold[is_rumour], fold[~is_rumour])
    return np.isin(fold, mixed if len(mixed) > 1 else [])


def detection_scores(weights: Doubles, rows: HeldOut, chances: Doubles) -> Scores:
    """Score the chance of a rumour, at a threshold of 0.5 and at any."""
    area = measures.auroc(weights, chances, rows.is_rumour, rows.fold)
    scores = label_scores(
        weights, rows.is_rumour.astype(np.int64), (chances >= 0.5).astype(np.int64)
    )
    return scores | {"auroc_within_folds": against_chance(area)}


def against_chance(area: Doubles) -> Score:
    """Put an AUROC beside that of guessing."""
    return Score(area, np.full_like(area, 0.5))


def figure(value: Doubles | float) -> float | None:
    """Round one figure for JSON, which has no NaN."""
    number = float(np.asarray(value).item())
    return None if np.isnan(number) else round(number, 6)


def label_figures(rows: HeldOut, weights: Doubles | None = None) -> dict[str, float | None]:
    """Give the model's `label_scores` under one weighting, by default the even one."""
    weights = measures.evenly(len(rows)) if weights is None else weights
    scores = label_scores(weights, rows.gold, rows.predicted)
    return {name: figure(score.model) for name, score in scores.items()}
