"""Turn sorted cells into bins, and the bins into runs or histogram codes."""

from typing import NamedTuple

import numpy as np

from adaboost_bench.trees.binary.entries import ASCENDING, CATEGORY, DESCENDING, MISSING, NEW_VALUE
from adaboost_bench.trees.jit.compiling import inlined, kernel, signed, step
from adaboost_bench.trees.sorting import SortedCells

MOST_HISTOGRAM_BINS = 2**16 - 1  # and one more for missing values

COLUMN = np.dtype(
    (
        np.record,
        [
            ("first_run", "i8"),
            ("end_run", "i8"),
            ("first_bin", "i8"),  # in bin_ranges, for a histogram or where a bin merges values
            ("n_bins", "i8"),
            ("code_column", "i8"),  # -1 for a column of runs
            ("first_code", "i8"),  # where its bins start in a node's histogram
            ("unlisted_value", "f8"),  # of the rows that are in none of its runs
            ("end_code", "i8"),
            ("has_missing", "i8"),
            ("is_nominal", "i8"),
        ],
    )
)
USED = np.dtype(
    (np.record, [("runs", "i8"), ("bins", "i8"), ("histogram_columns", "i8"), ("codes", "i8")])
)


class Costs(NamedTuple):
    """Rough times for one column of one tree, to choose its form by."""

    per_entry: float  # of a run
    per_row: float  # of a histogram
    per_bin: float
    most_codes: int  # in one node's histogram
    lanes: int  # a column takes a multiple of so many bins there


class Layout(NamedTuple):
    """The arrays of `columns.Columns` while they are filled, and scratch space for one column."""

    used: np.ndarray
    entries: np.ndarray
    run_starts: np.ndarray
    run_kinds: np.ndarray
    run_has_ties: np.ndarray
    codes: np.ndarray  # (n_features, n_rows), or no features if the data is sparse
    bin_ranges: np.ndarray
    bin_starts: np.ndarray


def new_layout(
    entries: np.ndarray,
    n_rows: int,
    n_values: np.ndarray,
    max_bins: int | None,
    costs: Costs,
    is_dense: bool,
) -> Layout:
    n_features = n_values.size
    most_runs = 1 + 3 * n_features + int(n_values.sum())
    most_bins = min(entries.size + n_features, n_features * (max_bins or 0) + costs.most_codes)
    layout = Layout(
        np.zeros(1, USED),
        entries,
        np.zeros(most_runs + 1, np.int64),
        np.zeros(most_runs, np.int64),
        np.zeros(most_runs, bool),
        np.empty((n_features if is_dense else 0, n_rows), np.uint16),
        np.empty((most_bins, 2)),
        np.empty(n_rows + 3, np.int64),
    )
    entries[:n_rows] = np.arange(n_rows)
    layout.run_starts[1] = n_rows
    layout.used["runs"] = 1
    return layout


@kernel
def lay_out(
    cells: SortedCells, info: np.ndarray, layout: Layout, max_bins: int, costs: Costs
) -> None:
    """Add these columns to the layout, and describe each in `info`."""
    n_rows, used = layout.codes.shape[1], layout.used[0]
    for index in range(cells.starts.size - 1):
        column = info[cells.first_feature + index]
        rows = cells.rows[cells.starts[index] : cells.starts[index + 1]]
        values = cells.values[cells.starts[index] : cells.starts[index + 1]]
        n_distinct = n_bins = find_distinct(values, layout.bin_starts)
        if n_distinct > max_bins and not column.is_nominal:
            n_bins = merge_bins(rows, n_rows, layout.bin_starts[: n_distinct + 1], max_bins)
        starts = layout.bin_starts[: n_bins + 1]
        unlisted = commonest_bin(rows, values, starts, layout.codes.shape[0] == 0)
        n_listed = rows.size - (starts[unlisted + 1] - starts[unlisted] if unlisted < n_bins else 0)

        column.first_run, column.code_column = used.runs, -1
        column.has_missing = starts[n_bins] < rows.size
        if column.is_nominal:
            for value in range(n_bins):
                add_run(layout, rows, starts[value : value + 2], signed(CATEGORY))
        elif (
            layout.codes.shape[0] > 0
            and 0 < n_bins <= min(MOST_HISTOGRAM_BINS, costs.most_codes - used.codes)
            and n_rows * costs.per_row + n_bins * costs.per_bin < n_listed * costs.per_entry
        ):
            column.code_column, column.first_code = used.histogram_columns, used.codes
            write_codes(layout.codes[column.code_column], rows, starts)
            used.histogram_columns += 1
            used.codes += -(-(n_bins + column.has_missing) // costs.lanes) * costs.lanes
            column.end_code = used.codes
        else:
            add_run(layout, rows, starts[: unlisted + 1], signed(ASCENDING))
            if unlisted < n_bins:
                column.unlisted_value = values[starts[unlisted]]
                add_run(layout, rows, starts[unlisted + 1 :], signed(DESCENDING))

        if column.code_column >= 0 or n_bins < n_distinct:
            column.first_bin, column.n_bins = used.bins, n_bins
            write_ranges(layout.bin_ranges[used.bins :], values, starts)
            used.bins += n_bins
        if column.code_column < 0:
            layout.bin_starts[n_bins + 1] = rows.size
            add_run(layout, rows, layout.bin_starts[n_bins : n_bins + 2], signed(MISSING))
        column.end_run = used.runs


@step
def find_distinct(values: np.ndarray, starts: np.ndarray) -> int:
    """Write where each distinct value starts, then where NaN does. Return how many there are."""
    n_known = values.size
    while n_known > 0 and np.isnan(values[n_known - 1]):
        n_known -= 1
    n_distinct, previous = 0, np.nan
    for index in range(n_known):
        starts[n_distinct] = index
        n_distinct += values[index] != previous
        previous = values[index]
    starts[n_distinct] = n_known
    return n_distinct


@inlined
def capped_count(rows: np.ndarray, n_rows: int, start: int, end: int, cap: float) -> float:
    """How many rows have this value, up to `cap`. Row -1 stands for all that are not listed."""
    return min(float(n_rows - rows.size + 1 if rows[start] < 0 else end - start), cap)


@step
def merge_bins(rows: np.ndarray, n_rows: int, starts: np.ndarray, max_bins: int) -> int:
    """Merge neighbouring values into at most `max_bins` bins of about equal size, in place.

    A very common value counts as one full bin and no more, which leaves the others to the rest.
    """
    cap, everything = n_rows / max_bins, 0.0
    for value in range(starts.size - 1):
        everything += capped_count(rows, n_rows, starts[value], starts[value + 1], cap)
    n_bins, below, bin_size, bin_end = 0, 0.0, everything / max_bins, 0.0
    for value in range(starts.size - 1):
        count = capped_count(rows, n_rows, starts[value], starts[value + 1], cap)
        if below + 0.5 * count >= bin_end:
            bin_end = (np.floor((below + 0.5 * count) / bin_size) + 1.0) * bin_size
            starts[n_bins] = starts[value]
            n_bins += 1
        below += count
    starts[n_bins] = starts[starts.size - 1]
    return n_bins


@step
def commonest_bin(rows: np.ndarray, values: np.ndarray, starts: np.ndarray, is_sparse: bool) -> int:
    """Choose the bin to leave out of the runs, or return the number of bins if none is worth it."""
    chosen, most = starts.size - 1, rows.size // 8
    for index in range(starts.size - 1):
        if is_sparse:
            if values[starts[index]] <= 0.0 <= values[starts[index + 1] - 1]:
                return index
        elif starts[index + 1] - starts[index] > most:
            chosen, most = index, starts[index + 1] - starts[index]
    return chosen


@step
def add_run(layout: Layout, rows: np.ndarray, starts: np.ndarray, kind: int) -> None:
    """Append the rows of these bins as one run, unless there are none."""
    n_bins, used = starts.size - 1, layout.used[0]
    end = layout.run_starts[used.runs]
    for index in range(n_bins):
        current = n_bins - 1 - index if kind == DESCENDING else index
        flag = NEW_VALUE
        for cell in range(starts[current], starts[current + 1]):
            if rows[cell] >= 0:
                layout.entries[end] = rows[cell] | flag
                end, flag = end + 1, 0
    if end > layout.run_starts[used.runs]:
        layout.run_kinds[used.runs] = kind
        layout.run_has_ties[used.runs] = n_bins > 1 and starts[n_bins] - starts[0] > n_bins
        used.runs += 1
        layout.run_starts[used.runs] = end


@step
def write_codes(codes: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> None:
    for code in range(starts.size):
        end = starts[code + 1] if code + 1 < starts.size else rows.size
        for row in rows[starts[code] : end]:
            codes[row] = code


@step
def write_ranges(ranges: np.ndarray, values: np.ndarray, starts: np.ndarray) -> None:
    for index in range(starts.size - 1):
        ranges[index, 0] = values[starts[index]]
        ranges[index, 1] = values[starts[index + 1] - 1]
