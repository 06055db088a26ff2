"""A page's text as the networks' input."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rumourwatch.inference.arrays import Floats, Integers
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.features.words import clean, split_words

MAX_CHARACTERS = 120_000
"""About 20,000 words. The rest of a longer page is not read."""
ROW = 32
"""Tokens. A longer sentence goes on in the next row."""
PADDING = -1

_END = re.compile(
    r"""(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bM[r]s\.)(?<!\b[MS][st]\.)"""  # An initial or a title.
    r"""(?:(?<=[.!?])|(?<=[.!?]["\u201d]))\s+(?=["\u201c]?[A-Z0-9])|\n"""
)


class PageTokens(NamedTuple):
    """A page's sentences, and their tokens as rows of a table of vectors."""

    sentences: list[str]
    tokens: NDArray[np.intc]
    bounds: Integers  # [sentences + 1], into `tokens`

    @staticmethod
    def of(text: str, vectors: Vectors) -> "PageTokens":
        """Split a text into sentences and tokens, leaving out sentences with no word."""
        look_up, sentences, packed = vectors.rows.__getitem__, [], []
        for sentence in _END.split(text[:MAX_CHARACTERS]):
            if own := b"".join(map(look_up, split_words(clean(sentence)))):
                sentences.append(sentence.strip())
                packed.append(own)
        tokens = np.frombuffer(b"".join(packed), np.intc)
        return PageTokens(sentences, tokens, np.cumsum([0, *map(len, packed)]) // tokens.itemsize)

    def sentence_vectors(self, table: Floats) -> Floats:
        """Sum each sentence's vectors: [sentences, width]. A token counts log(1 + n) times in all.

        A page's subject then does not drown its other words.
        """
        _, place, counts = np.unique(self.tokens, return_inverse=True, return_counts=True)
        weights = (np.log1p(counts) / counts)[place].astype("f4")
        shape = len(self.bounds) - 1, len(table)
        return np.asarray(csr_array((weights, self.tokens, self.bounds), shape) @ table)

    def rows(self) -> tuple[Integers, Integers]:
        """Give the tokens as [rows, ROW], and the sentence of each row."""
        sizes = np.diff(self.bounds)
        heights = -(-sizes // ROW)
        starts = ROW * (np.cumsum(heights) - heights)
        flat = np.full(heights.sum() * ROW, PADDING)
        flat[np.arange(len(self.tokens)) + (starts - self.bounds[:-1]).repeat(sizes)] = self.tokens
        return flat.reshape(-1, ROW), np.arange(len(sizes)).repeat(heights)
