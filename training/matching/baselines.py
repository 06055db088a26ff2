"""Simpler ways to find a post's fact-check, which the matcher is scored beside."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.inference.factchecks.text import plain
from rumourwatch.training.matching.posts import LabelledPost

Ranking = list[tuple[str, float]]
"""A post's five nearest fact-checks' ids and scores, the best first."""
_BATCH = 100


def baseline_rankings(
    factchecks: Sequence[FactCheck], matcher: Matcher, posts: Sequence[LabelledPost]
) -> Iterator[tuple[str, list[Ranking]]]:
    """Rank by TF-IDF of words and of characters, and by the encoder alone if there is one."""
    texts = [plain(f"{each.claim} {each.title or ''}") for each in factchecks]
    words = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True, dtype=np.float32
    )
    for name, vectoriser in ("tf_idf_of_words", words), ("tf_idf_of_characters", characters):
        yield name, _rankings(factchecks, posts, _tf_idf(vectoriser, texts))
    if matcher.name != "none":
        ids = [each.id for each in factchecks]
        yield (
            "encoder_alone",
            _rankings(factchecks, posts, lambda asked: matcher.cosines(asked, ids)),
        )


def _tf_idf(vectoriser: TfidfVectorizer, texts: list[str]) -> Callable[[list[str]], Floats]:
    columns = vectoriser.fit_transform(texts).T.tocsr()
    return lambda asked: (vectoriser.transform(asked) @ columns).toarray()


def _rankings(
    factchecks: Sequence[FactCheck],
    posts: Sequence[LabelledPost],
    score: Callable[[list[str]], Floats],
) -> list[Ranking]:
    days, rankings = np.array([(each.date or date.min).toordinal() for each in factchecks]), []
    for start in range(0, len(posts), _BATCH):
        batch = posts[start : start + _BATCH]
        for post, scores in zip(batch, score([plain(each.text) for each in batch]), strict=True):
            rows = np.flatnonzero(days <= (post.question.asked_on or date.max).toordinal())
            best = rows[np.argsort(-scores[rows], kind="stable")[:5]]
            rankings.append([(factchecks[row].id, float(scores[row])) for row in best])
    return rankings
