"""Calibrating a model's output, and choosing its threshold."""

import numpy as np

from rumourwatch.inference.arrays import Doubles, Flags, Integers
from rumourwatch.inference.controversy.detector import PageCalibration
from rumourwatch.training.calibration import IDENTITY, platt_scaling
from rumourwatch.training.controversy.pages import Corpus


def calibration_pages(corpus: Corpus) -> tuple[str, Integers] | None:
    """Choose pages outside training and the test split: rated ones, or else validation's."""
    offers = [(name, corpus.within(name, "train", "validation")) for name in corpus.rated]
    offers.append((corpus.main(), corpus.within(corpus.main(), "validation")))
    return next(((name, own) for name, own in offers if corpus.can_train_on(own)), None)


def training_pages(corpus: Corpus, name: str) -> Integers:
    """Give a set's training split, and its validation split too if calibration can do without."""
    chosen = calibration_pages(corpus)
    if chosen and chosen[0] in corpus.rated:
        return corpus.within(name, "train", "validation")
    return corpus.within(name, "train")


def calibrate(chances: Doubles, labels: Flags) -> PageCalibration:
    """Fit Platt scaling, and choose the threshold with the best F1.

    F1 is estimated from the calibrated chances, since a few labels would make it jump about.
    """
    if not len(labels):
        return PageCalibration(curve=IDENTITY, threshold=0.5, share=0.5)
    curve = platt_scaling(chances, labels, np.ones(len(labels)))
    ranked = np.sort(curve(chances))[::-1]
    f1 = 2 * ranked.cumsum() / (np.arange(1, len(ranked) + 1) + ranked.sum())
    threshold = np.floor(ranked[f1.argmax()] * 100) / 100
    return PageCalibration(curve=curve, threshold=threshold, share=round(labels.mean(), 4))
