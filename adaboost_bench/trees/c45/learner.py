"""Fit any number of C4.5 trees to one table: allocate, grow, prune and tidy up."""

import numpy as np

from adaboost_bench.trees.c45.branching import GROWING_NODE, OUT_OF_CASES, OUT_OF_NODES, Cases
from adaboost_bench.trees.c45.columns import C45Columns
from adaboost_bench.trees.c45.cuts import GainScan
from adaboost_bench.trees.c45.growing import grow_c45
from adaboost_bench.trees.c45.pruning import Confidence, prune
from adaboost_bench.trees.c45.splitting import Tally, Testable
from adaboost_bench.trees.c45.tree import C45Tree


class C45Learner:
    """C4.5 on fixed rows, whose columns are ordered once for all fits.

    X : (n_rows, n_features) float64, with NaN for a missing cell. If contiguous, it is not copied.
    n_values : (n_features,) 0 for a numeric column, else its number of declared values.
        A nominal cell must be the index of its value, or NaN: nothing checks that.
    classes : (n_rows,) indices below n_classes.
    confidence, min_samples_leaf : J48's -C and -M. mdl_correction : False is its -J.
    max_depth : the most tests on a path while growing.
    """

    def __init__(
        self,
        X: np.ndarray,
        n_values: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        *,
        confidence: float = 0.25,
        min_samples_leaf: float = 2,
        max_depth: int | None = None,
        mdl_correction: bool = True,
    ) -> None:
        self._columns = C45Columns(X, n_values, n_classes)
        self._classes = classes.astype(np.uint32)
        self._n_classes = n_classes
        self._confidence = Confidence.at(confidence)
        self._min_leaf, self._mdl_correction = float(min_samples_leaf), mdl_correction
        self._max_depth = np.iinfo(np.int64).max if max_depth is None else int(max_depth)
        self._has_missing = self._columns.layout["has_missing"].copy()
        # First guesses, which double whenever a kernel runs out and then serve later fits.
        self._max_cases = len(X) * (3 if self._has_missing.any() else 1)
        self._max_nodes = len(X) + int(n_values.sum()) + 1

    def fit(
        self,
        weights: np.ndarray,
        *,
        rows: np.ndarray | None = None,
        features: np.ndarray | None = None,
        root_feature: int | None = None,
    ) -> C45Tree:
        """Grow, collapse and prune one tree.

        weights : numbers of cases, one for each row fitted. A row of weight 0 is absent.
        rows : fit X[rows] in place of X. They may repeat, and weights[i] is that of rows[i].
        features : the only columns that may be tested, ascending.
        root_feature : a nominal column that the root tests, whatever pruning would prefer.
        """
        n_rows = self._classes.size
        rows = np.arange(n_rows) if rows is None else np.asarray(rows)
        row_weights = np.bincount(rows, weights, n_rows)
        copies = np.bincount(rows[weights > 0], minlength=n_rows)
        present = np.flatnonzero(copies)
        nodes = self._grow(present, row_weights, copies, features, root_feature)
        nodes, class_weights = self._prune(nodes, present, row_weights, root_feature is not None)

        is_leaf = nodes["n_children"] == 0
        feature = np.where(is_leaf, -1, nodes["feature"])
        threshold = np.where(is_leaf, np.nan, nodes["threshold"])
        self._lower_to_training_values(threshold, feature, present)
        return C45Tree(feature, threshold, nodes["n_children"].copy(), class_weights)

    def _grow(
        self,
        rows: np.ndarray,
        row_weights: np.ndarray,
        copies: np.ndarray,
        features: np.ndarray | None,
        root_feature: int | None,
    ) -> np.ndarray:
        while True:
            max_cases, nodes = self._max_cases, np.zeros(self._max_nodes, GROWING_NODE)
            root = nodes[0]
            root["n_cases"] = rows.size
            if root_feature is not None:
                root["feature"], root["threshold"] = root_feature, np.nan
                root["n_children"] = self._columns.layout["n_values"][root_feature]
            n_nodes = grow_c45(
                self._columns.cells,
                nodes,
                np.empty(nodes.size, np.int64),
                Cases.at_root(rows, row_weights, max_cases),
                self._classes,
                np.empty(self._n_classes),
                self._min_leaf,
                self._max_depth,
                Testable.at_root(self._columns, features, copies, max_cases),
                Tally.allocate(copies.size, self._columns.bin_values.size, self._n_classes),
                GainScan.allocate(rows.size, self._n_classes, self._mdl_correction),
            )
            if n_nodes == OUT_OF_CASES:
                self._max_cases *= 2
            elif n_nodes == OUT_OF_NODES:
                self._max_nodes *= 2
            else:
                return nodes[:n_nodes]

    def _prune(
        self, grown: np.ndarray, rows: np.ndarray, row_weights: np.ndarray, is_root_fixed: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the nodes that are left, level by level, and their class weights."""
        class_weights = np.empty((grown.size + 1, self._n_classes))
        listed = np.empty(grown.size, np.int64)
        while True:
            nodes = grown.copy()
            n_left = prune(
                nodes,
                class_weights,
                listed,
                Cases.at_root(rows, row_weights, self._max_cases + rows.size),
                self._columns.cells,
                self._classes,
                self._has_missing,
                self._confidence,
                is_root_fixed,
            )
            if n_left != OUT_OF_CASES:
                return nodes.take(listed[:n_left]), class_weights[listed[:n_left]]
            self._max_cases *= 2

    def _lower_to_training_values(
        self, threshold: np.ndarray, feature: np.ndarray, rows: np.ndarray
    ) -> None:
        """Make each threshold a value of the training set, which moves no training row."""
        numeric = np.flatnonzero(~np.isnan(threshold))
        tested = feature[numeric]
        for column in set(tested.tolist()):
            values, nodes = self._columns.ascending(column, rows), numeric[tested == column]
            threshold[nodes] = values[values.searchsorted(threshold[nodes], "right") - 1]
