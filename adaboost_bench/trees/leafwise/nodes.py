"""What both shapes of tree do to a node: divide its rows, and fit its value."""

from typing import Any

import numpy as np

from adaboost_bench.trees.jit.compiling import subroutine
from adaboost_bench.trees.leafwise.histograms import CELL_MASK, GROUP, u64
from adaboost_bench.trees.leafwise.workspace import Arena, Growth

# Even a leaf without rows has this hessian, so that every branch has a share of its parent.
EMPTY_HESSIAN = 1e-9


@subroutine
def split_leaf(space: Arena, leaf: int, n_splits: int, unit: Any) -> None:
    """Record a leaf's cut and divide its rows. The larger child takes its place."""
    larger, smaller, split = space.leaves[leaf], space.leaves[n_splits + 1], space.splits[n_splits]
    cut, lane = divmod(larger.key & CELL_MASK, GROUP)
    split.node, split.column = larger.node, space.columns[larger.group * GROUP + lane]
    split.cut = cut
    space.gains[split.column] += np.int32(larger.key).view(np.float32) / unit

    rows, scratch = space.rows[0, larger.start : larger.end], space.rows[1]
    bins, n_right = space.sampled_bins[larger.group, lane:], u64(0)
    for index in range(u64(rows.size)):
        row = rows[index]
        rows[index - n_right] = scratch[n_right] = row
        n_right += u64(bins[u64(row) * u64(GROUP)] > cut)
    right = rows[rows.size - np.int64(n_right) :]
    for index in range(right.size):
        right[index] = scratch[index]

    middle, left = larger.end - right.size, 2 * n_splits + 1
    if 2 * right.size < rows.size:
        smaller.node, smaller.start, smaller.end = left + 1, middle, larger.end
        larger.node, larger.end = left, middle
    else:
        smaller.node, smaller.start, smaller.end = left, larger.start, middle
        larger.node, larger.start = left + 1, middle
    smaller.key = larger.key = -1


@subroutine
def fit_values(space: Arena, growth: Growth, n_splits: int) -> None:
    """Take a Newton step in every node, on all rows, shrunk toward the node's parent."""
    n_nodes, node_of = 2 * n_splits + 1, space.node_of
    for node in range(n_nodes):
        space.covers[node] = 0
    for output in range(len(space.gradients)):
        parts, values = space.node_sums, space.values[output]
        gradients, hessians = space.gradients[output], space.hessians[output]
        for part in range(4):
            for node in range(n_nodes):
                parts[part, node, 0], parts[part, node, 1] = 0, EMPTY_HESSIAN
        # Neighbouring rows add to different copies, so that none waits for the one before.
        for row in range(u64(node_of.size)):
            copy, leaf = row & u64(3), node_of[row]
            parts[copy, leaf, 0] += gradients[row]
            parts[copy, leaf, 1] += hessians[row]
        sums = parts[0]
        for part in range(1, 4):
            for node in range(n_nodes):
                sums[node, 0] += parts[part, node, 0]
                sums[node, 1] += parts[part, node, 1]
        for left in range(n_nodes - 2, 0, -2):
            parent = space.splits[left // 2].node
            sums[parent, 0] = sums[left, 0] + sums[left + 1, 0]
            sums[parent, 1] = sums[left, 1] + sums[left + 1, 1]
        for node in range(n_nodes):
            prior = values[space.splits[(node - 1) // 2].node] if node else 0.0
            pull = growth.learning_rate * sums[node, 0] + growth.leaf_l2 * prior
            values[node] = pull / (sums[node, 1] + growth.leaf_l2)
            space.covers[node] += sums[node, 1]
