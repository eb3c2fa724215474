"""Hand kernels many arrays as one pointer.

Numba copies a tuple of arrays at every call, seven words or more for each. In a small node or a
small round that costs more than the work, and it doubles the time to compile.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from adaboost_bench.trees.jit.numba_private import (
    TYPE_ATTRIBUTE,
    AttributeTemplate,
    infer_getattr,
    populate_array,
)

_WORD = ir.IntType(64)


@dataclass(frozen=True, eq=False)
class Bundle:
    """The base of frozen dataclasses whose fields are C-contiguous arrays."""

    def __post_init__(self) -> None:
        arrays = vars(self)
        if not all(array.flags.c_contiguous for array in arrays.values()):
            raise ValueError("a bundle's arrays must be contiguous")
        kinds = tuple((name, array.dtype, array.ndim) for name, array in arrays.items())
        words = np.array(
            [word for array in arrays.values() for word in (address_of(array), *array.shape)],
            np.int64,
        )
        numba_type = _type_of(type(self).__name__, kinds)
        arrays.update({"_words": words, "_address": address_of(words), TYPE_ATTRIBUTE: numba_type})

    def __reduce__(self) -> Any:
        """A copy must find the addresses of its own arrays."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


def address_of(array: np.ndarray) -> int:
    return array.ctypes.data


class _BundleType(types.Type):
    """Points to words that hold each array's address and then its shape."""

    def __init__(self, name: str, kinds: tuple[tuple[str, np.dtype, int], ...]) -> None:
        self.arrays, self.first_words, n_words = {}, {}, 0
        for field, dtype, ndim in kinds:
            self.arrays[field] = types.Array(from_dtype(dtype), ndim, "C")
            self.first_words[field] = n_words
            n_words += 1 + ndim
        super().__init__(f"{name}{self.arrays}")


_type_of = cache(_BundleType)


@register_model(_BundleType)
class _BundleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WORD.as_pointer())


@unbox(_BundleType)
def _unbox(_: Any, bundle: Any, unboxer: Any) -> Any:
    address = unboxer.pyapi.object_getattr_string(bundle, "_address")
    pointer = unboxer.pyapi.long_as_voidptr(address)
    unboxer.pyapi.decref(address)
    return NativeValue(unboxer.builder.bitcast(pointer, _WORD.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, bundle_type: _BundleType, field: str) -> Any:  # type: ignore[override]
        return bundle_type.arrays.get(field)


@lower_getattr_generic(_BundleType)
def _read_field(context: Any, builder: Any, bundle_type: Any, words: Any, field: str) -> Any:
    kind, first = bundle_type.arrays[field], bundle_type.first_words[field]
    address, *shape = loads = [
        builder.load(builder.gep(words, [_WORD(first + index)])) for index in range(1 + kind.ndim)
    ]
    for load in loads:  # so that no store makes a loop read them again
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    array = context.make_array(kind)(context, builder)
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(address, array.data.type)
    return populate_array(array, data, shape, strides, strides[-1], meminfo=None)._getvalue()
