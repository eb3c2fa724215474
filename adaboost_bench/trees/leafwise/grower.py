"""Grow one tree: split the leaf that gains most, again and again, then fit the leaves' values."""

from typing import Any

import numpy as np

from adaboost_bench.trees.jit.compiling import kernel, subroutine
from adaboost_bench.trees.leafwise.histograms import (
    CELL_MASK,
    GROUP,
    best_cut,
    f32,
    fill_histogram,
    subtract_sums,
    u64,
)
from adaboost_bench.trees.leafwise.predictor import CACHED_ROWS, find_nodes
from adaboost_bench.trees.leafwise.sampling import (
    draw_columns,
    draw_rows,
    gather_bins,
    mix,
    write_sums,
)
from adaboost_bench.trees.leafwise.workspace import Arena, Growth


@kernel
def grow_leafwise(space: Arena, growth: Growth, seed: int, lanes: tuple) -> int:
    """Fit a tree to the gradients, and return its number of splits.

    Fills `splits`, `values`, `covers` and `node_of`. Leaf i of `leaves` owns histogram i.
    """
    n_drawn, bound = draw_rows(space, growth, mix(seed))
    # So many integer steps make a hessian of 1. No sum can then overflow 31 bits.
    unit = f32(min(2.0**30 / bound, 2.0**24))
    write_sums(space, space.rows[1, :n_drawn], unit, lanes)
    draw_columns(space, mix(seed + 1), len(lanes))
    gather_bins(space, space.rows[1, :n_drawn])
    for place in range(n_drawn):
        space.rows[0, place] = place

    leaves, n_splits, best = space.leaves, 0, 0
    root = leaves[0]
    root.node, root.start, root.end = 0, 0, n_drawn
    search(space, growth, 0, -1, unit, mix(seed + 2), lanes)
    while leaves[best].key > CELL_MASK:
        split_leaf(space, best, n_splits, unit)
        n_splits += 1
        if n_splits == growth.max_leaves - 1:
            break
        search(space, growth, n_splits, best, unit, mix(seed + 2 + n_splits), lanes)
        for leaf in range(n_splits + 1):
            if leaves[leaf].key > leaves[best].key:
                best = leaf

    for first in range(0, space.node_of.size, CACHED_ROWS):
        nodes = space.node_of[first : first + CACHED_ROWS]
        find_nodes(space.splits[:n_splits], space.bins, first, nodes)
    fit_values(space, growth, n_splits)
    return n_splits


@subroutine
def search(
    space: Arena, growth: Growth, leaf: int, sibling: int, unit: Any, seed: Any, lanes: tuple
) -> None:
    """Find a leaf's best cut, and that of its sibling (or -1), which holds their parent's sums."""
    leaves, starts = space.leaves, space.group_starts
    rows = space.rows[0, leaves[leaf].start : leaves[leaf].end]
    l2, least = f32(growth.split_l2 * unit), f32(growth.least_hessian * unit + 1)
    leaves[leaf].key = -1
    for group in range(starts.size - 1):
        own = space.histograms[leaf, starts[group] : starts[group + 1]]
        fill_histogram(own, rows, space.sampled_bins[group], space.sums, lanes)
        for turn in range(1 + (sibling >= 0)):
            index = sibling if turn else leaf
            histogram = space.histograms[index, starts[group] : starts[group + 1]]
            if turn:
                subtract_sums(histogram, own)
            seed = mix(np.int64(seed) + 1)
            noise = space.noise[seed % len(space.noise)]
            key = best_cut(histogram, noise, l2, least, lanes)
            if key > leaves[index].key:
                leaves[index].key, leaves[index].group = key, group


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
                parts[part, node, 0] = parts[part, node, 1] = 0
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
        for node in range(n_nodes - 1, 0, -1):
            parent = space.splits[(node - 1) // 2].node
            sums[parent, 0] += sums[node, 0]
            sums[parent, 1] += sums[node, 1]
        for node in range(n_nodes):
            prior = values[space.splits[(node - 1) // 2].node] if node else 0.0
            pull = growth.learning_rate * sums[node, 0] + growth.leaf_l2 * prior
            values[node] = pull / (sums[node, 1] + growth.leaf_l2)
            space.covers[node] += sums[node, 1]
