"""Array conventions that the kernels share."""

from typing import Any

import numpy as np

#: An index of this type spares Numba's test for negative indices.
unsigned = np.uint64


def record(**fields: Any) -> np.dtype:
    """Make a dtype whose fields read as attributes, whether kernels are compiled or not."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def has_layout(array: object, dtype: type, *shape: int) -> bool:
    return isinstance(array, np.ndarray) and array.dtype == dtype and array.shape == shape
