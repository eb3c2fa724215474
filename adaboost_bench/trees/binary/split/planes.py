"""Find a Gini tree's best split among the columns that are kept as codes.

Each class's plane of the histogram holds, for every cut, its weight to the left (see `histograms`).
So no cut depends on the one before, and eight are scored at once without a branch.
`splitting` has the rules for ties and missing values.
"""

from typing import Any

import numpy as np

from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.criteria import PERFECT_SCORE, Scoring, squared_contrast
from adaboost_bench.trees.binary.split.search import keep, missing_sides, score_to_beat
from adaboost_bench.trees.binary.workspace import LEFT, RIGHT, Workspace
from adaboost_bench.trees.jit.compiling import inlined, signed, step
from adaboost_bench.trees.jit.simd import (
    WIDE,
    larger,
    largest,
    load_wide,
    only_if,
    smaller,
    spread_wide,
    store,
)


@step
def search_planes(
    columns: Columns,
    space: Workspace,
    slot: int,
    block: int,
    binned: np.ndarray,
    scoring: Scoring,
    least_rows: int,
) -> None:
    """Improve `space.splits[block]`."""
    best, gains = space.splits[block], space.scratch_sums[block]
    planes = space.planes[slot, : space.stack[slot].n_planes]
    histogram, n_classes = space.histograms[slot], space.stack[slot].n_classes
    classes, counts = planes[:n_classes], space.planes[slot, n_classes]
    missing = space.scratch_sums[block, gains.size - planes.size :]
    for column in range(binned.shape[0]):
        feature, first = signed(binned[column, 0]), signed(binned[column, 2])
        if score_to_beat(best, feature) > PERFECT_SCORE:
            return
        end, has_missing = first + columns.info[feature].n_bins, columns.info[feature].has_missing
        any_missing = has_missing != 0 and find_missing(histogram, planes, end, missing)
        first_side, end_side = missing_sides(scoring.criterion, any_missing)
        for side in range(first_side, end_side, -1):
            score = score_cuts(histogram, classes, counts, first, end, scoring, least_rows, gains)
            if score >= score_to_beat(best, feature):
                keep(best, score, feature, 0, first_cut(gains, score), side)
            if any_missing:  # After their turn on the right they move left, and then back.
                shift(histogram, planes, first, end, 1.0 if side == RIGHT else -1.0, missing)


@inlined
def score_cuts(
    histogram: np.ndarray,
    classes: np.ndarray,
    counts: np.record,
    first: int,
    end: int,
    scoring: Scoring,
    least_rows: int,
    gains: np.ndarray,
) -> float:
    """Write the gain, in units, of the cut after each bin, and return the best score.

    A cut that is not allowed gets NaN. One with an empty side comes to that unaided, as 0 / 0.
    """
    weight, best = spread_wide(scoring.weight), spread_wide(-2.0)
    scale = spread_wide(scoring.weight * scoring.unit * (0.5 if classes.size == 2 else 1.0))
    plane_0, all_0 = histogram[classes[0].place], spread_wide(classes[0].total)
    plane_1, all_1 = histogram[classes[1].place], spread_wide(classes[1].total)
    for cell in range(first, end, WIDE):
        near_0, near_1 = load_wide(plane_0, cell), load_wide(plane_1, cell)
        if classes.size == 2:
            near, contrast = near_0 + near_1, near_0 * all_1 - near_1 * all_0
            squares = contrast * contrast
        else:
            near, squares = contrasts_at(histogram, classes, cell, weight)
        gain = squares / (near * (weight - near) * scale)
        if scoring.min_weight_leaf > 0.0:
            gain = only_if(room_for(near, scoring.weight, scoring.min_weight_leaf), gain)
        if least_rows > 1:
            n_near = load_wide(histogram[counts.place], cell)
            gain = only_if(room_for(n_near, counts.total, least_rows), gain)
        store(gains, cell - first, gain)
        best = larger(gain, best)
    return np.rint(largest(best))


@inlined
def contrasts_at(histogram: np.ndarray, classes: np.ndarray, cell: int, weight: Any) -> Any:
    """Return L and sum_c (L_c R - R_c L)^2 of some neighbouring cuts."""
    near_weight = squares = spread_wide(0.0)
    for index in range(classes.size):
        near_weight = near_weight + load_wide(histogram[classes[index].place], cell)
    for index in range(classes.size):
        near, both = load_wide(histogram[classes[index].place], cell), classes[index].total
        contrast = squared_contrast(near, spread_wide(both), near_weight, weight - near_weight)
        squares = squares + contrast
    return near_weight, squares


@inlined
def room_for(near: Any, both: float, least: float) -> Any:
    return smaller(near, spread_wide(both) - near) - spread_wide(float(least))


@inlined
def first_cut(gains: np.ndarray, score: float) -> int:
    cut = 0
    while np.rint(gains[np.uint64(cut)]) != score:
        cut += 1
    return cut


@step
def sum_one_side(
    columns: Columns, space: Workspace, slot: int, split: np.record, side: int
) -> None:
    """Read the sums of one side of a node's split off its histogram, into the next slot."""
    column, sums = columns.info[split.feature], space.open_sums[slot]
    for index in range(space.stack[slot].width):
        plane = space.histograms[slot, space.classes[slot, index], column.first_code :]
        left = plane[split.cut]
        if split.missing_side == LEFT:
            left += sums[index] - plane[column.n_bins - 1]
        own = left if side == LEFT else sums[index] - left
        space.open_sums[slot + 1, index] = own if sums[index] > 0.0 else 0.0


@step
def find_missing(histogram: np.ndarray, planes: np.ndarray, end: int, missing: np.ndarray) -> bool:
    """Write each plane's sum over the rows without a value, and say if there are any."""
    any_missing = False
    for index in range(planes.size):
        missing[index] = planes[index].total - histogram[planes[index].place, end - 1]
        any_missing |= missing[index] > 0.0
    return any_missing


@step
def shift(
    histogram: np.ndarray, planes: np.ndarray, first: int, end: int, sign: float, sums: np.ndarray
) -> None:
    """Put these sums to the left of every cut of a column, or take them away again."""
    for index in range(planes.size):
        plane = histogram[planes[index].place, first:end]
        for cell in range(plane.size):
            plane[cell] += sign * sums[index]
