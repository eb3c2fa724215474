"""Reduce columns of numbers to one byte a cell. Bin 0 is for missing values."""

import numpy as np

from adaboost_bench.trees.jit.compiling import kernel
from adaboost_bench.trees.leafwise.histograms import u64
from adaboost_bench.trees.matrices import midpoint, read_only

MOST_BINS = 256
# Quantiles of more rows than this are no better.
MOST_SORTED_ROWS = 2**15


def find_edges(columns: np.ndarray, n_bins: int = MOST_BINS) -> np.ndarray:
    """Place the edges of bins with about equally many rows, midway between neighbouring values.

    columns : (n_columns, n_rows) float64.

    Returns (n_columns, 255), ascending and padded with infinity. A value's bin is the number
    of edges below it. The first edge is minus infinity, so that only a missing value has none.
    """
    stride = -(-columns.shape[1] // MOST_SORTED_ROWS)
    edges = np.full((len(columns), MOST_BINS - 1), np.inf)
    ordered = np.array(columns[:, ::stride], float, order="C")
    ordered.sort(axis=1)
    write_edges(ordered, n_bins - 1, edges)
    return edges


def count_bins(edges: np.ndarray) -> np.ndarray:
    return np.count_nonzero(edges < np.inf, axis=1) + 1


def to_bins(columns: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The (n_columns, n_rows) uint8 bins."""
    bins = np.zeros(columns.shape, np.uint8)
    write_bins(read_only(columns, float), read_only(edges), bins)
    return bins


@kernel
def write_edges(ordered: np.ndarray, most_edges: int, edges: np.ndarray) -> None:
    for column in range(len(ordered)):
        values, n_known, n_distinct = ordered[column], ordered.shape[1], 1
        while n_known and np.isnan(values[n_known - 1]):
            n_known -= 1
        for row in range(1, n_known):
            n_distinct += values[row] > values[row - 1]
        edges[column, 0], n_edges, start = -np.inf, 1, 0
        for row in range(1, n_known):
            below, above = values[row - 1], values[row]
            if above > below:
                n_distinct, n_free = n_distinct - 1, most_edges - n_edges
                is_full = (row - start) * (n_free + 1) >= n_known - start
                if n_free and (is_full or n_distinct <= n_free):
                    edges[column, n_edges] = midpoint(below, above)
                    n_edges, start = n_edges + 1, row


@kernel
def write_bins(columns: np.ndarray, edges: np.ndarray, bins: np.ndarray) -> None:
    """Search by quarters. With halves the compiler would branch, and guess wrong half the time."""
    for column in range(len(columns)):
        values, own, found = columns[column], edges[column], bins[column]
        longest = MOST_BINS // 4
        while longest > 1 and own[longest - 1] == np.inf:
            longest //= 4
        for row in range(values.size):
            value, place, jump = values[row], u64(0), u64(longest)
            while jump:
                at = place + jump - u64(1)
                n_below = u64(value > own[at]) + u64(value > own[at + jump])
                place += jump * (n_below + u64(value > own[at + jump + jump]))
                jump >>= u64(2)
            found[row] = place
