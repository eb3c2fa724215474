"""Carry out a split: find its threshold, give each row its side, and divide the runs."""

import numpy as np

from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.entries import (
    ASCENDING,
    CATEGORY,
    DESCENDING,
    MISSING,
    NEW_VALUE,
    row_of,
)
from adaboost_bench.trees.binary.workspace import LEFT, RIGHT, Workspace, run_of
from adaboost_bench.trees.jit.compiling import inlined, signed, step
from adaboost_bench.trees.jit.simd import prefetch
from adaboost_bench.trees.matrices import Cells, dense_column

# The sides of more rows than this leave the processor's cache, so they are asked for ahead of time.
CACHED_SIDES, LOOKAHEAD = 2**18, 32


@inlined
def midpoint(below: float, above: float) -> float:
    middle = 0.5 * below + 0.5 * above
    return middle if middle < above else below


@step
def value_at(cells: Cells, entry: int, feature: int) -> float:
    """The value of a listed row."""
    row = signed(row_of(entry))
    if cells.starts.size == 0:
        values, row_step = dense_column(cells, feature)
        return values[np.uint64(row) * row_step]
    low, high = cells.starts[feature], cells.starts[feature + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cells.rows[middle] < row else (low, middle)
    return cells.values[low]


@step
def divide_by_codes(
    columns: Columns, space: Workspace, rows: np.ndarray, out: np.ndarray, split: np.record
) -> tuple[int, float]:
    """Mark and partition the rows in one pass. Return how many went left, and the threshold."""
    column, sides, scratch = columns.info[split.feature], space.sides, space.scratch_entries[0]
    codes, first_right = columns.codes_by_column[column.code_column], split.cut + 1
    n_right_bins = np.uint32(column.n_bins - first_right + (split.missing_side != LEFT))
    n_right, nearest = np.uint64(0), n_right_bins
    for index in range(rows.size):
        row = rows[index]
        # A bin on the left wraps round to a great distance.
        distance = np.uint32((codes[row] - first_right) & 0xFFFFFFFF)
        side, nearest = distance < n_right_bins, min(nearest, distance)
        sides[row], out[np.uint64(index) - n_right], scratch[n_right] = side, row, row
        n_right += np.uint64(side)
    n_left, first_right = rows.size - signed(n_right), first_right + nearest
    copy_into(out[n_left:], scratch)
    if first_right == column.n_bins:
        return n_left, np.inf
    ranges = columns.bin_ranges[column.first_bin :]
    return n_left, midpoint(ranges[split.cut, 1], ranges[first_right, 0])


@inlined
def copy_into(out: np.ndarray, source: np.ndarray) -> None:
    for index in range(out.size):
        out[index] = source[index]


@inlined
def mark(sides: np.ndarray, run: np.ndarray, side: int) -> None:
    for entry in run:
        sides[row_of(entry)] = side


@step
def mark_by_runs(
    columns: Columns, layer: np.ndarray, bounds: np.ndarray, split: np.record, sides: np.ndarray
) -> None:
    """Mark the sides of a split found in a run."""
    near_side = LEFT if columns.run_kinds[split.run] == ASCENDING else RIGHT
    mark(sides, run_of(layer, bounds, 0), LEFT + RIGHT - near_side)
    mark(sides, run_of(layer, bounds, split.run)[: split.cut], near_side)
    last_run = columns.info[split.feature].end_run - 1
    if columns.run_kinds[last_run] == MISSING:
        mark(sides, run_of(layer, bounds, last_run), split.missing_side)


@step
def threshold_in_runs(
    columns: Columns, cells: Cells, layer: np.ndarray, bounds: np.ndarray, split: np.record
) -> float:
    """The category, or the midpoint between the node's values on either side of the cut."""
    column, kind = columns.info[split.feature], columns.run_kinds[split.run]
    run = run_of(layer, bounds, split.run)
    if kind == MISSING:
        return np.inf
    near = value_at(cells, run[split.cut - 1], split.feature)
    if kind == CATEGORY:
        return near
    n_unlisted = bounds[0, 1] - bounds[0, 0]
    for index in range(column.first_run, column.end_run):
        n_unlisted -= bounds[index, 1] - bounds[index, 0]
    if split.cut < run.size:
        far = value_at(cells, run[split.cut], split.feature)
    elif n_unlisted > 0:
        far = column.unlisted_value
    else:
        far = value_at(cells, layer[bounds[split.run + 1, 1] - 1], split.feature)
    below, above = (far, near) if kind == DESCENDING else (near, far)
    # Where bins merge values, cut between whole bins, as a histogram does.
    for index in range(column.first_bin, column.first_bin + column.n_bins):
        low, high = columns.bin_ranges[index, 0], columns.bin_ranges[index, 1]
        below = high if low <= below <= high else below
        above = low if low <= above <= high else above
    return midpoint(below, above)


@step
def partition(
    run: np.ndarray, out: np.ndarray, sides: np.ndarray, scratch: np.ndarray, has_ties: np.bool_
) -> int:
    """Write the left entries to `out` in order, then the right ones. Return how many went left.

    `out` may be `run` itself. Among ties, a flag passes on to the other side's next entry as well.
    """
    n_right = np.uint64(0)
    left_flag = right_flag = 0
    for index in range(run.size):
        if sides.size > CACHED_SIDES:
            prefetch(sides, row_of(run[np.uint64(min(index + LOOKAHEAD, run.size - 1))]))
        entry = run[index]
        side = signed(sides[row_of(entry)])
        left_entry, right_entry = entry | left_flag, entry | right_flag
        out[np.uint64(index) - n_right], scratch[n_right] = left_entry, right_entry
        if has_ties:
            left_flag = left_entry & (side * NEW_VALUE)
            right_flag = right_entry & (side * NEW_VALUE ^ NEW_VALUE)
        n_right += np.uint64(side)
    n_left = run.size - signed(n_right)
    copy_into(out[n_left:], scratch)
    return n_left


@inlined
def set_bounds(bounds: np.ndarray, slot: int, run: int, n_left: int, first_side: int) -> None:
    """Give one side of a divided run to the next slot, and leave the other in this one."""
    start, end = bounds[slot, run, 0], bounds[slot, run, 1]
    left, right = (slot + 1, slot) if first_side == LEFT else (slot, slot + 1)
    bounds[left, run, 0], bounds[left, run, 1] = start, start + n_left
    bounds[right, run, 0], bounds[right, run, 1] = start + n_left, end
