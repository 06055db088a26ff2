"""From a pair's features to a calibrated chance, by two logistic regressions.

The first scores each pair alone. The second sets that against its best rival, since a text that is
about as near to several different claims is usually only about their topic.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, TypeAdapter
from scipy.special import expit

from rumourwatch.inference.arrays import Doubles
from rumourwatch.inference.factchecks.pairs import FEATURES

Comparison = Literal["words", "english", "multilingual", "across_languages"]
"""How a pair is read: with no encoder, with either one, or with no words in common to expect."""
WEIGHTS = files(__package__) / "weights.json"
MATCHED = 0.55
"""The chance from which a pair is a match. Under 1% of ordinary sources reach it."""


class Decision(BaseModel):
    """The weights for one kind of comparison. `make matcher` fits them."""

    pair: dict[str, float]
    pair_bias: float
    rivalry: tuple[float, float, float]
    rivalry_bias: float

    def score(self, features: Sequence[float]) -> float:
        """Give a pair's log odds by itself, from its `FEATURES`."""
        named = zip(FEATURES, features, strict=True)
        return sum(self.pair.get(name, 0) * value for name, value in named) + self.pair_bias

    def chance(self, rivalry: Doubles) -> float:
        """Give a pair's chance, from its row of `Candidates.rivalry`."""
        return float(expit(rivalry @ self.rivalry + self.rivalry_bias))


DECISIONS = TypeAdapter(dict[Comparison, Decision])


@cache
def shipped_decisions() -> dict[Comparison, Decision]:
    """Load the weights that come with the package."""
    return DECISIONS.validate_json(WEIGHTS.read_bytes())
