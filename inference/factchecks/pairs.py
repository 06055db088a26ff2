"""The second stage: what a text and one fact-check have in common, as numbers."""

from functools import cached_property
from math import log1p, sqrt

import numpy as np

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.text import plain
from rumourwatch.inference.factchecks.wording import Wording, language_of

FEATURES = (
    "cosine",
    "shared_words",
    "shared_pairs",
    "shared_characters",
    "shared_names",
    "shared_others",
    "claim_covered",
    "text_covered",
    "claim_meant",
    "title_meant",
    "text_meant",
    "claim_length",
    "text_length",
    "parts",
)
_UNRELATED = 0.25
"""The cosine of word vectors under which two words have nothing in common."""
_MOST_CHARACTERS = 1000


class CheckedClaim:
    """A fact-check's words."""

    def __init__(self, factcheck: FactCheck) -> None:
        self.factcheck = factcheck
        fields = factcheck.claim, factcheck.title, factcheck.summary
        self._texts = [plain(each or "")[:_MOST_CHARACTERS] for each in fields]
        self.language = language_of(self._texts[0], factcheck.language)
        self.headline = " ".join(dict.fromkeys(filter(None, self._texts[:2])))
        """The claim and the title, which the encoder reads."""
        self.whole = Wording(" ".join(self._texts), self.language)

    @cached_property
    def claim(self) -> Wording:
        """The claim alone."""
        return Wording(self._texts[0], self.language)

    @cached_property
    def title(self) -> Wording:
        """The title, or without one the claim."""
        return Wording(self._texts[1], self.language) if self._texts[1] else self.claim


def pair_features(text: Wording, checked: CheckedClaim, cosine: float, parts: int) -> list[float]:
    """Give the `FEATURES` of a text, or one of so many parts of it, and a fact-check."""
    claim, whole = checked.claim, checked.whole
    shared, of_claim = text.shared(whole), claim.shared(text)
    names = sum(claim.weights[term] for term in claim.names & text.weights.keys())
    return [
        cosine,
        log1p(shared),
        log1p(sum(text.pairs[pair] for pair in text.pairs.keys() & whole.pairs.keys())),
        len(text.grams & whole.grams) / sqrt(len(text.grams) * len(whole.grams) + 1),
        log1p(names),
        log1p(max(of_claim - names, 0)),
        of_claim / (claim.total + 0.5),
        shared / (text.total + 0.5),
        share_meant(claim, text),
        share_meant(checked.title, text),
        share_meant(text, whole),
        log1p(claim.total),
        log1p(text.total),
        log1p(parts),
    ]


def share_meant(wording: Wording, other: Wording) -> float:
    """Give the share of a text's weight for which the other has the same word, or a like one."""
    nearest = (wording.meanings @ other.meanings.T).max(1, initial=_UNRELATED)
    weights = np.fromiter(wording.weights.values(), "f4")
    return float((nearest - _UNRELATED) @ weights) / (1 - _UNRELATED) / (wording.total + 0.5)
