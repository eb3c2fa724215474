"""Sort the columns once per fit, since only the weights change between rounds.

A column becomes either *runs* of rows in order of value (see `entries`), which a node sweeps, or
a code per row, which a node gathers into a histogram. Both find the same split; each column gets
the form that is cheaper for it.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from adaboost_bench.trees.bundles import Bundle
from adaboost_bench.trees.layout import COLUMN, Costs, Layout, SortedCells, lay_out, new_layout
from adaboost_bench.trees.matrices import Matrix
from adaboost_bench.trees.sorting import sort_each

# Sorting this many cells at a time bounds the memory, and spares small data a call per column.
CELLS_PER_BATCH = 2**17


@dataclass(frozen=True, eq=False)
class Cells(Bundle):
    """The data, for looking up a threshold: dense with its strides, or in CSC form."""

    values: np.ndarray
    steps: np.ndarray  # if dense, from row to row and from column to column
    rows: np.ndarray  # empty if dense
    starts: np.ndarray


@dataclass(frozen=True, eq=False)
class Columns(Bundle):
    """The prepared columns.

    info : (n_features,) of `layout.COLUMN`.
    layers : (n_layers, n_entries) uint32. Layer 0 holds all runs, the first being the list of all
        rows. A node's part of each run is a stretch of one of the layers.
    run_starts : (n_runs + 1,) where each run starts in a layer.
    run_kinds : (n_runs,) `entries.ASCENDING` and its kin.
    run_has_ties : (n_runs,) whether a run has several values, and one of them more than once.
    codes : (n_rows, n_histogram_columns) uint32, each row's bin, counted across all these
        columns. Missing values have the bin after a column's last.
    codes_by_column : (n_histogram_columns, n_rows) uint16, the same counted within each column.
    bin_ranges : (n_bins, 2) the least and the greatest value in each bin.
    """

    info: np.ndarray
    layers: np.ndarray
    run_starts: np.ndarray
    run_kinds: np.ndarray
    run_has_ties: np.ndarray
    codes: np.ndarray
    codes_by_column: np.ndarray
    bin_ranges: np.ndarray


def prepare(
    X: Matrix, n_values: np.ndarray, max_bins: int | None, costs: Costs, n_layers: int, threads: int
) -> tuple[Columns, Cells]:
    """Prepare float64 features. `n_values` is 0 for a numeric column, and only those are binned."""
    n_rows, n_features = X.shape
    if isinstance(X, np.ndarray):
        cells, n_cells, batches = _dense_cells(X), X.size, _sort_dense(X, threads)
    else:
        cells = _sparse_cells(X)
        n_cells, batches = cells.values.size, iter([_sort_sparse(cells, n_rows)])
    entries = np.empty(n_rows + n_cells, np.uint32)
    info = np.zeros(n_features, COLUMN)
    info["is_nominal"] = n_values > 0
    layout = new_layout(entries, n_rows, n_values, max_bins, costs, cells.starts.size == 0)
    for batch in batches:
        lay_out(batch, info, layout, max_bins or n_rows, costs)
    return _finish(info, n_layers, layout), cells


def _finish(info: np.ndarray, n_layers: int, layout: Layout) -> Columns:
    used = layout.used[0]
    layers = np.empty((n_layers, layout.run_starts[used["runs"]]), np.uint32)
    layers[0] = layout.entries[: layers.shape[1]]
    first_codes = info["first_code"][info["code_column"] >= 0].astype(np.uint32)
    return Columns(
        info,
        layers,
        layout.run_starts[: used["runs"] + 1].copy(),
        layout.run_kinds[: used["runs"]].copy(),
        layout.run_has_ties[: used["runs"]].copy(),
        np.add(layout.codes[: first_codes.size].T, first_codes, order="C"),
        layout.codes[: first_codes.size],
        layout.bin_ranges[: used["bins"]].copy(),
    )


def _dense_cells(X: np.ndarray) -> Cells:
    steps = (1, X.shape[0]) if X.flags.f_contiguous else (X.shape[1], 1)
    none = np.empty(0, np.int64)
    return Cells(X.ravel("A"), np.array(steps, np.int64), none, none)


def _sparse_cells(X: sparse.csr_array) -> Cells:
    by_column = X.tocsc(copy=True)
    by_column.sum_duplicates()
    by_column.eliminate_zeros()
    rows, starts = by_column.indices.astype(np.int64), by_column.indptr.astype(np.int64)
    return Cells(by_column.data, np.zeros(2, np.int64), rows, starts)


def _sort_dense(X: np.ndarray, threads: int) -> Iterator[SortedCells]:
    width = max(1, CELLS_PER_BATCH // len(X))
    firsts = range(0, X.shape[1], width)
    sort = partial(_sort_batch, X, width)
    if threads == 1:
        yield from map(sort, firsts)
        return
    # Threads sort ahead of the caller, but by so little that the memory stays bounded.
    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(sort, first) for first in firsts[:threads])
        for first in firsts[threads:]:
            ahead.append(pool.submit(sort, first))
            yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)


def _sort_batch(X: np.ndarray, width: int, first: int) -> SortedCells:
    by_column = X[:, first : first + width].T.copy()
    starts = np.arange(len(by_column) + 1) * len(X)
    return SortedCells(first, starts, *sort_each(by_column.ravel(), starts))


def _sort_sparse(cells: Cells, n_rows: int) -> SortedCells:
    """Sort the stored cells. One more, with row -1, stands for all the zeros of its column."""
    has_zeros = np.diff(cells.starts) < n_rows
    places, starts = cells.starts[:-1][has_zeros], cells.starts + np.append(0, has_zeros.cumsum())
    order, values = sort_each(np.insert(cells.values, places, 0.0), starts)
    order += starts[:-1].repeat(np.diff(starts))
    return SortedCells(0, starts, np.insert(cells.rows, places, -1).take(order), values)
