"""The second stage: what a text and one fact-check have in common, as numbers."""

from functools import cached_property
from math import log1p, sqrt

import numpy as np

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.text import plain
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording, language_of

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
    "others_meant",
    "claim_not_meant",
    "number_left_out",
    "factcheck_length",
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
    meant, weights = _meant(claim, text), np.fromiter(claim.weights.values(), "f4")
    others = np.array(
        [w >= LEAST_CONTENT and t not in claim.names for t, w in claim.weights.items()], bool
    )
    words = zip(claim.words, claim.sequence, strict=True)
    return [
        cosine,
        log1p(shared),
        log1p(sum(text.pairs[pair] for pair in text.pairs.keys() & whole.pairs.keys())),
        len(np.intersect1d(text.grams, whole.grams, assume_unique=True))
        / sqrt(len(text.grams) * len(whole.grams) + 1),
        log1p(names),
        log1p(max(of_claim - names, 0)),
        of_claim / (claim.total + 0.5),
        shared / (text.total + 0.5),
        float(meant @ weights) / (claim.total + 0.5),
        share_meant(checked.title, text),
        share_meant(text, whole),
        float(meant[others] @ weights[others] + 0.05) / float(weights[others].sum() + 0.1),
        log1p((1 - meant) @ weights),
        any(w[0].isdigit() and len(w) != 4 and t not in text.weights for w, t in words),
        log1p(whole.total),
        log1p(claim.total),
        log1p(text.total),
        log1p(parts),
    ]


def share_meant(wording: Wording, other: Wording) -> float:
    """Give the share of a text's weight for which the other has the same word, or a like one."""
    weights = np.fromiter(wording.weights.values(), "f4")
    return float(_meant(wording, other) @ weights) / (wording.total + 0.5)


def _meant(wording: Wording, other: Wording) -> Floats:
    """Say, from 0 to 1, how like each of a text's terms the other's nearest is: [terms]."""
    nearest = (wording.meanings @ other.meanings.T).max(1, initial=_UNRELATED)
    return np.asarray((nearest.clip(max=1) - _UNRELATED) / (1 - _UNRELATED), "f4")
