"""The arrays that growing a tree works in, allocated once per fit."""

from dataclasses import dataclass
from math import prod

import numpy as np

from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.criteria import MANY_CLASSES, Rules
from adaboost_bench.trees.binary.entries import NEW_VALUE
from adaboost_bench.trees.binary.predictor import NODE
from adaboost_bench.trees.jit.bundles import Bundle, address_of
from adaboost_bench.trees.jit.compiling import pasted
from adaboost_bench.trees.jit.simd import WIDE, padded

#: A node that waits to be split. Over PT5 pairs it is its rows times a range of labels.
OPEN_NODE = np.dtype(
    (
        np.record,
        [
            ("node", "i8"),
            ("width", "i8"),  # of its sums
            ("n_classes", "i8"),  # that have any weight
            ("n_planes", "i8"),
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
            ("run", "i8"),
            ("cut", "i8"),  # the number of near entries; for a histogram, the last bin on the left
            ("missing_side", "i8"),  # LEFT, RIGHT, or UNSEEN if the node has no missing value
            ("padding", "i8", 11),  # keeps threads off each other's cache lines
        ],
    )
)
#: A plane of the histograms, and the sum of all the node's rows in it.
PLANE = np.dtype((np.record, [("place", "u8"), ("total", "f8")]))
LEFT, RIGHT, UNSEEN = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Workspace(Bundle):
    """Open nodes lie on a stack, and their place in it is their *slot*. A *block* is one thread's
    share of the features.
    """

    table: np.ndarray  # (n_rows * (2 or width),): what each row adds to the sums
    nodes: np.ndarray  # (most_nodes,) of tree.NODE
    sums: np.ndarray  # (most_nodes, width)
    leaf_of: np.ndarray  # (n_rows, n_pair_labels): where each row or pair ended
    stack: np.ndarray  # (n_slots,) of OPEN_NODE
    open_sums: np.ndarray  # (n_slots, width)
    classes: np.ndarray  # (n_slots, width): where each of those sums belongs in `sums`
    bounds: np.ndarray  # (n_slots, n_runs, 2): the node's stretch of each run
    planes: np.ndarray  # (n_slots, width + 1) of PLANE
    histograms: np.ndarray  # (n_slots, n_planes, size)
    row_classes: np.ndarray  # (n_rows,) uint32, never renumbered; empty unless a row has one class
    sides: np.ndarray  # (n_rows,) LEFT or RIGHT in the split being made
    splits: np.ndarray  # (n_blocks,) of SPLIT
    scratch_sums: np.ndarray  # (n_blocks, size), for two sets of sums or a column's gains
    scratch_entries: np.ndarray  # (n_blocks, n_rows or more)


@dataclass(frozen=True, eq=False)
class Pairs(Bundle):
    """What a tree over PT5 pairs needs besides. Other trees have one label and no rows here."""

    cells: np.ndarray  # (n_rows, n_labels): D Y
    label_table: np.ndarray  # (2 * n_labels,): the open node's sums per label
    label_run: np.ndarray  # (n_labels,) the labels as a run


def new_pairs(n_rows: int, n_labels: int) -> Pairs:
    label_run = np.arange(n_labels, dtype=np.uint32) | np.uint32(NEW_VALUE)
    return Pairs(np.empty((n_rows, n_labels)), np.empty(2 * n_labels), label_run)


def new_workspace(
    columns: Columns,
    rules: Rules,
    width: int,
    row_classes: np.ndarray,
    n_pair_labels: int,
    n_blocks: int,
) -> Workspace:
    n_rows = len(columns.codes)
    most_leaves = min(2 ** min(rules.max_depth, 62), n_rows * n_pair_labels)
    # The smaller child is grown first, so each slot's node is at most half of the one below it.
    n_slots = min(rules.max_depth, (n_rows * n_pair_labels).bit_length()) + 2
    most_bins = int(columns.info["n_bins"].max())
    return Workspace(
        table=aligned_zeros(n_rows * (2 if rules.criterion == MANY_CLASSES else width)),
        nodes=np.empty(2 * most_leaves, NODE),
        sums=aligned_zeros(2 * most_leaves, width),
        leaf_of=np.empty((n_rows, n_pair_labels), np.uint32),
        stack=np.zeros(n_slots, OPEN_NODE),
        open_sums=aligned_zeros(n_slots, width),
        classes=np.zeros((n_slots, width), np.uint32),
        bounds=np.zeros((n_slots, columns.run_kinds.size, 2), np.int64),
        planes=np.zeros((n_slots, width + 1), PLANE),
        histograms=aligned_zeros(n_slots, *_histogram_shape(columns, rules, width)),
        row_classes=row_classes.astype(np.uint32),
        sides=np.empty(n_rows, np.uint8),
        splits=np.zeros(n_blocks, SPLIT),
        scratch_sums=aligned_zeros(n_blocks, padded(2 * width + most_bins + 16)),
        scratch_entries=np.empty((n_blocks, 2 * n_rows + width + 32), np.uint32),
    )


def _histogram_shape(columns: Columns, rules: Rules, width: int) -> tuple[int, int]:
    n_codes = int(columns.info["end_code"].max())
    if rules.criterion > MANY_CLASSES:
        return 1, n_codes * width
    # An odd number of cache lines keeps the planes from competing for the same places in a cache.
    return width + 1, n_codes | WIDE


def aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    memory = np.zeros(size + 8)
    start = -address_of(memory) % 64 // 8
    return memory[start : start + size].reshape(shape)


@pasted
def run_of(layer: np.ndarray, bounds: np.ndarray, run: int) -> np.ndarray:
    """A node's stretch of one run. Run 0 lists its rows, in ascending order and without flags."""
    return layer[bounds[run, 0] : bounds[run, 1]]
