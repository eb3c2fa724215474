"""How relevant a tree is to a row, by which AdaBoost.MDS (Jiang and Ma) picks its voters.

    relevance(x, tree) = sum_j w_j F_j / (m sum_j w_j)

j runs over the inner nodes, w_j is the number of levels from node j to the tree's lowest, and F_j
counts those of the m training rows that equal x in the column that node j tests. The paper defines
w and F; the formula that joins them and the bins for numbers are our reconstruction.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from adaboost_bench.trees.arrays import has_layout, record, unsigned
from adaboost_bench.trees.c45.branching import branch_of
from adaboost_bench.trees.c45.tree import C45Tree
from adaboost_bench.trees.jit.compiling import inlined, kernel
from adaboost_bench.trees.matrices import read_only

#: Numbers are equal if they share one of this many equal-width bins of the training range.
N_BINS = 10

_SCALE = record(
    feature=np.uint32, n_values=np.int64, first_value=np.int64, low=np.float64, high=np.float64
)


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """How many training rows have each value of each column, class by class.

    n_values : (n_features,) int64, 0 for a numeric column, whose values are its bins.
    low, high : (n_features,) float64, the training range.
    counts : (all columns' values, n_classes) int64, column after column.
    class_sizes : (n_classes,) int64.
    """

    n_values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    counts: np.ndarray
    class_sizes: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, n_values: np.ndarray, classes: np.ndarray, n_classes: int) -> Self:
        X, n_values = read_only(X, float), np.array(n_values, np.int64)
        low, high = np.nan_to_num(np.fmin.reduce(X)), np.nan_to_num(np.fmax.reduce(X))
        counts = np.zeros((_sizes(n_values).sum(), n_classes), np.int64)
        counted = cls(n_values, low, high, counts, np.bincount(classes, minlength=n_classes))
        _count(X, counted._scales, read_only(classes, np.int64), counts)
        return counted

    def check(self, n_features: int, n_values: np.ndarray, n_classes: int) -> None:
        """Raise ValueError unless the arrays are counts over such columns and classes."""
        if not (
            has_layout(self.n_values, np.int64, n_features)
            and np.array_equal(self.n_values, n_values)
            and ((self.n_values >= 0) & (self.n_values <= np.size(self.counts))).all()
            and has_layout(self.low, np.float64, n_features)
            and has_layout(self.high, np.float64, n_features)
            and has_layout(self.counts, np.int64, _sizes(self.n_values).sum(), n_classes)
            and has_layout(self.class_sizes, np.int64, n_classes)
        ):
            raise ValueError("The value counts have the wrong shapes or types.")
        if not (np.isfinite([self.low, self.high]).all() and (self.low <= self.high).all()):
            raise ValueError("The value counts have a range that is reversed or not finite.")
        if ((self.counts < 0) | (self.counts > self.class_sizes)).any():
            raise ValueError("The value counts are negative or exceed the number of rows.")

    @cached_property
    def _scales(self) -> np.ndarray:
        scales, sizes = np.zeros(self.n_values.size, _SCALE), _sizes(self.n_values)
        scales["feature"], scales["n_values"] = np.arange(scales.size), self.n_values
        scales["first_value"] = sizes.cumsum() - sizes
        scales["low"], scales["high"] = self.low, self.high
        return scales

    @cached_property
    def _table(self) -> np.ndarray:
        """By class and then all classes: each value's count, 0 for a missing one, and the rows."""
        by_class = np.vstack([self.counts, np.zeros_like(self.class_sizes), self.class_sizes]).T
        return read_only(np.vstack([by_class, by_class.sum(axis=0)]), float)


def attribute_weights(tree: C45Tree, n_features: int) -> np.ndarray:
    """Return the sum of w_j over the nodes that test each column, as whole float64 numbers."""
    inner = tree.n_children > 0
    node_weights = tree.depth + 1 - tree.node_depths[inner]
    return np.bincount(tree.feature[inner], node_weights, n_features).astype(np.float64)


def relevance(
    counts: ValueCounts, weights: np.ndarray, X: np.ndarray, predicted: np.ndarray | None = None
) -> np.ndarray:
    """Return (n_rows, n_trees) relevances in [0, 1]; 0 for a tree that tests nothing.

    weights : (n_trees, n_features), each tree's `attribute_weights`.
    predicted : (n_rows, n_trees) classes, to count only training rows of the class that a tree
        predicts; or None, to count all rows.
    """
    is_tested = weights.any(axis=0)
    scales, weights = counts._scales[is_tested], weights[:, is_tested]
    trees, places = np.nonzero(weights)
    found = np.empty((len(X), len(weights)))
    _relevance(
        read_only(X, float),
        scales,
        counts._table,
        trees.searchsorted(np.arange(len(weights) + 1)),
        places.astype(np.uint32),
        read_only(weights[trees, places], float),
        read_only(np.empty((0, 0)) if predicted is None else predicted, np.int64),
        np.empty(scales.size, np.uint64),
        found,
    )
    return found


def select_top(relevance: np.ndarray, n_selected: int) -> np.ndarray:
    """Mark the n_selected most relevant trees of each row. Ties go to the earlier tree."""
    selected = np.full(relevance.shape, n_selected > 0)
    if 0 < n_selected < relevance.shape[1]:
        relevance = read_only(relevance, float)
        least = np.sort(relevance, axis=1)[:, -n_selected]
        _select(relevance, read_only(least, float), int(n_selected), selected)
    return selected


def _sizes(n_values: np.ndarray) -> np.ndarray:
    return np.where(n_values > 0, n_values, N_BINS)


@inlined
def _locate(X: np.ndarray, row: int, scales: np.ndarray, place: int, missing: int) -> int:
    """Return the row of `counts` that a cell falls in, or `missing`."""
    scale = scales[place]
    value = X[row, scale.feature]
    if scale.n_values:
        index = branch_of(value, np.nan, scale.n_values)
        return scale.first_value + index if index < scale.n_values else missing
    if np.isnan(value):
        return missing
    width = scale.high - scale.low
    position = (value - scale.low) / width * N_BINS if width > 0 else 0.0
    return scale.first_value + int(min(position, N_BINS - 1.0) if position > 0 else 0.0)


@kernel
def _count(X: np.ndarray, scales: np.ndarray, classes: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(X)):
        for place in range(scales.size):
            value = _locate(X, row, scales, place, len(counts))
            if value < len(counts):
                counts[value, classes[row]] += 1


@kernel
def _relevance(
    X: np.ndarray,
    scales: np.ndarray,
    table: np.ndarray,
    tree_starts: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    predicted: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
) -> None:
    """Tree t has weights[i] on scales[places[i]], for i from tree_starts[t] to the next start."""
    all_classes, missing, n_rows = len(table) - 1, table.shape[1] - 2, table.shape[1] - 1
    for row in range(len(X)):
        for place in range(scales.size):
            values[place] = _locate(X, row, scales, place, missing)
        for tree in range(found.shape[1]):
            counts = table[unsigned(predicted[row, tree] if predicted.size else all_classes)]
            matches = total = 0.0
            for term in range(tree_starts[tree], tree_starts[tree + 1]):
                weight = weights[unsigned(term)]
                matches += weight * counts[values[places[unsigned(term)]]]
                total += weight
            # Whole numbers until this one division, so equal relevances tie exactly.
            found[row, tree] = matches / (total * counts[n_rows]) if matches else 0.0


@kernel
def _select(
    relevance: np.ndarray, least: np.ndarray, n_selected: int, selected: np.ndarray
) -> None:
    for row in range(len(relevance)):
        n_ties = n_selected
        for tree in range(relevance.shape[1]):
            n_ties -= relevance[row, tree] > least[row]
        for tree in range(relevance.shape[1]):
            is_tie = relevance[row, tree] == least[row]
            selected[row, tree] = (relevance[row, tree] > least[row]) | (is_tie & (n_ties > 0))
            n_ties -= is_tie
