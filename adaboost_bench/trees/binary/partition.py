"""Carry out a split: find its threshold, give each row its side, and divide the segments."""

import numpy as np

from adaboost_bench.trees.binary.columns.prepared import Columns
from adaboost_bench.trees.binary.columns.sorted_index import (
    ASCENDING,
    CATEGORY,
    DESCENDING,
    MISSING,
    NEW_VALUE,
    row_of,
)
from adaboost_bench.trees.binary.workspace import LEFT, RIGHT, Workspace, segment_of
from adaboost_bench.trees.jit.compiling import inlined, signed, subroutine
from adaboost_bench.trees.jit.simd import prefetch
from adaboost_bench.trees.matrices import CellLookup, cell_at, midpoint

# The sides of more rows than this leave the processor's cache, so they are prefetched.
CACHED_SIDES, ENTRIES_AHEAD = 2**18, 32


@subroutine
def value_at(cells: CellLookup, entry: int, feature: int) -> float:
    return cell_at(cells, signed(row_of(entry)), feature)


@subroutine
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
        # In unsigned arithmetic a bin on the left is very distant, so one comparison does.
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
def mark(sides: np.ndarray, segment: np.ndarray, side: int) -> None:
    for entry in segment:
        sides[row_of(entry)] = side


@subroutine
def mark_by_segments(
    columns: Columns, buffer: np.ndarray, bounds: np.ndarray, split: np.record, sides: np.ndarray
) -> None:
    """Mark the sides of a split found in a segment."""
    prefix_side = LEFT if columns.segment_kinds[split.segment] == ASCENDING else RIGHT
    mark(sides, segment_of(buffer, bounds, 0), LEFT + RIGHT - prefix_side)
    mark(sides, segment_of(buffer, bounds, split.segment)[: split.cut], prefix_side)
    last_segment = columns.info[split.feature].end_segment - 1
    if columns.segment_kinds[last_segment] == MISSING:
        mark(sides, segment_of(buffer, bounds, last_segment), split.missing_side)


@subroutine
def threshold_in_segments(
    columns: Columns, cells: CellLookup, buffer: np.ndarray, bounds: np.ndarray, split: np.record
) -> float:
    """The category, or the midpoint between the node's values on either side of the cut."""
    column, kind = columns.info[split.feature], columns.segment_kinds[split.segment]
    segment = segment_of(buffer, bounds, split.segment)
    if kind == MISSING:
        return np.inf
    prefix = value_at(cells, segment[split.cut - 1], split.feature)
    if kind == CATEGORY:
        return prefix
    n_unlisted = bounds[0, 1] - bounds[0, 0]
    for index in range(column.first_segment, column.end_segment):
        n_unlisted -= bounds[index, 1] - bounds[index, 0]
    if split.cut < segment.size:
        rest = value_at(cells, segment[split.cut], split.feature)
    elif n_unlisted > 0:
        rest = column.unlisted_value
    else:
        rest = value_at(cells, buffer[bounds[split.segment + 1, 1] - 1], split.feature)
    below, above = (rest, prefix) if kind == DESCENDING else (prefix, rest)
    # Where bins merge values, cut between whole bins, as a histogram does.
    for index in range(column.first_bin, column.first_bin + column.n_bins):
        low, high = columns.bin_ranges[index, 0], columns.bin_ranges[index, 1]
        below = high if low <= below <= high else below
        above = low if low <= above <= high else above
    return midpoint(below, above)


@subroutine
def partition(
    segment: np.ndarray, out: np.ndarray, sides: np.ndarray, scratch: np.ndarray, has_ties: np.bool_
) -> int:
    """Write the left entries to `out` in order, then the right ones. Return the left count.

    `out` may be `segment` itself. If values tie, an entry's NEW_VALUE flag is also given to the
    next entry of the other side.
    """
    n_right = np.uint64(0)
    left_flag = right_flag = 0
    for index in range(segment.size):
        if sides.size > CACHED_SIDES:
            prefetch(
                sides, row_of(segment[np.uint64(min(index + ENTRIES_AHEAD, segment.size - 1))])
            )
        entry = segment[index]
        side = signed(sides[row_of(entry)])
        left_entry, right_entry = entry | left_flag, entry | right_flag
        out[np.uint64(index) - n_right], scratch[n_right] = left_entry, right_entry
        if has_ties:
            left_flag = left_entry & (side * NEW_VALUE)
            right_flag = right_entry & (side * NEW_VALUE ^ NEW_VALUE)
        n_right += np.uint64(side)
    n_left = segment.size - signed(n_right)
    copy_into(out[n_left:], scratch)
    return n_left


@inlined
def set_bounds(bounds: np.ndarray, frame: int, segment: int, n_left: int, first_side: int) -> None:
    """Give one side of a divided segment to the next frame, and leave the other in this one."""
    start, end = bounds[frame, segment, 0], bounds[frame, segment, 1]
    left, right = (frame + 1, frame) if first_side == LEFT else (frame, frame + 1)
    bounds[left, segment, 0], bounds[left, segment, 1] = start, start + n_left
    bounds[right, segment, 0], bounds[right, segment, 1] = start + n_left, end
