"""Four float64 numbers in one vector register.

LLVM leaves a loop over a handful of classes or labels scalar, because it cannot know the length.
Kernels pad such rows to a multiple of LANES and step through them with these functions instead.
The Python bodies say what each does and serve when the JIT is off. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

LANES = 4


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def load(row: np.ndarray, start: int) -> np.ndarray:
    return row[start : start + LANES].copy()


def store(row: np.ndarray, start: int, lanes: np.ndarray) -> None:
    row[start : start + LANES] = lanes


def spread(number: float) -> np.ndarray:
    return np.full(LANES, number)


def total(lanes: np.ndarray) -> float:
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])


def add_pair(row: np.ndarray, start: int, first: float, second: float) -> None:
    """Add to two neighbouring numbers in one instruction."""
    row[start : start + 2] += first, second


class _LanesType(types.Type):
    pass


_lanes, _number = _LanesType("Lanes"), types.float64
_row = types.Array(types.float64, 1, "C", readonly=True)  # Writable rows convert to this too.
_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _compile_as(function: Callable[..., Any], signature: Any, emit: Callable[..., Any]) -> None:
    """Have Numba turn a call into what `emit(builder, *arguments)` writes. A row is its address."""
    template = type("Template", (ConcreteTemplate,), {"cases": [signature]})
    infer_global(function)(template)

    @lower_builtin(function, *signature.args)
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data if kind == _row else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type == types.none else result


def _vector(builder: Any, *numbers: Any) -> Any:
    vector = ir.Constant(ir.VectorType(ir.DoubleType(), len(numbers)), ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, _INDEX(lane))
    return vector


def _load(builder: Any, row: Any, start: Any, kind: Any = _VECTOR) -> Any:
    return builder.load(builder.bitcast(builder.gep(row, [start]), kind.as_pointer()), align=8)


def _store(builder: Any, row: Any, start: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(builder.gep(row, [start]), lanes.type.as_pointer()), 8)


def _total(builder: Any, lanes: Any) -> Any:
    a, b, c, d = (builder.extract_element(lanes, _INDEX(lane)) for lane in range(LANES))
    return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))


def _add_pair(builder: Any, row: Any, start: Any, first: Any, second: Any) -> None:
    pair = _vector(builder, first, second)
    _store(builder, row, start, builder.fadd(_load(builder, row, start, pair.type), pair))


def _magnitude(builder: Any, lanes: Any) -> Any:
    negated = builder.fneg(lanes)
    return builder.select(builder.fcmp_ordered(">", lanes, negated), lanes, negated)


_compile_as(load, _lanes(_row, types.intp), _load)
_compile_as(store, types.none(_row, types.intp, _lanes), _store)
_compile_as(spread, _lanes(_number), lambda builder, number: _vector(builder, *[number] * LANES))
_compile_as(total, _number(_lanes), _total)
_compile_as(add_pair, types.none(_row, types.intp, _number, _number), _add_pair)
_compile_as(abs, _lanes(_lanes), _magnitude)
_compile_as(operator.add, _lanes(_lanes, _lanes), ir.IRBuilder.fadd)
_compile_as(operator.sub, _lanes(_lanes, _lanes), ir.IRBuilder.fsub)
_compile_as(operator.mul, _lanes(_lanes, _lanes), ir.IRBuilder.fmul)
_compile_as(operator.truediv, _lanes(_lanes, _lanes), ir.IRBuilder.fdiv)
