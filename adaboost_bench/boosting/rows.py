"""A weight per row, as discrete AdaBoost, M1 and SAMME keep it."""

from math import exp, log

import numpy as np

from adaboost_bench.boosting.inputs import Training
from adaboost_bench.boosting.loop import WEIGHT_FLOOR, Distribution
from adaboost_bench.trees.jit.compiling import summing_kernel


class RowWeights(Distribution):
    """Multiplies the weights of wrong rows by exp(learning_rate * log_odds(error)).

    `weights` always adds up to 1, and `classes` holds each row's class index.
    """

    bounds_loss = True
    least_weight = WEIGHT_FLOOR
    vote_per_step = 1.0

    def __init__(self, training: Training, learning_rate: float) -> None:
        self.classes, self.learning_rate = training.y, learning_rate
        self.weights = np.maximum(training.weights / training.weights.sum(), self.least_weight)

    def log_odds(self, error: float) -> float:
        return log((1 - error) / error)

    def error(self, answers: np.ndarray) -> float:
        self.wrong, self.right = weigh_answers(self.weights, self.classes, answers)
        return self.wrong / (self.wrong + self.right)

    def update(self, answers: np.ndarray, error: float) -> tuple[float, float]:
        step = self.learning_rate * self.log_odds(error)
        # Shrinking the right rows, where the papers grow the wrong ones, cannot overflow.
        shrink = exp(-step)
        remaining = self.wrong + self.right * shrink
        factors = shrink / remaining, 1 / remaining
        reweight(self.weights, self.classes, answers, *factors, self.least_weight)
        return self.vote_per_step * step, step / 2 + log(error + (1 - error) * shrink)


@summing_kernel
def weigh_answers(
    weights: np.ndarray, classes: np.ndarray, answers: np.ndarray
) -> tuple[float, float]:
    """The weight of the wrong rows and that of the right ones."""
    wrong = right = 0.0
    for row in range(weights.size):
        is_wrong = answers[row] != classes[row]
        wrong += weights[row] if is_wrong else 0.0
        right += 0.0 if is_wrong else weights[row]
    return wrong, right


@summing_kernel
def reweight(
    weights: np.ndarray,
    classes: np.ndarray,
    answers: np.ndarray,
    if_right: float,
    if_wrong: float,
    least: float,
) -> None:
    for row in range(weights.size):
        factor = if_right if answers[row] == classes[row] else if_wrong
        weights[row] = max(weights[row] * factor, least)
