"""Fitting the matcher's decision, on posts whose fact-checks are known and on ordinary talk."""

import random
from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np
from sklearn.linear_model import LogisticRegression

from rumourwatch.inference.arrays import Doubles, Flags
from rumourwatch.inference.factchecks.candidates import Candidates
from rumourwatch.inference.factchecks.decision import Comparison, Decision
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.pairs import FEATURES
from rumourwatch.inference.factchecks.text import split_sentences
from rumourwatch.training.matching.posts import LabelledPost

FEATURES_OF: dict[Comparison, Sequence[str]] = {
    "words": [name for name in FEATURES if name != "cosine" and not name.endswith("_meant")],
    "english": FEATURES,
    "multilingual": FEATURES,
    # These survive translation, so English pairs can stand in for pairs in two languages.
    "across_languages": [
        "cosine",
        "shared_names",
        "number_left_out",
        "factcheck_length",
        "claim_length",
        "text_length",
        "parts",
    ],
}
_LONG_CHARACTERS = 400


class Example(NamedTuple):
    """One text's candidates, and which of them are right."""

    candidates: Candidates
    is_right: Flags

    def without_right(self) -> "Example":
        """Give the same text as if its own fact-checks were not in the library."""
        kept, old = np.flatnonzero(~self.is_right), self.candidates
        each, cosines = [old.each[n] for n in kept], old.cosines[np.ix_(kept, kept)]
        return Example(old._replace(each=each, cosines=cosines), self.is_right[kept])


def examples_of(matcher: Matcher, posts: Sequence[LabelledPost]) -> list[Example]:
    """Find each post's candidates."""
    found = ((matcher.candidates(post.question), post.matches) for post in posts)
    return [
        Example(
            candidates, np.array([c.checked.factcheck.id in ids for c in candidates.each], bool)
        )
        for candidates, ids in found
        if candidates.each
    ]


def lengthened(posts: Sequence[LabelledPost], talk: Sequence[LabelledPost]) -> list[LabelledPost]:
    """Scatter the sentences of every third post through a long, ordinary text, as in a forward."""
    chance, long = (
        random.Random(0),
        [each.text for each in talk if len(each.text) > _LONG_CHARACTERS],
    )
    made = []
    for post in posts[::3]:
        lines, own = split_sentences(chance.choice(long)), split_sentences(post.text)
        places = sorted(chance.randrange(len(lines) + 1) for _ in own)
        for at, sentence in zip(reversed(places), reversed(own), strict=True):
            lines.insert(at, sentence)
        text = "\n".join(lines)
        made.append(post.model_copy(update={"text": text}))
    return made


def fit_decision(examples: Sequence[Example], comparison: Comparison) -> Decision:
    """Fit both regressions. Each post with a fact-check also counts once without it."""
    names = FEATURES_OF[comparison]
    features = np.array([c.features for each in examples for c in each.candidates.each])
    is_right = np.concatenate([each.is_right for each in examples])
    weights, bias = _regress(features[:, [FEATURES.index(name) for name in names]], is_right)
    pair = dict(zip(names, weights, strict=True))
    alone = Decision(pair=pair, pair_bias=bias, rivalry=(1, 0, 0), rivalry_bias=0)
    examples = [*examples, *(each.without_right() for each in examples if each.is_right.any())]
    for_all = dict.fromkeys(get_args(Comparison), alone)
    rows, differences = zip(*(each.candidates.rivalry(for_all) for each in examples), strict=True)
    kept = [not differs for own in differences for differs in own]
    is_right = np.concatenate([each.is_right for each in examples])
    weights, bias = _regress(np.concatenate(rows)[kept], is_right[kept])
    return alone.model_copy(update={"rivalry": tuple(weights), "rivalry_bias": bias})


def _regress(rows: Doubles, labels: Flags) -> tuple[list[float], float]:
    """Fit on standardised features, and give the weights for the raw ones."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-9
    fitted = LogisticRegression(C=0.3, max_iter=500).fit((rows - mean) / spread, labels)
    weights = fitted.coef_[0] / spread
    return weights.round(4).tolist(), round(float(fitted.intercept_[0] - weights @ mean), 4)
