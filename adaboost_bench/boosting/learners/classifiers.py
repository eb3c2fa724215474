"""Weak learners made of ordinary classifiers: C4.5, or any that follows scikit-learn."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone

from adaboost_bench.boosting.algorithms.c45 import C45
from adaboost_bench.boosting.inputs import Training
from adaboost_bench.trees.binary.learners import block_votes
from adaboost_bench.trees.c45 import C45Tree
from adaboost_bench.trees.matrices import Matrix, by_chunks, dense, expand_pairs

Reading = Literal["classes", "probabilities", "pairs"]

# A foreign classifier's probabilities may be 0 or 1, and say nothing of the weight behind them.
PROBABILITY_SMOOTHING = 0.01


@dataclass(frozen=True, eq=False)
class Foreign:
    """A fitted scikit-learn classifier, with the methods of a `C45Tree`."""

    estimator: Any
    classes: pd.Index

    def predict(self, X: Matrix) -> np.ndarray:
        return self.classes.get_indexer(self.estimator.predict(X))

    def probabilities(self, X: Matrix) -> np.ndarray:
        if not hasattr(self.estimator, "predict_proba"):
            return np.eye(len(self.classes))[self.predict(X)]
        every = np.zeros((X.shape[0], len(self.classes)))
        every[:, self.classes.get_indexer(self.estimator.classes_)] = self.estimator.predict_proba(
            X
        )
        return every

    leaf_class_weights = probabilities

    def importances(self, n_features: int) -> np.ndarray:
        return self.estimator.feature_importances_


@dataclass(frozen=True, eq=False)
class ClassifierHypothesis:
    """A classifier, and how its output is read. Over pairs, a `smoothing` makes votes real."""

    model: C45Tree | Foreign
    reading: Reading
    n_labels: int
    smoothing: float | None

    @property
    def largest_vote(self) -> float:
        if self.smoothing is None:
            return 1.0
        most = 1.0 if isinstance(self.model, Foreign) else self.model.class_weights.max()
        return 0.5 * float(np.log1p(most / self.smoothing))

    def answers(self, X: Matrix) -> np.ndarray:
        copies = self.n_labels if self.reading == "pairs" else 1
        return by_chunks(self._answers, X, copies, keep_sparse=isinstance(self.model, Foreign))

    def _answers(self, X: Any) -> np.ndarray:
        if self.reading == "classes":
            return self.model.predict(X)
        if self.reading == "probabilities":
            return self.model.probabilities(X)
        pairs = expand_pairs(X, self.n_labels)
        if self.smoothing is None:
            votes = 2.0 * self.model.predict(pairs) - 1.0
        else:
            weights = self.model.leaf_class_weights(pairs)
            votes = block_votes(weights[:, 0], weights[:, 1], self.smoothing)
        return votes.reshape(-1, self.n_labels)

    def importances(self, n_features: int) -> np.ndarray:
        return self.model.importances(n_features + (self.reading == "pairs"))[:n_features]


class ClassifierLearner:
    """Fits a classifier to the rows, or to their PT5 pairs with the label as a nominal column.

    total_weight : what a foreign classifier's weights add up to; by default the number of rows.
    """

    def __init__(
        self,
        classifier: Any,
        training: Training,
        reading: Reading,
        rng: np.random.RandomState,
        *,
        smoothing: float | None = None,
        total_weight: float | None = None,
    ) -> None:
        self.classifier, self.reading, self.rng = classifier, reading, rng
        is_c45 = isinstance(classifier, C45)
        self.X = dense(training.X) if is_c45 else training.X
        self.n_labels = training.schema.classes.size
        self.training = training._replace(X=self.X)
        if reading == "pairs":
            self.training = _pairs_of(self.training)
        self.c45 = classifier._learner(self.training) if is_c45 else None
        n_cases = self.training.y.size
        self.total_weight = n_cases if is_c45 else total_weight or n_cases
        self.smoothing = smoothing and (smoothing * n_cases if is_c45 else PROBABILITY_SMOOTHING)

    def fit(
        self, weights: np.ndarray, features: np.ndarray | None
    ) -> tuple[ClassifierHypothesis, np.ndarray]:
        cases, root = weights.ravel() * self.total_weight, None
        if self.c45 is None:
            return self._read(self._fit_foreign(slice(None), sample_weight=cases))
        if self.reading == "pairs":
            label_feature = self.X.shape[1]
            features = None if features is None else np.append(features, label_feature)
            positive = (weights * self.training.y.reshape(weights.shape)).sum(1) / weights.sum(1)
            # If every row is as positive as the next, no feature gains until the labels are apart.
            root = label_feature if np.ptp(positive) < 1e-9 else None
        return self._read(self.c45.fit(cases, features=features, root_feature=root))

    def fit_sample(
        self, rows: np.ndarray, features: np.ndarray | None
    ) -> tuple[ClassifierHypothesis, np.ndarray]:
        """Fit to these rows, which may repeat, with no weights. Answer for all rows."""
        if self.c45 is None:
            return self._read(self._fit_foreign(rows))
        return self._read(self.c45.fit(np.ones(rows.size), rows=rows, features=features))

    def _fit_foreign(self, rows: np.ndarray | slice, **weights: np.ndarray) -> Foreign:
        estimator, classes = clone(self.classifier), self.training.schema.classes
        # Seeds are drawn as scikit-learn's ensembles draw them, so that SAMME can equal theirs.
        seeded = [key for key in sorted(estimator.get_params()) if key.endswith("random_state")]
        estimator.set_params(**{key: self.rng.randint(np.iinfo(np.int32).max) for key in seeded})
        estimator.fit(self.training.X[rows], classes[self.training.y[rows]], **weights)
        return Foreign(estimator, pd.Index(classes))

    def _read(self, model: C45Tree | Foreign) -> tuple[ClassifierHypothesis, np.ndarray]:
        hypothesis = ClassifierHypothesis(model, self.reading, self.n_labels, self.smoothing)
        return hypothesis, hypothesis.answers(self.X)


def _pairs_of(training: Training) -> Training:
    X = expand_pairs(training.X, training.schema.classes.size)
    y = training.relevant.ravel().astype(np.int64)
    return training._replace(X=X, y=y, schema=training.schema.of_pairs())
