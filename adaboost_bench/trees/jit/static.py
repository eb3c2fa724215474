"""Objects whose methods and flags are looked up when a kernel is compiled, not when it runs.

A kernel that is given one is compiled apart for each class. It calls that class's methods
directly, and holds none of the code that only other classes need.
"""

from typing import Any

from numba import typeof, types
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from adaboost_bench.trees.jit.compiling import fingerprint, path_of
from adaboost_bench.trees.jit.numba_private import (
    NEVER_CACHED,
    TYPE_ATTRIBUTE,
    AttributeTemplate,
    infer_getattr,
)

# Types are stored in the kernel cache, so they hold only a name that any process can read.
_CLASSES: dict[str, type] = {}


class Static:
    """The base of classes that have only constants and compiled static methods."""

    def __init_subclass__(cls) -> None:
        is_in_file = "<locals>" not in cls.__qualname__ and path_of(cls.__module__).is_file()
        name = f"{cls.__qualname__}_{fingerprint(cls.__module__)}" if is_in_file else ""
        if not name or name in _CLASSES:  # As in a notebook: nothing would show that it changed.
            name = f"{cls.__qualname__}_{NEVER_CACHED}_{len(_CLASSES)}"
        _CLASSES[name] = cls
        setattr(cls, TYPE_ATTRIBUTE, _StaticType(name))


class _StaticType(types.Opaque):
    pass


register_model(_StaticType)(models.OpaqueModel)


@unbox(_StaticType)
def _unbox(kind: _StaticType, _: Any, unboxer: Any) -> Any:
    return NativeValue(unboxer.context.get_dummy_value())


@infer_getattr
class _Members(AttributeTemplate):
    key = _StaticType

    def generic_resolve(self, kind: _StaticType, name: str) -> Any:  # type: ignore[override]
        member = getattr(_CLASSES[kind.name], name, None)
        return None if member is None else typeof(member)


@lower_getattr_generic(_StaticType)
def _read_member(context: Any, builder: Any, kind: _StaticType, _: Any, name: str) -> Any:
    member = getattr(_CLASSES[kind.name], name)
    if callable(member):
        return context.get_dummy_value()
    return context.get_constant(typeof(member), member)
