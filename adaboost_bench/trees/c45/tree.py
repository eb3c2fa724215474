"""A fitted C4.5 tree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr

from adaboost_bench.trees.arrays import has_layout
from adaboost_bench.trees.c45.prediction import BLOCK, Paths, blend_leaves, choose_classes, descend
from adaboost_bench.trees.c45.weights import TOLERANCE
from adaboost_bench.trees.matrices import read_only


@dataclass(frozen=True, eq=False)
class C45Tree:
    """Nodes level by level and left to right, so `n_children` alone fixes the shape.

    feature : (n_nodes,) int64, the column tested, or -1 for a leaf.
    threshold : (n_nodes,) float64. Values up to it take the first branch. NaN for a leaf, and for
        a nominal test, which has a branch for each declared value.
    n_children : (n_nodes,) int64.
    class_weights : (n_nodes, n_classes) float64, the training weight that reached each node.

    A row whose tested value is missing or undeclared takes all branches, each by its weight.
    """

    feature: np.ndarray
    threshold: np.ndarray
    n_children: np.ndarray
    class_weights: np.ndarray

    @property
    def node_count(self) -> int:
        return self.feature.size

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.n_children == 0))

    @property
    def depth(self) -> int:
        """The most tests on a path."""
        return int(self.node_depths[-1])

    @cached_property
    def node_depths(self) -> np.ndarray:
        level_starts = [0, 1]
        while level_starts[-1] < self.node_count:
            level_starts.append(int(self._first_child[level_starts[-1]]))
        return np.repeat(np.arange(len(level_starts) - 1), np.diff(level_starts))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the likeliest class of each row, the first of near-equal ones."""
        X = read_only(X, float)
        predicted = self._node_classes.take(self._descend(X))
        incomplete = np.flatnonzero(predicted < 0)
        if incomplete.size:
            predicted[incomplete] = _likeliest(self._blend(X, incomplete, self._node_probabilities))
        return predicted

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Return the class shares in each row's leaf, or in its parent if the leaf is empty."""
        return self._look_up(X, self._node_probabilities)

    def leaf_class_weights(self, X: np.ndarray) -> np.ndarray:
        """Return the class weights of each row's leaf, zeros if it is empty."""
        return self._look_up(X, self.class_weights * ~self._is_empty[:, None])

    def importances(self, n_features: int) -> np.ndarray:
        """Return the information that the tests of each column gain, in bits times weight."""
        weights, totals = self.class_weights, self._totals[:, None]
        shares = np.divide(weights, totals, np.zeros_like(weights), where=totals > 0)
        information = self._totals * entr(shares).sum(axis=1) / math.log(2)
        gains = information - np.bincount(self._parent[1:], information[1:], self.node_count)
        inner = self.n_children > 0
        return np.bincount(self.feature[inner], gains[inner].clip(0), n_features).astype(float)

    def text(
        self,
        feature_names: Sequence[str],
        value_names: Sequence[Sequence[str]],
        class_names: Sequence[str],
    ) -> str:
        """Return the tree as J48 prints it. `value_names` is read for nominal columns only."""
        majority = _likeliest(self.class_weights[self._speaker])
        lines = ["J48 pruned tree", "------------------"]
        pending = [(0, "")]
        while pending:
            node, line = pending.pop()
            if self.n_children[node] == 0:
                counts = _leaf_weights(self.class_weights[node], majority[node])
                lines.append(f"{line}: {class_names[majority[node]]} ({counts})")
                continue
            lines.append(line)
            feature, threshold = self.feature[node], self.threshold[node]
            if np.isnan(threshold):
                outcomes = [f"= {value}" for value in value_names[feature]]
            else:
                is_tiny = abs(threshold) < 1e-3  # It gets six digits, where J48 gives six decimals.
                number = np.format_float_positional(threshold, 6, fractional=not is_tiny, trim="-")
                outcomes = [f"<= {number}", f"> {number}"]
            subject = "|   " * self.node_depths[node] + str(feature_names[feature])
            for branch in reversed(range(self.n_children[node])):
                pending.append((self._first_child[node] + branch, f"{subject} {outcomes[branch]}"))
        lines += ["", f"Number of Leaves  : \t{self.n_leaves}"]
        lines += ["", f"Size of the tree : \t{self.node_count}", ""]
        return "\n".join(lines)

    def check(self, n_features: int, n_values: np.ndarray, n_classes: int) -> None:
        """Raise ValueError unless the arrays are a tree over such columns and classes."""
        size = np.size(self.feature)
        if not (
            size > 0
            and n_classes > 0
            and np.shape(n_values) == (n_features,)
            and has_layout(self.feature, np.int64, size)
            and has_layout(self.threshold, np.float64, size)
            and has_layout(self.n_children, np.int64, size)
            and has_layout(self.class_weights, np.float64, size, n_classes)
        ):
            raise ValueError("The arrays of a C4.5 tree have the wrong shapes or types.")
        inner = np.flatnonzero(self.n_children)
        if not (
            ((self.n_children >= 0) & (self.n_children < size)).all()
            and self.n_children.sum() == size - 1
            and (self._first_child[inner] > inner).all()
        ):
            raise ValueError("The nodes of a C4.5 tree do not form a tree.")
        tested = self.feature[inner]
        if ((tested < 0) | (tested >= n_features)).any():
            raise ValueError("A C4.5 tree tests a column that does not exist.")
        declared = np.asarray(n_values)[tested]
        if not (
            np.array_equal(self.n_children[inner], np.where(declared > 0, declared, 2))
            and np.array_equal(np.isnan(self.threshold[inner]), declared > 0)
        ):
            raise ValueError("A test in a C4.5 tree does not fit the kind of its column.")
        if not ((self.class_weights >= 0).all() and np.isfinite(self._totals).all()):
            raise ValueError("A C4.5 tree has class weights that are negative or not finite.")

    def _descend(self, X: np.ndarray) -> np.ndarray:
        reached = np.zeros(len(X), np.uint32)
        descend(self._paths, X, np.empty(BLOCK, np.uint64), reached)
        return reached

    def _blend(self, X: np.ndarray, rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        blended = np.zeros((rows.size, outputs.shape[1]))
        pending, shares = np.empty(self.node_count, np.int64), np.empty(self.node_count)
        blend_leaves(self._paths, X, rows, read_only(outputs, float), pending, shares, blended)
        return blended

    def _look_up(self, X: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        X = read_only(X, float)
        reached = self._descend(X)
        found = outputs.take(reached, axis=0)
        incomplete = np.flatnonzero(self.n_children.take(reached))
        if incomplete.size:
            found[incomplete] = self._blend(X, incomplete, outputs)
        return found

    @cached_property
    def _first_child(self) -> np.ndarray:
        return 1 + self.n_children.cumsum() - self.n_children

    @cached_property
    def _parent(self) -> np.ndarray:
        """The root counts as its own."""
        return np.concatenate([[0], np.arange(self.node_count).repeat(self.n_children)])

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.class_weights.sum(axis=1)

    @cached_property
    def _is_empty(self) -> np.ndarray:
        return self._totals < TOLERANCE

    @cached_property
    def _speaker(self) -> np.ndarray:
        """The node whose class weights answer for each node."""
        return np.where(self._is_empty, self._parent, np.arange(self.node_count))

    @cached_property
    def _node_probabilities(self) -> np.ndarray:
        weights, totals = self.class_weights[self._speaker], self._totals[self._speaker, None]
        uniform = np.full(weights.shape, 1 / weights.shape[1])
        return np.divide(weights, totals, uniform, where=totals > 0)

    @cached_property
    def _node_classes(self) -> np.ndarray:
        """-1 for an inner node."""
        return np.where(self.n_children > 0, -1, _likeliest(self._node_probabilities))

    @cached_property
    def _paths(self) -> Paths:
        return Paths(
            feature=np.where(self.n_children > 0, self.feature, 0).astype(np.uint32),
            threshold=self.threshold.copy(),
            first_child=self._first_child.astype(np.uint32),
            n_children=self.n_children.astype(np.uint32),
            share=self._totals * ~self._is_empty / self._totals[self._parent].clip(TOLERANCE),
        )


def _likeliest(scores: np.ndarray) -> np.ndarray:
    chosen = np.empty(len(scores), np.int64)
    choose_classes(read_only(scores, float), chosen)
    return chosen


def _leaf_weights(class_weights: np.ndarray, majority: int) -> str:
    total = class_weights.sum()
    errors = total - class_weights[majority]
    shown = [total, errors] if errors > TOLERANCE else [total]
    # Java rounds halves up, where Python would round them to even.
    return "/".join(str(math.floor(weight * 100 + 0.5) / 100) for weight in shown)
