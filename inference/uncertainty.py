"""The uncertainty measures of Kochkina and Liakata (2020), section 3.2.

A sample is one dropout mask's prediction for the whole conversation, the mean over its branches.
"""

from dataclasses import fields

import numpy as np

from rumourwatch.inference.arrays import Doubles
from rumourwatch.inference.assessments import Uncertainty
from rumourwatch.inference.scorer import Predictions

MEASURES = tuple(field.name for field in fields(Uncertainty))


def variation_ratio(samples: Doubles) -> Doubles:
    """v = 1 - N_m / N_total, from samples [rows, labels, samples]."""
    votes = np.count_nonzero(samples == samples.max(1, keepdims=True), axis=2)
    return np.asarray(1 - votes.max(1) / samples.shape[2])


def entropy(probabilities: Doubles) -> Doubles:
    """s = -sum(p log p), from probabilities [rows, labels]."""
    return np.asarray(-(probabilities * np.log(np.maximum(probabilities, 1e-30))).sum(1))


def variance(samples: Doubles) -> Doubles:
    """The largest variance of any one label across the samples."""
    return np.asarray(samples.var(2).max(1))


def measure(predictions: Predictions) -> Doubles:
    """Compute every measure, in the order of `MEASURES`: [rows, measures]."""
    second, first = np.sort(predictions.probabilities, axis=1)[:, -2:].T
    values = {
        "aleatoric": predictions.aleatoric,
        "variation_ratio": variation_ratio(predictions.samples),
        "entropy": entropy(predictions.samples.mean(2)),
        "variance": variance(predictions.samples),
        "least_confidence": 1 - first,
        "margin": 1 - (first - second),
        "ratio": second / first,
        "softmax_entropy": entropy(predictions.probabilities),
    }
    return np.array([values[name] for name in MEASURES]).T
