"""The sentence encoder: a MiniLM model whose tokens' vectors are averaged."""

from pathlib import Path

import numpy as np

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.factchecks.bert import Bert

WIDTH = 384


class SentenceEncoder:
    """Turns a text into a vector of unit length. Threads may share it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name, self._bert = name, Bert(folder)

    def __call__(self, text: str) -> Floats:
        vector = self._bert(self._bert.tokens(text)).mean(0)
        return np.asarray(vector / np.linalg.norm(vector), "f4")
