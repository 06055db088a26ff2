import random

import numpy as np
import pytest
import torch

from rumourwatch.inference.controversy.tokens import PageTokens
from rumourwatch.inference.features.vectors import word_llama
from rumourwatch.training.controversy.trainer import Recipe, balanced_by_length, export, train
from tests.web import prose


@pytest.mark.parametrize("architecture", ["pooled", "cnn", "han"])
def test_a_network_learns_and_its_graph_equals_torch_at_any_length(architecture):
    rng, vectors, recipe = random.Random(0), word_llama(256), Recipe(architecture, 16, steps=12)
    labels = np.arange(20) % 2 == 1
    pages = [PageTokens.of(prose(rng, label, 3), vectors) for label in labels]
    trained = train(pages, labels, vectors, recipe)
    served, chances = export(trained, vectors, recipe), {}
    for label, size in (False, 0), (False, 40), (True, 40):
        page = PageTokens.of(prose(rng, label, size), vectors)
        rows = page.sentence_vectors(vectors.table) if architecture == "pooled" else page.rows()[0]
        chances[label], samples, weights = served(page)
        expected = trained(torch.tensor(rows)[None]).sigmoid().item()
        assert chances[label] == pytest.approx(expected, abs=1e-4)
        assert (len(set(samples)) > 50, len(weights)) == (True, size + 1)
    assert chances[True] > chances[False]
    if architecture != "pooled":
        start = type(trained)(vectors.table[:, :16]).table
        assert not torch.equal(trained.table, start)


def test_batches_take_away_the_shortcut_of_length():
    rng = np.random.default_rng(0)
    labels = rng.random(5000) < 0.3
    lengths = rng.normal(1000 + 200 * labels, 250).astype(int)
    chances = balanced_by_length(lengths, labels)
    means = [np.average(lengths[labels == x], weights=chances[labels == x]) for x in (0, 1)]
    assert chances[labels].sum() == pytest.approx(0.5)
    assert abs(means[1] - means[0]) < 40
