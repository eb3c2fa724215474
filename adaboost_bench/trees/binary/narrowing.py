"""Deep in a tree few classes are left. Renumbering them there keeps the sums short."""

import numpy as np

from adaboost_bench.trees.binary.criteria import (
    MANY_CLASSES,
    Rules,
    clear,
    weight_and_class,
    write_class,
)
from adaboost_bench.trees.binary.workspace import Workspace
from adaboost_bench.trees.jit.compiling import inlined, signed, step
from adaboost_bench.trees.jit.simd import LANES

# Without runs to sweep, only the work per node gains. That pays for renumbering so many rows.
FEW_ROWS = 256


@inlined
def narrower_width(node: np.record, rules: Rules, n_rows: int, n_swept: int) -> int:
    """The width that a node's sums should shrink to, or 0 if they should stay as they are."""
    if rules.criterion != MANY_CLASSES or (n_swept == 0 and n_rows > FEW_ROWS):
        return 0
    needed = 2 if node.n_classes == 2 else -(-node.n_classes // LANES) * LANES
    return needed if needed < node.width else 0


@step
def narrow(space: Workspace, slot: int, rows: np.ndarray, width: int) -> None:
    """Renumber a node's classes, for it and all below it."""
    node, classes, new_numbers = space.stack[slot], space.classes[slot], space.scratch_entries[0]
    sums = space.open_sums[slot, : node.width]
    n_present = 0
    for index in range(sums.size):
        weight, new_numbers[index], sums[index] = sums[index], n_present, 0.0
        if weight > 0.0:
            sums[n_present], classes[n_present] = weight, classes[index]
            n_present += 1
    for row in rows:
        weight, row_class = weight_and_class(space.table, row)
        write_class(space.table, signed(row), weight, signed(new_numbers[row_class]), width == 2)
    node.width = width


@inlined
def record_sums(space: Workspace, slot: int) -> None:
    """Store an open node's sums under the classes' own numbers."""
    node = space.stack[slot]
    sums = space.sums[node.node]
    clear(sums)
    for index in range(node.width):
        sums[space.classes[slot, index]] += space.open_sums[slot, index]
