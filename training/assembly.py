"""Assembling a model from a trained network, a rejector and calibration."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from rumourwatch.inference.calibration import Calibration, Curve
from rumourwatch.inference.compact_posts import CompactPost
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.model.manifest import Provenance
from rumourwatch.inference.model.model import Model, fingerprint
from rumourwatch.training import calibration, measures, population, scores
from rumourwatch.training.corpora.training_sets import TrainingSet
from rumourwatch.training.held_out import HeldOut
from rumourwatch.training.names import RejectorKind
from rumourwatch.training.network.export import export
from rumourwatch.training.network.towers import Network
from rumourwatch.training.recipe import Recipe
from rumourwatch.training.rejector import (
    KINDS,
    fit_rejector,
    reject_all,
    rejector_rows,
    row_weights,
    trust_across_folds,
)


class _Rejection(NamedTuple):
    kind: RejectorKind | None
    rejector: Graph
    calibration: Calibration
    scores: scores.Scores


def assemble(
    name: str, network: Network, training_set: TrainingSet, inner: HeldOut | None, recipe: Recipe
) -> Model:
    """Export a network, with a rejector and calibration fitted on the `inner` predictions."""
    rejection = _fit_rejection(inner, recipe)
    measured = {f"veracity.{measure}": score for measure, score in rejection.scores.items()}
    curves = rejection.calibration
    mixed = inner and inner[scores.in_mixed_folds(inner.fold, inner.is_rumour)]
    if mixed and network.detection:
        rumour = calibration.temperature_scaling(mixed.rumour, mixed.is_rumour, mixed.weight)
        curves = curves.model_copy(update={"rumour": rumour})
        detection = scores.detection_scores(mixed.weight[None], mixed, mixed.rumour)
        measured |= {f"detection.{measure}": score for measure, score in detection.items()}
    read = [
        *training_set.main,
        *training_set.stances,
        *(training_set.borrowed if any(mix.borrow for mix in recipe.mixes) else ()),
    ]
    recorded: dict[str, Any] = asdict(
        replace(recipe, rejector=rejection.kind, vectors=Path(recipe.vectors).name)
    )
    provenance = Provenance(
        training_corpora=tuple(sorted({c.corpus for c in read})),
        training_events=tuple(sorted({event for c in read if (event := c.posts[0].event)})),
        rumour_share=population.rumour_share(training_set),
        recipe=recorded,
        scores={
            n: dict(zip(s._fields, map(scores.figure, s), strict=True)) for n, s in measured.items()
        },
    )
    trained_on = frozenset(fingerprint(CompactPost.of(c.posts[0])) for c in read)
    encoder = replace(network.encoder, usual_authors=population.usual_authors(training_set))
    scorer = replace(
        export(network, recipe), encoder=encoder, languages=population.languages(training_set)
    )
    return Model(name, scorer, rejection.rejector, curves, provenance, trained_on)


def _fit_rejection(inner: HeldOut | None, recipe: Recipe) -> _Rejection:
    if not inner or not (rows := rejector_rows(inner, recipe)):
        guess = Curve(scores=(0,), chances=(1 / recipe.classes,))
        unknown = Calibration(confidence=guess, rumour=calibration.IDENTITY, precision=[])
        return _Rejection(None, reject_all(recipe.classes), unknown, {})
    weight = row_weights(rows, recipe)
    trusts = {
        kind: trust_across_folds(kind, rows, recipe)
        for kind in ([recipe.rejector] if recipe.rejector else KINDS)
    }
    kind = max(
        trusts,
        key=lambda k: measures.auroc(weight[None], trusts[k], rows.correct, rows.fold).item(),
    )
    method = calibration.histogram_binning if recipe.paper_protocol else calibration.platt_scaling
    curves = Calibration(
        confidence=method(trusts[kind], rows.correct, weight),
        rumour=calibration.IDENTITY,
        precision=calibration.operating_points(trusts[kind], rows.correct, weight),
    )
    measured = scores.label_scores(weight[None], rows.gold, rows.predicted)
    area = measures.auroc(weight[None], trusts[kind], rows.correct, rows.fold)
    measured["auroc_within_folds"] = scores.against_chance(area)
    return _Rejection(kind, fit_rejector(kind, rows, recipe), curves, measured)
