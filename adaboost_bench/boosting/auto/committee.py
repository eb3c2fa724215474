"""Boosters that each hold out a fold and advance in step, until their pooled loss stops falling.

Together they judge the number of rounds on many more rows than one fold has, and their mean score
is better than any one's.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.boosting.auto.logistic import LogisticWeights
from adaboost_bench.boosting.loop import boost
from adaboost_bench.trees.leafwise.learner import Binned, LeafwiseLearner
from adaboost_bench.trees.leafwise.predictor import SplitList
from adaboost_bench.trees.leafwise.workspace import Growth

# Averaging hides some overfitting, so a committee is best somewhat after its members are.
OVERSHOOT = 1.5
# A fall in the summed loss must exceed this share of it, and this many nats, to count.
LEAST_SHARE, LEAST_NATS = 5e-4, 0.3

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Member:
    """One booster, which starts from `scores` and holds out the rows that its index names."""

    def __init__(
        self,
        data: Binned,
        problem: Problem,
        index: int,
        scores: np.ndarray,
        growth: Growth,
        odds: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        fitted, held_out = problem.folds.member(index)
        if problem.exclusive:  # A class that it has never seen says nothing about its rounds.
            held_out &= ~problem.targets[~problem.targets.any(axis=1, where=fitted)].any(axis=0)
        self.held_out = np.flatnonzero(held_out)
        weights = problem.weights * fitted, problem.weights * held_out
        self.loss = LogisticWeights(problem.targets, scores, *weights)
        self.learner = LeafwiseLearner(
            data, self.loss.gradients, self.loss.weights, growth, odds, int(rng.integers(2**30))
        )
        self.trees: list[SplitList] = []

    def advance(self, n_rounds: int) -> None:
        self.trees += boost(self.learner, self.loss, n_rounds).hypotheses  # type: ignore[arg-type]


def train(members: list[Member], most_rounds: int, each: Mapper = map) -> int:
    """Boost all members for the same number of rounds. Return the round of least pooled loss."""
    n_rounds = best = 0
    while n_rounds < min(OVERSHOOT * best + 3, most_rounds):
        more = min(max(4, n_rounds // 6), most_rounds - n_rounds)
        list(each(lambda member: member.advance(more), members))  # noqa: B023
        losses = np.sum([member.loss.losses for member in members], axis=0)
        least, n_rounds = losses.min(), n_rounds + more
        best = int(np.argmax(losses <= least + max(LEAST_SHARE * least, LEAST_NATS)))
    return best
