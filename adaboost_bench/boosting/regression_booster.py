"""What GentleBoost and LogitBoost share: each round fits a regression tree for every class."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from adaboost_bench.boosting.booster import Booster
from adaboost_bench.boosting.inputs import Training
from adaboost_bench.boosting.learners.recipe import LearnerRecipe
from adaboost_bench.boosting.learners.regressors import PerClassLearner
from adaboost_bench.boosting.loop import Distribution, Learner, StopReason
from adaboost_bench.sklearn_private import HasMethods, StrOptions
from adaboost_bench.trees.jit.compiling import summing_kernel


class RegressionWeights(Distribution):
    """The weights and targets of each class's regression. With two classes there is only one.

    signs : (n_models, n_rows), +1 if the row is of the model's class and -1 if not.
    targets, by_class : the same shape. `weights` is a view of `by_class` with the rows first.
    """

    def __init__(self, training: Training, learning_rate: float) -> None:
        n_classes = training.schema.classes.size
        modelled = np.arange(1 if n_classes == 2 else 0, n_classes)
        self.signs = np.where(training.y == modelled[:, None], 1.0, -1.0)
        self.targets, self.learning_rate = self.signs.copy(), learning_rate
        self.by_class = np.tile(training.weights / training.weights.sum(), (modelled.size, 1))
        self.weights = self.by_class.T

    def error(self, answers: np.ndarray) -> float:
        return sign_error(self.by_class.ravel(), self.signs.ravel(), answers.ravel())

    def stop_reason(self, error: float) -> StopReason | None:
        return None  # A least-squares step is finite, however good or bad its signs are.


@summing_kernel
def sign_error(weights: np.ndarray, signs: np.ndarray, answers: np.ndarray) -> float:
    wrong = total = 0.0
    for cell in range(weights.size):
        wrong += weights[cell] if (answers[cell] > 0) != (signs[cell] > 0) else 0.0
        total += weights[cell]
    return wrong / total


@dataclass(eq=False, repr=False)
class RegressionBooster(Booster):
    """The base of boosters whose weak models are regressions.

    Parameters
    ----------
    estimator : "cart" or regressor
        The weak learner: a least-squares tree, or a regressor that takes sample weights and
        brings its own settings.

    Attributes
    ----------
    estimators_ : list
        The model of each round or, with more than two classes, a list of one for each class.
    """

    _weak_type: ClassVar[str] = "regressor"
    _parameter_constraints: ClassVar[dict] = Booster._parameter_constraints | {
        "estimator": [StrOptions({"cart"}), HasMethods(["fit", "predict"])]
    }

    def _distribution(self, training: Training, learning_rate: float) -> RegressionWeights:
        raise NotImplementedError

    def _begin(self, training: Training, recipe: LearnerRecipe) -> tuple[Learner, Distribution]:
        weights = self._distribution(training, self._setting("learning_rate", training))
        learner = recipe.regression_learner(training)
        return PerClassLearner(learner, recipe.feature_draw(training), weights.targets), weights
