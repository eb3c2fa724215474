"""Walk rows down a finished tree."""

from typing import NamedTuple

import numpy as np

from adaboost_bench.trees.arrays import unsigned
from adaboost_bench.trees.c45.branching import branch_of
from adaboost_bench.trees.c45.weights import first_largest
from adaboost_bench.trees.jit.compiling import kernel

#: Rows that go down together. Few enough to stay in the processor's nearest caches.
BLOCK = 128


class Paths(NamedTuple):
    """What a walk reads of each node. A leaf has no children, and 0 as its feature."""

    feature: np.ndarray
    threshold: np.ndarray
    first_child: np.ndarray
    n_children: np.ndarray
    share: np.ndarray  # of its parent's weight; 0 for an empty leaf


@kernel
def descend(paths: Paths, X: np.ndarray, walking: np.ndarray, reached: np.ndarray) -> None:
    """Move each row's node in `reached` on to a leaf, or to a test of a value that it lacks.

    A block of rows takes one step at a time, so that no row waits for another's loads.
    walking : (BLOCK,) scratch space.
    """
    for start in range(0, len(X), BLOCK):
        n_walking = min(BLOCK, len(X) - start)
        for place in range(n_walking):
            walking[place] = start + place
        while n_walking:
            n_moved = 0
            for place in range(n_walking):
                row = walking[place]
                node = reached[row]
                n_children = paths.n_children[node]
                branch = branch_of(X[row, paths.feature[node]], paths.threshold[node], n_children)
                moves = branch < n_children
                reached[row] = paths.first_child[node] + branch if moves else node
                walking[unsigned(n_moved)] = row
                n_moved += moves
            n_walking = n_moved


@kernel
def blend_leaves(
    paths: Paths,
    X: np.ndarray,
    rows: np.ndarray,
    outputs: np.ndarray,
    pending: np.ndarray,
    pending_shares: np.ndarray,
    blended: np.ndarray,
) -> None:
    """Add to blended[i] the outputs of all leaves that rows[i] reaches, each by its share.

    outputs : (n_nodes, n_classes).
    pending, pending_shares : (n_nodes,) scratch space.
    """
    for place in range(rows.size):
        pending[0], pending_shares[0], n_pending = 0, 1.0, 1
        while n_pending:
            n_pending -= 1
            node, share = pending[n_pending], pending_shares[n_pending]
            first_child, n_children = int(paths.first_child[node]), int(paths.n_children[node])
            if n_children == 0:
                for label in range(outputs.shape[1]):
                    blended[place, label] += share * outputs[node, label]
                continue
            value = X[rows[place], paths.feature[node]]
            branch = branch_of(value, paths.threshold[node], n_children)
            if branch < n_children:
                pending[n_pending] = first_child + branch
                n_pending += 1
                continue
            for child in range(first_child, first_child + n_children):
                if paths.share[child] > 0:
                    pending[n_pending] = child
                    pending_shares[n_pending] = share * paths.share[child]
                    n_pending += 1


@kernel
def choose_classes(scores: np.ndarray, chosen: np.ndarray) -> None:
    """Find the largest of each row of scores, the first of near-equal ones."""
    for row in range(chosen.size):
        chosen[row] = first_largest(scores[row], -1.0)
