"""Supervised rejection (section 3.3): a classifier that learns when the network is right."""

from typing import Any, Literal

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from rumourwatch.inference.arrays import Doubles, Floats
from rumourwatch.inference.errors import InputError
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.rejection import TRUST_THRESHOLD, trust_of
from rumourwatch.training.held_out import HeldOut

Kind = Literal["forest", "svm"]
KINDS: tuple[Kind, ...] = ("forest", "svm")


def fit_rejector(kind: Kind, rows: HeldOut, seed: int) -> Graph:
    """Fit a rejector and export it."""
    return export_classifier(fit_classifier(kind, rows, seed), rows.features[:1])


def fit_classifier(kind: Kind, rows: HeldOut, seed: int) -> Any:
    """Fit right against wrong, balanced within each event so that 0.5 is the threshold.

    Balanced over all events at once, a rejector learns which events were easy.
    """
    if not _has_both(rows):
        raise InputError("the held-out predictions are all right or all wrong; add more events")
    correct, weight = rows.correct, rows.weight
    event = np.unique(rows.event, return_inverse=True)[1]
    # One more right and one more wrong leaves some weight to an event that was all one way.
    share_right = ((np.bincount(event, weight * correct) + 1) / (np.bincount(event, weight) + 2))[
        event
    ]
    weight = 2 * weight * np.where(correct, 1 - share_right, share_right)
    if kind == "forest":
        # Shallow, as there are only a few events to learn from, however many rows they give.
        forest = RandomForestClassifier(
            100, max_depth=3, min_samples_leaf=0.01, bootstrap=False, random_state=seed
        )
        return forest.fit(rows.features, correct.astype(int), sample_weight=weight)
    svm = make_pipeline(StandardScaler(), LinearSVC(C=0.01, random_state=seed))
    return svm.fit(rows.features, correct.astype(int), linearsvc__sample_weight=weight)


def export_classifier(classifier: Any, example: Floats) -> Graph:
    """Export a classifier as a graph that gives scores from 0 to 1 for wrong and right."""
    model = to_onnx(
        classifier,
        example,
        name="rejector",
        options={RandomForestClassifier: {"zipmap": False}, LinearSVC: {"raw_scores": True}},
        target_opset={"": 18, "ai.onnx.ml": 3},
    )
    graph = model.graph
    del graph.output[0]  # The label, which the threshold gives.
    if not isinstance(classifier, RandomForestClassifier):  # An SVM gives a signed distance.
        graph.node.append(onnx.helper.make_node("Sigmoid", [graph.output[0].name], ["trust"]))
        graph.output[0].name = "trust"
    # The converter lists operator sets in no fixed order, and one seed should give one bundle.
    model.opset_import.sort(key=lambda operators: operators.domain)
    return Graph(model.SerializeToString())


def trust_across_events(kind: Kind, rows: HeldOut, seed: int) -> Doubles:
    """Score each event's rows by a rejector fitted on the other events."""
    trust = np.full(len(rows.event), TRUST_THRESHOLD)
    for event in np.unique(rows.event):
        own = rows.event == event
        if _has_both(others := rows[~own]):
            trust[own] = trust_of(fit_rejector(kind, others, seed), rows.features[own])
    return trust


def _has_both(rows: HeldOut) -> bool:
    return bool(rows.correct.any() and not rows.correct.all())
