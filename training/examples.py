"""Training examples: branches drawn from labelled conversations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.tree import Tree
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.recipe import Recipe


class Batch(NamedTuple):
    """Padded branches, with a weight of zero where a task has no label."""

    branches: Tensor  # [branches, posts, features]
    lengths: Tensor
    labels: Tensor
    label_weights: Tensor
    is_rumour: Tensor
    rumour_weights: Tensor


class Examples:
    """Draws as many branches from a quiet conversation as from a viral one.

    A branch may end at any post, since every post was a leaf when it arrived. The first draw is
    the source alone, as the monitor meets every conversation that way.
    """

    def __init__(
        self,
        conversations: Sequence[LabelledConversation],
        features: Sequence[Floats],
        recipe: Recipe,
    ) -> None:
        self._recipe = recipe
        self._features = torch.from_numpy(np.concatenate(features))
        paths: list[list[int]] = []  # Rows of `_features`; a conversation's source comes first.
        starts = []
        first_row = 0
        for conversation in conversations:
            source, *replies = conversation.lean_posts()
            row_of = {post.id: first_row + i for i, post in enumerate(conversation.posts)}
            first_row += len(conversation.posts)
            starts.append(len(paths))
            for branch in Tree(source, recipe.max_depth, replies).branches():
                paths.append([row_of[post.id] for post in branch.posts()])
        self._starts = torch.tensor(starts)
        self._sizes = torch.tensor(np.diff([*starts, len(paths)]))
        self._lengths = torch.tensor([len(path) for path in paths])
        self._paths = torch.from_numpy(
            np.array([path + [0] * (recipe.max_depth - len(path)) for path in paths])
        )
        self._targets = _targets(conversations)

    def epoch(self) -> Iterator[Batch]:
        """Draw fresh branches from every conversation, and yield them shuffled."""
        count = len(self._starts)
        draws = torch.rand(self._recipe.branches, count)
        draws[0] = 0
        chosen = (self._starts + (draws * self._sizes).long()).flatten()
        for batch in torch.split(torch.randperm(len(chosen)), self._recipe.batch_size):
            lengths = self._lengths[chosen[batch]]
            rows = self._paths[chosen[batch], : int(lengths.max())]
            targets = (target[batch % count] for target in self._targets)
            yield Batch(self._features[rows], lengths, *targets)


def _targets(conversations: Sequence[LabelledConversation]) -> list[Tensor]:
    """Give the last four fields of `Batch`, for each conversation."""
    # Each veracity label weighs the same in all, however common it is.
    sizes = Counter(c.label for c in conversations)
    # An event with only rumours would teach the detector its topic, not what a rumour is.
    mixed = {c.event for c in conversations if not c.is_rumour} or {c.event for c in conversations}
    return [
        torch.tensor([LABELS.index(c.label) if c.label else 0 for c in conversations]),
        _mean_of_one([1 / sizes[c.label] if c.label else 0.0 for c in conversations]),
        torch.tensor([float(c.is_rumour) for c in conversations]),
        _mean_of_one([float(c.event in mixed) for c in conversations]),
    ]


def _mean_of_one(weights: list[float]) -> Tensor:
    tensor = torch.tensor(weights)
    return tensor / tensor.mean().clamp(min=1e-12)
