"""Posts as the network's input."""

from collections.abc import Sequence

import numpy as np

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.features.cues import CUES, cues
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.features.words import clean, split_words
from rumourwatch.inference.posts import Post


def encode(posts: Sequence[Post], vectors: Vectors) -> Floats:
    """Give each post its mean word vector at unit length, then its cues: [posts, width + cues]."""
    table = vectors.table
    sums = np.empty((len(posts), table.shape[1]), np.float32)
    measured: list[float] = []
    for post, total in zip(posts, sums, strict=True):
        cleaned = clean(post.text)
        words = split_words(cleaned)
        np.add.reduce(table.take(vectors.rows(words), 0), 0, out=total)
        measured += cues(post, cleaned, words)
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)
    return np.hstack([sums, np.array(measured, np.float32).reshape(len(posts), len(CUES))])
