"""Weak learners that fit real numbers: one regression tree, or any regressor, for each class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adaboost_bench.boosting.estimator import shares_of
from adaboost_bench.boosting.learners.classifiers import seeded_clone
from adaboost_bench.boosting.learners.sampling import FeatureDraw
from adaboost_bench.trees.matrices import Matrix


@dataclass(frozen=True, eq=False)
class ForeignRegressor:
    """A fitted scikit-learn regressor, with the methods of a `Tree`."""

    estimator: Any
    largest_vote: float = 1.0
    column: int = -1

    def answers(self, X: Matrix) -> np.ndarray:
        return np.asarray(self.estimator.predict(X), float).reshape(-1, 1)

    def importances(self, n_features: int) -> np.ndarray:
        return self.estimator.feature_importances_


@dataclass
class RegressorLearner:
    """Fits any regressor that takes sample weights, which it scales to average 1."""

    regressor: Any
    X: Matrix
    rng: np.random.RandomState

    def fit(self, targets: np.ndarray, weights: np.ndarray, features: Any) -> tuple[Any, Any]:
        fitted = seeded_clone(self.regressor, self.rng)
        fitted.fit(self.X, targets, sample_weight=weights / weights.mean())
        answers = fitted.predict(self.X)
        return ForeignRegressor(fitted, np.abs(answers).max()), answers


@dataclass(frozen=True, eq=False)
class ModelPerClass:
    """One round's regression models. With two classes, only the second has one."""

    models: list[Any]
    n_classes: int

    @property
    def largest_vote(self) -> float:
        return max(model.largest_vote for model in self.models)

    def answers(self, X: Matrix) -> np.ndarray:
        votes = np.zeros((X.shape[0], self.n_classes))
        for model in self.models:
            votes[:, model.column] = model.answers(X)[:, 0]
        return votes

    def importances(self, n_features: int) -> np.ndarray:
        return np.sum([shares_of(model.importances(n_features)) for model in self.models], axis=0)


def trees_of(hypothesis: Any) -> list[Any]:
    """The one or many models of a round."""
    return hypothesis.models if isinstance(hypothesis, ModelPerClass) else [hypothesis]


@dataclass
class PerClassLearner:
    """`targets` and the answers are (n_models, n_rows). The booster may rewrite the targets."""

    learner: Any
    draw_features: FeatureDraw
    targets: np.ndarray

    def fit(self, weights: np.ndarray) -> tuple[ModelPerClass, np.ndarray]:
        models, answers = [], np.empty_like(self.targets)
        n_classes = max(2, len(answers))
        for at, (targets, own) in enumerate(zip(self.targets, weights.T, strict=True)):
            model, answers[at] = self.learner.fit(targets, own, self.draw_features())
            models.append(replace(model, column=at + n_classes - len(answers)))
        return ModelPerClass(models, n_classes), answers
