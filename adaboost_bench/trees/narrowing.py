"""Deep in a tree few classes are left. Renumbering them there keeps the sums short."""

import numpy as np

from adaboost_bench.trees.compiling import inlined, step
from adaboost_bench.trees.criteria import MANY_CLASSES, Rules, clear, write_class
from adaboost_bench.trees.lanes import LANES
from adaboost_bench.trees.workspace import Workspace

# Narrowing means gathering the histogram anew. For so few rows, any gain in width pays for that.
FEW_ROWS = 256


@inlined
def narrower_width(space: Workspace, rules: Rules, slot: int) -> int:
    """The width that a node's sums should shrink to, or 0 if they should stay as they are."""
    if rules.criterion != MANY_CLASSES:
        return 0
    width, n_present = space.stack[slot].width, 0
    for index in range(width):
        n_present += space.open_sums[slot, index] > 0.0
    needed = 2 if n_present == 2 else -(-n_present // LANES) * LANES
    has_few_rows = space.bounds[slot, 0, 1] - space.bounds[slot, 0, 0] <= FEW_ROWS
    return needed if 2 * needed <= width or (needed < width and has_few_rows) else 0


@step
def narrow(space: Workspace, slot: int, rows: np.ndarray, width: int) -> None:
    """Renumber a node's classes, for it and all below it."""
    node, classes, new_numbers = space.stack[slot], space.classes[slot], space.scratch_sums[0]
    sums = space.open_sums[slot, : node.width]
    n_present = 0
    for index in range(sums.size):
        weight, new_numbers[index], sums[index] = sums[index], n_present, 0.0
        if weight > 0.0:
            sums[n_present], classes[n_present] = weight, classes[index]
            n_present += 1
    for row in rows:
        weight, new_number = space.table[row, 0], new_numbers[np.uint32(space.table[row, 1])]
        write_class(space.table[row], weight, new_number, width == 2)
    node.width = width


@inlined
def record_sums(space: Workspace, slot: int) -> None:
    """Store an open node's sums under the classes' own numbers."""
    node = space.stack[slot]
    sums = space.sums[node.node]
    clear(sums)
    for index in range(node.width):
        sums[space.classes[slot, index]] += space.open_sums[slot, index]
