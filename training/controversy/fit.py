"""Training and calibrating one controversy model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rumourwatch.inference.controversy.detector import Detector
from rumourwatch.inference.controversy.tokens import PageTokens
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.languages import detect
from rumourwatch.training.controversy.calibration import (
    calibrate,
    calibration_pages,
    training_pages,
)
from rumourwatch.training.controversy.pages import Corpus
from rumourwatch.training.controversy.trainer import Recipe, export, train
from rumourwatch.training.population import common_languages


def fit(
    corpus: Corpus, vectors: Vectors, recipe: Recipe, name: str
) -> tuple[Detector, dict[str, Any]]:
    """Train on the main set, and calibrate on other pages. Give its provenance too."""
    train_pages, labels = training_pages(corpus, corpus.main()), corpus.labels
    texts = [corpus.pages[n].text for n in train_pages]
    trained = train([read(text, vectors) for text in texts], labels[train_pages], vectors, recipe)
    network = export(trained, vectors, recipe)
    source, held_out = calibration_pages(corpus) or (None, np.arange(0))
    chances = np.array([network(read(corpus.pages[n].text, vectors)).chance for n in held_out])
    languages = common_languages(map(detect, texts))
    provenance = {
        "trained_on": {"set": corpus.main(), "pages": len(train_pages)},
        "calibrated_on": {"set": source, "pages": len(held_out)},
        "recipe": asdict(recipe),
    }
    return Detector(name, network, calibrate(chances, labels[held_out]), languages), provenance


def read(text: str, vectors: Vectors) -> PageTokens:
    """Read a page without keeping its sentences. One with no known word gets a single token."""
    page = PageTokens.of(text, vectors)
    if not page.sentences:
        return PageTokens([], np.zeros(1, np.intc), np.arange(2))
    return page._replace(sentences=[])
