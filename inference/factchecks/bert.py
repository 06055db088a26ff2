"""A BERT model, run by ONNX Runtime from its publisher's own two files."""

from collections.abc import Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer

from rumourwatch.inference.arrays import Arrays, Floats
from rumourwatch.inference.model.graph import session_options

FILES = WEIGHTS_FILE, TOKENISER_FILE = "model.safetensors", "tokenizer.json"
_MOST_TOKENS = 128
_LARGEST_WEIGHT = 63
"""Seven bits, since a processor without VNNI overflows on eight."""


def graph_file(width: int) -> Traversable:
    """Give the graph of one layer, which has no weights."""
    return files(__package__) / f"layer-{width}.onnx"


class Bert:
    """Gives each token of a text a vector. Threads may share it.

    Each text goes through alone, since in a quantised batch its result would depend on the others.
    """

    def __init__(self, folder: Path, prefix: str = "", first_position: int = 0) -> None:
        tokeniser = Tokenizer.from_file(str(folder / TOKENISER_FILE))
        tokeniser.padding = tokeniser.truncation = None
        self._split, self._path = tokeniser.compile().encode, folder / WEIGHTS_FILE
        # The table stays in the file, which is mapped: the multilingual one has 384 MB.
        self._file = cast(Any, safe_open(self._path, "numpy"))
        self._words = self._file.get_slice(f"{prefix}embeddings.word_embeddings.weight")
        [places], [kinds] = (
            self.tensors(f"{prefix}embeddings.{name}_embeddings.").values()
            for name in ("position", "token_type")
        )
        self._places = places[first_position:] + kinds[0]
        self._norm = self.tensors(f"{prefix}embeddings.LayerNorm.")
        self._layers: list[onnxruntime.InferenceSession] = []
        while weights := self.tensors(f"{prefix}encoder.layer.{len(self._layers)}."):
            self._layers.append(_session(weights, places.shape[1]))

    def tokens(self, text: str) -> list[int]:
        """Give the ids of a text's first tokens, between the marks of its start and end."""
        ids: list[int] = self._split(text).ids
        return ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]

    def __call__(self, ids: Sequence[int]) -> Floats:
        """Give the last layer's output: [tokens, width]."""
        hidden = np.concatenate([self._words[id : id + 1] for id in ids]) + self._places[: len(ids)]
        hidden -= hidden.mean(1, keepdims=True)
        hidden /= hidden.std(1, keepdims=True)
        hidden = (hidden * self._norm["weight"] + self._norm["bias"])[None]
        for layer in self._layers:
            [hidden] = layer.run(["next"], {"hidden": hidden})
        return np.asarray(hidden[0], "f4")

    def tensors(self, prefix: str) -> Arrays:
        """Copy the tensors under a name. The file is mapped anew, so that its pages are let go."""
        with cast(Any, safe_open(self._path, "numpy")) as file:
            names = (name for name in file.offset_keys() if name.startswith(prefix))
            return {name.removeprefix(prefix): file.get_tensor(name) for name in names}


def _session(weights: Arrays, width: int) -> onnxruntime.InferenceSession:
    """Quantise one layer's matrices, column by column, and give them to the graph."""
    for name in [name for name, weight in weights.items() if weight.ndim == 2]:
        scale = np.abs(weights[name]).max(1) / _LARGEST_WEIGHT
        weights[name] = (weights[name].T / scale).round().astype(np.int8, order="C")
        weights[name.replace(".weight", ".scale")] = scale
    options = session_options()
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(
        graph_file(width).read_bytes(), options, ["CPUExecutionProvider"]
    )
