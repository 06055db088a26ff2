"""Predictions for conversations that a network did not see, after every post."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rumourwatch.inference.arrays import Doubles, Flags, Floats, Integers
from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.rejection import rejector_features
from rumourwatch.inference.scorer import Scorer
from rumourwatch.inference.uncertainty import measure
from rumourwatch.training.corpora.conversations import LabelledConversation

NO_LABEL = -1


@dataclass(frozen=True)
class HeldOut:
    """A row for each moment of each conversation."""

    event: NDArray[np.str_]
    posts: Integers
    """The conversation's size at that moment."""
    final_posts: Integers
    gold: Integers
    is_rumour: Flags
    predicted: Integers
    rumour: Doubles
    features: Floats  # [rows, rejector features]

    @property
    def weight(self) -> Doubles:
        """Weigh the moments so that each conversation counts once, however long it ran."""
        return np.asarray(1 / self.final_posts)

    @property
    def correct(self) -> Flags:
        """Say where the predicted label is right."""
        return np.asarray(self.gold == self.predicted)

    def __getitem__(self, rows: Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Stack the rows of several parts."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def predict_growing(scorer: Scorer, labelled: LabelledConversation) -> HeldOut:
    """Score a conversation post by post, through the graphs and the tree that are served."""
    predictions = scorer.score_growing(labelled.lean_posts())
    size = len(labelled.posts)
    posts = np.arange(1, size + 1)
    return HeldOut(
        event=np.full(size, labelled.event),
        posts=posts,
        final_posts=np.full(size, size),
        gold=np.full(size, LABELS.index(labelled.label) if labelled.label else NO_LABEL),
        is_rumour=np.full(size, labelled.is_rumour),
        predicted=predictions.probabilities.argmax(1),
        rumour=predictions.rumour.copy(),
        features=rejector_features(predictions.probabilities, measure(predictions), posts),
    )
