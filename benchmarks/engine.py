"""Time the engine beside re-scoring the whole tree on each reply, on one core, with one network."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from rumourwatch.inference.features.encoder import encode
from rumourwatch.inference.lean import LeanPost, time_order
from rumourwatch.inference.model.bundle import load_bundle
from rumourwatch.inference.model.model import Model
from rumourwatch.inference.posts import Post
from rumourwatch.inference.rejection import rejector_features, trust_of
from rumourwatch.inference.uncertainty import measure
from rumourwatch.stream.monitor.monitor import Monitor
from rumourwatch.stream.replay.pacing import BATCH
from rumourwatch.stream.terminal import collect_garbage_rarely
from rumourwatch.training.corpora.pheme import read_pheme
from rumourwatch.training.export import export
from rumourwatch.training.network import BranchLSTM
from rumourwatch.training.recipe import Recipe
from rumourwatch.training.reference import branches_of, rescore
from rumourwatch.training.trainer import Trainer

Trust = dict[tuple[str, int], float]
"""By conversation and size."""


def incremental(model: Model, posts: Sequence[Post], batch: int) -> Trust:
    """Run the whole monitor: encoding, scoring, rejector, timelines, alerts and messages."""
    monitor, trust = Monitor(model), {}
    for start in range(0, len(posts), batch):
        for assessment in monitor.process(posts[start : start + batch]).assessments:
            trust[assessment.conversation_id, assessment.posts] = assessment.trust
    return trust


def rescoring(model: Model, network: BranchLSTM, posts: Sequence[Post]) -> Trust:
    """Run all of a tree's branches and samples as one batch. Each post is encoded only once."""
    trees: dict[str, list[Post]] = defaultdict(list)
    rows: dict[str, list[int]] = defaultdict(list)
    features, trust = encode([LeanPost.of(post) for post in posts], model.scorer.vectors), {}
    for row, post in enumerate(posts):
        tree, own = trees[post.conversation_id], rows[post.conversation_id]
        tree.append(post)
        own.append(row)
        predictions = rescore(network, features[own], branches_of(tree, model.scorer.max_depth))
        evidence = rejector_features(
            predictions.probabilities, measure(predictions), np.array([len(tree)])
        )
        trust[post.conversation_id, len(tree)] = trust_of(model.rejector, evidence)[0]
    return trust


def timed(run: Callable[[], Trust]) -> tuple[Trust, float]:
    """Give a run's result and its posts per second."""
    began = time.perf_counter()
    trust = run()
    return trust, len(trust) / (time.perf_counter() - began)


def main(corpora: list[Path]) -> None:
    """Train a network of the shipped size, then score every post of the corpora both ways."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    collect_garbage_rarely()  # As the commands do.
    conversations = read_pheme(corpora)[0]
    recipe = Recipe()
    network, vectors = Trainer(recipe).train(conversations)
    model = replace(load_bundle(), scorer=export(network, vectors, recipe))
    posts = sorted((post for c in conversations for post in c.posts), key=time_order)
    print(f"{len(posts):,} posts in {len(conversations):,} conversations")

    expected, baseline = timed(lambda: rescoring(model, network, posts))
    print(f"{'Re-scoring the tree on each reply':<40}{baseline:>8,.0f} posts/s")
    for batch in BATCH, 32, 1:
        trust, rate = timed(lambda batch=batch: incremental(model, posts, batch))
        same = np.mean([abs(trust[key] - value) < 1e-4 for key, value in expected.items()])
        print(
            f"{f'Engine, {batch} posts a call':<40}{rate:>8,.0f} posts/s {rate / baseline:>6.1f}x"
            f"   same trust for {same:.3%}"
        )


if __name__ == "__main__":
    typer.run(main)
