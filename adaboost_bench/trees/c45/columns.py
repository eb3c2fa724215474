"""Order each column once, for every tree that is grown on the same rows."""

import numpy as np

from adaboost_bench.trees.c45.arrays import read_only, record, unsigned
from adaboost_bench.trees.compiling import kernel
from adaboost_bench.trees.sorting import sort_each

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

    X : (n_rows, n_features), in which every undeclared nominal value has become NaN.
    layout : (n_features,) COLUMN.
    bin_values : the value of each bin, column after column, ascending with NaN last.
    codes : (n_rows, n_binned) uint32, each cell's place in `bin_values`.
    orders : (n_sorted, n_rows) uint32, the rows by ascending value with NaN last.
    """

    def __init__(self, X: np.ndarray, n_values: np.ndarray, n_classes: int) -> None:
        self.X = read_only(X)
        self._own_X: np.ndarray | None = None
        n_rows, n_features = self.X.shape
        # Histograms then never take more memory than the columns they stand for.
        max_bins = min(MAX_BINS, n_rows // n_classes)
        # Only the rows that get used are ever touched, and so take memory.
        codes = np.empty((n_features, n_rows), np.uint8)
        orders = np.empty((n_features, n_rows), np.uint32)
        layout, bin_values = [], [np.empty(0)]
        n_binned = n_sorted = n_bins = 0
        for feature, n_declared in enumerate(n_values.tolist()):
            column, values = self._read(feature, n_declared)
            has_missing = bool(np.isnan(values[-1]))
            if values.size <= max_bins:
                _find_bins(column, values, codes[n_binned])
                place = (True, n_binned, n_bins, values.size - has_missing)
                bin_values.append(values)
                n_binned, n_bins = n_binned + 1, n_bins + values.size
            else:
                orders[n_sorted] = sort_each(column, np.array([0, n_rows]))[0]
                place = (False, n_sorted, 0, 0)
                n_sorted += 1
            layout.append((feature, n_declared, has_missing, *place))
        self.layout = np.array(layout, COLUMN)
        self.bin_values = np.concatenate(bin_values)
        first_bins = self.layout["first_bin"][self.layout["is_binned"]].astype(np.uint32)
        self.codes = np.add(codes[:n_binned].T, first_bins, order="C")
        self.orders = orders[:n_sorted]

    def _read(self, feature: int, n_declared: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a copy of a column, and its distinct values."""
        column = self.X[:, feature].copy()
        values = np.unique(column)
        if n_declared:
            undeclared = values[(values < 0) | (values >= n_declared) | (np.floor(values) < values)]
            if undeclared.size:
                column[np.isin(column, undeclared)] = np.nan
                values = np.unique(column)
                if self._own_X is None:
                    self._own_X = self.X.copy()
                    self.X = read_only(self._own_X)
                self._own_X[:, feature] = column
        return column, values

    def ascending(self, feature: int, rows: np.ndarray) -> np.ndarray:
        """Return the values that these distinct rows have in a column, ascending with NaN last."""
        if rows.size < len(self.X):
            return np.sort(self.X[rows, feature])
        column = self.layout[feature]
        if column["is_binned"]:
            return self.bin_values[column["first_bin"] :][: column["n_bins"]]
        return self.X[:, feature][self.orders[column["slot"]]]


@kernel
def _find_bins(column: np.ndarray, values: np.ndarray, codes: np.ndarray) -> None:
    """Binary search without branches, several times faster than `np.searchsorted` on few values."""
    for row in range(column.size):
        low, n_left = 0, values.size
        while n_left > 1:
            half = n_left >> 1
            low += half * (values[unsigned(low + half)] <= column[row])
            n_left -= half
        codes[row] = values.size - 1 if np.isnan(column[row]) else low
