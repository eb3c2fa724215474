"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[Function], Function]:
    # Numba caches beside the source, or in the user's cache folder if the install is read-only.
    # Without its runtime (_nrt) a kernel cannot allocate, and so counts no array references.
    shared = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    return cast(Callable[[Function], Function], njit(**shared | options))


#: Called from Python. The caller allocates every array.
kernel = _compiler(cache=True)
#: Called from kernels only, which saves compiling a Python entry point.
step = _compiler(no_cpython_wrapper=True)
#: A step so short that calling it would cost more than its work.
inlined = _compiler(no_cpython_wrapper=True, forceinline=True)
