"""How every kernel is compiled."""

import gc
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, typeof

Function = TypeVar("Function", bound=Callable[..., Any])

#: Makes any whole number an int64, so that a step is compiled for that type alone.
signed = cast(Callable[[Any], int], np.int64)


@cache
def _fingerprint(folder: Path) -> str:
    """A digest of the files whose steps a kernel in this folder may call."""
    trees = Path(__file__).parents[1]
    family = next((path for path in folder.parents if path.parent == trees), folder)
    own = family.rglob("*.py") if family.parent == trees else family.glob("*.py")
    files = {*own, *trees.glob("*.py"), *trees.glob("jit/*.py")}
    sources = (path.read_bytes() for path in sorted(files))
    return sha256(b"".join(sources)).hexdigest()[:12]


def _compiler(**options: Any) -> Callable[[Function], Function]:
    # Without its runtime (_nrt) a kernel cannot allocate, and so counts no array references.
    shared: Any = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    return cast(Callable[[Function], Function], njit(**shared | options))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. The caller allocates every array.

    Numba caches it beside the source, or in the user's cache folder if the install is read-only.
    It would miss an edit to a step in another file, so the cache's name covers those too.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    return _compiler(cache=True)(function)


#: A kernel without steps that may add in any order, which lets it use vector instructions.
summing_kernel = _compiler(cache=True, fastmath={"reassoc"})
#: Called from kernels only, which saves compiling a Python entry point.
step = _compiler(no_cpython_wrapper=True)
#: A step so short that calling it would cost more than its work.
inlined = _compiler(no_cpython_wrapper=True, forceinline=True)
#: A step whose `prange` loop runs on Numba's threads.
threaded = _compiler(parallel=True, _nrt=True)
#: A step whose source is pasted into its caller. So it can return a view, which otherwise takes
#: the runtime, and what it calls is not optimised once more for its sake.
pasted = _compiler(inline="always")


def for_types_of(function: Any, *arguments: Any) -> Any:
    """A kernel that must be given arguments of these types, and spends no time on checking them."""
    if not hasattr(function, "signatures"):  # Compiling is switched off.
        return function
    # Collecting the compiler's garbage as it goes would take a tenth of its time.
    if collects := gc.isenabled():
        gc.disable()
    try:
        return function.compile(tuple(map(typeof, arguments)))
    finally:
        if collects:
            gc.enable()


def is_cached(function: Any, last_argument: Any = None) -> bool:
    """Whether any process has compiled a kernel; if a type is given, with that last argument."""
    if not hasattr(function, "signatures"):  # Compiling is switched off.
        return True
    # Numba has no public way to ask which signatures are on disk.
    on_disk = [signature for signature, *_ in function._cache._cache_file._load_index()]
    known = (*function.signatures, *on_disk)
    return any(last_argument is None or signature[-1] == last_argument for signature in known)
