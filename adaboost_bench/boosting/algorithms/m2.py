"""AdaBoost.M2 (Freund and Schapire 1997), which minimises the pseudo-loss."""

from dataclasses import dataclass, replace
from math import log
from typing import Any, ClassVar

import numpy as np

from adaboost_bench.boosting.algorithms.mr import RankingWeights
from adaboost_bench.boosting.booster import CLASSIFIER, Booster
from adaboost_bench.boosting.cells import Steps
from adaboost_bench.boosting.inputs import Training
from adaboost_bench.boosting.learners.recipe import LearnerRecipe
from adaboost_bench.boosting.loop import Distribution, History, Hypothesis, Learner
from adaboost_bench.sklearn_private import StrOptions
from adaboost_bench.trees.binary.learners import LeafVotes


class PseudoLossWeights(RankingWeights):
    """M2 is MR on one label per row, with 2h - 1 for h and votes twice the size."""

    bounds_loss = True

    def error(self, answers: Any) -> float:
        return super().error(_signed(answers))

    def update(self, answers: Any, error: float) -> tuple[float, float]:
        alpha, log_z = super().update(_signed(answers), error)
        return 2 * alpha, log_z


def _signed(answers: Any) -> LeafVotes:
    outputs, leaves = LeafVotes.of(answers)
    return LeafVotes(2 * outputs - 1, leaves)


@dataclass
class _Plausibilities:
    """Makes a learner take weights per cell and answer in [0, 1]."""

    learner: Any
    is_hamming: bool

    def fit(self, weights: np.ndarray, features: np.ndarray | None) -> tuple[Hypothesis, Any]:
        if not self.is_hamming:
            return self.learner.fit(weights.sum(axis=1), features)
        tree, answers = self.learner.fit(weights, features)
        outputs = (tree.outputs + 1) / 2
        return replace(tree, outputs=outputs), answers._replace(outputs=outputs)


class PseudoLossBooster(Booster):
    """The base of the boosters whose weights are `PseudoLossWeights`."""

    def _log_bounds(self, history: History) -> np.ndarray:
        # A wrong row has at least one of its k - 1 pairs out of order.
        return super()._log_bounds(history) + log(self._schema.classes.size - 1)


@dataclass(eq=False, repr=False)
class AdaBoostM2(PseudoLossBooster):
    """AdaBoost.M2, for one class per row. It weighs pairs of a row and a wrong class l:

        e = 1/2 sum D(i,l) (1 - h(x_i,y_i) + h(x_i,l))        beta = e / (1 - e)
        D(i,l) <- D(i,l) beta^((1 + h(x_i,y_i) - h(x_i,l)) / 2) / Z

    It predicts the class with the largest sum_t ln(1 / beta_t) h_t(x,l). By default h is a discrete
    Hamming tree of depth 5, which minimises e itself. With "cart", "c45" or a classifier, a row
    weighs as much as its pairs and h is the class probability.

    Parameters
    ----------
    estimator : {"hamming", "cart", "c45"} or classifier
        The weak learner. A classifier must take sample weights.
    """

    estimator: Any = "hamming"

    _default_depth: ClassVar[int] = 5
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = Booster._parameter_constraints | {
        "estimator": [StrOptions({"hamming", "cart", "c45"}), CLASSIFIER]
    }

    def _begin(self, training: Training, recipe: LearnerRecipe) -> tuple[Learner, Distribution]:
        signs, is_hamming = np.where(training.relevant, 1.0, -1.0), self.estimator == "hamming"
        if is_hamming:
            learner = recipe.label_learner(training, signs, None)
        else:
            learner = recipe.class_learner(training, probabilities=True)
        steps = Steps(self._setting("learning_rate", training))
        return (
            recipe.reweighting(_Plausibilities(learner, is_hamming), training),
            PseudoLossWeights(signs, training.weights, steps),
        )
