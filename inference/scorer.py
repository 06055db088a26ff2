"""The incremental scorer: one LSTM step for each new branch, batched across conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rumourwatch.inference.arrays import Doubles, Integers
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.features.encoder import encode
from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.tree import Branch, LeafChanges

# Sums are kept in fixed point, where adding and taking out a leaf is exact. In floating point the
# order of arrival would show in the last bits, and a forest's thresholds can magnify those.
_ONE = 2.0**30
# Branches in one call of the heads: few enough for their samples to stay in the CPU's cache.
_CHUNK = 32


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
        self.sums: Integers | int = 0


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
        branches = [branch for _, changes in updates for branch in changes]
        self._fill_states(branches)
        outputs = self._outputs(branches)
        sums, leaves = [], []
        for tally, changes in updates:
            for change, output in zip(changes.values(), outputs, strict=False):
                tally.sums = tally.sums + output if change > 0 else tally.sums - output
                tally.leaves += change
            sums.append(tally.sums)
            leaves.append(tally.leaves * _ONE)
        means = np.array(sums) / np.array(leaves)[:, None]
        labels = len(LABELS)
        samples = means[:, labels + 2 :].reshape(len(updates), labels, -1)
        return Predictions(means[:, :labels], means[:, labels], means[:, labels + 1], samples)

    def _fill_states(self, branches: list[Branch]) -> None:
        """Step every branch that lacks a state, in waves: a prefix goes before its extensions."""
        wave_of: dict[Branch, int] = {}
        for branch in branches:
            _schedule(branch, wave_of)
        if not wave_of:
            return
        pending = sorted(wave_of, key=wave_of.__getitem__)
        features = encode([branch.post for branch in pending], self.vectors)
        blank = np.zeros(self.step.widths[1], np.float32)
        start = 0
        for end in np.bincount(list(wave_of.values())).cumsum().tolist():
            wave = pending[start:end]
            before = np.array([branch.prefix.state if branch.prefix else blank for branch in wave])
            for branch, state in zip(wave, self.step(features[start:end], before), strict=True):
                branch.state = state.copy()  # A view would keep its whole wave alive.
            start = end

    def _outputs(self, branches: list[Branch]) -> Iterator[Integers]:
        # Running a former leaf's heads again is cheaper than keeping every leaf's samples.
        for start in range(0, len(branches), _CHUNK):
            states = np.array([branch.state for branch in branches[start : start + _CHUNK]])
            yield from (self.heads(states) * _ONE).astype(np.int64)


def _schedule(branch: Branch | None, wave_of: dict[Branch, int]) -> int:
    if branch is None or branch.state is not None:
        return -1
    if branch not in wave_of:
        wave_of[branch] = _schedule(branch.prefix, wave_of) + 1
    return wave_of[branch]
