"""What a row adds to a node's sums, and what a split of those sums gains.

| criterion      | a row of the table               | sums                                 |
|----------------|----------------------------------|--------------------------------------|
| TWO_CLASSES    | its weight in class 0 and 1      | the same                             |
| MANY_CLASSES   | its weight, its class            | weight per class, padded             |
| REAL_VOTES     | D Y per label, then D, both padded | the same                           |
| DISCRETE_VOTES | as REAL_VOTES                    | the same                             |

The table is flat, one row after another, so that the compiler knows where a short row starts.

Weights add up to about 1 and are whole multiples of 2**-52, so every sum of them is exact. Sweeps,
histograms, differences of histograms and any number of threads therefore see the same numbers.
A gain is rounded to a whole number of small units, its *score*, so that ties are true ties.
"""

from typing import Any, NamedTuple

import numpy as np

from adaboost_bench.trees.binary.entries import row_of
from adaboost_bench.trees.jit.compiling import inlined, signed, step
from adaboost_bench.trees.jit.simd import (
    LANES,
    WIDE,
    load,
    load_pair,
    load_wide,
    spread,
    store,
    total,
    unpair,
)

TWO_CLASSES, MANY_CLASSES, REAL_VOTES, DISCRETE_VOTES = range(4)

# So many entries of a run are added up at once.
STRIDE = 8

LEAST_WEIGHT = 2.0**-52
SCORE_RESOLUTION = 2.0**-34
PERFECT_SCORE = 1 / SCORE_RESOLUTION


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
def criterion_at(width: int, criterion: int) -> int:
    """A node of a many-class tree may be down to two (see `narrowing`)."""
    return TWO_CLASSES if width == 2 else criterion


@inlined
def exact(weight: float) -> float:
    """Round a weight of at most 1 to a positive multiple of LEAST_WEIGHT."""
    return max((weight + 1.0) - 1.0, LEAST_WEIGHT)


@inlined
def clear(sums: np.ndarray) -> None:
    for index in range(sums.size):
        sums[index] = 0.0


@inlined
def subtract(sums: np.ndarray, other: np.ndarray) -> None:
    for index in range(sums.size):
        sums[index] -= other[index]


@inlined
def add_lanes(sums: np.ndarray, to: int, table: np.ndarray, source: int, width: int) -> None:
    """Add one row of a Hamming tree's table. Both its halves are padded, so WIDE divides it."""
    for start in range(0, width, WIDE):
        store(sums, to + start, load_wide(sums, to + start) + load_wide(table, source + start))


@inlined
def write_class(table: np.ndarray, row: int, weight: float, row_class: int, binary: bool) -> None:
    """Fill one row of a Gini tree's table."""
    second = weight * row_class if binary else np.int64(row_class).view(np.float64)
    table[np.uint64(2 * row)] = weight - second if binary else weight
    table[np.uint64(2 * row + 1)] = second


@inlined
def weight_and_class(table: np.ndarray, entry: int) -> tuple[float, Any]:
    """The class is stored as an integer, since converting it would hold up every sweep."""
    place = 2 * row_of(entry)
    return table[np.uint64(place)], np.float64(table[np.uint64(place + 1)]).view(np.uint64)


@inlined
def both_weights(table: np.ndarray, entry: int) -> Any:
    return load_pair(table, 2 * row_of(entry))


@inlined
def stride_weights(table: np.ndarray, run: np.ndarray, start: int) -> tuple[float, float]:
    """The weight of each of two classes in STRIDE entries."""
    weights = both_weights(table, run[np.uint64(start)])
    for index in range(1, STRIDE):
        weights = weights + both_weights(table, run[np.uint64(start + index)])
    return unpair(weights)


@step
def add_rows(criterion: int, sums: np.ndarray, table: np.ndarray, run: np.ndarray) -> None:
    """Set `sums` to those of a run's rows."""
    clear(sums)
    if criterion == TWO_CLASSES:
        n_strided, weight_0, weight_1 = run.size & -STRIDE, 0.0, 0.0
        for start in range(0, n_strided, STRIDE):
            more_0, more_1 = stride_weights(table, run, start)
            weight_0, weight_1 = weight_0 + more_0, weight_1 + more_1
        for entry in run[n_strided:]:
            more_0, more_1 = unpair(both_weights(table, entry))
            weight_0, weight_1 = weight_0 + more_0, weight_1 + more_1
        sums[0], sums[1] = weight_0, weight_1
    elif criterion == MANY_CLASSES:
        for entry in run:
            weight, row_class = weight_and_class(table, entry)
            sums[row_class] += weight
    else:
        for entry in run:
            add_lanes(sums, signed(0), table, row_of(entry) * sums.size, sums.size)


@inlined
def weight_of(sums: np.ndarray) -> float:
    """Add up padded sums."""
    lanes = spread(0.0)
    for start in range(0, sums.size, LANES):
        lanes = lanes + load(sums, start)
    return total(lanes)


@step
def scoring_of(rules: Rules, sums: np.ndarray) -> Scoring:
    criterion = criterion_at(sums.size, rules.criterion)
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
    return Scoring(criterion, rules.min_weight_leaf, rules.smoothing, weight, baseline, unit)


@inlined
def is_heavy_enough(near_weight: float, scoring: Scoring) -> bool:
    return min(near_weight, scoring.weight - near_weight) >= scoring.min_weight_leaf


@inlined
def squared_contrast(near: Any, sums: Any, near_weight: Any, far_weight: Any) -> Any:
    """(L_c R - R_c L)^2 for four classes or cuts. It stays accurate if one side is very light."""
    contrast = near * far_weight - (sums - near) * near_weight
    return contrast * contrast


@inlined
def gini_gain(near: np.ndarray, sums: np.ndarray, weight: float) -> float:
    """The fall in weighted Gini impurity, sum_c (L_c R - R_c L)^2 / (L R W)."""
    near_weight = weight_of(near)
    far_weight = weight - near_weight
    left, right, squares = spread(near_weight), spread(far_weight), spread(0.0)
    for start in range(0, near.size, LANES):
        squares = squares + squared_contrast(load(near, start), load(sums, start), left, right)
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
