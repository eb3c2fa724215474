"""Borrow Numba's threads for one call."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numba

# Numba's portable thread pool serves one caller at a time.
_pool_lock = threading.Lock()
_pool_is_usable = True


def _after_fork() -> None:
    """GNU OpenMP ends a forked child that uses threads which its parent had started."""
    global _pool_lock, _pool_is_usable
    _pool_lock = threading.Lock()
    with suppress(ValueError):  # No threads had been started.
        _pool_is_usable = numba.threading_layer() != "omp"


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


@contextmanager
def numba_threads(wanted: int) -> Iterator[int]:
    """Yield how many threads to use. If that is 1, no `prange` loop may be entered."""
    if wanted == 1 or not _pool_is_usable:
        yield 1
        return
    with _pool_lock:
        before = numba.get_num_threads()
        numba.set_num_threads(min(wanted, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
        try:
            yield wanted
        finally:
            numba.set_num_threads(before)
