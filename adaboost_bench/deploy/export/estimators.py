"""Each kind of estimator, from its numeric input to its answers."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from adaboost_bench.boosting import PT5, AutoBoost
from adaboost_bench.boosting.auto.blocks import Formulas, Lookup, Projections
from adaboost_bench.boosting.booster import Booster
from adaboost_bench.boosting.estimator import Estimator
from adaboost_bench.boosting.label_booster import LabelBooster
from adaboost_bench.deploy.export.graph import DOUBLE, INT64, Value
from adaboost_bench.deploy.export.trees import as_pairs, forest_votes
from adaboost_bench.errors import InputError
from adaboost_bench.trees.leafwise.binning import MOST_BINS


class Outputs(NamedTuple):
    """`choice` is int64: an index into the schema's classes, or the 0/1 label matrix."""

    choice: Value
    probabilities: Value


def require_exportable(estimator: Any) -> None:
    name = type(estimator).__name__
    if isinstance(estimator, PT5):
        require_exportable(getattr(estimator, "estimator_", estimator.estimator))
    elif not isinstance(estimator, Estimator):
        raise InputError(f"{name} is not a classifier of adaboost-bench, and only those export")
    elif not estimator.__sklearn_is_fitted__():
        raise InputError(f"this {name} is not fitted yet")
    elif getattr(estimator, "uses_c45", False):
        raise InputError(
            "C4.5 sends a row with a missing value down every branch in fractions, which ONNX's "
            'trees cannot do. Use AutoBoost, or a booster over "cart" or "hamming" trees'
        )
    elif not isinstance(estimator, AutoBoost) and (
        getattr(estimator, "_forest", None) is None or type(estimator)._votes is not Booster._votes  # type: ignore[attr-defined]
    ):
        raise InputError(f"this {name} is not a sum of our own trees, so it cannot be exported")


def outputs_of(estimator: Any, X: Value) -> Outputs:
    if isinstance(estimator, PT5):
        return _pt5(estimator, X)
    return _autoboost(estimator, X) if isinstance(estimator, AutoBoost) else _booster(estimator, X)


def _booster(model: Any, X: Value) -> Outputs:
    schema, n_rounds = model._schema, model._n_rounds
    n_classes = schema.classes.size
    votes = forest_votes(X, schema.n_features, model._forest, model._tree_weights, n_classes)
    centre = model._centres[:n_rounds][-1] if isinstance(model, LabelBooster) else None
    if schema.label_dtype:
        chances = ((votes - centre) * 2.0).op("Sigmoid")
        return Outputs((votes > model.threshold_).cast(INT64), chances)

    def scores(given: np.ndarray) -> np.ndarray:
        return model._decision(given.copy(), n_rounds)

    def logits(given: np.ndarray) -> np.ndarray:
        moved = scores(given) if centre is None else given - centre * np.eye(n_classes)[-1]
        return schema.as_shown(model._logits(moved))

    # Every algorithm here turns votes into scores and logits linearly. A user's own may not.
    trial = np.random.default_rng(0).normal(size=(4, n_classes))
    to_scores, to_logits = _linear_form(scores, n_classes), _linear_form(logits, n_classes)
    chances = softmax(trial @ to_logits[0] + to_logits[1], axis=1)
    if not (
        np.allclose(trial @ to_scores[0] + to_scores[1], scores(trial))
        and np.allclose(chances, model._probabilities(trial.copy(), n_rounds))
    ):
        raise InputError(f"the scores of {type(model).__name__} are not linear in its votes")
    choice = (votes @ to_scores[0] + to_scores[1]).argmax()
    return Outputs(choice, (votes @ to_logits[0] + to_logits[1]).op("Softmax", axis=1))


def _linear_form(function: Any, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A matrix and an offset. A class that training lacked has the offset minus infinity."""
    offset = function(np.zeros((1, width)))[0]
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(function(np.eye(width)) - offset), offset


def _pt5(model: Any, X: Value) -> Outputs:
    n_labels = model.classes_.size
    inner = outputs_of(model.estimator_, as_pairs(X, model.n_features_in_, n_labels))
    chances = inner.probabilities.columns([1]).reshaped(-1, n_labels)
    if model._schema.label_dtype:
        return Outputs(inner.choice.reshaped(-1, n_labels), chances)
    shares = chances.op("Max", 1e-300)
    return Outputs(chances.argmax(), shares / shares.op("ReduceSum", np.array([1])))


def _autoboost(model: AutoBoost, X: Value) -> Outputs:
    scorer, n_outputs = model._scorer, model._scorer.intercepts.size
    kinds: dict[type, Any] = {Formulas: _formulas, Lookup: _lookup, Projections: _projections}
    parts = [kinds[type(block)](block, X) for block in scorer.blocks]
    bins, weights = (
        X.graph.beside([part.cast(DOUBLE) for part in parts]),
        np.ones(len(scorer.forest.trees)),
    )
    linear = (bins.columns(range(scorer.centres.size)) - scorer.centres) @ scorer.slopes.T
    scores = linear + forest_votes(bins, 0, scorer.forest, weights, n_outputs) + scorer.intercepts
    if model._schema.label_dtype:
        return Outputs((scores > model.threshold_).cast(INT64), scores.op("Sigmoid"))
    if n_outputs > 1:
        return Outputs(scores.argmax(), scores.op("Softmax", axis=1))
    choice = (scores > model.threshold_).cast(INT64).reshaped(-1)
    return Outputs(choice, (scores * np.array([-1.0, 1.0])).op("Sigmoid"))


def _formulas(block: Formulas, X: Value) -> Value:
    values, second = X.columns(block.terms[:, 1]), X.columns(block.terms[:, 2])
    first = values
    for formula, kind in enumerate(("Sub", "Div", "Mul", "Add"), start=1):
        if (is_used := block.terms[:, 0] == formula).any():
            values = X.graph.op("Where", is_used, first.op(kind, second), values)
    return _bins(values, block.edges)


def _projections(block: Projections, X: Value) -> Value:
    low, high, centre, spread = block.frame[:, :, 0]
    values = X.columns(block.features)
    # Max and Min need not keep a NaN, and a comparison with one is false.
    values = X.graph.op("Where", values > high, high, values)
    values = X.graph.op("Where", values.op("Less", low), low, values)
    return _bins(((values - centre) / spread).filled(0.0) @ block.weights.T, block.edges)


def _bins(values: Value, by_column: np.ndarray) -> Value:
    """A binary search in each column's edges, which stand end to end."""
    starts, edges = (
        np.arange(len(by_column)) * (MOST_BINS - 1),
        values.graph.value(by_column.ravel()),
    )
    place, jump = values.graph.value(starts), MOST_BINS // 2
    while jump:
        place += (values > (place + (jump - 1)).pick_from(edges)).cast(INT64) * jump
        jump //= 2
    return place - starts


def _lookup(block: Lookup, X: Value) -> Value:
    codes = (X.columns(block.features) + 1.0).filled(0.0).cast(INT64)
    keys = (codes * np.array([1, 2**32])[: block.features.size]).op(
        "ReduceSum", np.array([1]), keepdims=0
    )
    return keys.place_in(block.keys).pick_from(np.ascontiguousarray(block.table.T))
