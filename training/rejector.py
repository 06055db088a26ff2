"""Supervised rejection (section 3.3): a classifier that learns when the network is right."""

from typing import Any, get_args

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from rumourwatch.inference.arrays import Doubles, Floats
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.rejection import rejector_features, trust_of
from rumourwatch.inference.uncertainty import MEASURES
from rumourwatch.training.held_out import HeldOut
from rumourwatch.training.names import RejectorKind
from rumourwatch.training.recipe import Recipe

KINDS: tuple[RejectorKind, ...] = get_args(RejectorKind)
_MOST_ROWS = 8000
_NOT_IN_THE_PAPER = [*range(MEASURES.index("least_confidence"), len(MEASURES)), -1]


def rejector_rows(inner: HeldOut, recipe: Recipe) -> HeldOut:
    """Take every labelled row, or as the paper does only whole conversations."""
    return inner.labelled().after() if recipe.paper_protocol else inner.labelled()


def row_weights(rows: HeldOut, recipe: Recipe) -> Doubles:
    """Weigh those rows so that each conversation counts once."""
    return np.ones(len(rows)) if recipe.paper_protocol else rows.weight


def fit_rejector(kind: RejectorKind, rows: HeldOut, recipe: Recipe) -> Graph:
    """Fit a rejector whose threshold is 0.5. With one outcome only, it rejects everything."""
    if rows.correct.all() or not rows.correct.any():
        return reject_all(recipe.classes)
    if kind == "entropy":
        # It learns only where the middle is, so no quirk of a few events can mislead it.
        column = MEASURES.index("entropy")
        values = rows.uncertainty[:, column]
        middle = np.quantile(values, 0.5, weights=rows.weight, method="inverted_cdf")
        slopes = np.eye(rows.features.shape[1])[column] / -max(values.std(), 1e-3)
        return _linear(slopes, -slopes[column] * middle)
    features, correct, weight = training_rows(rows, recipe)
    if kind == "svm":
        scaler = StandardScaler().fit(features)
        svm = LinearSVC(C=1 if recipe.paper_protocol else 0.01, random_state=recipe.seed)
        svm.fit(scaler.transform(features), correct, weight)
        slopes = svm.coef_[0] / scaler.scale_
        return _linear(slopes, svm.intercept_[0] - slopes @ scaler.mean_)
    return export_forest(fit_forest(features, correct, weight, recipe), features[:1])


def reject_all(classes: int) -> Graph:
    """Make a rejector that rejects everything, for a model with no validation data."""
    example = rejector_features(np.ones((1, classes)), np.ones((1, len(MEASURES))), np.ones(1, int))
    return _linear(np.zeros(example.shape[1]), -1)


def training_rows(rows: HeldOut, recipe: Recipe) -> tuple[Floats, Any, Doubles]:
    """Give features, outcomes and weights under which right and wrong balance in each fold.

    Balanced over all folds at once, a rejector learns which events were easy.
    """
    weight = row_weights(rows, recipe)
    if len(rows) > _MOST_ROWS:
        rng, total = np.random.default_rng(recipe.seed), weight.sum()
        rows = rows[rng.choice(len(rows), _MOST_ROWS, p=weight / total)]
        weight = np.full(_MOST_ROWS, total / _MOST_ROWS)
    features, correct = rows.features, rows.correct
    if recipe.paper_protocol:
        features[:, _NOT_IN_THE_PAPER] = 0
    # One more right and one more wrong leaves some weight to a fold that was all one way.
    right = (np.bincount(rows.fold, weight * correct) + 1) / (np.bincount(rows.fold, weight) + 2)
    balance = np.where(correct, 1 - right[rows.fold], right[rows.fold])
    return features, correct.astype(int), 2 * weight * balance


def fit_forest(features: Floats, correct: Any, weight: Doubles, recipe: Recipe) -> Any:
    """Fit shallow trees, as there are only a few events to learn from, however many rows."""
    shape = (
        {"max_depth": 2} if recipe.paper_protocol else {"max_depth": 3, "min_samples_leaf": 0.01}
    )
    forest = RandomForestClassifier(100, random_state=recipe.seed, **shape)
    return forest.fit(features, correct, weight)


def export_forest(forest: Any, example: Floats) -> Graph:
    """Export a forest as a graph that gives scores from 0 to 1 for wrong and right."""
    opsets = {"": 18, "ai.onnx.ml": 3}
    model = to_onnx(
        forest, example, name="rejector", options={"zipmap": False}, target_opset=opsets
    )
    del model.graph.output[0]  # The label, which the threshold gives.
    # The converter lists operator sets in no fixed order, and one seed should give one bundle.
    model.opset_import.sort(key=lambda operators: operators.domain)
    return Graph(model.SerializeToString())


def trust_across_folds(kind: RejectorKind, rows: HeldOut, recipe: Recipe) -> Doubles:
    """Score each fold's rows by a rejector fitted on the others, or on itself if it is alone."""
    trust = np.empty(len(rows))
    for fold in np.unique(rows.fold):
        own = rows.fold == fold
        rejector = fit_rejector(kind, rows if own.all() else rows[~own], recipe)
        trust[own] = trust_of(rejector, rows[own].features)
    return trust


def _linear(slopes: Doubles, intercept: float) -> Graph:
    """Make the graph of sigmoid(slopes . features + intercept), as the score for right.

    It works in double precision, where a row's place in its batch leaves no trace in the result.
    """
    constants = {
        "slopes": np.outer(slopes, [1, -1]),
        "intercept": intercept * np.array([1.0, -1.0]),
    }
    nodes = [
        helper.make_node("Cast", ["features"], ["double"], to=TensorProto.DOUBLE),
        helper.make_node("MatMul", ["double", "slopes"], ["product"]),
        helper.make_node("Add", ["product", "intercept"], ["against"]),
        helper.make_node("Exp", ["against"], ["odds"]),
        helper.make_node("Add", ["odds", "one"], ["inverse"]),
        helper.make_node("Div", ["one", "inverse"], ["trust"]),
    ]
    graph = helper.make_graph(
        nodes,
        "rejector",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["rows", len(slopes)])],
        [helper.make_tensor_value_info("trust", TensorProto.DOUBLE, ["rows", 2])],
        [numpy_helper.from_array(a, name) for name, a in (constants | {"one": np.ones(1)}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    return Graph(model.SerializeToString())
