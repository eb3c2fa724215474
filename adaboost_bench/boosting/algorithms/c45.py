"""C4.5 as an estimator of its own."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from adaboost_bench.boosting.estimator import Estimator, capped, shares_of
from adaboost_bench.boosting.inputs import Schema, Training
from adaboost_bench.sklearn_private import Interval, StrOptions
from adaboost_bench.trees.c45 import C45Learner, C45Tree
from adaboost_bench.trees.matrices import by_chunks


@dataclass(eq=False, repr=False)
class C45(Estimator):
    """C4.5 release 8 (Quinlan 1993) on weighted rows: the very tree of Weka's J48.

    Print a fitted one to read the tree. Nominal columns, which get a branch per value, are a
    DataFrame's categorical and text columns.

    Sample weights are numbers of cases, so a weight of 2 is a row given twice. Weights that
    average less than 1, such as ones that add up to 1, are first scaled to average 1.

    confidence : J48's -C. A lower one prunes more.
    min_samples_leaf : J48's -M, the least weight that two branches of a split must get.
    max_depth : the most tests on a path; None for no limit.
    class_weight : None, "balanced" or a weight per class.
    """

    confidence: float = 0.25
    _: KW_ONLY
    min_samples_leaf: int = 2
    max_depth: int | None = None
    class_weight: Any = None

    uses_c45: ClassVar[bool] = True
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "confidence": [Interval(Real, 0, 0.5, closed="right")],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        training = self._read_training(X, y, sample_weight)
        cases = training.weights / min(training.weights.mean(), 1.0)
        return self._adopt(self._learner(training).fit(cases), training.schema)

    def _learner(self, training: Training) -> C45Learner:
        return C45Learner(
            training.X if isinstance(training.X, np.ndarray) else training.X.toarray(),
            training.schema.n_values,
            training.y,
            training.schema.classes.size,
            confidence=self.confidence,
            min_samples_leaf=capped(self.min_samples_leaf),
            max_depth=capped(self.max_depth),
        )

    def _adopt(self, tree: C45Tree, schema: Schema) -> Self:
        self.tree_, self.node_count_ = tree, tree.node_count
        self._adopt_schema(schema)
        return self

    def predict(self, X: Any) -> np.ndarray:
        matrix = self._read_features(X)
        return self.classes_[by_chunks(self.tree_.predict, matrix)]

    def predict_proba(self, X: Any) -> np.ndarray:
        matrix = self._read_features(X)
        probabilities = by_chunks(self.tree_.probabilities, matrix)
        # C4.5 takes the first of classes within 1e-6. Trading their places keeps argmax in step.
        rows, chosen = np.arange(len(probabilities)), by_chunks(self.tree_.predict, matrix)
        highest = probabilities.argmax(axis=1)
        both = probabilities[rows, highest], probabilities[rows, chosen]
        probabilities[rows, chosen], probabilities[rows, highest] = both
        return probabilities

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return shares_of(self.tree_.importances(self.n_features_in_))

    def get_n_leaves(self) -> int:
        """Count the leaves, empty ones included, as Weka does."""
        return self.tree_.n_leaves

    def get_depth(self) -> int:
        return self.tree_.depth

    def export_text(self) -> str:
        """The tree as J48 prints it, with the names of the columns, values and classes."""
        check_is_fitted(self)
        positions, categories = range(self.n_features_in_), self._schema.categories
        names = getattr(self, "feature_names_in_", [f"x{position}" for position in positions])
        values = [list(map(str, categories.get(position, ()))) for position in positions]
        return self.tree_.text(list(names), values, list(map(str, self.classes_)))

    def __str__(self) -> str:
        return self.export_text() if self.__sklearn_is_fitted__() else repr(self)
