"""Deep in a tree few classes are left. Renumbering them there keeps the sums short."""

import numpy as np

from adaboost_bench.trees.binary.sums import clear, weight_and_class, write_class
from adaboost_bench.trees.binary.workspace import Workspace
from adaboost_bench.trees.jit.compiling import inlined, signed, subroutine
from adaboost_bench.trees.jit.simd import LANES

# With no sorted column to sweep, renumbering saves so little that it pays only up to so many rows.
FEW_ROWS = 256


@subroutine
def drop_absent_classes(space: Workspace, frame: int, rows: np.ndarray, n_swept: int) -> None:
    """Renumber a node's classes, for it and all below it, if that shortens its sums."""
    node, classes, new_numbers = space.stack[frame], space.classes[frame], space.scratch_entries[0]
    width = 2 if node.n_sums == 2 else -(-node.n_sums // LANES) * LANES
    if width >= node.width or (n_swept == 0 and rows.size > FEW_ROWS):
        return
    sums = space.open_sums[frame, : node.width]
    n_present = 0
    for index in range(sums.size):
        weight, new_numbers[index], sums[index] = sums[index], n_present, 0.0
        if weight > 0.0:
            sums[n_present], classes[n_present] = weight, classes[index]
            n_present += 1
    previous = -1
    for row in rows:
        if row == previous:  # A row that was drawn several times has one place in the table.
            continue
        previous = signed(row)
        weight, row_class = weight_and_class(space.table, row)
        write_class(space.table, signed(row), weight, signed(new_numbers[row_class]), width == 2)
    node.width = width


@inlined
def record_sums(space: Workspace, frame: int) -> None:
    """Store an open node's sums under the classes' own numbers."""
    node = space.stack[frame]
    sums = space.sums[node.node]
    clear(sums)
    for index in range(node.width):
        sums[space.classes[frame, index]] += space.open_sums[frame, index]
