"""Deep in a tree few classes are left. Renumbering them there keeps the sums short."""

import numpy as np

from adaboost_bench.trees.compiling import step
from adaboost_bench.trees.criteria import clear, write_class
from adaboost_bench.trees.lanes import LANES
from adaboost_bench.trees.workspace import Workspace


@step
def narrow(space: Workspace, slot: int, rows: np.ndarray) -> bool:
    """Renumber a node's classes, for it and all below it, if that halves the width of its sums."""
    node, classes, new_numbers = space.stack[slot], space.classes[slot], space.scratch_sums[0]
    sums = space.open_sums[slot, : node.width]
    n_present = 0
    for index in range(sums.size):
        new_numbers[index] = n_present
        n_present += sums[index] > 0.0
    width = 2 if n_present == 2 else -(-n_present // LANES) * LANES
    if 2 * width > node.width:
        return False
    for index in range(sums.size):
        weight, number, sums[index] = sums[index], np.uint32(new_numbers[index]), 0.0
        if weight > 0.0:
            sums[number], classes[number] = weight, classes[index]
    for row in rows:
        weight, new_number = space.table[row, 0], new_numbers[np.uint32(space.table[row, 1])]
        write_class(space.table[row], weight, new_number, width == 2)
    node.width = width
    return True


@step
def record_sums(space: Workspace, slot: int) -> None:
    """Store an open node's sums under the classes' own numbers."""
    node = space.stack[slot]
    sums = space.sums[node.node]
    clear(sums)
    for index in range(node.width):
        sums[space.classes[slot, index]] += space.open_sums[slot, index]
