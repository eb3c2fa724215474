"""A quick booster that shows which columns matter, and how much there is to learn."""

import numpy as np

from adaboost_bench.boosting.auto.committee import Member, boost_in_step
from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.boosting.auto.linear import LinearModel
from adaboost_bench.trees.leafwise.learner import Binned
from adaboost_bench.trees.leafwise.workspace import Growth

PILOT_RATE, PILOT_LEAVES, PILOT_ROUNDS = 0.3, 16, 40
# The learning rate is set so that the committee is best at about this round, within these ends.
AIMED_ROUND, LEAST_RATE, MOST_RATE = 24, 0.04, 0.15
# A few trees cannot try more columns than this, so the linear model points the way.
MANY_COLUMNS = 128


def run_pilot(
    data: Binned,
    problem: Problem,
    linear: LinearModel,
    scores: np.ndarray,
    growth: Growth,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Growth]:
    """Start from `scores`. Return the columns' shares of the gain, and the committee's growth."""
    quick = growth._replace(learning_rate=PILOT_RATE, max_leaves=PILOT_LEAVES)
    strengths = np.square(linear.strengths[0]).sum(axis=0, dtype=float)
    odds = 1 + (strengths.size > MANY_COLUMNS) * np.square(strengths / (strengths.mean() or 1))
    pilot = Member(data, problem, 0, scores, quick, odds, rng)
    best = boost_in_step([pilot], PILOT_ROUNDS)
    rate = np.clip(PILOT_RATE * (best + 1) / AIMED_ROUND, LEAST_RATE, MOST_RATE)
    return pilot.gain_shares, growth._replace(learning_rate=float(rate))
