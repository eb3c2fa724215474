"""From a booster's settings to its weak learner."""

from dataclasses import dataclass
from math import log2, sqrt
from typing import Any

import numpy as np

from adaboost_bench.boosting.inputs import Training
from adaboost_bench.boosting.learners.classifiers import (
    ClassifierLearner,
)
from adaboost_bench.boosting.loop import ERROR_TOLERANCE, Hypothesis, Learner
from adaboost_bench.trees.binary.learners import (
    CartLearner,
    HammingLearner,
    PairLearner,
    TreeSettings,
)

MOST_DRAWS = 10


@dataclass(frozen=True)
class LearnerRecipe:
    """How to make each round's model. `estimator` is "cart", "hamming" or a classifier."""

    estimator: Any
    tree: TreeSettings
    max_features: int | float | str | None
    rng: np.random.RandomState

    def row_learner(self, training: Training, total_weight: float | None = None) -> Learner:
        """What a booster with a weight per row fits in each round."""
        learner = self.class_learner(training, total_weight=total_weight)
        return Reweighting(learner, self, training.X.shape[1])

    def class_learner(
        self, training: Training, *, probabilities: bool = False, total_weight: float | None = None
    ) -> Any:
        """A learner of the classes, which takes weights and the features that it may test."""
        if self.estimator != "cart":
            reading: Any = "probabilities" if probabilities else "classes"
            return ClassifierLearner(
                self.estimator, training, reading, self.rng, total_weight=total_weight
            )
        X, y, schema = training.X, training.y, training.schema
        return CartLearner(
            X, schema.n_values, y, schema.classes.size, self.tree, probabilities=probabilities
        )

    def label_learner(self, training: Training, signs: np.ndarray, smoothing: float | None) -> Any:
        """A learner that takes a weight per row and label. `smoothing` makes its votes real."""
        if not isinstance(self.estimator, str):
            return ClassifierLearner(
                self.estimator, training, "pairs", self.rng, smoothing=smoothing
            )
        learner = HammingLearner if self.estimator == "hamming" else PairLearner
        return learner(training.X, training.schema.n_values, signs, self.tree, smoothing)

    def draw_features(self, n_features: int) -> np.ndarray | None:
        """Choose the features of one tree. None means all."""
        match self.max_features:
            case None:
                return None
            case "sqrt" | "log2" as rule:
                count = int({"sqrt": sqrt, "log2": log2}[rule](n_features))
            case share_or_count:
                is_count = isinstance(share_or_count, int | np.integer)
                count = int(share_or_count * (1 if is_count else n_features))
        return np.sort(self.rng.permutation(n_features)[: max(1, count)])


@dataclass
class Reweighting:
    """Hands the learner the weights, of all rows or of a random share of them."""

    learner: Any
    recipe: LearnerRecipe
    n_features: int
    subsample: float = 1.0

    def fit(self, weights: np.ndarray) -> tuple[Hypothesis, np.ndarray]:
        if self.subsample < 1.0:
            # A row that sits out keeps a trace of weight, so that it still reaches a leaf.
            shares = (self.recipe.rng.random_sample(len(weights)) < self.subsample) + 1e-30
            weights = weights * shares.repeat(weights.shape[1]).reshape(weights.shape)
            weights *= 1 / weights.sum()
        return self.learner.fit(weights, self.recipe.draw_features(self.n_features))


class Resampling:
    """Hands the learner rows drawn by weight, as Weka's -Q does: again while it makes no error."""

    def __init__(self, recipe: LearnerRecipe, training: Training) -> None:
        self.recipe, self.training = recipe, training
        self.classifier = None if recipe.estimator == "cart" else recipe.class_learner(training)

    def fit(self, weights: np.ndarray) -> tuple[Hypothesis, np.ndarray]:
        for _ in range(MOST_DRAWS):
            rows = self.recipe.rng.choice(weights.size, weights.size, p=weights)
            hypothesis, answers = self._fit_sample(rows)
            if weights[answers != self.training.y].sum() >= ERROR_TOLERANCE:
                break
        return hypothesis, answers

    def _fit_sample(self, rows: np.ndarray) -> tuple[Hypothesis, np.ndarray]:
        X, y = self.training.X, self.training.y
        features = self.recipe.draw_features(X.shape[1])
        if self.classifier is not None:
            return self.classifier.fit_sample(rows, features)
        learner = self.recipe.class_learner(self.training._replace(X=X[rows], y=y[rows]))
        tree, _ = learner.fit(np.full(rows.size, 1 / rows.size), features)
        return tree, tree.answers(X)
