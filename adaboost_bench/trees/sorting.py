"""Find the order of columns, the one cost of a fit that no round repeats.

A column with few distinct values is sorted by counting them. For the others, NumPy sorts numbers
four times as fast as it finds their order. So each index rides along in its value's last bits, and
a second sort, of an all but sorted list, mends what that disturbed.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import isqrt, sqrt
from typing import NamedTuple

import numpy as np

from adaboost_bench.trees.jit.compiling import inlined, kernel, signed, step
from adaboost_bench.trees.matrices import Cells

# Sorting this many cells at a time bounds the memory, and spares small data a call per column.
CELLS_PER_BATCH = 2**17
_LARGEST = float(np.finfo(float).max)
# Counting takes up to so many distinct values per square root of a list's length.
_FEW = 2
#: A distinct value of the list at hand. `place` is where its next cell goes.
_TALLY = np.dtype((np.record, [("value", "f8"), ("count", "i8"), ("place", "u8"), ("slot", "u8")]))


class SortedCells(NamedTuple):
    """Some columns, one after another, each ascending with NaN last."""

    first_feature: int
    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray


def sort_dense(X: np.ndarray, threads: int) -> Iterator[SortedCells]:
    width = max(1, CELLS_PER_BATCH // len(X))
    firsts = range(0, X.shape[1], width)
    sort = partial(_sort_batch, X, width)
    if threads == 1:
        yield from map(sort, firsts)
        return
    # Threads sort ahead of the caller, but by so little that the memory stays bounded.
    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(sort, first) for first in firsts[:threads])
        for first in firsts[threads:]:
            ahead.append(pool.submit(sort, first))
            yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)


def _sort_batch(X: np.ndarray, width: int, first: int) -> SortedCells:
    by_column = X[:, first : first + width].T.copy()
    starts = np.arange(len(by_column) + 1) * len(X)
    return SortedCells(first, starts, *sort_each(by_column.ravel(), starts))


def sort_sparse(cells: Cells, n_rows: int) -> SortedCells:
    """Sort the stored cells. One more, with row -1, stands for all the zeros of its column."""
    has_zeros = np.diff(cells.starts) < n_rows
    places, starts = cells.starts[:-1][has_zeros], cells.starts + np.append(0, has_zeros.cumsum())
    order, values = sort_each(np.insert(cells.values, places, 0.0), starts)
    order += starts[:-1].repeat(np.diff(starts))
    return SortedCells(0, starts, np.insert(cells.rows, places, -1).take(order), values)


def sort_each(cells: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort the lists `cells[starts[i] : starts[i + 1]]`, NaN last.

    Returns each list's order, counted from its own start, and the sorted values.
    """
    order, values = np.empty(cells.size, np.int64), np.empty(cells.size)
    longest = int((starts[1:] - starts[:-1]).max())
    mask, most = (1 << longest.bit_length()) - 1, _FEW * (isqrt(longest) + 1)
    slots, is_open = np.zeros(16 << most.bit_length(), np.uint32), np.empty(starts.size - 1, bool)
    count_or_pack(cells, starts, order, values, is_open, mask, slots, np.empty(most + 1, _TALLY))
    for span in _spans(starts, is_open):
        values[span].sort()
    unpack(cells, starts, order, values, is_open, mask)
    for span in _spans(starts, is_open):
        mended = values[span].argsort(kind="stable")
        order[span], values[span] = order[span][mended], values[span][mended]
    return order, values


def _spans(starts: np.ndarray, chosen: np.ndarray) -> Iterator[slice]:
    return map(slice, starts[:-1][chosen].tolist(), starts[1:][chosen].tolist())


@inlined
def bits_of(value: float) -> int:
    return signed(np.float64(value).view(np.int64))


@kernel
def count_or_pack(
    cells: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    is_open: np.ndarray,
    mask: int,
    slots: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Sort the lists with few values. Mark the others as open, and write their keys to `values`."""
    for index in range(is_open.size):
        span = slice(starts[index], starts[index + 1])
        own, out = cells[span], values[span]
        # Until they are dealt out, the bits of `out` hold the number of each cell's tally.
        n_distinct = tally(own, out, slots, tallies[: int(_FEW * sqrt(own.size)) + 1])
        is_open[index] = n_distinct < 0
        if n_distinct >= 0:
            deal(tallies[:n_distinct], order[span], out)
            continue
        for cell in range(own.size):
            known = own[cell] if own[cell] < _LARGEST else _LARGEST
            out[cell] = np.int64(bits_of(known) & ~mask | cell).view(np.float64)


@step
def tally(cells: np.ndarray, numbers: np.ndarray, slots: np.ndarray, tallies: np.ndarray) -> int:
    """Count each distinct value and return how many there are, or -1 if they fill `tallies`.

    slots : a hash table of tallies' numbers, counted from 1. It is all 0 before and after.
    """
    n_distinct, last_slot = 0, slots.size - 1
    for cell in range(cells.size):
        bits = bits_of(cells[cell])
        # A multiplicative hash of 31 bits, so that the product cannot overflow.
        slot = np.uint64(((bits >> 32 ^ bits) & 0xFFFFFFFF) % 2**31 * 0x9E3779B1 >> 24 & last_slot)
        while slots[slot] and bits_of(tallies[np.uint32(slots[slot] - 1)].value) != bits:
            slot = np.uint64(signed(slot) + 1 & last_slot)
        if slots[slot] == 0:
            new = tallies[n_distinct]
            new.value, new.count, new.slot = cells[cell], 0, slot
            n_distinct = slots[slot] = n_distinct + 1
            if n_distinct == tallies.size:
                break
        number = np.uint32(slots[slot] - 1)
        numbers[cell] = np.int64(number).view(np.float64)
        tallies[number].count += 1
    for used in range(n_distinct):
        slots[tallies[used].slot] = 0
    return n_distinct if n_distinct < tallies.size else -1


@step
def deal(tallies: np.ndarray, order: np.ndarray, values: np.ndarray) -> None:
    """Write the order of the cells whose tallies `values` numbers, and then their sorted values."""
    for number in range(tallies.size):
        place, value = 0, tallies[number].value
        for other in range(tallies.size):
            rival = tallies[other].value
            is_below = (rival < value) | ((rival == rival) & (value != value))
            is_above = (value < rival) | ((value == value) & (rival != rival))
            place += tallies[other].count * (is_below | ((other < number) & (not is_above)))
        tallies[number].place = place
    for cell in range(order.size):
        own = tallies[np.uint32(bits_of(values[cell]))]
        order[own.place] = cell
        own.place += np.uint64(1)
    for number in range(tallies.size):
        end, value = signed(tallies[number].place), tallies[number].value
        for cell in range(end - tallies[number].count, end):
            values[np.uint64(cell)] = value


@kernel
def unpack(
    cells: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    is_open: np.ndarray,
    mask: int,
) -> None:
    """Turn the open lists' sorted keys into order and values. A disturbed list stays open."""
    for index in range(is_open.size):
        span = slice(starts[index], starts[index + 1] if is_open[index] else 0)
        own, places, out = cells[span], order[span], values[span]
        is_disturbed, previous = False, -np.inf
        for cell in range(own.size):
            places[cell] = bits_of(out[cell]) & mask
            value = out[cell] = own[np.uint64(places[cell])]
            is_disturbed |= (value == value) & (not previous <= value)
            previous = value
        is_open[index] = is_disturbed
