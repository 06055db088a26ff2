"""The scores that a bundle carries, each beside its trivial baseline."""

import numpy as np
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from rumourwatch.inference.arrays import Doubles, Integers
from rumourwatch.inference.rejection import TRUST_THRESHOLD
from rumourwatch.training.calibration import calibrate_across_events, expected_calibration_error
from rumourwatch.training.held_out import HeldOut

Scores = dict[str, dict[str, float]]
"""For each measure, the `model`'s figure and the `baseline`'s."""


def veracity_scores(rows: HeldOut) -> Scores:
    """Score the label against always giving the commonest one."""
    return _at_first_and_last("veracity", rows, rows.gold, rows.predicted)


def detection_scores(rows: HeldOut) -> Scores:
    """Score rumour detection at 0.5 against always giving the commoner answer."""
    chances = calibrate_across_events(rows.rumour, rows.is_rumour, rows)
    gold, predicted = rows.is_rumour.astype(np.int64), (chances >= 0.5).astype(np.int64)
    return _at_first_and_last("detection", rows, gold, predicted)


def auroc_within_events(rows: HeldOut, trust: Doubles) -> float:
    """Average the events' AUROC of trust against being right, which a pooled figure would blur."""
    areas, sizes = [], []
    for event in np.unique(rows.event):
        own = rows.event == event
        correct, weight = rows.correct[own], rows.weight[own]
        if correct.any() and not correct.all():
            areas.append(roc_auc_score(correct, trust[own], sample_weight=weight))
            sizes.append(weight.sum())
    return float(np.average(areas, weights=sizes)) if areas else 0.5


def rejection_scores(kind: str, rows: HeldOut, trust: Doubles) -> Scores:
    """Score a rejector over all moments, against rejecting as many at random."""
    correct, weight = rows.correct, rows.weight
    kept = trust >= TRUST_THRESHOLD
    share_kept = np.average(kept, weights=weight)
    scores = {
        f"{kind}: AUROC within events": _pair(auroc_within_events(rows, trust), 0.5),
        f"{kind}: AUROC pooled": _pair(roc_auc_score(correct, trust, sample_weight=weight), 0.5),
    }
    if kept.any():
        scores[f"{kind}: accuracy on the {share_kept:.0%} kept"] = _pair(
            np.average(correct[kept], weights=weight[kept]), np.average(correct, weights=weight)
        )
    return scores


def confidence_scores(rows: HeldOut, trust: Doubles) -> Scores:
    """Score `confidence` over all moments, against the other events' accuracy as a constant."""
    correct, weight = rows.correct, rows.weight
    both = [calibrate_across_events(s, correct, rows) for s in (trust, np.zeros_like(trust))]
    return {
        "confidence: ECE": _pair(*(expected_calibration_error(c, correct, weight) for c in both)),
        "confidence: Brier score": _pair(
            *(brier_score_loss(correct, c, sample_weight=weight) for c in both)
        ),
    }


def _at_first_and_last(task: str, rows: HeldOut, gold: Integers, predicted: Integers) -> Scores:
    scores = {}
    for stage, at in ("source alone", rows.posts == 1), ("whole", rows.posts == rows.final_posts):
        truth = gold[at]
        both = predicted[at], np.full_like(truth, np.bincount(truth).argmax())
        scores[f"{task}: macro-F1, {stage}"] = _pair(
            *(f1_score(truth, answers, average="macro") for answers in both)
        )
        scores[f"{task}: accuracy, {stage}"] = _pair(*((truth == a).mean() for a in both))
    return scores


def _pair(model: float, baseline: float) -> dict[str, float]:
    return {"model": round(float(model), 3), "baseline": round(float(baseline), 3)}
