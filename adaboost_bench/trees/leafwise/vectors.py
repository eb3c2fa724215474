"""Three steps in vector instructions, which LLVM does not find by itself.

The Python bodies say what each does, and serve when the JIT is off. Nothing checks bounds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import overload

ROWS_AT_ONCE, EDGES_AT_ONCE = 64, 16
# Callers leave out an intrinsic's first parameter, which its declared type does not know.
intrinsic: Any = extending.intrinsic


def add_sums(target: np.ndarray, to: Any, source: np.ndarray, start: Any, lanes: tuple) -> None:
    """Add one row's sums."""
    target[to : to + len(lanes)] += source[start : start + len(lanes)]


def send_rows(nodes: np.ndarray, at: Any, bins: np.ndarray, start: Any, split: tuple) -> None:
    """Of ROWS_AT_ONCE rows, move those in `count` nodes, from `node` on, to their children."""
    (node, count, cut, left), own = split, nodes[at : at + ROWS_AT_ONCE]
    child = left + 2 * (own - node) + (bins[start : start + ROWS_AT_ONCE] > cut)
    np.copyto(own, child, where=own - node < count)


def count_below(edges: np.ndarray, start: Any, value: float) -> Any:
    """How many of EDGES_AT_ONCE edges lie below a value. None lies below NaN."""
    return np.uint64(np.count_nonzero(edges[start : start + np.uint64(EDGES_AT_ONCE)] < value))


def _broadcast(builder: Any, kind: Any, number: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(kind(None), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, kind.count)(None))


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> list[Any]:
    """For arguments that begin with two arrays, each followed by a place in it."""
    arrays = (
        context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2)
    )
    places = (
        builder.gep(array.data, [arguments[at]]) for array, at in zip(arrays, (1, 3), strict=True)
    )
    return [builder.bitcast(place, kind.as_pointer()) for place in places]


@intrinsic
def _add_sums(_: Any, target: Any, to: Any, source: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        # A hessian is never negative, so it carries nothing into the gradient beside it.
        kind = ir.IntType(64) if len(lanes) == 2 else ir.VectorType(ir.IntType(32), len(lanes))
        first, second = _pointers(context, builder, signature, arguments, kind)
        total = builder.add(builder.load(first, align=4), builder.load(second, align=4))
        builder.store(total, first, align=4)

    return types.none(target, to, source, start, lanes), emit


@intrinsic
def _send_rows(_: Any, nodes: Any, at: Any, bins: Any, start: Any, split: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.VectorType(ir.IntType(8), ROWS_AT_ONCE)
        places = _pointers(context, builder, signature, arguments, kind)
        own, cells = (builder.load(place, align=1) for place in places)
        parts = (builder.extract_value(arguments[4], part) for part in range(4))
        node, count, cut, left = (_broadcast(builder, kind, part) for part in parts)
        place = builder.sub(own, node)
        goes_right = builder.zext(builder.icmp_unsigned(">", cells, cut), kind)
        child = builder.add(builder.add(left, goes_right), builder.add(place, place))
        moved = builder.select(builder.icmp_unsigned("<", place, count), child, own)
        builder.store(moved, places[0], align=1)

    return types.none(nodes, at, bins, start, split), emit


@intrinsic
def _count_below(_: Any, edges: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.DoubleType(), EDGES_AT_ONCE)
        array = context.make_array(edges)(context, builder, arguments[0])
        place = builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())
        sides = builder.load(place, align=8), _broadcast(builder, kind, arguments[2])
        bits = builder.bitcast(builder.fcmp_ordered("<", *sides), ir.IntType(EDGES_AT_ONCE))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.uint64(edges, start, value), emit


overload(add_sums, strict=False)(lambda *_: lambda a, b, c, d, e: _add_sums(a, b, c, d, e))
overload(send_rows, strict=False)(lambda *_: lambda a, b, c, d, e: _send_rows(a, b, c, d, e))
overload(count_below, strict=False)(lambda *_: lambda a, b, c: _count_below(a, b, c))
