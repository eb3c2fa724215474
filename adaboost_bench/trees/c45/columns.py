"""Order each column once, for every tree that is grown on the same rows."""

import numpy as np

from adaboost_bench.trees.c45.arrays import record, unsigned
from adaboost_bench.trees.jit.compiling import kernel
from adaboost_bench.trees.matrices import dense_cells
from adaboost_bench.trees.sorting import sort_dense

#: Beyond this many values, scanning a histogram at every node costs more than a sorted list.
MAX_BINS = 128

COLUMN = record(
    feature=np.int64,
    n_values=np.int64,  # 0 for a numeric column
    has_missing=np.bool_,
    is_binned=np.bool_,
    slot=np.int64,  # its place among the binned columns, or among the sorted ones
    first_bin=np.int64,
    n_bins=np.int64,  # of known values; a bin for the missing ones follows
)


class Columns:
    """The training columns: binned by value if they have few values, otherwise sorted.

    layout : (n_features,) COLUMN.
    bin_values : the value of each bin, column after column, ascending with NaN last.
    codes : (n_rows, n_binned) uint32, each cell's place in `bin_values`.
    orders : for each sorted column, the rows by ascending value with NaN last, as uint32.
    """

    def __init__(self, X: np.ndarray, n_values: np.ndarray, n_classes: int) -> None:
        self.X, self.cells = X, dense_cells(X)
        self.orders: list[np.ndarray] = []
        # Histograms then never take more memory than the columns they stand for.
        distinct = np.empty(min(MAX_BINS, len(X) // n_classes))
        codes: list[np.ndarray] = []
        layout, bin_values, n_bins = [], [np.empty(0)], 0
        columns = (
            column
            for batch in sort_dense(X, threads=1)
            for column in zip(
                batch.rows.reshape(-1, len(X)), batch.values.reshape(-1, len(X)), strict=True
            )
        )
        for feature, (order, values) in enumerate(columns):
            has_missing, own_codes = bool(np.isnan(values[-1])), np.empty(len(X), np.uint8)
            if n_distinct := _number_values(order, values, distinct, own_codes):
                place = (True, len(codes), n_bins, n_distinct - has_missing)
                bin_values.append(distinct[:n_distinct].copy())
                codes.append(own_codes)
                n_bins += n_distinct
            else:
                place = (False, len(self.orders), 0, 0)
                self.orders.append(order.astype(np.uint32))
            layout.append((feature, n_values[feature], has_missing, *place))
        self.layout = np.array(layout, COLUMN)
        self.bin_values = np.concatenate(bin_values)
        first_bins = self.layout["first_bin"][self.layout["is_binned"]].astype(np.uint32)
        self.codes = np.add(np.array(codes, np.uint8).reshape(-1, len(X)).T, first_bins, order="C")

    def ascending(self, feature: int, rows: np.ndarray) -> np.ndarray:
        """Return the values that these distinct rows have in a column, ascending with NaN last."""
        if rows.size < len(self.X):
            return np.sort(self.X[rows, feature])
        column = self.layout[feature]
        if column["is_binned"]:
            return self.bin_values[column["first_bin"] :][: column["n_bins"]]
        return self.X[:, feature][self.orders[column["slot"]]]


@kernel
def _number_values(
    order: np.ndarray, values: np.ndarray, distinct: np.ndarray, codes: np.ndarray
) -> int:
    """List a sorted column's values, code its rows, and return the count; 0 if they do not fit."""
    n_distinct, previous = 0, 0.0
    for place in range(values.size):
        if n_distinct == 0 or (values[place] != previous and not np.isnan(previous)):
            if n_distinct == distinct.size:
                return 0
            previous = distinct[n_distinct] = values[place]
            n_distinct += 1
        codes[unsigned(order[place])] = n_distinct - 1
    return n_distinct
