"""The three binary-tree learners. Each prepares its rows once and is then fitted round by round.

`fit` takes weights that add up to 1, and returns the tree and its answers on the training rows.
"""

import threading
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

import numba
import numpy as np

from adaboost_bench.trees.binary.binning import Costs
from adaboost_bench.trees.binary.blocks import Forms
from adaboost_bench.trees.binary.columns import prepare
from adaboost_bench.trees.binary.criteria import (
    DISCRETE_VOTES,
    MANY_CLASSES,
    REAL_VOTES,
    TWO_CLASSES,
    Rules,
    exact,
    write_class,
)
from adaboost_bench.trees.binary.grower import grow
from adaboost_bench.trees.binary.predictor import NODE, Tree
from adaboost_bench.trees.binary.workspace import new_pairs, new_workspace
from adaboost_bench.trees.jit.compiling import for_types_of, kernel
from adaboost_bench.trees.jit.simd import WIDE, padded
from adaboost_bench.trees.matrices import Matrix

MOST_HISTOGRAM_NUMBERS = 2**21
_NO_CLASSES = np.empty(0)

# Numba's portable thread pool serves one caller at a time.
_THREAD_POOL = threading.Lock()


@dataclass(frozen=True)
class TreeSettings:
    max_depth: int | None = None
    min_samples_leaf: int = 1
    max_bins: int | None = None
    min_weight_leaf: float = 0.0
    threads: int = 1


class LeafVotes(NamedTuple):
    """The training rows' votes, `outputs[leaves]`, left apart so that work is done once a leaf."""

    outputs: np.ndarray
    leaves: np.ndarray

    @classmethod
    def of(cls, answers: "np.ndarray | LeafVotes") -> "LeafVotes":
        if isinstance(answers, LeafVotes):
            return answers
        return cls(np.ascontiguousarray(answers), np.arange(len(answers), dtype=np.uint32))


class Grower:
    """What the learners share: the prepared columns, a workspace, and the call that grows."""

    def __init__(
        self,
        X: Matrix,
        n_values: np.ndarray,
        settings: TreeSettings,
        criterion: int,
        width: int,
        *,
        classes: np.ndarray = _NO_CLASSES,
        n_pair_labels: int = 0,
        smoothing: float = 0.0,
    ) -> None:
        n_rows, n_labels = X.shape[0], max(1, n_pair_labels)
        depth = min(settings.max_depth or n_rows * n_labels, n_rows * n_labels)
        least_rows, least_weight = int(settings.min_samples_leaf), float(settings.min_weight_leaf)
        self.rules = Rules(criterion, int(depth), least_rows, least_weight, float(smoothing))
        self.threads = settings.threads
        costs = _costs(self.rules, n_rows, width)
        n_layers = 1 + n_labels.bit_length()
        self.columns, self.cells = prepare(
            X, n_values, settings.max_bins, costs, n_layers, self.threads
        )
        self.space = new_workspace(self.columns, self.rules, width, classes, n_labels, self.threads)
        self.leaf_of = self.space.leaf_of.ravel()
        self.node_bytes = self.space.nodes.view(np.uint8)
        self.pairs = new_pairs(n_rows if n_pair_labels else 0, n_labels)
        self.forms = Forms(self.columns.info)
        self.every_feature = self.forms.candidates(np.arange(X.shape[1]))
        self.arrays = (self.columns, self.cells, self.space, self.pairs)
        self.many_threads = self.threads if self.threads > 1 else None
        example = (*self.arrays, self.every_feature, self.rules, self.many_threads)
        self.kernel = for_types_of(grow, *example)

    def grow(self, features: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, int]:
        """Return the nodes, a view of their sums, and the depth."""
        chosen = self.every_feature if features is None else self.forms.candidates(features)
        if self.many_threads is None:
            n_nodes, depth = self.kernel(*self.arrays, chosen, self.rules, None)
        else:
            with _THREAD_POOL:
                numba.set_num_threads(min(self.threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
                n_nodes, depth = self.kernel(*self.arrays, chosen, self.rules, self.threads)
        # Copied as bytes, since NumPy copies records field by field.
        nodes = np.frombuffer(self.node_bytes[: n_nodes * NODE.itemsize].copy(), NODE)
        return nodes, self.space.sums[:n_nodes], depth


def _costs(rules: Rules, n_rows: int, width: int) -> Costs:
    """Nanoseconds, roughly as measured. They decide the speed and never the tree."""
    levels = min(rules.max_depth, 1.5 * log2(n_rows + 1))
    n_searched = min(2.0**levels - 1, n_rows / 10 + 1)
    add = 0.0 if rules.criterion <= MANY_CLASSES else 0.2 * width
    return Costs(
        per_entry=levels * (2.5 + add) - 1.0,
        per_row=(1 + 0.35 * (levels - 1)) * (0.8 + add),
        per_bin=n_searched * (1.0 + 0.3 * width if add else 0.5 + 0.12 * min(width, 12)),
        most_codes=MOST_HISTOGRAM_NUMBERS // width,
        lanes=1 if add else WIDE,
    )


class CartLearner(Grower):
    """A weighted Gini tree (Breiman et al. 1984). A leaf answers with its heaviest class, or with
    `probabilities` with each class's share of its weight.
    """

    def __init__(
        self,
        X: Matrix,
        n_values: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        settings: TreeSettings,
        *,
        probabilities: bool = False,
    ) -> None:
        self.is_binary = n_classes == 2
        shape = (TWO_CLASSES, 2) if self.is_binary else (MANY_CLASSES, padded(n_classes))
        super().__init__(X, n_values, settings, *shape, classes=classes)
        self.classes, self.n_classes, self.probabilities = classes, n_classes, probabilities

    def fit(self, weights: np.ndarray, features: np.ndarray | None) -> tuple[Tree, np.ndarray]:
        fill_classes(self.space.table, weights, self.classes, self.is_binary)
        nodes, sums, depth = self.grow(features)
        if self.probabilities:
            outputs = sums[:, : self.n_classes] / sums.sum(axis=1, keepdims=True)
            return Tree(nodes, outputs, depth), outputs.take(self.leaf_of, axis=0)
        outputs, answers = sums.argmax(axis=1), np.empty(weights.size, np.int64)
        look_up(outputs, self.leaf_of, answers)
        return Tree(nodes, outputs, depth), answers


class PairLearner(Grower):
    """One two-class Gini tree over all (row, label) pairs. `signs` is Y, +1 or -1 per pair.

    A leaf votes -1 or +1, or given a `smoothing` its confidence.
    """

    def __init__(
        self,
        X: Matrix,
        n_values: np.ndarray,
        signs: np.ndarray,
        settings: TreeSettings,
        smoothing: float | None,
    ) -> None:
        super().__init__(X, n_values, settings, TWO_CLASSES, 2, n_pair_labels=signs.shape[1])
        self.signs, self.smoothing = signs, smoothing

    def fit(self, weights: np.ndarray, features: np.ndarray | None) -> tuple[Tree, np.ndarray]:
        fill_cells(self.pairs.cells, weights, self.signs)
        nodes, sums, depth = self.grow(features)
        outputs = block_votes(sums[:, :1], sums[:, 1:], self.smoothing)
        tree = Tree(nodes, outputs, depth, self.signs.shape[1])
        return tree, outputs.ravel().take(self.space.leaf_of)


class HammingLearner(Grower):
    """One tree that votes on all labels at once (Kegl 2014), limited by its depth.

    Without `smoothing` every node is the best discrete vector stump of its rows. With it, every
    leaf holds one confidence per label.
    """

    def __init__(
        self,
        X: Matrix,
        n_values: np.ndarray,
        signs: np.ndarray,
        settings: TreeSettings,
        smoothing: float | None,
    ) -> None:
        criterion = DISCRETE_VOTES if smoothing is None else REAL_VOTES
        self.half = padded(signs.shape[1])
        # The padding has no weight, so the criterion's smoothing must never be 0.
        softening = max(2 * (smoothing or 0.0), 1e-100)
        super().__init__(X, n_values, settings, criterion, 2 * self.half, smoothing=softening)
        self.signs, self.smoothing = signs, smoothing

    def fit(self, weights: np.ndarray, features: np.ndarray | None) -> tuple[Tree, LeafVotes]:
        fill_cells(self.space.table.reshape(len(weights), -1), weights, self.signs)
        nodes, sums, depth = self.grow(features)
        n_labels = self.signs.shape[1]
        signed, weight = sums[:, :n_labels], sums[:, self.half : self.half + n_labels]
        if self.smoothing is None:
            outputs = self._stump_votes(nodes, signed)
        else:
            outputs = block_votes((weight - signed) / 2, (weight + signed) / 2, self.smoothing)
        return Tree(nodes, outputs, depth), LeafVotes(outputs, self.leaf_of)

    def _stump_votes(self, nodes: np.ndarray, signed: np.ndarray) -> np.ndarray:
        """A side votes as its parent's stump does, unless there is room for a better constant."""
        constant = np.where(signed > 0, 1.0, -1.0)
        votes = constant.copy()
        votes[2::2] = np.where(signed[2::2] > signed[1::2], 1.0, -1.0)
        votes[1::2] = -votes[2::2]
        gains = ((constant - votes) * signed).sum(axis=1)
        replaced = (nodes["depth"] < self.rules.max_depth) & (gains > 1e-12)
        return np.where(replaced[:, None], constant, votes)


def block_votes(negative: np.ndarray, positive: np.ndarray, smoothing: float | None) -> np.ndarray:
    """The sign of each block, or its confidence 1/2 ln((W+ + eps) / (W- + eps))."""
    if smoothing is None:
        return np.where(positive > negative, 1.0, -1.0)
    return 0.5 * np.log((positive + smoothing) / (negative + smoothing))


@kernel
def fill_classes(table: np.ndarray, weights: np.ndarray, classes: np.ndarray, binary: bool) -> None:
    for row in range(weights.size):
        write_class(table, row, exact(weights[row]), classes[row], binary)


@kernel
def look_up(outputs: np.ndarray, leaves: np.ndarray, answers: np.ndarray) -> None:
    """`np.take` would first widen every index."""
    for row in range(leaves.size):
        answers[row] = outputs[leaves[row]]


@kernel
def fill_cells(table: np.ndarray, weights: np.ndarray, signs: np.ndarray) -> None:
    """Write D Y, and if the table is wide enough D in its second half."""
    n_rows, n_labels = weights.shape
    for row in range(n_rows):
        second_half = table[row, table.shape[1] // 2 :]
        for label in range(n_labels):
            weight = exact(weights[row, label])
            table[row, label] = weight * signs[row, label]
            if table.shape[1] > n_labels:
                second_half[label] = weight
