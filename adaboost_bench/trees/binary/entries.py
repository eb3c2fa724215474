"""A run is a list of rows in the order of one column. This is how its entries are packed.

An entry is a uint32: a row of the table, and a flag that is set where the value differs from the
previous entry's. So a sweep finds its cuts without reading any values.
"""

import numpy as np

from adaboost_bench.trees.jit.compiling import inlined

NEW_VALUE = 1 << 31

# What a run holds. A cut sends its first entries to the *near* side and all other rows *far*.
# The rows of a column's commonest value, such as the zeros of a sparse one, are in no run.
ASCENDING = 0  # the values below that one, upwards; the near side is the left
DESCENDING = 1  # the values above it, downwards; the near side is the right
CATEGORY = 2  # the rows of one nominal value; the near side is the right
MISSING = 3  # the rows with no value; always a column's last run


@inlined
def row_of(entry: int) -> int:
    return np.uint32(entry & (NEW_VALUE - 1))  # type: ignore[return-value]


@inlined
def can_cut(run: np.ndarray, n_near: int) -> bool:
    return n_near == run.size or run[n_near] >= NEW_VALUE
