"""A weight per (row, label) cell, as AdaBoost.MH, MR and M2 keep it."""

from abc import abstractmethod
from math import log
from typing import NamedTuple

import numpy as np

from adaboost_bench.boosting.loop import Distribution, StopReason
from adaboost_bench.trees.compiling import summing_kernel


class Steps(NamedTuple):
    learning_rate: float
    confidence_rated: bool = False
    #: Whether rounds see random rows or features. One useless round then says little of the next.
    is_random: bool = False


class CellWeights(Distribution):
    """`signs` is Y: +1 where a row has a label and -1 where not.

    A discrete vote h lies in [-1, 1], has error e = sum D (1 - Y h) / 2 and gets
    alpha = 1/2 ln((1 - e) / e). A confidence-rated one carries its own size, so alpha = 1, and its
    error is that of its sign.
    """

    def __init__(self, signs: np.ndarray, steps: Steps) -> None:
        self.signs, self.steps = signs, steps

    @abstractmethod
    def move(self, answers: np.ndarray, alpha: float) -> float:
        """Reweight, and return ln Z."""

    def error(self, answers: np.ndarray) -> float:
        error, self.edge = weigh_votes(
            self.weights, self.signs, answers, self.steps.confidence_rated
        )
        return error

    def stop_reason(self, error: float) -> StopReason | None:
        if not self.steps.confidence_rated:
            return super().stop_reason(error)
        # For a full step, 1 - Z is half the edge once the votes are small.
        is_stuck = self.edge < 2e-12 and not self.steps.is_random
        return StopReason.NO_PROGRESS if is_stuck else None

    def update(self, answers: np.ndarray, error: float) -> tuple[float, float]:
        alpha = 1.0 if self.steps.confidence_rated else 0.5 * log((1 - error) / error)
        alpha *= self.steps.learning_rate
        return alpha, self.move(answers, alpha)

    def factors(self, answers: np.ndarray, rate: float) -> tuple[np.ndarray, float]:
        """Return exp(-rate Y h - shift) and the shift, which keeps it from overflowing."""
        exponents = self.signs * answers
        exponents *= -rate
        shift = exponents.max()
        exponents -= shift
        return np.exp(exponents, out=exponents), shift


@summing_kernel
def weigh_votes(
    weights: np.ndarray, signs: np.ndarray, answers: np.ndarray, by_sign: bool
) -> tuple[float, float]:
    """The error, summed from the wrong cells so that a small one keeps its digits, and the edge."""
    weights, signs, answers = (
        weights.reshape(weights.size),
        signs.reshape(signs.size),
        answers.reshape(answers.size),
    )
    error = edge = 0.0
    for cell in range(weights.size):
        margin = signs[cell] * answers[cell]
        agreement = (margin > 0.0) * 1.0 - (margin < 0.0) * 1.0 if by_sign else margin
        error += weights[cell] * (0.5 - 0.5 * agreement)
        edge += weights[cell] * margin
    return error, edge
