"""From a booster's settings to its weak learner, and from a fitted round to what users see."""

from dataclasses import dataclass
from math import log2, sqrt
from typing import Any

import numpy as np

from adaboost_bench.boosting.algorithms.c45 import C45
from adaboost_bench.boosting.classifier_learners import (
    ClassifierHypothesis,
    ClassifierLearner,
    Foreign,
)
from adaboost_bench.boosting.estimator import shares_of
from adaboost_bench.boosting.inputs import Schema, Training
from adaboost_bench.boosting.loop import ERROR_TOLERANCE, Hypothesis, Learner
from adaboost_bench.trees.binary.learners import (
    CartLearner,
    HammingLearner,
    PairLearner,
    TreeSettings,
)

MOST_DRAWS = 10


@dataclass(frozen=True)
class Recipe:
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
    recipe: Recipe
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

    def __init__(self, recipe: Recipe, training: Training) -> None:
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


@dataclass(frozen=True, eq=False, repr=False)
class WeakModel:
    """One round's tree, as it stands in a booster's `estimators_`."""

    tree_: Any
    _hypothesis: Hypothesis
    _schema: Schema

    def predict(self, X: Any) -> np.ndarray:
        """Its class for each row or, in the boosters over labels, its vote on each label."""
        answers = self._hypothesis.answers(self._schema.features(X))
        return self._schema.classes[answers] if answers.ndim == 1 else answers

    @property
    def feature_importances_(self) -> np.ndarray:
        return shares_of(self._hypothesis.importances(self._schema.n_features))

    @property
    def node_count_(self) -> int:
        return self.tree_.node_count

    def get_n_leaves(self) -> int:
        return self.tree_.n_leaves

    def get_depth(self) -> int:
        return self.tree_.depth

    def __repr__(self) -> str:
        return f"<tree of depth {self.get_depth()} with {self.get_n_leaves()} leaves>"


def public_model(hypothesis: Hypothesis, schema: Schema, names: np.ndarray | None) -> Any:
    if not isinstance(hypothesis, ClassifierHypothesis):
        return WeakModel(hypothesis, hypothesis, schema)
    if isinstance(hypothesis.model, Foreign):
        return hypothesis.model.estimator
    if hypothesis.reading == "pairs":
        return WeakModel(hypothesis.model, hypothesis, schema)
    c45 = C45()._adopt(hypothesis.model, schema)
    if names is not None:
        c45.feature_names_in_ = names
    return c45
