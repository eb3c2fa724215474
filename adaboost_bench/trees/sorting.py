"""Find the order of columns, the one cost of a fit that no round repeats."""

import numpy as np


def sort_each(lists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the order of each row of `lists`, NaN last, and the sorted values.

    NumPy sorts numbers four times as fast as it finds their order. So each index rides along in its
    value's last bits, and a second sort, of an all but sorted list, mends what that disturbed.
    """
    mask = (1 << lists.shape[1].bit_length()) - 1
    keys = np.fmin(lists, np.finfo(float).max).view(np.int64)
    keys &= ~mask
    keys |= np.arange(lists.shape[1])
    keys.view(float).sort()
    order = np.bitwise_and(keys, mask, out=keys)
    values = lists.take(order + np.arange(0, lists.size, lists.shape[1])[:, None])
    is_known = values == values
    is_disturbed = (values[:, 1:] < values[:, :-1]) | (is_known[:, 1:] > is_known[:, :-1])
    for index in np.flatnonzero(is_disturbed.any(axis=1)):
        mended = values[index].argsort(kind="stable")
        order[index], values[index] = order[index, mended], values[index, mended]
    return order, values
