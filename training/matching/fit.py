"""Fitting the matcher's decision, on posts whose fact-checks are known and on ordinary talk."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from rumourwatch.inference.arrays import Doubles, Flags
from rumourwatch.inference.factchecks.decision import Comparison, Decision, rivalry_features
from rumourwatch.inference.factchecks.matcher import Candidates, Matcher
from rumourwatch.inference.factchecks.pairs import FEATURES
from rumourwatch.inference.factchecks.questions import Question
from rumourwatch.training.matching.posts import LabelledPost

_NEED_AN_ENCODER = "cosine", "claim_meant", "title_meant", "text_meant"
FEATURES_OF: dict[Comparison, Sequence[str]] = {
    "words": [name for name in FEATURES if name not in _NEED_AN_ENCODER],
    "english": FEATURES,
    "multilingual": FEATURES,
    # These survive translation, so English pairs can stand in for pairs in two languages.
    "across_languages": ["cosine", "shared_names", "claim_length", "text_length", "parts"],
}
_LONG_CHARACTERS = 400


class Example(NamedTuple):
    """One text's candidates, and which of them are right."""

    candidates: Candidates
    is_right: Flags

    def without_right(self) -> "Example":
        """Give the same text as if its own fact-checks were not in the library."""
        kept, old = np.flatnonzero(~self.is_right), self.candidates
        each, are_rivals = [old.each[n] for n in kept], old.are_rivals[np.ix_(kept, kept)]
        return Example(old._replace(each=each, are_rivals=are_rivals), self.is_right[kept])


def examples_of(matcher: Matcher, posts: Sequence[LabelledPost]) -> list[Example]:
    """Find each post's candidates."""
    found = ((matcher.candidates(Question(post.text)), post.matches) for post in posts)
    return [
        Example(
            candidates, np.array([c.checked.factcheck.id in ids for c in candidates.each], bool)
        )
        for candidates, ids in found
    ]


def lengthened(posts: Sequence[LabelledPost], talk: Sequence[LabelledPost]) -> list[LabelledPost]:
    """Put every third post in the middle of some long, ordinary text, as a forward might."""
    chance, long = (
        random.Random(0),
        [each.text for each in talk if len(each.text) > _LONG_CHARACTERS],
    )
    made = []
    for post in posts[::3]:
        lines = chance.choice(long).split(". ")
        at = chance.randrange(len(lines) + 1)
        text = "\n".join([". ".join(lines[:at]), post.text, ". ".join(lines[at:])])
        made.append(post.model_copy(update={"text": text}))
    return made


def fit_decision(examples: Sequence[Example], comparison: Comparison) -> Decision:
    """Fit both regressions. Each post with a fact-check also counts once without it."""
    examples = [each for each in examples if each.candidates.each]
    names = FEATURES_OF[comparison]
    columns = [FEATURES.index(name) for name in names]
    weights, bias = _regress([_features(each)[:, columns] for each in examples], examples)
    pair = dict(zip(names, weights, strict=True))
    alone = Decision(pair=pair, pair_bias=bias, rivalry=(1, 0, 0), rivalry_bias=0)
    examples += [each.without_right() for each in examples if each.is_right.any()]
    rivalries = [
        rivalry_features(alone.score(_features(each)), *each.candidates[2:]) for each in examples
    ]
    weights, bias = _regress(rivalries, examples)
    return alone.model_copy(update={"rivalry": tuple(weights), "rivalry_bias": bias})


def _features(example: Example) -> Doubles:
    return np.array([each.features for each in example.candidates.each])


def _regress(features: list[Doubles], examples: Sequence[Example]) -> tuple[list[float], float]:
    """Fit on standardised features, and give the weights for the raw ones."""
    kept = [not each.differs for example in examples for each in example.candidates.each]
    rows = np.concatenate(features)[kept]
    mean, spread = rows.mean(0), rows.std(0) + 1e-9
    labels = np.concatenate([example.is_right for example in examples])[kept]
    fitted = LogisticRegression(C=0.3, max_iter=500).fit((rows - mean) / spread, labels)
    weights = fitted.coef_[0] / spread
    return weights.round(4).tolist(), round(float(fitted.intercept_[0] - weights @ mean), 4)
