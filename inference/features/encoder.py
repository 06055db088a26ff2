"""Posts as the network's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from struct import Struct
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.compact_posts import CompactPost
from rumourwatch.inference.features.cues import CUES, UNKNOWN, AuthorCues, cues
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.features.words import author_word, clean, paper_words, split_words

Text = Literal["cues", "authors", "paper"]
"""How a post is read.

cues     its word vectors' sum at unit length, then its cues
authors  the same, with a source's author as one more word
paper    the mean of its word vectors and nothing else
"""

_pack_cues = Struct(f"{len(CUES)}f").pack  # Several times quicker than an array from lists.


@dataclass(frozen=True)
class Encoder:
    """Turns posts into feature vectors, from their word vectors and cues."""

    vectors: Vectors
    text: Text = "cues"
    usual_authors: tuple[AuthorCues, AuthorCues] = UNKNOWN, UNKNOWN
    """The author cues assumed where a field is absent: for a reply, and for a source."""

    @property
    def vector_width(self) -> int:
        """Count the features that come from word vectors. They come first."""
        return int(self.vectors.table.shape[1])

    @property
    def width(self) -> int:
        """Count all the features."""
        return self.vector_width + (0 if self.text == "paper" else len(CUES))

    def __call__(self, posts: Sequence[CompactPost]) -> Floats:
        """Encode posts: [posts, width]."""
        look_up = self.vectors.rows.__getitem__
        if self.text == "paper":
            sums, counts = self._add([b"".join(map(look_up, paper_words(p))) for p in posts])
            return np.asarray(sums / counts.clip(min=1)[:, None])
        rows, measured = [], []
        for post in posts:
            cleaned = clean(post.text)
            words = split_words(cleaned)
            usual = self.usual_authors[post.parent_id is None]
            measured.append(_pack_cues(*cues(post, cleaned, words, usual)))
            if post.author_id and self.text == "authors":
                words.append(author_word(post))
            rows.append(b"".join(map(look_up, words)))
        sums, _ = self._add(rows)
        sums /= np.sqrt(np.square(sums).sum(1, keepdims=True)).clip(min=1e-6)
        return np.hstack([sums, np.frombuffer(b"".join(measured), "f4").reshape(-1, len(CUES))])

    def _add(self, rows: list[bytes]) -> tuple[Floats, Floats]:
        """Sum and count each post's rows of the table. A sparse product copies none of them."""
        table = self.vectors.table
        indices = np.frombuffer(b"".join(rows), np.intc)
        bounds = np.cumsum([0, *map(len, rows)], dtype=np.intc) // indices.itemsize
        bags = csr_array((np.ones(len(indices), "f4"), indices, bounds), (len(rows), len(table)))
        return bags @ table, np.diff(bounds).astype("f4")
