"""One controversy model, from labelled pages."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rumourwatch.inference.controversy.detector import Detector
from rumourwatch.inference.controversy.tokens import PageTokens
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.languages import detect
from rumourwatch.training.controversy.deciding import calibration_pages, decide, training_pages
from rumourwatch.training.controversy.pages import Corpus
from rumourwatch.training.controversy.trainer import Recipe, export, train
from rumourwatch.training.population import common_languages


def fit(
    corpus: Corpus, vectors: Vectors, recipe: Recipe, name: str
) -> tuple[Detector, dict[str, Any]]:
    """Train on the main set, and calibrate on other pages. Give its provenance too."""
    taught, labels = training_pages(corpus, corpus.main()), corpus.labels
    texts = [corpus.pages[n].text for n in taught]
    trained = train([read(text, vectors) for text in texts], labels[taught], vectors, recipe)
    network = export(trained, vectors, recipe)
    source, held = calibration_pages(corpus) or (None, np.arange(0))
    chances = np.array([network(read(corpus.pages[n].text, vectors)).chance for n in held])
    languages = common_languages(map(detect, texts))
    provenance = {
        "trained_on": {"set": corpus.main(), "pages": len(taught)},
        "calibrated_on": {"set": source, "pages": len(held)},
        "recipe": asdict(recipe),
    }
    return Detector(name, network, decide(chances, labels[held]), languages), provenance


def read(text: str, vectors: Vectors) -> PageTokens:
    """Read a page without keeping its sentences. One with no known word gets a single token."""
    page = PageTokens.of(text, vectors)
    if not page.sentences:
        return PageTokens([], np.zeros(1, np.intc), np.arange(2))
    return page._replace(sentences=[])
