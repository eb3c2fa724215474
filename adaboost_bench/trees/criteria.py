"""What a row adds to a node's sums, and what a split of those sums gains.

| criterion      | a row of the table               | sums                                 |
|----------------|----------------------------------|--------------------------------------|
| TWO_CLASSES    | its weight in class 0 and 1      | the same                             |
| MANY_CLASSES   | its weight, its class            | weight per class, padded             |
| REAL_VOTES     | D Y per label, then D, both padded | the same                           |
| DISCRETE_VOTES | as REAL_VOTES                    | the same                             |

Weights add up to about 1 and are whole multiples of 2**-52, so every sum of them is exact. Sweeps,
histograms, differences of histograms and any number of threads therefore see the same numbers.
A gain is rounded to a whole number of small units, its *score*, so that ties are true ties.
"""

from typing import NamedTuple

import numpy as np

from adaboost_bench.trees.compiling import inlined, step
from adaboost_bench.trees.lanes import LANES, add_pair, load, spread, store, total

TWO_CLASSES, MANY_CLASSES, REAL_VOTES, DISCRETE_VOTES = range(4)

LEAST_WEIGHT = 2.0**-52
SCORE_RESOLUTION = 2.0**-34


class Rules(NamedTuple):
    criterion: int
    max_depth: int
    min_samples_leaf: int
    min_weight_leaf: float
    smoothing: float


class Scoring(NamedTuple):
    """How to score the cuts of one node."""

    criterion: int
    min_weight_leaf: float
    smoothing: float
    weight: float  # of the whole node
    baseline: float  # what the node achieves unsplit, by its criterion's measure
    unit: float  # the gain that scores 1; 0 for a pure node


@inlined
def exact(weight: float) -> float:
    """Round a weight of at most 1 to a positive multiple of LEAST_WEIGHT."""
    return max((weight + 1.0) - 1.0, LEAST_WEIGHT)


@inlined
def clear(sums: np.ndarray) -> None:
    for index in range(sums.size):
        sums[index] = 0.0


@inlined
def add_lanes(sums: np.ndarray, more: np.ndarray) -> None:
    for start in range(0, sums.size, LANES):
        store(sums, start, load(sums, start) + load(more, start))


@inlined
def add_row(criterion: int, sums: np.ndarray, row: np.ndarray) -> None:
    if criterion == TWO_CLASSES:
        add_pair(sums, row[0], row[1])
    elif criterion == MANY_CLASSES:
        sums[np.uint32(row[1])] += row[0]
    else:
        add_lanes(sums, row)


@inlined
def weight_of(sums: np.ndarray) -> float:
    """Add up padded sums."""
    lanes = spread(0.0)
    for start in range(0, sums.size, LANES):
        lanes = lanes + load(sums, start)
    return total(lanes)


@step
def scoring_of(rules: Rules, sums: np.ndarray) -> Scoring:
    weight = baseline = impurity = 0.0
    if rules.criterion <= MANY_CLASSES:
        for index in range(sums.size):
            impurity += 2.0 * sums[index] * weight
            weight += sums[index]
            baseline += sums[index] * sums[index]
        # Measured against the impurity, a light minority is still split off with care.
        unit = SCORE_RESOLUTION * impurity / weight
    else:
        half = sums.size // 2
        for label in range(half):
            signed, label_weight = sums[label], sums[half + label]
            weight += label_weight
            real = signed * signed / (label_weight + rules.smoothing)
            baseline += real if rules.criterion == REAL_VOTES else abs(signed)
        unit = SCORE_RESOLUTION * weight
    return Scoring(rules.criterion, rules.min_weight_leaf, rules.smoothing, weight, baseline, unit)


@inlined
def is_heavy_enough(near_weight: float, scoring: Scoring) -> bool:
    return min(near_weight, scoring.weight - near_weight) >= scoring.min_weight_leaf


@inlined
def gini_gain(near: np.ndarray, sums: np.ndarray, weight: float) -> float:
    """The fall in weighted Gini impurity, sum_c (L_c R - R_c L)^2 / (L R W).

    This form stays accurate when one side is very light.
    """
    near_weight = weight_of(near)
    far_weight = weight - near_weight
    squares = spread(0.0)
    for start in range(0, near.size, LANES):
        here = load(near, start)
        contrast = here * spread(far_weight) - (load(sums, start) - here) * spread(near_weight)
        squares = squares + contrast * contrast
    return total(squares) / (near_weight * far_weight * weight)


@inlined
def real_vote_merit(near: np.ndarray, sums: np.ndarray, smoothing: float) -> float:
    """The sum over labels and both sides of (sum D Y)^2 / (sum D + smoothing)."""
    half = near.size // 2
    merit = spread(0.0)
    for start in range(0, half, LANES):
        signed, weight = load(near, start), load(near, half + start)
        far_signed = load(sums, start) - signed
        far_weight = load(sums, half + start) - weight + spread(smoothing)
        weight = weight + spread(smoothing)
        both = signed * signed * far_weight + far_signed * far_signed * weight
        merit = merit + both / (weight * far_weight)
    return total(merit)


@inlined
def discrete_vote_edge(near: np.ndarray, sums: np.ndarray) -> float:
    """The edge of a vector stump, sum_l |sum_i D(i,l) Y(i,l) phi(x_i)| (Kegl 2014)."""
    edge = spread(0.0)
    for start in range(0, near.size // 2, LANES):
        signed = load(near, start)
        edge = edge + abs(load(sums, start) - signed - signed)
    return total(edge)
