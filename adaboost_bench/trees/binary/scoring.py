"""What the grower and the searches need to know of a criterion.

A split's gain is rounded to a whole number of small units, its *score*, so that splits which tie
in exact arithmetic also tie here.
"""

from typing import Any, NamedTuple

from adaboost_bench.trees.jit.compiling import inlined

#: One unit of score, as a share of the most that a node could gain.
SCORE_RESOLUTION = 2.0**-34
PERFECT_SCORE = 1 / SCORE_RESOLUTION


class Rules(NamedTuple):
    """How to grow one tree. Weights are on the scale of the table (see `sums`)."""

    criterion: Any  # see `criteria`
    max_depth: int
    min_samples_leaf: int
    min_weight_leaf: float
    smoothing: float


class Scoring(NamedTuple):
    """How to score the cuts of one node."""

    criterion: Any
    min_weight_leaf: float
    smoothing: float
    weight: float  # of the whole node
    baseline: float  # what the node achieves unsplit, by its criterion's measure
    unit: float  # the gain that scores 1; 0 if the node is pure
    unsplit_score: float  # a split must score more; -1 accepts one that gains nothing


@inlined
def is_heavy_enough(prefix_weight: float, scoring: Scoring) -> bool:
    return min(prefix_weight, scoring.weight - prefix_weight) >= scoring.min_weight_leaf
