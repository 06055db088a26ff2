"""Posts as the network's input."""

from collections.abc import Sequence
from struct import Struct

import numpy as np

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.features.cues import CUES, cues
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.features.words import clean, split_words
from rumourwatch.inference.lean import LeanPost

_pack_cues = Struct(f"{len(CUES)}f").pack  # Several times quicker than an array from lists.


def encode(posts: Sequence[LeanPost], vectors: Vectors) -> Floats:
    """Give each post its mean word vector at unit length, then its cues: [posts, width + cues]."""
    rows, measured, look_up = [], [], vectors.rows.__getitem__
    for post in posts:
        cleaned = clean(post.text)
        words = split_words(cleaned)
        rows.append(b"".join(map(look_up, words)))
        measured.append(_pack_cues(*cues(post, cleaned, words)))
    width = vectors.table.shape[1]
    features = np.zeros((len(posts), width + len(CUES)), np.float32)
    features[:, :width] = _unit_means(vectors.table, rows)
    features[:, width:] = np.frombuffer(b"".join(measured), np.float32).reshape(-1, len(CUES))
    return features


def _unit_means(table: Floats, rows: list[bytes]) -> Floats:
    counts = np.array(list(map(len, rows)), np.intp) // np.dtype(np.intc).itemsize
    starts, worded = counts.cumsum() - counts, counts > 0
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    stacked = table.take(np.frombuffer(b"".join(rows), np.intc), 0)
    sums[worded] = np.add.reduceat(stacked, starts[worded])
    sums /= np.maximum(np.sqrt(np.square(sums).sum(1, keepdims=True)), 1e-6)
    return sums
