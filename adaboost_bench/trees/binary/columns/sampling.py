"""Grow a tree on a sample of the rows, such as a bootstrap, without sorting again.

The sample gets its own sorted index, picked out of the whole one. So rows that were not drawn
place no threshold and count toward no leaf's size. They are sent down the finished tree.
"""

import numpy as np

from adaboost_bench.trees.binary.columns.prepared import Columns
from adaboost_bench.trees.binary.columns.sorted_index import NEW_VALUE, row_of
from adaboost_bench.trees.binary.predictor import child
from adaboost_bench.trees.binary.workspace import Workspace
from adaboost_bench.trees.jit.compiling import kernel, signed, subroutine
from adaboost_bench.trees.matrices import CellLookup, cell_at


@kernel
def select_rows(
    columns: Columns, drawn: Columns, space: Workspace, counts: np.ndarray, folded: bool
) -> None:
    """Write the index of the drawn rows: each once if `folded`, or else once for every copy.

    The NEW_VALUE flag of an entry that is left out passes on to the next one.
    """
    is_drawn, out, end = space.sides, drawn.buffers[0], np.uint64(0)
    for row in range(counts.size):
        is_drawn[row] = counts[row] > 0
    for segment in range(columns.segment_kinds.size):
        start, stop, flag = columns.segment_starts[segment], columns.segment_starts[segment + 1], 0
        for entry in columns.buffers[0, start:stop]:
            row, flag = row_of(entry), flag | signed(entry) & NEW_VALUE
            if folded:
                out[end], kept = row | flag, signed(is_drawn[row])
                end, flag = end + np.uint64(kept), flag & (kept - 1)
                continue
            for _ in range(counts[row]):
                out[end] = row | flag
                end, flag = end + np.uint64(1), 0
        drawn.segment_starts[segment + 1] = end


@kernel
def place_absent_rows(
    cells: CellLookup, space: Workspace, counts: np.ndarray, n_nodes: int
) -> None:
    """Find the leaves of the rows that were not drawn, and count all rows in the covers."""
    nodes, leaf_of, moving, n_moving = space.nodes, space.leaf_of, space.scratch_entries[0], 0
    most = 0
    for row in range(counts.size):
        most = max(most, counts[row])
        moving[np.uint64(n_moving)], leaf_of[row, 0] = row, leaf_of[row, 0] * (counts[row] > 0)
        n_moving += counts[row] == 0
    if most > 1:  # The grower may have counted the copies of a row as one.
        count_covers(space, n_nodes, counts)
        for index in range(n_nodes):
            left = nodes[index].left
            if left != index and not space.saw_missing[index]:
                nodes[index].missing_side = space.covers[left] <= space.covers[left + 1]
    while n_moving and n_nodes > 1:  # A level at a time, so that the rows' loads overlap.
        rows, n_moving = moving[:n_moving], 0
        for absent in rows:
            node = nodes[leaf_of[absent, 0]]
            place = child(node, cell_at(cells, signed(absent), signed(node.feature)), np.False_)
            moving[np.uint64(n_moving)], leaf_of[absent, 0] = absent, place
            n_moving += nodes[place].left != place
    count_covers(space, n_nodes, counts[:0])


@subroutine
def count_covers(space: Workspace, n_nodes: int, counts: np.ndarray) -> None:
    """Count each row as often as `counts` says, or once if that is empty."""
    nodes, covers, leaf_of = space.nodes, space.covers, space.leaf_of
    for index in range(n_nodes):
        covers[index] = 0.0
    for row in range(leaf_of.shape[0]):
        covers[leaf_of[row, 0]] += counts[row] if counts.size else 1
    for index in range(n_nodes - 1, -1, -1):
        if nodes[index].left != index:
            covers[index] = covers[nodes[index].left] + covers[nodes[index].left + 1]
