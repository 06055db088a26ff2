"""How verdicts on like claims vote for a claim's label.

Each verdict has a weight, by how alike the two claims are. With W(label) the sum of the weights
for a label, and W that of them all:

    chance(label) = (1 - noise) (W(label) + 1/3) / (W + 1) + noise / 3
"""

from math import exp
from typing import NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.features import ClaimFeatures

CLOSE = 0.4
"""The likeness from which two claims are alike. Under it they share a story at most."""
_OTHERWISE_THE_SAME = 0.55
"""The similarity of words from which one swapped word is all that tells two claims apart."""
_SURE, _MATCH_SHARE = 0.8, 0.5
"""As the matcher's chance goes from `_SURE` to 1, it makes up this share of what the words lack.

Within one story it often gives less than that to claims that differ.
"""


class Pair(NamedTuple):
    """What the weight of one claim's verdict for another depends on."""

    likeness: float
    """Up to 1, by their words and by the matcher."""
    has_other_numbers: bool
    """One gives a number that the other does not."""

    @staticmethod
    def of(one: ClaimFeatures, other: ClaimFeatures, words: float, match: float) -> "Pair":
        """Describe two claims, given their words' similarity and the matcher's chance, or 0."""
        sureness = max(match - _SURE, 0) / (1 - _SURE)
        return Pair(words + (1 - words) * _MATCH_SHARE * sureness, one.numbers != other.numbers)


class Kernel(NamedTuple):
    """Gives each verdict its weight. `simulate` fitted the defaults on all of PHEME."""

    midpoint: float = 0.148
    """The likeness at which a verdict has a weight of 1."""
    steepness: float = 4.416
    other_numbers: float = 1.673
    noise: float = 0.042
    """Even a copy of a judged source does not always get the same label."""

    def log_weight(self, pair: Pair) -> float:
        """Give the logarithm of a verdict's weight. A pair of arrays gives an array."""
        penalty = self.other_numbers * pair.has_other_numbers
        return self.steepness * (pair.likeness - self.midpoint) - penalty

    def weight(self, pair: Pair) -> float:
        """Give a verdict's weight."""
        return exp(self.log_weight(pair))

    def chances(self, votes: Doubles) -> Doubles:
        """Turn each label's summed weights into its chance: [..., labels]."""
        shares = (votes + 1 / len(LABELS)) / (votes.sum(-1, keepdims=True) + 1)
        return np.asarray((1 - self.noise) * shares + self.noise / len(LABELS))


def contradict(one: ClaimFeatures, other: ClaimFeatures, words: float) -> bool:
    """Say whether two claims cannot share a verdict, given their words' similarity."""
    one_denies = (one.attitude == "denies") != (other.attitude == "denies")
    if one_denies or one.negates(other) or other.negates(one) or one.ordinals != other.ordinals:
        return True
    if words >= _OTHERWISE_THE_SAME:
        return one.differs_in_a_detail(other)
    return one.swaps_a_number_or_name(other)
