"""Asking a model of natural language inference whether an English text says what a claim does."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from rumourwatch.inference.arrays import Arrays
from rumourwatch.inference.factchecks.bert import Bert

WIDTH = 768


class Inference(NamedTuple):
    """The chances of the model's three classes."""

    contradicts: float
    follows: float
    is_neutral: float


class EntailmentModel:
    """Says whether a claim follows from a text. It is loaded when it is first asked."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.infer: Callable[[str, str], Inference] = lru_cache(maxsize=2**15)(self._infer)

    @cached_property
    def _model(self) -> tuple[Bert, Arrays]:
        bert = Bert(self._folder, "roberta.", first_position=2)
        return bert, bert.tensors("classifier.")

    def _infer(self, text: str, claim: str) -> Inference:
        bert, head = self._model
        first, second = bert.tokens(text), bert.tokens(claim)
        start = bert(first + first[-1:] + second[1:])[0]  # Two end marks part the pair.
        pooled = np.tanh(head["dense.weight"] @ start + head["dense.bias"])
        return Inference(
            *softmax(head["out_proj.weight"] @ pooled + head["out_proj.bias"]).tolist()
        )
