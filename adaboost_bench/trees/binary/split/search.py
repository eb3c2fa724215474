"""Find a node's best split among some features.

Ties go to the lowest feature; within it to missing values on the right, then to the lowest
threshold or category. "Missing against all the rest" counts as the highest threshold.
A discrete vote always sends missing values left, as a vector stump does.
"""

import numpy as np

from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.criteria import DISCRETE_VOTES, PERFECT_SCORE, Scoring, add_rows
from adaboost_bench.trees.binary.entries import ASCENDING, DESCENDING, MISSING, row_of
from adaboost_bench.trees.binary.histograms import occupied_bins
from adaboost_bench.trees.binary.split.sweeps import Search, Sweep, sweep, sweep_vectors
from adaboost_bench.trees.binary.workspace import LEFT, RIGHT, UNSEEN, Workspace, run_of
from adaboost_bench.trees.jit.compiling import inlined, signed, step


@inlined
def score_to_beat(best: np.record, feature: int) -> float:
    return best.score if feature < best.feature else best.score + 1.0


@inlined
def keep(best: np.record, score: float, feature: int, run: int, cut: int, side: int) -> None:
    best.score, best.feature, best.run, best.cut, best.missing_side = score, feature, run, cut, side


@inlined
def start_from(near: np.ndarray, missing_sums: np.ndarray, with_missing: bool) -> None:
    for index in range(near.size):
        near[index] = missing_sums[index] if with_missing else 0.0


@step
def search_runs(
    columns: Columns,
    space: Workspace,
    slot: int,
    block: int,
    features: np.ndarray,
    scoring: Scoring,
    least_rows: int,
) -> None:
    """Improve `space.splits[block]` with the columns that are kept as runs."""
    layer, bounds = columns.layers[space.stack[slot].layer], space.bounds[slot]
    sums, best = space.open_sums[slot, : space.stack[slot].width], space.splits[block]
    near = space.scratch_sums[block, : sums.size]
    missing_sums = space.scratch_sums[block, sums.size : 2 * sums.size]
    n_rows = bounds[0, 1] - bounds[0, 0]
    for feature in features:
        if score_to_beat(best, feature) > PERFECT_SCORE:
            return
        first_run, end_run = columns.info[feature].first_run, columns.info[feature].end_run
        n_missing = 0
        if columns.run_kinds[end_run - 1] == MISSING:
            missing = run_of(layer, bounds, end_run - 1)
            n_missing = missing.size
            add_rows(scoring.criterion, missing_sums, space.table, missing)
        first_side, end_side = missing_sides(scoring.criterion, n_missing > 0)
        for side in range(first_side, end_side, -1):
            for index in range(first_run, end_run):
                run, kind = run_of(layer, bounds, index), columns.run_kinds[index]
                near_side = LEFT if kind == ASCENDING else RIGHT
                with_missing = n_missing > 0 and kind != MISSING and side == near_side
                n_before = n_missing if with_missing else 0
                last = min(run.size, n_rows - n_before - least_rows)
                if kind != MISSING:
                    last = min(last, n_rows - n_missing - 1)
                first = max(1, least_rows - n_before)
                if first > last or (kind == MISSING and side != RIGHT):
                    continue
                start_from(near, missing_sums, with_missing)
                lead = 0.0 if kind == DESCENDING else 1.0
                search = Search(first, last, score_to_beat(best, feature), lead)
                score, cut = sweep(Sweep(space.table, run, near, sums, scoring, search))
                if cut > 0:
                    keep(best, score, feature, index, cut, side)


@inlined
def missing_sides(criterion: int, any_missing: bool) -> tuple[int, int]:
    """Where missing values may go, as the ends of a descending range."""
    if criterion == DISCRETE_VOTES:
        return LEFT, LEFT - 1
    return (RIGHT, LEFT - 1) if any_missing else (UNSEEN, RIGHT)


@step
def search_vectors(
    columns: Columns,
    space: Workspace,
    slot: int,
    block: int,
    binned: np.ndarray,
    scoring: Scoring,
    least_rows: int,
) -> None:
    """Improve `space.splits[block]` with the columns that a Hamming tree keeps as codes."""
    rows = run_of(columns.layers[space.stack[slot].layer], space.bounds[slot], 0)
    sums, best = space.open_sums[slot, : space.stack[slot].width], space.splits[block]
    near = space.scratch_sums[block, : sums.size]
    scratch = space.scratch_entries[block]
    histogram = space.histograms[slot, 0]
    for column in range(binned.shape[0]):
        feature = signed(binned[column, 0])
        if score_to_beat(best, feature) > PERFECT_SCORE:
            return
        bins = histogram[binned[column, 2] * sums.size : binned[column, 3] * sums.size]
        missing_bin = columns.info[feature].n_bins
        run = scratch[: occupied_bins(bins, sums.size, scratch)]
        if run.size == 1:
            continue
        any_missing = row_of(run[run.size - 1]) == missing_bin
        counts = scratch[missing_bin + 1 : 2 * missing_bin + 2]
        if least_rows > 1:
            count_rows(counts, columns.codes_by_column[binned[column, 1]], rows)
        first_side, end_side = missing_sides(scoring.criterion, any_missing)
        for side in range(first_side, end_side, -1):
            with_missing = any_missing and side == LEFT
            first, last = 1, run.size - 1 - with_missing
            if least_rows > 1:
                n_before = signed(counts[missing_bin]) if with_missing else 0
                first, last = cuts_allowed(run[:last], counts, n_before, rows.size, least_rows)
            start_from(near, bins[bins.size - sums.size :], with_missing)
            search = Search(first, last, score_to_beat(best, feature), 1.0)
            score, cut = sweep_vectors(Sweep(bins, run, near, sums, scoring, search))
            if cut > 0:
                keep(best, score, feature, 0, row_of(run[cut - 1]), side)


@inlined
def count_rows(counts: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> None:
    for index in range(counts.size):
        counts[index] = 0
    for row in rows:
        counts[codes[row]] += 1


@inlined
def cuts_allowed(
    run: np.ndarray, counts: np.ndarray, n_near: int, n_rows: int, least_rows: int
) -> tuple[int, int]:
    """The fewest and the most bins of `run` that leave enough rows on both sides."""
    first, last = 1, 0
    for entry in run:
        n_near += counts[row_of(entry)]
        first += n_near < least_rows
        last += n_near <= n_rows - least_rows
    return first, last
