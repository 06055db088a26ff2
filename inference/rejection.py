"""The rejection classifier's input and score (Kochkina and Liakata 2020, section 3.3)."""

import numpy as np

from rumourwatch.inference.arrays import Doubles, Floats, Integers
from rumourwatch.inference.model.graph import Graph

TRUST_THRESHOLD = 0.5
"""A prediction is rejected when the rejector's score is below this, unless a precision is set."""


def rejector_features(probabilities: Doubles, uncertainty: Doubles, posts: Integers) -> Floats:
    """Join the uncertainties, the softmax, the predicted class and the conversation's size."""
    predicted = np.eye(probabilities.shape[1])[probabilities.argmax(1)]
    columns = [uncertainty, probabilities, predicted, np.log(posts.clip(min=1))[:, None]]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def trust_of(rejector: Graph, features: Floats) -> Doubles:
    """Score how likely each prediction is to be right, from 0 to 1."""
    return rejector(features)[:, 1].astype(np.float64).clip(0, 1).round(6)
