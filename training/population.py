"""Statistics of a training set that a feed may not share: rumours, languages and authors."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from rumourwatch.inference.compact_posts import CompactPost
from rumourwatch.inference.features.cues import UNKNOWN, AuthorCues, author_cues
from rumourwatch.inference.languages import detect, primary_language
from rumourwatch.training.corpora.training_sets import TrainingSet

_NEARLY_ALL = 0.9


def rumour_share(training_set: TrainingSet) -> float:
    """Give the share of rumours among the conversations that detection learns from."""
    conversations = training_set.for_detection() or training_set.main
    return round(sum(c.is_rumour for c in conversations) / len(conversations), 4)


def languages(training_set: TrainingSet) -> tuple[str, ...]:
    """List the sources' languages."""
    sources = (conversation.posts[0] for conversation in training_set.main)
    return common_languages(
        detect(post.text) or primary_language(post.language) for post in sources
    )


def common_languages(found: Iterable[str | None]) -> tuple[str, ...]:
    """List the languages that a tenth or more of some texts are in."""
    counts = Counter(filter(None, found))
    return tuple(sorted(code for code, n in counts.items() if 10 * n >= counts.total()))


def usual_authors(training_set: TrainingSet) -> tuple[AuthorCues, AuthorCues]:
    """Give the mean author of a reply and of a source, to stand for one who is not described.

    In training an absent field is a zero. If the main corpus often has such zeros, the network
    knows what they mean. If not, it takes them for a small account, or for a borrowed corpus.
    """
    posts = [post for conversation in training_set.main for post in conversation.compact_posts()]
    return _mean([p for p in posts if p.parent_id]), _mean([p for p in posts if not p.parent_id])


def _mean(posts: list[CompactPost]) -> AuthorCues:
    if not posts:
        return UNKNOWN
    cues = np.array([author_cues(post, (np.nan, np.nan)) for post in posts]).T
    verified, followers = (
        round(float(np.nanmean(own)), 4) if np.isfinite(own).mean() >= _NEARLY_ALL else 0.0
        for own in cues
    )
    return verified, followers
