"""Fitting one recipe to prepared rows, and reading its answers in the data's own classes."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from adaboost_bench.datasets import Dataset
from adaboost_bench.errors import InputError, suggestion
from adaboost_bench.evaluation.tasks import Recipe
from adaboost_bench.models.registry import build
from adaboost_bench.preprocessing.encoding import Categorical, Needs

# Stands for the score of a class or label that the training rows leave in no doubt.
_CERTAIN = 1e9


@dataclass(frozen=True, eq=False)
class Fitted:
    """One estimator, or for `per_label` one for each label.

    estimators : under `per_label`, a label that never varied has its 0 or 1 instead.
    known : the data's class for each class code that the estimator was given.
    """

    estimators: list[Any]
    known: np.ndarray
    n_classes: int
    is_multilabel: bool
    per_label: bool

    @property
    def estimator(self) -> Any:
        """The one estimator that answers for all classes or labels, if there is one."""
        return None if self.per_label else self.estimators[0]

    def predict(self, X: Any) -> np.ndarray:
        if not self.per_label:
            return self.decode(self.estimator.predict(X))
        return np.column_stack(
            [
                np.full(X.shape[0], each) if isinstance(each, int) else each.predict(X)
                for each in self.estimators
            ]
        )

    def decode(self, predicted: Any) -> np.ndarray:
        predicted = np.asarray(predicted)
        return predicted if self.is_multilabel else self.known[predicted.astype(int)]

    def scores(self, X: Any, *, probabilities: bool = False) -> np.ndarray:
        """(n_rows, n_classes), higher for likelier.

        Probabilities round to ties at 0 and 1, so they rank two classes or a label worse than
        decisions do. They are used for more classes, or when asked for.
        """
        if self.per_label:
            return np.column_stack([_label_scores(each, X) for each in self.estimators])
        prefers_probabilities = not self.is_multilabel and (probabilities or len(self.known) > 2)
        method = _scoring_method(self.estimator, prefers_probabilities)
        return self.align(getattr(self.estimator, method)(X), method == "predict_proba")

    def align(self, scores: np.ndarray, are_probabilities: bool = False) -> np.ndarray:
        if self.is_multilabel:
            return scores
        aligned = np.full((len(scores), self.n_classes), 0.0 if are_probabilities else -_CERTAIN)
        columns = self.known[np.asarray(self.estimator.classes_, dtype=int)]
        aligned[:, columns] = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return aligned


def _scoring_method(estimator: Any, prefers_probabilities: bool) -> str:
    methods = ["decision_function", "predict_proba"][:: -1 if prefers_probabilities else 1]
    for method in methods:
        if hasattr(estimator, method):
            return method
    raise InputError(f"{type(estimator).__name__} gives no scores, which a ranking metric needs")


def _label_scores(estimator: Any, X: Any) -> np.ndarray:
    if isinstance(estimator, int):
        return np.full(X.shape[0], _CERTAIN if estimator else -_CERTAIN)
    scores = getattr(estimator, _scoring_method(estimator, False))(X)
    return scores if scores.ndim == 1 else scores[:, -1]


def needs_of(recipe: Recipe, estimator: Any, dataset: Dataset) -> Needs:
    from sklearn.utils import get_tags

    asked, model, takes = recipe.preprocess, recipe.model, get_tags(estimator).input_tags
    automatic: Categorical = "nominal" if _uses_c45(estimator) else "onehot"
    takes_gaps = takes.allow_nan and (model.is_ours or not sparse.issparse(dataset.X))
    return Needs(
        categorical=automatic if asked.categorical == "auto" else asked.categorical,
        scale=asked.scale == "zscore" or (asked.scale == "auto" and model.needs_z_scores),
        impute=not takes_gaps,
        sparse=takes.sparse,
        top_features=asked.top_features,
        extra_components=asked.extra_components,
    )


def _uses_c45(estimator: Any) -> bool:
    return bool(getattr(estimator, "uses_c45", False))


def fit(recipe: Recipe, dataset: Dataset, rows: np.ndarray, X: Any, seed: int) -> Fitted:
    """Fit to `X`, which holds the given rows as the recipe's preprocessing leaves them."""
    y, n_classes = dataset.y[rows], len(dataset.classes)
    groups = None if dataset.groups is None else dataset.groups[rows]
    known = np.arange(n_classes)

    def fit_to(estimator: Any, target: Any, weights: np.ndarray | None) -> Any:
        return _fit_estimator(estimator, X, target, weights, groups, seed)

    def fit_label(column: np.ndarray) -> Any:
        if column.min() == column.max():
            return int(column[0])
        estimator = build(recipe.model_name, recipe.parameters, seed)
        return fit_to(estimator, column, sample_weights(recipe, column, ("0", "1")))

    if recipe.preprocess.multilabel == "per_label":
        return Fitted([fit_label(column) for column in y.T], known, n_classes, True, True)
    estimator = build(recipe.model_name, recipe.parameters, seed)
    if recipe.preprocess.multilabel == "pt5":
        from adaboost_bench.boosting import PT5

        estimator = PT5(estimator)
    if dataset.is_multilabel:
        return Fitted([fit_to(estimator, y, None)], known, n_classes, True, False)
    weights = sample_weights(recipe, y, dataset.classes)
    if _uses_c45(estimator):  # Declared classes count in C4.5's rules, even with no row.
        target = pd.Categorical.from_codes(y, known)
    else:
        known, target = np.unique(y, return_inverse=True)
    if isinstance(by_name := recipe.parameters.get("class_weight"), dict):
        by_code = weights_by_class(by_name, dataset.classes)[known]
        estimator.set_params(class_weight=dict(enumerate(by_code.tolist())))
    return Fitted([fit_to(estimator, target, weights)], known, n_classes, False, False)


def sample_weights(recipe: Recipe, y: np.ndarray, classes: tuple[str, ...]) -> np.ndarray | None:
    """Balanced weights are n / (k n_c), over the k classes that `y` has."""
    asked = recipe.preprocess.class_weight
    if isinstance(asked, dict):
        return weights_by_class(asked, classes)[y]
    if asked == "none":
        return None
    counts = np.bincount(y)
    return len(y) / (np.count_nonzero(counts) * counts[y])


def weights_by_class(by_name: dict[str, float], classes: tuple[str, ...]) -> np.ndarray:
    """A class that is not named weighs 1."""
    for name in by_name:
        if name not in classes:
            raise InputError(
                f"class_weight: there is no class {name!r}. {suggestion(name, classes)}"
            )
    return np.array([by_name.get(name, 1.0) for name in classes], dtype=float)


def _fit_estimator(
    estimator: Any, X: Any, y: Any, weights: np.ndarray | None, groups: np.ndarray | None, seed: int
) -> Any:
    from sklearn.utils import _safe_indexing
    from sklearn.utils.validation import has_fit_parameter

    extras = {}
    if groups is not None and has_fit_parameter(estimator, "groups"):
        extras["groups"] = groups
    if weights is not None and has_fit_parameter(estimator, "sample_weight"):
        extras["sample_weight"] = weights
    elif weights is not None:
        warnings.warn(
            "it takes no weights, so its rows were resampled by class weight", stacklevel=1
        )
        drawn = np.random.default_rng(seed).choice(len(y), len(y), p=weights / weights.sum())
        X, y = _safe_indexing(X, drawn), y[drawn]
    estimator.fit(X, y, **extras)
    return estimator
