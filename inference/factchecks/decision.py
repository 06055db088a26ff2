"""From a pair's features to a calibrated chance, by two logistic regressions.

The first scores each pair alone. The second sets that against its best rival, since a text that is
about as near to several different claims is usually only about their topic.
"""

from functools import cache
from importlib.resources import files
from math import log
from typing import Literal

import numpy as np
from pydantic import BaseModel, TypeAdapter
from scipy.special import expit

from rumourwatch.inference.arrays import Doubles, Flags
from rumourwatch.inference.factchecks.pairs import FEATURES

Comparison = Literal["words", "english", "multilingual", "across_languages"]
"""How a pair is read: with no encoder, with either one, or with no words in common to expect."""
WEIGHTS = files(__package__) / "weights.json"
MATCHED = 0.5
"""The chance from which a pair is a match."""
_MOST_IF_DIFFERENT = 0.3
_STRONGEST_RIVAL = 1.0
"""Other publishers' checks of one claim may count as rivals, and must not cancel each other."""
_NO_RIVAL, _SIZES = (-2.0, -5.0), (log(50), log(5000))
"""The least that a rival scores. A small library lacks rivals by chance, which shows nothing."""


class Decision(BaseModel):
    """The weights for one kind of comparison. `make matcher` fits them."""

    pair: dict[str, float]
    pair_bias: float
    rivalry: tuple[float, float, float]
    rivalry_bias: float

    def score(self, features: Doubles) -> Doubles:
        """Give each pair's log odds, by itself: [..., FEATURES] to [...]."""
        return np.asarray(features @ [self.pair.get(name, 0) for name in FEATURES] + self.pair_bias)

    def chance(self, rivalry: Doubles, differs: Flags) -> Doubles:
        """Give each pair's chance. One that differs in a detail keeps its order, under a match."""
        chances = np.asarray(expit(rivalry @ self.rivalry + self.rivalry_bias))
        return np.asarray(np.where(differs, _MOST_IF_DIFFERENT, 1) * chances)


def rivalry_features(scores: Doubles, are_rivals: Flags, library_size: int) -> Doubles:
    """Give each candidate's score, its best rival's, and how far it is behind: [candidates, 3]."""
    least = np.interp(log(max(library_size, 1)), _SIZES, _NO_RIVAL)
    rival = np.where(are_rivals, scores, -np.inf).max(1, initial=-np.inf)
    behind = (scores - rival).clip(-5, 0)
    return np.column_stack([scores, rival.clip(least, _STRONGEST_RIVAL), behind])


DECISIONS = TypeAdapter(dict[Comparison, Decision])


@cache
def shipped_decisions() -> dict[Comparison, Decision]:
    """Load the weights that come with the package."""
    return DECISIONS.validate_json(WEIGHTS.read_bytes())
