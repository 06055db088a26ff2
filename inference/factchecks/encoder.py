"""A MiniLM sentence encoder, run by ONNX Runtime from its publisher's own two files."""

from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from safetensors import safe_open
from tokenizers import Tokenizer

from rumourwatch.inference.arrays import Arrays, Floats

WIDTH = 384
FILES = "model.safetensors", "tokenizer.json"
LAYER_GRAPH = files(__package__) / "layer.onnx"
_MOST_TOKENS = 128
_LARGEST_WEIGHT = 63
"""Seven bits, since a processor without VNNI overflows on eight."""


class SentenceEncoder:
    """Turns a text into a vector of unit length. Threads may share it.

    Each text is encoded alone, since in a quantised batch its vector would depend on the others.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokeniser.padding = tokeniser.truncation = None
        self._split = tokeniser.compile().encode
        self._file = cast(Any, safe_open(folder / "model.safetensors", "numpy"))
        # The table stays in the file, which is mapped: the multilingual one has 384 MB.
        self._words = self._file.get_slice("embeddings.word_embeddings.weight")
        self._start = start = self._tensors("embeddings.", skip="word_embeddings")
        self._places = (
            start["position_embeddings.weight"] + start["token_type_embeddings.weight"][0]
        )
        self._layers: list[onnxruntime.InferenceSession] = []
        while weights := self._tensors(f"encoder.layer.{len(self._layers)}."):
            self._layers.append(_session(weights))

    def __call__(self, text: str) -> Floats:
        ids = self._split(text).ids
        ids = ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]
        hidden = np.concatenate([self._words[id : id + 1] for id in ids]) + self._places[: len(ids)]
        hidden -= hidden.mean(1, keepdims=True)
        hidden /= hidden.std(1, keepdims=True)
        hidden = (hidden * self._start["LayerNorm.weight"] + self._start["LayerNorm.bias"])[None]
        for layer in self._layers:
            [hidden] = layer.run(["next"], {"hidden": hidden})
        vector = hidden[0].mean(0)
        return np.asarray(vector / np.linalg.norm(vector), "f4")

    def _tensors(self, prefix: str, skip: str = "\0") -> Arrays:
        names = (name for name in self._file.offset_keys() if name.startswith(prefix))
        return {n.removeprefix(prefix): self._file.get_tensor(n) for n in names if skip not in n}


def _session(weights: Arrays) -> onnxruntime.InferenceSession:
    """Quantise one layer's matrices, column by column, and give them to the graph."""
    for name in [name for name, weight in weights.items() if weight.ndim == 2]:
        scale = np.abs(weights[name]).max(1) / _LARGEST_WEIGHT
        weights[name] = (weights[name].T / scale).round().astype(np.int8, order="C")
        weights[name.replace(".weight", ".scale")] = scale
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(LAYER_GRAPH.read_bytes(), options, ["CPUExecutionProvider"])
