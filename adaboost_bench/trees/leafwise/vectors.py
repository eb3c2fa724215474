"""Two steps in vector instructions, which LLVM does not find by itself as the arrays may overlap.

The Python bodies say what each does, and serve when the JIT is off. Nothing checks bounds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

ROWS_AT_ONCE = 64


def add_sums(target: np.ndarray, to: Any, source: np.ndarray, start: Any, lanes: tuple) -> None:
    """Add one row's sums."""
    target[to : to + len(lanes)] += source[start : start + len(lanes)]


def send_rows(nodes: np.ndarray, at: Any, bins: np.ndarray, start: Any, split: tuple) -> None:
    """Of ROWS_AT_ONCE rows, move those in `count` nodes, from `node` on, to their children."""
    (node, count, cut, left), own = split, nodes[at : at + ROWS_AT_ONCE]
    child = left + 2 * (own - node) + (bins[start : start + ROWS_AT_ONCE] > cut)
    np.copyto(own, child, where=own - node < count)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> list[Any]:
    """Both steps begin with two arrays, each followed by a place in it."""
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
        kind, index = ir.VectorType(ir.IntType(8), ROWS_AT_ONCE), ir.IntType(32)
        places = _pointers(context, builder, signature, arguments, kind)
        own, cells = (builder.load(place, align=1) for place in places)

        def broadcast(part: int) -> Any:
            first = builder.insert_element(
                kind(None), builder.extract_value(arguments[4], part), index(0)
            )
            return builder.shuffle_vector(first, first, ir.VectorType(index, ROWS_AT_ONCE)(None))

        node, count, cut, left = map(broadcast, range(4))
        place = builder.sub(own, node)
        goes_right = builder.zext(builder.icmp_unsigned(">", cells, cut), kind)
        child = builder.add(builder.add(left, goes_right), builder.add(place, place))
        moved = builder.select(builder.icmp_unsigned("<", place, count), child, own)
        builder.store(moved, places[0], align=1)

    return types.none(nodes, at, bins, start, split), emit


def _compile_as(function: Any, instructions: Any) -> None:
    overload(function, strict=False)(lambda *_: lambda a, b, c, d, e: instructions(a, b, c, d, e))


_compile_as(add_sums, _add_sums)
_compile_as(send_rows, _send_rows)
