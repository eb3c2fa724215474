"""Gather a node's rows into bins, for the columns with few values.

A histogram has *planes*, in which the bins lie column after column. A Hamming tree has one plane,
with all the sums of a bin side by side. A Gini tree has one for each class, and a last one that
counts rows if leaves have a least size. Those hold running totals, from each column's first bin on.
Only the planes that a node lists in `space.planes` mean anything.

`binned` lists columns in order, a row each: feature, column of the codes, first bin, end.
"""

import numpy as np

from adaboost_bench.trees.binary.criteria import (
    MANY_CLASSES,
    Rules,
    add_lanes,
    both_weights,
    clear,
    subtract,
)
from adaboost_bench.trees.binary.entries import NEW_VALUE
from adaboost_bench.trees.binary.workspace import Workspace
from adaboost_bench.trees.jit.compiling import inlined, signed, step
from adaboost_bench.trees.jit.simd import (
    LANES,
    last_lane,
    load,
    prefetch,
    running_total,
    spread,
    store,
    unpair,
)

# So many numbers of a histogram stay in the processor's cache while rows are added to them.
CACHED_NUMBERS = 2**15
# Among more codes than this, the scattered rows of a deep node are asked for ahead of time.
CACHED_CODES, LOOKAHEAD = 2**19, 12


@step
def list_planes(space: Workspace, rules: Rules, slot: int) -> None:
    """Count the classes that a node has, and list the planes that it needs."""
    node, planes = space.stack[slot], space.planes[slot]
    if rules.criterion > MANY_CLASSES:
        node.n_planes = 1
        return
    n_classes = np.uint64(0)
    for index in range(np.uint64(node.width)):
        plane = planes[n_classes]
        plane.place, plane.total = space.classes[slot, index], space.open_sums[slot, index]
        n_classes += np.uint64(plane.total > 0.0)
    counts = planes[n_classes]
    counts.place = space.histograms.shape[1] - 1
    counts.total = space.bounds[slot, 0, 1] - space.bounds[slot, 0, 0]
    node.n_classes, node.n_planes = n_classes, signed(n_classes) + (rules.min_samples_leaf > 1)


@inlined
def numbers_per_bin(space: Workspace, criterion: int) -> int:
    return space.sums.shape[1] if criterion > MANY_CLASSES else 1


@step
def build_histogram(
    space: Workspace,
    slot: int,
    criterion: int,
    rows: np.ndarray,
    codes: np.ndarray,
    binned: np.ndarray,
    with_sibling: bool,
) -> None:
    """Fill a node's histogram. `with_sibling`, turn its parent's into its sibling's as well."""
    histogram, size = space.histograms[slot], numbers_per_bin(space, criterion)
    planes = space.planes[slot, : space.stack[slot].n_planes]
    first, most_bins = 0, CACHED_NUMBERS // (size * planes.size)
    while first < binned.shape[0]:
        end = first + 1
        while end < binned.shape[0] and binned[end, 3] - binned[first, 2] < most_bins:
            end += 1
        some = binned[first:end]
        if criterion > MANY_CLASSES:
            add_vectors(space.table, rows, codes, some, histogram[0], size)
        else:
            # Filling the few columns in between costs less than looking up which to skip.
            for index in range(planes.size):
                clear(histogram[planes[index].place, some[0, 2] : binned[end - 1, 3]])
            columns = signed(some[0, 1]), signed(binned[end - 1, 1]) + 1
            add_classes(space, slot, rows, codes, columns, histogram)
            for index in range(planes.size):
                accumulate(histogram[planes[index].place], some)
        if with_sibling:
            subtract_histogram(space, slot, criterion, some)
        first = end


@inlined
def add_classes(
    space: Workspace,
    slot: int,
    rows: np.ndarray,
    codes: np.ndarray,
    columns: tuple[int, int],
    histogram: np.ndarray,
) -> None:
    node, table, row_classes = space.stack[slot], space.table, space.row_classes
    if row_classes.size:
        for index, row in enumerate(rows):
            if codes.size > CACHED_CODES:
                coming = fetch_codes_ahead(codes, rows, index, columns)
                prefetch(table, 2 * coming)
                prefetch(row_classes, coming)
            first, second = unpair(both_weights(table, row))
            weight = first + second if node.width == 2 else first
            add_to_bins(histogram[row_classes[row]], codes[row], columns, weight)
    # A row of PT5 pairs has weight in both classes, and every row counts 1 in the last plane.
    for index in range(node.n_classes if row_classes.size else 0, node.n_planes):
        place = signed(space.planes[slot, index].place)
        for row in rows:
            weight = table[np.uint64(2 * row + place)] if index < node.n_classes else 1.0
            add_to_bins(histogram[place], codes[row], columns, weight)


@inlined
def fetch_codes_ahead(
    codes: np.ndarray, rows: np.ndarray, index: int, columns: tuple[int, int]
) -> int:
    """Ask for the first and the last code of a row that comes soon, and return that row."""
    coming = rows[np.uint64(min(index + LOOKAHEAD, rows.size - 1))]
    prefetch(codes[coming], columns[0])
    prefetch(codes[coming], columns[1] - 1)
    return signed(coming)


@inlined
def add_to_bins(
    plane: np.ndarray, codes: np.ndarray, columns: tuple[int, int], weight: float
) -> None:
    for column in range(np.uint64(columns[0]), np.uint64(columns[1])):
        plane[codes[column]] += weight


@inlined
def accumulate(plane: np.ndarray, binned: np.ndarray) -> None:
    for column in range(binned.shape[0]):
        before = spread(0.0)
        for cell in range(signed(binned[column, 2]), signed(binned[column, 3]), LANES):
            totals = running_total(load(plane, cell))
            store(plane, cell, before + totals)
            before = before + last_lane(totals)


@step
def add_vectors(
    table: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    some: np.ndarray,
    plane: np.ndarray,
    width: int,
) -> None:
    for column in range(some.shape[0]):
        clear(plane[some[column, 2] * width : some[column, 3] * width])
    columns = signed(some[0, 1]), signed(some[some.shape[0] - 1, 1]) + 1
    for index, row in enumerate(rows):
        if codes.size > CACHED_CODES:
            prefetch(table, fetch_codes_ahead(codes, rows, index, columns) * width)
        for column in range(some.shape[0]):
            add_lanes(plane, codes[row, some[column, 1]] * width, table, row * width, width)


@step
def subtract_histogram(space: Workspace, slot: int, criterion: int, binned: np.ndarray) -> None:
    """Take a node's histogram from the one in the slot below, neighbouring columns in one go."""
    own, parent = space.histograms[slot], space.histograms[slot - 1]
    node, first, size = space.stack[slot], 0, numbers_per_bin(space, criterion)
    # Both sides of a split of the labels have all the rows, so the counts stay as they are.
    shares_rows = node.first_label != space.stack[slot - 1].first_label
    for last in range(binned.shape[0]):
        if last + 1 == binned.shape[0] or binned[last + 1, 2] != binned[last, 3]:
            start, end = binned[first, 2] * size, binned[last, 3] * size
            for index in range(node.n_classes if shares_rows else node.n_planes):
                place = space.planes[slot, index].place
                subtract(parent[place, start:end], own[place, start:end])
            first = last + 1


@inlined
def occupied_bins(bins: np.ndarray, width: int, run: np.ndarray) -> int:
    """List the bins of a Hamming tree that hold any row as a run, and return its length."""
    n_occupied = np.uint64(0)
    for index in range(bins.size // width):
        run[n_occupied] = index | NEW_VALUE
        n_occupied += np.uint64(bins[np.uint64(index * width + width // 2)] > 0.0)
    return signed(n_occupied)
