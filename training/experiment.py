"""A corpus in folds, with a recipe: what both `fit` and `evaluate` work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rumourwatch.inference.arrays import Integers
from rumourwatch.inference.scorer import Scorer
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.corpora.training_sets import TrainingCorpora, TrainingSet
from rumourwatch.training.folds import Folds
from rumourwatch.training.held_out import HeldOut, predict_growing
from rumourwatch.training.network.towers import Network
from rumourwatch.training.network.trainer import Trainer
from rumourwatch.training.recipe import Recipe


@dataclass(frozen=True)
class Experiment:
    """A corpus, its folds, a recipe and a trainer. Methods name folds by their index."""

    corpus: Sequence[LabelledConversation]
    folds: Folds
    recipe: Recipe
    corpora: TrainingCorpora
    trainer: Trainer

    @classmethod
    def of(
        cls,
        corpus: Sequence[LabelledConversation],
        folds: Folds,
        recipe: Recipe,
        others: Sequence[LabelledConversation] = (),
    ) -> Self:
        """Set up on one corpus. The others are only ever trained on."""
        return cls(corpus, folds, recipe, TrainingCorpora(corpus, others), Trainer(recipe))

    def varied(self, **changes: Any) -> Self:
        """Copy it with another recipe, sharing what is loaded. The encoding must not change."""
        return replace(self, recipe=replace(self.recipe, **changes))

    def members(self, *folds: int) -> Integers:
        """List the conversations of some folds, as indices of the corpus."""
        return np.flatnonzero(np.isin(self.folds.of, folds))

    def training_set(self, *held_out: int) -> TrainingSet:
        """Give all that may be learnt from while these folds are held out."""
        return self.corpora.without([self.corpus[index] for index in self.members(*held_out)])

    def train(self, training_set: TrainingSet) -> Network:
        """Train a network by the recipe."""
        return self.trainer.train(training_set, self.recipe)

    def predict(self, scorer: Scorer, *folds: int) -> HeldOut:
        """Predict after every post of some folds' conversations."""
        return HeldOut.join(
            [predict_growing(scorer, self.corpus, self.members(f), f) for f in folds]
        )
