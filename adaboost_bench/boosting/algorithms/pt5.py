"""PT5 (Tsoumakas and Katakis 2007): label sets as one yes-or-no problem over (row, label) pairs."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from adaboost_bench.boosting.algorithms.c45 import C45
from adaboost_bench.boosting.booster import CLASSIFIER
from adaboost_bench.boosting.estimator import Estimator, InnerSplitMixin, shares_of, take_input_tags
from adaboost_bench.trees.matrices import Matrix, by_chunks, dense, expand_pairs


def _estimator_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


@dataclass(eq=False, repr=False)
class PT5(InnerSplitMixin, MetaEstimatorMixin, Estimator):
    """Make a binary classifier a multi-label one.

    Each row becomes k rows: its features, a label's index as the last column, and whether it has
    that label. Given a class per row instead, it predicts the class with the highest score.

    Parameters
    ----------
    estimator : classifier
        It must be able to combine the label with the features, as trees do.

    Attributes
    ----------
    estimator_ : classifier
        The fitted one.
    """

    estimator: Any

    _takes_label_sets = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"estimator": [CLASSIFIER]}

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, order: Any = None
    ) -> Self:
        """`groups` and `order` go to a classifier that takes them. A row's pairs are one group."""
        training = self._read_training(X, y, sample_weight, groups, order)
        schema, by_row = training.schema, {}
        if sample_weight is not None:
            by_row["sample_weight"] = training.weights
        if has_fit_parameter(self.estimator, "groups"):
            by_row["groups"] = training.rows if training.groups is None else training.groups
        if training.order is not None and has_fit_parameter(self.estimator, "order"):
            by_row["order"] = training.order
        by_pair = {name: values.repeat(schema.classes.size) for name, values in by_row.items()}
        pairs, relevant = self._pairs(training.X, schema), training.relevant.ravel() * 1
        self.estimator_ = fitted = clone(self.estimator).fit(pairs, relevant, **by_pair)
        if isinstance(fitted, C45) and fitted.node_count_ == 1:
            # With equally frequent labels no single test gains, so test the label first.
            given = fitted._read_training(pairs, relevant, by_pair.get("sample_weight"))
            fitted._fit(given, root_feature=schema.n_features)
        self._adopt_schema(schema)
        return self

    def _pairs(self, X: Matrix, schema: Any) -> Any:
        """Our own estimators learn which columns are nominal; to C4.5 the label is one too."""
        pairs, sizes = expand_pairs(X, schema.classes.size), np.append(schema.n_values, 0)
        sizes[-1] = schema.classes.size * getattr(self.estimator, "uses_c45", False)
        if not (isinstance(self.estimator, Estimator) and sizes.any()):
            return pairs
        frame = pd.DataFrame(dense(pairs))
        for position in np.flatnonzero(sizes):
            codes = frame[position].fillna(-1).astype(int)
            frame[position] = pd.Categorical.from_codes(codes, range(sizes[position]))
        return frame

    def _ask(self, method: str, X: Any) -> np.ndarray:
        matrix, n_labels = self._read_features(X), self.classes_.size

        def ask(rows: Matrix) -> np.ndarray:
            answers = getattr(self.estimator_, method)(self._pairs(rows, self._schema))
            if method == "predict_proba":
                answers = answers @ (self.estimator_.classes_ == 1)
            return answers.reshape(-1, n_labels)

        return by_chunks(ask, matrix, n_labels, keep_sparse=True)

    def predict(self, X: Any) -> np.ndarray:
        methods = ("predict_proba", "decision_function", "predict")
        if not self.__sklearn_is_fitted__() or self._schema.label_dtype:
            return self._ask("predict", X).astype(self._schema.label_dtype)
        best = next(method for method in methods if hasattr(self.estimator_, method))
        return self.classes_[self._ask(best, X).argmax(axis=1)]

    @_estimator_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        return self._flattened(self._ask("decision_function", X))

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        probabilities = self._ask("predict_proba", X)
        if self._schema.label_dtype:
            return probabilities
        probabilities = np.maximum(probabilities, 1e-300)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    @property
    def feature_importances_(self) -> np.ndarray:
        return shares_of(self.estimator_.feature_importances_[:-1])

    def __sklearn_tags__(self) -> Tags:
        tags = take_input_tags(super().__sklearn_tags__(), self.estimator)
        # A classifier that adds up its features' effects gives every row the same ranking.
        tags.classifier_tags.poor_score = True
        return tags
