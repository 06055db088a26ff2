"""Word vectors: a table, and the way from a post's words to its rows."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from rumourwatch.inference.arrays import Floats


class Word2Vec:
    """One vector a word, trained on the corpus or taken from the user's file."""

    def __init__(self, words: Sequence[str], table: Floats) -> None:
        # Bundles store half precision, and training must see what will be served.
        self.table = table.astype(np.float16).astype(np.float32)
        self.words = list(words)
        self._row_of = {word: row for row, word in enumerate(words)}

    def rows(self, words: list[str]) -> list[int]:
        """Look the words up."""
        return [row for row in map(self._row_of.get, words) if row is not None]


class WordLlama:
    """The token vectors in the `wordllama` package, which cover any word by its pieces."""

    def __init__(self, width: int) -> None:
        # The package's own loader wants the network; its two files are all that we need.
        package = distribution("wordllama")
        weights = package.locate_file("wordllama/weights/l2_supercat_256.safetensors")
        tokeniser = package.locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
        content = Path(str(weights)).read_bytes()
        self.checksum = hashlib.sha256(content).hexdigest()
        # The table was trained so that its leading columns work alone.
        self.table = safetensors.numpy.load(content)["embedding.weight"][:, :width].astype("f4")
        self._tokeniser = Tokenizer.from_file(str(tokeniser)).compile()

    def rows(self, words: list[str]) -> list[int]:
        """Split the words into the pieces that the table holds."""
        return self._tokeniser.encode(" ".join(words), add_special_tokens=False).ids


Vectors = Word2Vec | WordLlama
