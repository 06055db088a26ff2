"""The incremental scorer: one LSTM step for each new branch, batched across conversations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Floats
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.features.encoder import encode
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.lean import LeanPost
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.tree import Branch, LeafChanges, Tree

# Outputs are summed as whole numbers, so that adding and taking out a leaf is exact. Otherwise the
# order of arrival would show in the last bits, and a forest's thresholds can magnify those.
_ONE = np.float32(2**24)
# Branches in one call: few enough for their arrays to stay in the CPU's cache.
_STEP_CHUNK = 512
_HEADS_CHUNK = 128


class Predictions(NamedTuple):
    """Means over the leaves of conversations, a row each."""

    probabilities: Doubles  # [rows, labels], with dropout off
    aleatoric: Doubles  # [rows]
    rumour: Doubles  # [rows], before calibration
    samples: Doubles  # [rows, labels, samples]


class Tally:
    """The running sums of the heads' outputs over one conversation's leaves."""

    __slots__ = ("leaves", "sums")

    def __init__(self) -> None:
        self.leaves = 0
        self.sums: Doubles | None = None


Update = tuple[Tally, LeafChanges]


@dataclass(frozen=True)
class Scorer:
    """The network, as it is served."""

    vectors: Vectors
    step: Graph
    """(features [branches, features], the prefix's (h, c) [branches, state]) to the new (h, c)."""
    heads: Graph
    """(h, c) to the fields of `Predictions`, flat and side by side."""
    max_depth: int

    def fits_its_vectors(self) -> bool:
        """Say whether the vectors are as wide as the network expects."""
        return self.step.widths[0] == int(encode([], self.vectors).shape[1])

    def score(self, updates: Sequence[Update]) -> Predictions:
        """Apply each update to its tally in turn, and give the prediction after each."""
        branches = list({branch: None for _, changes in updates for branch in changes})
        self._fill_states(branches)
        # Running a former leaf's heads again is cheaper than keeping every leaf's samples.
        outputs = chain.from_iterable(map(self._outputs, _chunks(branches, _HEADS_CHUNK)))
        output_of = dict(zip(branches, outputs, strict=True))
        means = np.empty((len(updates), self.heads.output_width))
        leaves = []
        for row, (tally, changes) in enumerate(updates):
            if (sums := tally.sums) is None:
                sums = tally.sums = np.zeros(self.heads.output_width)
            for branch, change in changes.items():
                tally.leaves += change
                if change > 0:
                    sums += output_of[branch]
                else:
                    sums -= output_of[branch]
            means[row] = sums
            leaves.append(tally.leaves)
        means *= (1 / _ONE / np.array(leaves))[:, None]
        labels = len(LABELS)
        samples = means[:, labels + 2 :].reshape(len(updates), labels, -1)
        return Predictions(means[:, :labels], means[:, labels], means[:, labels + 1], samples)

    def score_growing(self, posts: Sequence[LeanPost]) -> Predictions:
        """Give the prediction after each post of one conversation, whose source comes first."""
        tree, tally = Tree(posts[0], self.max_depth), Tally()
        return self.score([(tally, tree.leaves()), *((tally, tree.add(p)) for p in posts[1:])])

    def _fill_states(self, branches: list[Branch]) -> None:
        """Step every branch that lacks a state. A prefix goes before its extensions."""
        wave_of: dict[Branch, int] = {}
        for branch in branches:
            if not branch.state:
                _schedule(branch, wave_of)
        for chunk in _chunks(sorted(wave_of, key=wave_of.__getitem__), _STEP_CHUNK):
            features = encode([branch.post for branch in chunk], self.vectors)
            start = 0
            for end in np.bincount([wave_of[branch] for branch in chunk]).cumsum().tolist():
                if end > start:
                    self._step(chunk[start:end], features[start:end])
                start = end

    def _step(self, wave: list[Branch], features: Floats) -> None:
        size = 4 * self.step.widths[1]
        before = [branch.prefix.state if branch.prefix else bytes(size) for branch in wave]
        after = self.step(features, _stack(before)).tobytes()
        for start, branch in zip(range(0, len(after), size), wave, strict=True):
            branch.state = after[start : start + size]

    def _outputs(self, branches: list[Branch]) -> Doubles:
        outputs = self.heads(_stack([branch.state for branch in branches]))
        return np.asarray(np.rint(outputs * _ONE), np.float64)


def _schedule(branch: Branch, wave_of: dict[Branch, int]) -> int:
    if (wave := wave_of.get(branch)) is None:
        prefix = branch.prefix
        wave = 0 if prefix is None or prefix.state else _schedule(prefix, wave_of) + 1
        wave_of[branch] = wave
    return wave


def _chunks(branches: list[Branch], size: int) -> list[list[Branch]]:
    return [branches[start : start + size] for start in range(0, len(branches), size)]


def _stack(states: list[bytes]) -> Floats:
    return np.frombuffer(b"".join(states), np.float32).reshape(len(states), -1)
