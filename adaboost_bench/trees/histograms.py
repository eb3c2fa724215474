"""Gather a node's rows into bins, for the columns with few values."""

import numpy as np

from adaboost_bench.trees.compiling import inlined, signed, step, view
from adaboost_bench.trees.criteria import MANY_CLASSES, TWO_CLASSES, add_lanes, clear, weight_of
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
) -> None:
    """Fill some columns' bins.

    binned : (n_columns, 4) uint32: feature, column of `codes`, first slot and end slot.
    """
    at_once = max(1, CACHED_NUMBERS // (256 * histogram.shape[1]))
    for first in range(0, binned.shape[0], at_once):
        some = binned[first : first + at_once]
        for column in range(some.shape[0]):
            clear(numbers_of(histogram, some[column]))
        if criterion == TWO_CLASSES:
            add_two_classes(table, rows, codes, some, histogram)
        elif criterion == MANY_CLASSES:
            add_many_classes(table, rows, codes, some, histogram)
        else:
            add_vectors(table, rows, codes, some, histogram)


@view
def numbers_of(histogram: np.ndarray, column: np.ndarray) -> np.ndarray:
    bins = histogram[column[2] : column[3]]
    return bins.reshape(bins.size)


@step
def add_two_classes(
    table: np.ndarray, rows: np.ndarray, codes: np.ndarray, some: np.ndarray, histogram: np.ndarray
) -> None:
    for row in rows:
        first, second, row_codes = table[row, 0], table[row, 1], codes[row]
        for column in range(some.shape[0]):
            add_pair(histogram[some[column, 2] + row_codes[some[column, 1]]], first, second)


@step
def add_many_classes(
    table: np.ndarray, rows: np.ndarray, codes: np.ndarray, some: np.ndarray, histogram: np.ndarray
) -> None:
    for row in rows:
        weight, row_class, row_codes = table[row, 0], np.uint32(table[row, 1]), codes[row]
        for column in range(some.shape[0]):
            histogram[some[column, 2] + row_codes[some[column, 1]], row_class] += weight


@step
def add_vectors(
    table: np.ndarray, rows: np.ndarray, codes: np.ndarray, some: np.ndarray, histogram: np.ndarray
) -> None:
    for row in rows:
        for column in range(some.shape[0]):
            add_lanes(histogram[some[column, 2] + codes[row, some[column, 1]]], table[row])


@step
def subtract_histogram(parent: np.ndarray, child: np.ndarray, binned: np.ndarray) -> None:
    """Turn the parent's histogram into the other child's."""
    for column in range(binned.shape[0]):
        whole, part = numbers_of(parent, binned[column]), numbers_of(child, binned[column])
        for index in range(whole.size):
            whole[index] -= part[index]


@inlined
def occupied_bins(criterion: int, bins: np.ndarray, run: np.ndarray) -> int:
    """List the bins that hold any row as a run, and return its length."""
    n_occupied = np.uint64(0)
    for index in range(bins.shape[0]):
        if criterion == TWO_CLASSES:
            weight = bins[index, 0] + bins[index, 1]
        elif criterion == MANY_CLASSES:
            weight = weight_of(bins[index])
        else:
            weight = bins[index, bins.shape[1] // 2]
        run[n_occupied] = index | NEW_VALUE
        n_occupied += np.uint64(weight > 0.0)
    return signed(n_occupied)
