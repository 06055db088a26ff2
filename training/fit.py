"""From labelled conversations to a whole model."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rumourwatch.inference.calibration import Calibration
from rumourwatch.inference.errors import InputError
from rumourwatch.inference.lean import LeanPost
from rumourwatch.inference.model.manifest import Provenance
from rumourwatch.inference.model.model import Model, fingerprint
from rumourwatch.training import scores
from rumourwatch.training.calibration import IDENTITY, fit_curve
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.export import export
from rumourwatch.training.held_out import NO_LABEL, HeldOut, predict_growing
from rumourwatch.training.network import BranchLSTM
from rumourwatch.training.rejector import KINDS, fit_rejector, trust_across_events
from rumourwatch.training.trainer import Trainer

Report = Callable[[str, float], None]
"""Takes what is being done, and the share of the whole that is done."""


class Fitted(NamedTuple):
    """A model, the torch network inside it, and the rows that its rejector was fitted on."""

    model: Model
    network: BranchLSTM
    held_out: HeldOut


def fit(
    conversations: Sequence[LabelledConversation],
    trainer: Trainer,
    name: str,
    report: Report = lambda stage, done: None,
) -> Fitted:
    """Train a network on everything, and its rejector and calibration on unseen events only.

    Each event is left out in turn, and scored post by post by a network trained on the others.
    """
    events = sorted({c.event for c in conversations})
    if (labelled := len({c.event for c in conversations if c.label})) < 2:
        raise InputError(
            f"training needs veracity labels (annotation.json) in two events or more, so that one "
            f"can be held out; found them in {labelled}"
        )
    recipe = trainer.recipe
    stages = len(events) + 2

    def during(stage: int, doing: str) -> Callable[[float], None]:
        report(doing, stage / stages)
        return lambda done: report(doing, (stage + done) / stages)

    parts = []
    for stage, event in enumerate(events):
        others = [c for c in conversations if c.event != event]
        scorer = export(*trainer.train(others, during(stage, f"Holding out {event}")), recipe)
        parts += [predict_growing(scorer, c) for c in conversations if c.event == event]
    held_out = HeldOut.join(parts)
    network, vectors = trainer.train(conversations, during(len(events), "Training on every event"))

    during(len(events) + 1, "Fitting the rejector")
    rumours = held_out[held_out.gold != NO_LABEL]
    trust = {kind: trust_across_events(kind, rumours, recipe.seed) for kind in KINDS}
    kind = recipe.rejector or max(
        KINDS, key=lambda k: scores.auroc_within_events(rumours, trust[k])
    )
    measured = scores.veracity_scores(rumours)
    for each in KINDS:
        measured |= scores.rejection_scores(each, rumours, trust[each])
    measured |= scores.confidence_scores(rumours, trust[kind])

    rumour_curve = IDENTITY
    if (mixed := _fair_to_the_detector(held_out)) is not None:
        rumour_curve = fit_curve(mixed.rumour, mixed.is_rumour, mixed.weight)
        measured |= scores.detection_scores(mixed)

    recorded = replace(recipe, rejector=kind, vectors=Path(recipe.vectors).name)
    model = Model(
        name=name,
        scorer=export(network, vectors, recipe),
        rejector=fit_rejector(kind, rumours, recipe.seed),
        calibration=Calibration(
            confidence=fit_curve(trust[kind], rumours.correct, rumours.weight), rumour=rumour_curve
        ),
        provenance=Provenance(
            training_events=tuple(events), recipe=asdict(recorded), scores=measured
        ),
        trained_on=frozenset(fingerprint(LeanPost.of(c.posts[0])) for c in conversations),
    )
    report("Done", 1)
    return Fitted(model, network, held_out)


def _fair_to_the_detector(rows: HeldOut) -> HeldOut | None:
    """Keep the events with non-rumours, if each was scored by a network that had seen some too."""
    events = np.unique(rows.event[~rows.is_rumour])
    return rows[np.isin(rows.event, events)] if len(events) > 1 else None
