"""The arrays that growing a tree works in, allocated once per fit."""

from math import prod
from typing import NamedTuple

import numpy as np

from adaboost_bench.trees.columns import Columns
from adaboost_bench.trees.compiling import view
from adaboost_bench.trees.criteria import MANY_CLASSES, Rules
from adaboost_bench.trees.entries import NEW_VALUE
from adaboost_bench.trees.tree import NODE

#: A node that waits to be split. Over PT5 pairs it is its rows times a range of labels.
OPEN_NODE = np.dtype(
    (
        np.record,
        [
            ("node", "i8"),
            ("width", "i8"),  # of its sums
            ("layer", "i8"),  # where its runs are
            ("next_layer", "i8"),  # where its children's will be; the same unless it shares them
            ("first_label", "i8"),
            ("end_label", "i8"),
        ],
    )
)
#: The best split so far.
SPLIT = np.dtype(
    (
        np.record,
        [
            ("score", "f8"),
            ("feature", "i8"),  # -1 while there is none
            ("run", "i8"),  # for a histogram, the first bin on the right
            ("cut", "i8"),  # the number of near entries; for a histogram, the last bin on the left
            ("missing_side", "i8"),  # LEFT, RIGHT, or UNSEEN if the node has no missing value
            ("padding", "i8", 11),  # keeps threads off each other's cache lines
        ],
    )
)
LEFT, RIGHT, UNSEEN = 0, 1, 2


class Workspace(NamedTuple):
    """Open nodes lie on a stack, and their place in it is their *slot*. A *block* is one thread's
    share of the features.
    """

    table: np.ndarray  # (n_rows, 2 or width): what each row adds to the sums
    nodes: np.ndarray  # (most_nodes,) of tree.NODE
    sums: np.ndarray  # (most_nodes, width)
    leaf_of: np.ndarray  # (n_rows, n_pair_labels): where each row or pair ended
    stack: np.ndarray  # (n_slots,) of OPEN_NODE
    open_sums: np.ndarray  # (n_slots, width)
    classes: np.ndarray  # (n_slots, width): where each of those sums belongs in `sums`
    bounds: np.ndarray  # (n_slots, n_runs, 2): the node's stretch of each run
    histograms: np.ndarray  # (n_slots + n_blocks - 1, n_bins * width); the last are for threads
    sides: np.ndarray  # (n_rows,) LEFT or RIGHT in the split being made
    splits: np.ndarray  # (n_blocks,) of SPLIT
    scratch_sums: np.ndarray  # (n_blocks, width or more), for two sets of sums
    scratch_entries: np.ndarray  # (n_blocks, n_rows or more)


class Pairs(NamedTuple):
    """What a tree over PT5 pairs needs besides. Other trees have one label and no rows here."""

    cells: np.ndarray  # (n_rows, n_labels): D Y
    label_table: np.ndarray  # (n_labels, 2): the open node's sums per label
    label_run: np.ndarray  # (n_labels,) the labels as a run


def new_pairs(n_rows: int, n_labels: int) -> Pairs:
    label_run = np.arange(n_labels, dtype=np.uint32) | np.uint32(NEW_VALUE)
    return Pairs(np.empty((n_rows, n_labels)), np.empty((n_labels, 2)), label_run)


def new_workspace(
    columns: Columns, rules: Rules, width: int, n_pair_labels: int, n_blocks: int
) -> Workspace:
    n_rows = len(columns.codes)
    most_leaves = min(2 ** min(rules.max_depth, 62), n_rows * n_pair_labels)
    # The smaller child is grown first, so each slot's node is at most half of the one below it.
    n_slots = min(rules.max_depth, (n_rows * n_pair_labels).bit_length()) + 2
    binned = columns.info[columns.info["code_column"] >= 0]
    return Workspace(
        table=aligned_zeros(n_rows, 2 if rules.criterion == MANY_CLASSES else width),
        nodes=np.empty(2 * most_leaves, NODE),
        sums=aligned_zeros(2 * most_leaves, width),
        leaf_of=np.empty((n_rows, n_pair_labels), np.uint32),
        stack=np.zeros(n_slots, OPEN_NODE),
        open_sums=aligned_zeros(n_slots, width),
        classes=np.zeros((n_slots, width), np.uint32),
        bounds=np.zeros((n_slots, columns.run_kinds.size, 2), np.int64),
        histograms=aligned_zeros(
            n_slots + n_blocks - 1, (int(binned["n_bins"].sum()) + binned.size) * width
        ),
        sides=np.empty(n_rows, np.uint8),
        splits=np.zeros(n_blocks, SPLIT),
        scratch_sums=aligned_zeros(n_blocks, 2 * width + 16),
        scratch_entries=np.empty((n_blocks, 2 * n_rows + 32), np.uint32),
    )


def aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    memory = np.zeros(size + 8)
    start = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[start : start + size].reshape(shape)


@view
def run_of(layer: np.ndarray, bounds: np.ndarray, run: int) -> np.ndarray:
    """A node's stretch of one run. Run 0 lists its rows, in ascending order and without flags."""
    return layer[bounds[run, 0] : bounds[run, 1]]
