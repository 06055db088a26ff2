"""A controversy model: a page's text in, a calibrated score and its reasons out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import expit

from rumourwatch.inference.arrays import Doubles
from rumourwatch.inference.calibration import Curve
from rumourwatch.inference.controversy.tokens import PageTokens
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.languages import is_foreign
from rumourwatch.inference.model.graph import Graph

Architecture = Literal["pooled", "cnn", "han"]
SAMPLES = 100
_SHOWN, _LONGEST_SHOWN = 3, 400
_OPENING = 2000


class PageCalibration(BaseModel):
    """The calibration curve and threshold, fitted on pages outside training."""

    curve: Curve
    threshold: float = Field(ge=0, le=1)
    share: float = Field(ge=0, le=1)
    """The share of those pages that are controversial."""


class NetworkOutput(NamedTuple):
    """A network's output for one page, before calibration."""

    chance: float
    samples: Doubles
    weights: Doubles  # [sentences]


@dataclass(slots=True)
class Sentence:
    """A sentence that raised a page's score."""

    text: str
    weight: float
    """Its share of the weight of all such sentences."""


@dataclass(slots=True)
class Controversy:
    """An estimate of whether a page is about something contested. It says nothing of its truth."""

    score: float
    controversial: bool
    uncertainty: float
    """The standard deviation of the score under MC dropout."""
    sentences: list[Sentence]
    known_language: bool = True


@dataclass(frozen=True)
class Network:
    """A graph from one page to its logit, the dropout samples' logits, and each row's weight."""

    architecture: Architecture
    graph: Graph
    vectors: Vectors

    def __call__(self, page: PageTokens) -> NetworkOutput:
        if self.architecture == "pooled":
            flat = self.graph(page.sentence_vectors(self.vectors.table))
            weights = flat[1 + SAMPLES :].astype(np.float64)
        else:
            rows, sentence_of = page.rows()
            flat = self.graph(rows.astype(np.float32))
            weights = np.bincount(sentence_of, flat[1 + SAMPLES :]).astype(np.float64)
        chances = expit(flat[: 1 + SAMPLES].astype(np.float64))
        return NetworkOutput(float(chances[0]), chances[1:], weights)


@dataclass(frozen=True)
class Detector:
    """Scores pages for controversy: a loaded controversy bundle."""

    name: str
    network: Network
    decision: PageCalibration
    languages: tuple[str, ...]

    def __call__(self, text: str) -> Controversy:
        """Score a page's main text, or raise `RecordError` if it has no words."""
        page = PageTokens.of(text, self.network.vectors)
        curve, threshold, share = self.decision.curve, self.decision.threshold, self.decision.share
        if not page.sentences:
            raise RecordError("invalid", "it has no words to score")
        if self._is_foreign(text):
            return Controversy(share, False, round((share * (1 - share)) ** 0.5, 4), [], False)
        chance, samples, weights = self.network(page)
        score, weights = round(float(curve(np.array(chance))), 4), weights.clip(min=0)
        sentences = [
            Sentence(
                page.sentences[n][:_LONGEST_SHOWN], round(float(weights[n] / weights.sum()), 3)
            )
            for n in np.argsort(-weights, kind="stable")[:_SHOWN]
            if weights[n] > 0
        ]
        spread = round(float(curve(samples).std()), 4)
        return Controversy(score, score >= threshold, spread, sentences)

    def _is_foreign(self, text: str) -> bool:
        """Look at the middle too, since a page may open with a foreign name or quotation."""
        parts = text[:_OPENING], text[len(text) // 2 :][:_OPENING]
        return all(is_foreign(part, None, self.languages) for part in parts)
