"""The fact-checks that the first stage found for one text, and the decision among them."""

from typing import NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Floats
from rumourwatch.inference.factchecks.decision import Comparison, Decision
from rumourwatch.inference.factchecks.differences import difference
from rumourwatch.inference.factchecks.pairs import CheckedClaim
from rumourwatch.inference.factchecks.wording import Wording

_WORTH_A_CLOSE_LOOK = -3.5
"""The score under which a pair is no match anyway, so its details are not compared."""
MOST_IF_DIFFERENT = 0.3
_SAME_CLAIM = 0.75
"""The cosine from which two fact-checks are taken for one claim, and so are not rivals."""
_STRONGEST_RIVAL = 1.0
"""Other publishers' checks of one claim may still count as rivals, and must not cancel out."""
_SIZES, _WEAKEST_RIVAL = np.log([50, 5000]), (-2.0, -5.0)
"""A small library lacks rivals by chance, so there their absence shows less."""


class Candidate(NamedTuple):
    """A fact-check, with the part of the text that is nearest to it."""

    checked: CheckedClaim
    part: Wording
    comparison: Comparison
    features: list[float]


class Candidates(NamedTuple):
    """All that the decision about one text rests on."""

    whole: Wording
    each: list[Candidate]
    cosines: Floats
    """Among the fact-checks: [candidates, candidates]."""
    library_size: int

    def decide(self, decisions: dict[Comparison, Decision]) -> tuple[Doubles, list[str | None]]:
        """Give each candidate's chance, and the detail, if any, that keeps it from matching."""
        rivalry, differences = self.rivalry(decisions)
        chances = [
            decisions[each.comparison].chance(row) * (MOST_IF_DIFFERENT if differs else 1)
            for each, row, differs in zip(self.each, rivalry, differences, strict=True)
        ]
        return np.array(chances), differences

    def rivalry(self, decisions: dict[Comparison, Decision]) -> tuple[Doubles, list[str | None]]:
        """Give each one's score, its best rival's, and how far it is behind: [candidates, 3]."""
        scores = np.array([decisions[each.comparison].score(each.features) for each in self.each])
        differences = [
            difference(each.part, each.checked) if score > _WORTH_A_CLOSE_LOOK else None
            for each, score in zip(self.each, scores, strict=True)
        ]
        are_rivals = (self.cosines < _SAME_CLAIM) & np.array([not x for x in differences], bool)
        np.fill_diagonal(are_rivals, False)
        rival = np.where(are_rivals, scores, -np.inf).max(1, initial=-np.inf)
        weakest = np.interp(np.log(self.library_size + 1), _SIZES, _WEAKEST_RIVAL)
        columns = scores, rival.clip(weakest, _STRONGEST_RIVAL), (scores - rival).clip(-5, 0)
        return np.column_stack(columns), differences
