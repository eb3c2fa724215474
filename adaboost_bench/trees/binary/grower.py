"""Grow one tree depth first, smaller child first. CART, PT5 and Hamming trees all grow here."""

import numpy as np

from adaboost_bench.trees.binary.blocks import (
    DIVIDE_LABELS,
    DIVIDE_ROWS,
    SEARCH,
    START,
    Candidates,
    Job,
    prepare,
    search,
)
from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.criteria import (
    MANY_CLASSES,
    Rules,
    add_rows,
    criterion_at,
    scoring_of,
    subtract,
)
from adaboost_bench.trees.binary.entries import CATEGORY
from adaboost_bench.trees.binary.histograms import list_planes
from adaboost_bench.trees.binary.narrowing import narrow, narrower_width, record_sums
from adaboost_bench.trees.binary.partition import (
    divide_by_codes,
    mark_by_runs,
    partition,
    set_bounds,
    threshold_in_runs,
)
from adaboost_bench.trees.binary.split.pairs import gather_pairs, search_labels
from adaboost_bench.trees.binary.split.planes import sum_one_side
from adaboost_bench.trees.binary.split.search import score_to_beat
from adaboost_bench.trees.binary.workspace import LEFT, RIGHT, UNSEEN, Pairs, Workspace, run_of
from adaboost_bench.trees.jit.compiling import inlined, kernel, signed, step
from adaboost_bench.trees.matrices import Cells


@kernel
def grow(
    columns: Columns,
    cells: Cells,
    space: Workspace,
    pairs: Pairs,
    features: Candidates,
    rules: Rules,
    threads: int | None,
) -> tuple[int, int]:
    """Fit a tree to `space.table` (or `pairs.cells`), and return its size and its depth.

    Fills `space.nodes`, `space.sums` and `space.leaf_of`.
    """
    open_root(columns, space)
    slot, n_nodes, depth = signed(0), signed(1), 0
    sum_up(columns, space, pairs, rules, slot)
    list_planes(space, rules, slot)
    while slot >= 0:
        current = space.stack[slot]
        node = space.nodes[current.node]
        rows = run_of(columns.layers[current.layer], space.bounds[slot], 0)
        record_sums(space, slot)
        best = forget_splits(space.splits, rules)
        if may_split(space, rules, slot):
            width = narrower_width(current, rules, rows.size, features.swept.size)
            if width:
                narrow(space, slot, rows, width)
            scoring = scoring_of(rules, space.open_sums[slot, : current.width])
            if pairs.cells.size:
                gather_pairs(pairs, rows, current, space.table)
            if current.node == 0:
                prepare(columns, space, features, scoring, Job(START, slot, 0, False), threads)
            least_rows = -(-rules.min_samples_leaf // (current.end_label - current.first_label))
            search(columns, space, features, scoring, Job(SEARCH, slot, least_rows, False), threads)
            best = best_split(space.splits)
            if pairs.cells.size:
                least_labels = -(-rules.min_samples_leaf // rows.size)
                search_labels(pairs, space, slot, scoring, least_labels, columns.info.size, best)
        if best.feature < 0:
            close_leaf(current, rows, space.leaf_of)
            slot, depth = slot - 1, max(depth, node.depth)
            continue

        node.feature, node.left, node.gain = best.feature, n_nodes, best.score * scoring.unit
        if best.feature == columns.info.size:
            stage, first_side = DIVIDE_LABELS, split_labels(space, slot, best.cut)
        else:
            stage, first_side = DIVIDE_ROWS, split_rows(columns, cells, space, slot, best)
        open_children(columns, space, pairs, rules, slot, best, first_side)
        second_may_split = may_split(space, rules, slot)
        if second_may_split or may_split(space, rules, slot + 1):
            job = Job(stage, slot, first_side, second_may_split)
            prepare(columns, space, features, scoring, job, threads)
        if stage == DIVIDE_ROWS:
            current.layer = current.next_layer
        slot, n_nodes = slot + 1, n_nodes + 2
    return n_nodes, depth


@inlined
def may_split(space: Workspace, rules: Rules, slot: int) -> bool:
    node, bounds = space.stack[slot], space.bounds[slot]
    n_cases = (bounds[0, 1] - bounds[0, 0]) * (node.end_label - node.first_label)
    if space.nodes[node.node].depth >= rules.max_depth or n_cases < 2 * rules.min_samples_leaf:
        return False
    return node.n_classes > 1 or rules.criterion > MANY_CLASSES


@inlined
def new_leaf(nodes: np.ndarray, index: int, depth: int) -> None:
    node = nodes[index]
    node.feature, node.left, node.threshold, node.depth = 0, index, np.inf, depth
    node.missing_side, node.is_nominal, node.gain = LEFT, False, 0.0


@step
def open_root(columns: Columns, space: Workspace) -> None:
    root = space.stack[0]
    root.node, root.layer, root.next_layer = 0, 0, 1
    root.first_label, root.end_label = 0, space.leaf_of.shape[1]
    root.width = space.sums.shape[1]
    for index in range(root.width):
        space.classes[0, index] = index
    new_leaf(space.nodes, root.node, root.node)
    for run in range(columns.run_kinds.size):
        space.bounds[0, run, 0] = columns.run_starts[run]
        space.bounds[0, run, 1] = columns.run_starts[run + 1]


@inlined
def sum_up(columns: Columns, space: Workspace, pairs: Pairs, rules: Rules, slot: int) -> None:
    node = space.stack[slot]
    rows = run_of(columns.layers[node.layer], space.bounds[slot], 0)
    if pairs.cells.size:
        gather_pairs(pairs, rows, node, space.table)
    sums = space.open_sums[slot, : node.width]
    add_rows(criterion_at(node.width, rules.criterion), sums, space.table, rows)


@inlined
def forget_splits(splits: np.ndarray, rules: Rules) -> np.record:
    # A Gini tree takes a split that gains nothing, as the next one may (think of XOR).
    for block in range(splits.size):
        splits[block].feature = -1
        splits[block].score = -1.0 if rules.criterion <= MANY_CLASSES else 0.0
    return splits[0]


@inlined
def best_split(splits: np.ndarray) -> np.record:
    best = 0
    for block in range(1, splits.size):
        other = splits[block]
        if other.feature >= 0 and other.score >= score_to_beat(splits[best], other.feature):
            best = block
    return splits[best]


@inlined
def close_leaf(leaf: np.record, rows: np.ndarray, leaf_of: np.ndarray) -> None:
    node = leaf.node
    for label in range(np.uint64(leaf.first_label), np.uint64(leaf.end_label)):
        for row in rows:
            leaf_of[row, label] = node


@step
def split_rows(columns: Columns, cells: Cells, space: Workspace, slot: int, best: np.record) -> int:
    """Write the test and divide the rows. Return the smaller side, which takes the next slot."""
    parent, first = space.stack[slot], space.stack[slot + 1]
    node, layer, bounds = space.nodes[parent.node], columns.layers[parent.layer], space.bounds[slot]
    rows = run_of(layer, bounds, 0)
    out = run_of(columns.layers[parent.next_layer], bounds, 0)
    if columns.info[best.feature].code_column >= 0:
        n_left, node.threshold = divide_by_codes(columns, space, rows, out, best)
    else:
        mark_by_runs(columns, layer, bounds, best, space.sides)
        node.threshold = threshold_in_runs(columns, cells, layer, bounds, best)
        node.is_nominal = columns.run_kinds[best.run] == CATEGORY
        n_left = partition(rows, out, space.sides, space.scratch_entries[0], np.False_)
    smaller = LEFT if 2 * n_left <= rows.size else RIGHT
    node.missing_side = LEFT + RIGHT - smaller if best.missing_side == UNSEEN else best.missing_side
    set_bounds(space.bounds, slot, signed(0), n_left, smaller)
    first.layer = first.next_layer = parent.next_layer
    first.first_label, first.end_label = parent.first_label, parent.end_label
    return smaller


@step
def split_labels(space: Workspace, slot: int, cut: int) -> int:
    """Like `split_rows`. The children share their runs, so the first writes to a new layer."""
    parent, first = space.stack[slot], space.stack[slot + 1]
    middle = parent.first_label + cut
    space.nodes[parent.node].threshold = middle - 0.5
    first.layer, first.next_layer = parent.layer, parent.next_layer + 1
    for run in range(space.bounds.shape[1]):
        space.bounds[slot + 1, run, 0] = space.bounds[slot, run, 0]
        space.bounds[slot + 1, run, 1] = space.bounds[slot, run, 1]
    if cut <= parent.end_label - middle:
        first.first_label, first.end_label, parent.first_label = parent.first_label, middle, middle
        return LEFT
    first.first_label, first.end_label, parent.end_label = middle, parent.end_label, middle
    return RIGHT


@inlined
def open_children(
    columns: Columns,
    space: Workspace,
    pairs: Pairs,
    rules: Rules,
    slot: int,
    best: np.record,
    first_side: int,
) -> None:
    """Number both children and find their sums. The second takes over its parent's slot."""
    second, first = space.stack[slot], space.stack[slot + 1]
    parent, first.width = space.nodes[second.node], second.width
    first.node, second.node = parent.left + first_side, parent.left + 1 - first_side
    new_leaf(space.nodes, first.node, parent.depth + 1)
    new_leaf(space.nodes, second.node, parent.depth + 1)
    if space.row_classes.size and columns.info[best.feature].code_column >= 0:
        sum_one_side(columns, space, slot, best, first_side)
    else:
        sum_up(columns, space, pairs, rules, slot + 1)
    subtract(space.open_sums[slot, : first.width], space.open_sums[slot + 1])
    for index in range(first.width):
        space.classes[slot + 1, index] = space.classes[slot, index]
    list_planes(space, rules, slot)
    list_planes(space, rules, slot + 1)
