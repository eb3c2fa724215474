"""The *sorted index* of a column lists rows in the order of their values, in a few *segments*.

An entry is a uint32: a row of the table, and a flag that is set where the value differs from the
previous entry's. So a sweep finds its cuts without reading any values.
"""

import numpy as np

from adaboost_bench.trees.jit.compiling import inlined

NEW_VALUE = 1 << 31

# What a segment holds. A cut parts its first entries, the *prefix*, from all other rows.
# The rows of a column's commonest value, such as the zeros of a sparse one, are in no segment.
ASCENDING = 0  # the values below that one, upwards; the prefix goes left
DESCENDING = 1  # the values above it, downwards; the prefix goes right
CATEGORY = 2  # the rows of one nominal value; the prefix goes right
MISSING = 3  # the rows with no value; always a column's last segment


@inlined
def row_of(entry: int) -> int:
    return np.uint32(entry & (NEW_VALUE - 1))  # type: ignore[return-value]


@inlined
def can_cut(segment: np.ndarray, n_prefix: int) -> bool:
    return n_prefix == segment.size or segment[n_prefix] >= NEW_VALUE
