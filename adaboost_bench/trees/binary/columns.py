"""Sort the columns once per fit, since only the weights change between rounds.

A column becomes either *runs* of rows in order of value (see `entries`), which a node sweeps, or
a code per row, which a node gathers into a histogram. Both find the same split; each column gets
the form that is cheaper for it.
"""

from dataclasses import dataclass

import numpy as np

from adaboost_bench.trees.binary.binning import COLUMN, Costs, Layout, lay_out, new_layout
from adaboost_bench.trees.jit.bundles import Bundle
from adaboost_bench.trees.matrices import Cells, Matrix, dense_cells, sparse_cells
from adaboost_bench.trees.sorting import sort_dense, sort_sparse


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
        cells, n_cells, batches = dense_cells(X), X.size, sort_dense(X, threads)
    else:
        cells = sparse_cells(X)
        n_cells, batches = cells.values.size, iter([sort_sparse(cells, n_rows)])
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
