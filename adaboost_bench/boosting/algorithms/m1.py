"""AdaBoost.M1 (Freund and Schapire 1997), with the stopping rules of Weka's AdaBoostM1."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from adaboost_bench.boosting.booster import Booster
from adaboost_bench.boosting.inputs import Training
from adaboost_bench.boosting.learners.recipe import LearnerRecipe
from adaboost_bench.boosting.learners.sampling import Resampling
from adaboost_bench.boosting.loop import Distribution, Learner
from adaboost_bench.boosting.rows import RowWeights


@dataclass(eq=False, repr=False)
class AdaBoostM1(Booster):
    """AdaBoost.M1, for any number of classes. With e the weighted error of a round's model:

        vote = ln((1 - e) / e)        the weights of its wrong rows grow by (1 - e) / e

    It predicts the class with the most votes, and stops at e = 0 or e >= 1/2. A stump seldom gets
    under 1/2 on many classes, so by default it boosts 50 trees of depth 7. With estimator="c45"
    it is the "adjusted AdaBoost" of Jiang and Ma.

    Parameters
    ----------
    resample : bool
        Fit each model to rows drawn by weight, which suits a classifier that takes no weights.
    """

    _: KW_ONLY
    resample: bool = False

    _default_depth: ClassVar[int] = 7
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = Booster._parameter_constraints | {
        "resample": ["boolean"]
    }

    @property
    def _keeps_declared_classes(self) -> bool:
        return self.uses_c45

    def _begin(self, training: Training, recipe: LearnerRecipe) -> tuple[Learner, Distribution]:
        weights = RowWeights(training, self._setting("learning_rate", training))
        if not self.resample:
            return recipe.row_learner(training), weights
        learner, draw = recipe.class_learner(training), recipe.feature_draw(training)
        return Resampling(learner, draw, recipe.rng, training.y), weights
