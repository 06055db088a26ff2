"""Splitting a corpus into folds for cross-validation."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from rumourwatch.inference.arrays import Integers
from rumourwatch.inference.errors import InputError
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.names import Scheme

ALWAYS_TRAINED = -1
_FOLDS = 5
_MOST_EVENTS = 10
"""Nested validation trains a network for each pair of folds, so more events are grouped."""
_DEVELOPMENT = {"pheme": "charliehebdo", "twitter15": "0", "twitter16": "0"}


class Folds(NamedTuple):
    """The assignment of a corpus's conversations to folds."""

    scheme: Scheme
    names: list[str]
    of: Integers
    """Each conversation's fold, or `ALWAYS_TRAINED`."""
    development: int | None
    """The fold on which the presets' settings were chosen."""

    @property
    def set_aside(self) -> int:
        """The fold that the paper's protocol fits on: the development fold, or else the first."""
        return self.development or 0


def make_folds(
    conversations: Sequence[LabelledConversation], scheme: Scheme | None, fewest: int
) -> Folds:
    """Split a corpus as asked, or by its events if it has enough of them, or else by its claims."""
    events = [c.event for c in conversations]
    scheme = scheme or ("events" if len(set(events)) >= fewest else "claims")
    named: Sequence[str | None]
    if scheme == "published":
        named = [None if c.split == "train" else c.split for c in conversations]
        if not any(named):
            raise InputError(
                "found no published folds; give the files that name them, or choose other --folds"
            )
    elif scheme == "events" and len(set(events)) <= _MOST_EVENTS:
        named = events
    else:
        groups = events if scheme == "events" else [c.claim or c.id for c in conversations]
        named = _grouped(conversations, groups)
    names = sorted({name for name in named if name is not None})
    if len(names) < fewest and scheme != "published":
        raise InputError(
            f"holding out {scheme} takes {fewest} of them or more, and the corpus has {len(names)}"
        )
    of = np.array([ALWAYS_TRAINED if name is None else names.index(name) for name in named])
    chosen_on = _DEVELOPMENT.get(conversations[0].corpus)
    return Folds(scheme, names, of, names.index(chosen_on) if chosen_on in names else None)


def _grouped(conversations: Sequence[LabelledConversation], groups: list[str]) -> list[str]:
    """Deal whole groups into folds with like shares of each class, the same for every seed."""
    classes = np.array([c.gold(4) for c in conversations])
    count = min(_FOLDS, len(set(groups)), np.unique_counts(classes).counts.max())
    folds = np.zeros(len(groups), int)
    if count > 1:
        with warnings.catch_warnings(action="ignore"):  # A rare class cannot be in every fold.
            splits = StratifiedGroupKFold(count, shuffle=True, random_state=0)
            for fold, (_, test) in enumerate(splits.split(classes, classes, groups)):
                folds[test] = fold
    return list(map(str, folds))
