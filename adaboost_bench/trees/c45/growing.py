"""Grow a full tree, then collapse the subtrees that mend no training errors."""

import numpy as np

from adaboost_bench.trees.c45.branching import (
    OUT_OF_CASES,
    OUT_OF_NODES,
    Cases,
    add_class_weights,
    children_of,
    deal,
    send_down,
)
from adaboost_bench.trees.c45.cuts import GainScan
from adaboost_bench.trees.c45.splitting import Tally, Testable, best_candidate, score_columns
from adaboost_bench.trees.c45.weights import TOLERANCE, total_and_errors
from adaboost_bench.trees.jit.compiling import kernel, subroutine
from adaboost_bench.trees.matrices import CellLookup

#: A subtree that mends no more training errors than this becomes a leaf.
COLLAPSE_SLACK = 1e-3


@kernel
def grow_c45(
    X: CellLookup,
    nodes: np.ndarray,
    pending: np.ndarray,
    cases: Cases,
    classes: np.ndarray,
    class_weights: np.ndarray,
    min_leaf: float,
    max_depth: int,
    candidates: Testable,
    tally: Tally,
    sweep: GainScan,
) -> int:
    """Fill `nodes`, parents first, and return their number, OUT_OF_CASES or OUT_OF_NODES.

    nodes : zeroed but for the root's cases. A root that comes with a test keeps it.
    pending, class_weights : scratch space, by node and by class.
    Numeric thresholds are left midway between the node's values.
    """
    is_root_fixed = nodes[0].n_children > 0
    n_nodes = n_pending = 1
    pending[0] = 0
    while n_pending:
        # The last child's span ends the used part of the buffer, so it has room to grow.
        n_pending -= 1
        node = nodes[pending[n_pending]]
        for index in range(class_weights.size):
            class_weights[index] = 0.0
        add_class_weights(node, cases, classes, class_weights)
        weight, node.errors = total_and_errors(class_weights)

        if node.n_children == 0:
            is_small = 2 * min_leaf - weight > TOLERANCE
            if is_small or node.errors < TOLERANCE or node.depth >= max_depth:
                continue
            score_columns(
                X, node, class_weights, cases, classes, min_leaf, candidates, tally, sweep
            )
            best = best_candidate(candidates.scores)
            if best < 0:
                continue
            column = candidates.layout[best]
            node.feature, node.threshold = column.feature, candidates.scores[best].threshold
            node.n_children = column.n_values if column.n_values else 2

        node.first_child = n_nodes
        n_nodes += node.n_children
        if n_nodes > nodes.size:
            return OUT_OF_NODES
        children = nodes[children_of(node)]
        if send_down(X, node, children, cases, node.start) == OUT_OF_CASES:
            return OUT_OF_CASES
        for position in range(len(candidates.sorted_rows)):
            deal(candidates.sorted_rows[position], node, children, cases)
        for branch in range(children.size):
            children[branch].depth = node.depth + 1
            pending[n_pending] = node.first_child + branch
            n_pending += 1
    _collapse(nodes[:n_nodes], is_root_fixed)
    return n_nodes


@subroutine
def _collapse(nodes: np.ndarray, is_root_fixed: bool) -> None:
    # Each node is judged by the leaves of the full tree, whatever has collapsed under it.
    for index in range(nodes.size - 1, int(is_root_fixed) - 1, -1):
        node = nodes[index]
        node.leaf_errors = 0.0 if node.n_children else node.errors
        for child in range(node.first_child, node.first_child + node.n_children):
            node.leaf_errors += nodes[child].leaf_errors
        if node.leaf_errors >= node.errors - COLLAPSE_SLACK:
            node.n_children = 0
