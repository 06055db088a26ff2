"""A whole model: the network, its rejector and their calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from rumourwatch.inference.arrays import Doubles
from rumourwatch.inference.assessments import LABELS, Label, Probabilities, Uncertainty
from rumourwatch.inference.calibration import Calibration
from rumourwatch.inference.lean import LeanPost
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.model.manifest import Provenance
from rumourwatch.inference.rejection import TRUST_THRESHOLD, rejector_features, trust_of
from rumourwatch.inference.scorer import Scorer, Update
from rumourwatch.inference.uncertainty import measure

DECIMALS = 6


Estimate = tuple[float, Label, Probabilities, Uncertainty, float, float, bool]
"""The model's part of an assessment: its fields from `rumour_probability` to `rejected`."""


@dataclass(frozen=True)
class Model:
    """Everything that a bundle holds, in memory."""

    name: str
    scorer: Scorer
    rejector: Graph
    """From `rejector_features` to scores for wrong and right: [rows, 2]."""
    calibration: Calibration
    provenance: Provenance
    trained_on: frozenset[str]
    """The fingerprint of every training source."""

    def estimate(self, updates: Sequence[Update], posts: Sequence[int]) -> list[Estimate]:
        """Judge a conversation after each update, at which point it has `posts` posts."""
        predictions = self.scorer.score(updates)
        probabilities, uncertainty = predictions.probabilities, measure(predictions)
        features = rejector_features(probabilities, uncertainty, np.array(posts))
        trust = trust_of(self.rejector, features).round(DECIMALS)
        return list(
            zip(
                _rounded(self.calibration.rumour(predictions.rumour)),
                [LABELS[index] for index in probabilities.argmax(1).tolist()],
                map(Probabilities, *_rounded(probabilities.T)),
                map(Uncertainty, *_rounded(uncertainty.T)),
                _rounded(self.calibration.confidence(trust)),
                trust.tolist(),
                (trust < TRUST_THRESHOLD).tolist(),
                strict=True,
            )
        )

    def saw_in_training(self, source: LeanPost, event: str | None) -> bool:
        """Say whether the model was trained on this conversation, or on its event."""
        return event in self.provenance.training_events or fingerprint(source) in self.trained_on


def fingerprint(source: LeanPost) -> str:
    """Hash a source, so that a bundle can know it again without holding its text."""
    return blake2b(f"{source.id}\n{source.text}".encode(), digest_size=8).hexdigest()


def _rounded(values: Doubles) -> list[Any]:
    rounded: list[Any] = values.round(DECIMALS).tolist()
    return rounded
