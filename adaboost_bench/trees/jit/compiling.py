"""How every kernel is compiled, and cached.

Python calls a *kernel*, which calls *subroutines*. Neither allocates: the caller passes every
array. With NUMBA_DISABLE_JIT=1 all of them run as plain Python.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, typeof
from numba.core import event
from numba.extending import is_jitted

from adaboost_bench.trees.jit.numba_private import (
    FROM_PYTHON,
    NO_RUNTIME,
    NOT_FROM_PYTHON,
    TYPE_ATTRIBUTE,
    WITH_RUNTIME,
    cache_on_disk,
)

Function = TypeVar("Function", bound=Callable[..., Any])

#: Makes any whole number an int64, so that a subroutine is compiled for that type alone.
signed = cast(Callable[[Any], int], np.int64)

_PACKAGE = Path(__file__).parents[2]
_compiled: dict[Any, Any] = {}


@cache
def _source_and_imports(name: str) -> tuple[bytes, set[str]]:
    """A module's source, and the modules of this package or of its own folder that it imports."""
    path = path_of(name)
    source = path.read_bytes() if path.is_file() else b""
    named = set(re.findall(r"^from ([\w.]+) import", source.decode("latin-1"), re.MULTILINE))
    values = vars(sys.modules[name]).values()
    named |= {value.__name__ for value in values if isinstance(value, ModuleType)}
    # A package's `__init__` is left out: what it holds depends on what else has been imported.
    paths = {other: path_of(other) for other in named if path_of(other).stem != "__init__"}
    folders = {_PACKAGE, path.parent}
    return source, {other for other, file in paths.items() if folders & {*file.parents}}


def path_of(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "")


@cache
def fingerprint(module: str) -> str:
    """A digest of a module and of all that it imports, which may be compiled into its kernels."""
    found, pending = set(), {module}
    while pending:
        found |= pending
        pending = set().union(*(_source_and_imports(name)[1] for name in pending)) - found
    sources = (_source_and_imports(name)[0] for name in sorted(found))
    return sha256(b"".join(sources)).hexdigest()[:16]


def compiler(*, cache: bool = False, **options: Any) -> Callable[[Function], Function]:
    """Make a decorator that compiles with these options of `numba.njit`.

    cache : keep the code in NUMBA_CACHE_DIR, beside the source or in the user's cache folder,
        whichever can be written first. Numba by itself would miss edits to imported files.
    """
    shared: Any = {"nogil": True, "error_model": "numpy"} | NO_RUNTIME | FROM_PYTHON

    def decorate(function: Function) -> Function:
        compiled = njit(**shared | options)(function)
        if cache and is_jitted(compiled):
            cache_on_disk(compiled, fingerprint(function.__module__))
        return cast(Function, compiled)

    return decorate


#: A function that Python calls.
kernel = compiler(cache=True)
#: A kernel without subroutines that may add in any order, which lets it use vector instructions.
summing_kernel = compiler(cache=True, fastmath={"reassoc"})
#: A function that only compiled code calls.
subroutine = compiler(**NOT_FROM_PYTHON)
#: A subroutine, with none of its own, that may add in any order.
summing = compiler(**NOT_FROM_PYTHON, fastmath={"reassoc"})
#: A subroutine so short that calling it would cost more than its work.
inlined = compiler(**NOT_FROM_PYTHON, forceinline=True)
#: A subroutine whose `prange` loop runs on Numba's threads.
threaded = compiler(**WITH_RUNTIME, parallel=True)
#: A subroutine that is copied into its caller before either is compiled. It can return a view of
#: an array, and the compiler does not optimise what it calls a second time.
macro = compiler(inline="always")


def for_types_of(function: Any, *arguments: Any) -> Any:
    """A kernel that must be given arguments of these types, and spends no time on checking them."""
    if not is_jitted(function):
        return function
    if (key := (function, _kind_of(arguments))) not in _compiled:
        _compiled[key] = function.compile(tuple(map(typeof, arguments)))
    return _compiled[key]


def _kind_of(value: Any) -> Any:
    """What decides a value's Numba type. `typeof` takes as long as several rounds on small data."""
    if isinstance(value, tuple):
        return type(value), *map(_kind_of, value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return type(value), getattr(value, TYPE_ATTRIBUTE, None)


@contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` before the first compilation in this block, if anything is not yet cached."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            if pending:
                pending.pop()()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
