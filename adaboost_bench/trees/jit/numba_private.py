"""Everything that the package uses of Numba beyond its documented interface.

A new version of Numba may change any of it, so this is the file to check before allowing one.
"""

import gc
from contextlib import suppress
from hashlib import sha256
from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.cgutils import pack_array, voidptr_t
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import (
    AttributeTemplate,
    ConcreteTemplate,
    infer_getattr,
    infer_global,
)
from numba.np.arrayobj import populate_array

__all__ = [
    "AttributeTemplate",
    "ConcreteTemplate",
    "infer_getattr",
    "infer_global",
    "pack_array",
    "populate_array",
    "voidptr_t",
]

#: Without its runtime a kernel cannot allocate, and so spends no time on counting references.
NO_RUNTIME: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
WITH_RUNTIME: dict[str, Any] = {"_nrt": True}
#: The attribute by which an object tells Numba its type.
TYPE_ATTRIBUTE = "_numba_type_"
#: Code that is compiled for a type with this in its name is not kept on disk.
NEVER_CACHED = "never_cached"


class _LinkOnlyLibrary(JITCodeLibrary):
    """Code that is only linked into kernels, and is optimised and turned into machine code there.

    Numba would do both for each subroutine and all that it calls, and again for each caller.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        # All that Numba still asks of it is to write to a variable in the machine code.
        self._codegen: Any = SimpleNamespace(set_env=lambda *_: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _LinkOnlyCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _KernelCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        # Collecting the compiler's garbage as it goes would take a tenth of its time.
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if collects:
                gc.enable()


FROM_PYTHON: dict[str, Any] = {"pipeline_class": _KernelCompiler}
#: For a function that only kernels call.
NOT_FROM_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": _LinkOnlyCompiler}


class _CacheFiles(IndexDataCacheFile):
    """Names each file by its key.

    Numba numbers them, so two processes that compile different signatures at once can both take
    the same number, after which one signature loads the other's code.
    """

    def save(self, key: Any, data: Any) -> None:
        name = self._data_name(int(sha256(repr(key).encode()).hexdigest()[:12], 16))
        self._save_data(name, data)
        self._save_index(self._load_index() | {key: name})


class _KernelCache(FunctionCache):
    def __init__(self, function: Any, fingerprint: str) -> None:
        super().__init__(function)
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, fingerprint)

    def save_overload(self, sig: Any, data: Any) -> None:
        if NEVER_CACHED not in str(sig):
            with suppress(OSError):  # A full disk should not end a fit.
                super().save_overload(sig, data)


def cache_on_disk(dispatcher: Any, fingerprint: str) -> None:
    """Keep compiled code until the fingerprint changes, if there is any folder to write to."""
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(dispatcher.py_func, fingerprint)
