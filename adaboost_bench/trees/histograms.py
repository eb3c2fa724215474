"""Gather a node's rows into bins, for the columns with few values.

A histogram is one flat array: bin after bin, `width` sums each, and column after column.
`binned` lists columns in order, a row each: feature, column of the codes, first bin, end.
"""

import numpy as np

from adaboost_bench.trees.compiling import inlined, signed, step
from adaboost_bench.trees.criteria import (
    MANY_CLASSES,
    add_lanes,
    add_signed,
    clear,
    weight_of,
)
from adaboost_bench.trees.entries import NEW_VALUE
from adaboost_bench.trees.lanes import add_pair

# So many numbers of a histogram stay in the processor's cache while rows are added to them.
CACHED_NUMBERS = 2**15


@step
def build_histogram(
    criterion: int,
    table: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    binned: np.ndarray,
    histogram: np.ndarray,
    width: int,
) -> None:
    first = 0
    while first < binned.shape[0]:
        end = first + 1
        while (
            end < binned.shape[0] and (binned[end, 3] - binned[first, 2]) * width < CACHED_NUMBERS
        ):
            end += 1
        if criterion > MANY_CLASSES:
            add_vectors(table, rows, codes, binned[first:end], histogram)
        else:
            # Filling the few columns in between costs less than looking up which to skip.
            clear(histogram[binned[first, 2] * width : binned[end - 1, 3] * width])
            columns = signed(binned[first, 1]), signed(binned[end - 1, 1]) + 1
            add_classes(table, rows, codes, columns, histogram, width)
        first = end


@step
def add_classes(
    table: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    columns: tuple[int, int],
    histogram: np.ndarray,
    width: int,
) -> None:
    first, end = np.uint64(columns[0]), np.uint64(columns[1])
    if width == 2:
        for row in rows:
            weight_0, weight_1 = table[row, 0], table[row, 1]
            for column in range(first, end):
                add_pair(histogram, 2 * codes[row, column], weight_0, weight_1)
        return
    for row in rows:
        weight, row_class = table[row, 0], np.uint32(table[row, 1])
        for column in range(first, end):
            histogram[codes[row, column] * np.uint32(width) + row_class] += weight


@step
def add_vectors(
    table: np.ndarray, rows: np.ndarray, codes: np.ndarray, some: np.ndarray, histogram: np.ndarray
) -> None:
    width = table.shape[1]
    for column in range(some.shape[0]):
        clear(histogram[some[column, 2] * width : some[column, 3] * width])
    for row in rows:
        for column in range(some.shape[0]):
            add_lanes(histogram, codes[row, some[column, 1]] * width, table[row])


@step
def add_histogram(
    histogram: np.ndarray, sign: float, other: np.ndarray, binned: np.ndarray, width: int
) -> None:
    """Add or subtract another, neighbouring columns in one go."""
    first = 0
    for last in range(binned.shape[0]):
        if last + 1 == binned.shape[0] or binned[last + 1, 2] != binned[last, 3]:
            start, end = binned[first, 2] * width, binned[last, 3] * width
            add_signed(histogram[start:end], sign, other[start:end])
            first = last + 1


@inlined
def occupied_bins(criterion: int, bins: np.ndarray, run: np.ndarray) -> int:
    """List the bins that hold any row as a run, and return its length."""
    n_occupied = np.uint64(0)
    if criterion == MANY_CLASSES:
        for index in range(bins.shape[0]):
            run[n_occupied] = index | NEW_VALUE
            n_occupied += np.uint64(weight_of(bins[index]) > 0.0)
    else:
        # Both classes' weights; or a label's D Y and its D, which is the larger.
        half = np.uint64(bins.shape[1] // 2)
        for index in range(bins.shape[0]):
            run[n_occupied] = index | NEW_VALUE
            n_occupied += np.uint64(max(bins[index, 0], bins[index, half]) > 0.0)
    return signed(n_occupied)
