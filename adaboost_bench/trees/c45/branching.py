"""Send cases down a test, for growing and pruning alike.

A case is a row with the part of its weight that has reached a node. A row whose tested value is
missing goes down every branch, so the children can hold more cases than their parent. The cases of
a node are one span of a buffer, and a kernel that runs out of buffer says so and is run again.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from adaboost_bench.trees.arrays import record, unsigned
from adaboost_bench.trees.c45.weights import TOLERANCE
from adaboost_bench.trees.jit.bundles import Bundle
from adaboost_bench.trees.jit.compiling import inlined, subroutine
from adaboost_bench.trees.matrices import CellLookup, dense_column

OUT_OF_CASES = -1
OUT_OF_NODES = -2

GROWING_NODE = record(
    feature=np.int64,
    threshold=np.float64,  # NaN for a nominal test
    first_child=np.int64,  # siblings are adjacent
    n_children=np.int64,  # 0 for a leaf
    depth=np.int64,
    start=np.int64,  # the span of its cases
    n_cases=np.int64,
    cursor=np.uint32,  # where its next case goes while its parent deals
    share=np.float64,  # of its parent's known weight; set only if some value is missing
    has_missing=np.bool_,  # whether one of its cases lacks the value that it tests
    errors=np.float64,  # on the training rows while growing, estimated while pruning
    leaf_errors=np.float64,  # the sum of `errors` over the leaves under it
    free=np.int64,  # while pruning, where the unused part of the buffer starts
    meets_missing=np.bool_,  # while pruning, whether its subtree tests a column with gaps
)

#: One element of a GROWING_NODE array. Writing to it writes to the array.
Node = Any


@dataclass(frozen=True, eq=False)
class Cases(Bundle):
    """The buffer of cases, and scratch space for dealing them out."""

    rows: np.ndarray
    weights: np.ndarray
    dealt: np.ndarray
    branch_of_row: np.ndarray
    weight_of_row: np.ndarray

    @classmethod
    def at_root(cls, rows: np.ndarray, row_weights: np.ndarray, capacity: int) -> Self:
        cases = cls(
            rows=np.empty(capacity, np.uint32),
            weights=np.empty(capacity),
            dealt=np.empty(capacity, np.uint32),
            branch_of_row=np.empty(row_weights.size, np.uint32),
            weight_of_row=np.empty(row_weights.size),
        )
        cases.rows[: rows.size] = rows
        cases.weights[: rows.size] = row_weights[rows]
        return cases


@inlined
def branch_of(value: float, threshold: float, n_children: int) -> int:
    """Return the branch that a value takes, or n_children if it is missing or undeclared."""
    index = value if np.isnan(threshold) else np.float64(value > threshold)
    is_known = (index >= 0) & (index < n_children) & (np.floor(index) == index) & (value == value)
    return int(index if is_known else n_children)


@inlined
def children_of(node: Node) -> slice:
    return slice(node.first_child, node.first_child + node.n_children)


@inlined
def span_of(node: Node) -> slice:
    return slice(node.start, node.start + node.n_cases)


@subroutine
def add_class_weights(node: Node, cases: Cases, classes: np.ndarray, out: np.ndarray) -> None:
    rows, weights = cases.rows[span_of(node)], cases.weights[span_of(node)]
    for case in range(rows.size):
        out[classes[rows[case]]] += weights[case]


@subroutine
def send_down(X: CellLookup, node: Node, children: np.ndarray, cases: Cases, spill: int) -> int:
    """Give each child its span of cases, and return where the last ends, or OUT_OF_CASES.

    If no value is missing the children divide the node's own span, which so keeps the same cases.
    Otherwise their spans begin at `spill`, and all that lies beyond it may be overwritten.
    """
    rows, missing = cases.rows[span_of(node)], children.size
    n_missing = _find_branches(X, node, children, cases)
    node.has_missing = n_missing > 0
    if n_missing:
        _set_shares(rows, children, cases)

    end = spill if n_missing else node.start
    for branch in range(children.size):
        child = children[branch]
        if child.share > TOLERANCE:
            child.n_cases += n_missing
        child.start = end
        end += child.n_cases
    if end > cases.rows.size:
        return OUT_OF_CASES

    deal(cases.rows, node, children, cases)
    for branch in range(children.size):
        child = children[branch]
        rows, weights = cases.rows[span_of(child)], cases.weights[span_of(child)]
        for case in range(rows.size):
            weights[case] = cases.weight_of_row[rows[case]]
        for case in range(rows.size if n_missing else 0):
            weights[case] *= child.share if cases.branch_of_row[rows[case]] == missing else 1.0
    return end


@inlined
def _find_branches(X: CellLookup, node: Node, children: np.ndarray, cases: Cases) -> int:
    """Note each row's branch and weight, count each child's own cases, and return the number of
    cases without a value. Training cells need none of the checks that slow `branch_of` down.
    """
    rows, weights = cases.rows[span_of(node)], cases.weights[span_of(node)]
    values, row_step = dense_column(X, node.feature)
    threshold = node.threshold
    n_missing = n_first = 0
    for case in range(rows.size):
        row = rows[case]
        value = values[row * row_step]
        if np.isnan(value):
            branch, n_missing = children.size, n_missing + 1
        else:
            branch = int(value) if np.isnan(threshold) else int(value > threshold)
        cases.branch_of_row[row], cases.weight_of_row[row] = branch, weights[case]
        n_first += branch == 0
    if children.size == 2:  # The counts above suffice, which spares the usual case a pass.
        children[0].n_cases, children[1].n_cases = n_first, rows.size - n_missing - n_first
        return n_missing
    for branch in range(children.size):
        children[branch].n_cases = 0
    for row in rows:
        if cases.branch_of_row[row] < children.size:
            children[cases.branch_of_row[row]].n_cases += 1
    return n_missing


@subroutine
def _set_shares(rows: np.ndarray, children: np.ndarray, cases: Cases) -> None:
    known = 0.0
    for branch in range(children.size):
        children[branch].share = 0.0
    for row in rows:
        if cases.branch_of_row[row] < children.size:
            children[cases.branch_of_row[row]].share += cases.weight_of_row[row]
            known += cases.weight_of_row[row]
    for branch in range(children.size):
        child = children[branch]
        child.share = 1.0 / children.size if known < TOLERANCE else child.share / known


@subroutine
def deal(rows: np.ndarray, node: Node, children: np.ndarray, cases: Cases) -> None:
    """Move the node's span of a list of rows to the spans that `send_down` chose, in order."""
    first, last = children[0], children[children.size - 1]
    if children.size == 2 and not node.has_missing:
        _deal_two_ways(rows[span_of(node)], cases)
        return
    for branch in range(children.size):
        children[branch].cursor = children[branch].start
    for row in rows[span_of(node)]:
        if cases.branch_of_row[row] < children.size:
            _append(cases.dealt, children[cases.branch_of_row[row]], row)
        else:
            for branch in range(children.size):
                if children[branch].share > TOLERANCE:
                    _append(cases.dealt, children[branch], row)
    for case in range(first.start, last.cursor):
        rows[unsigned(case)] = cases.dealt[unsigned(case)]


@inlined
def _deal_two_ways(rows: np.ndarray, cases: Cases) -> None:
    """The usual case, a cut with no row missing, is twice as fast with its cursors in registers."""
    n_first = n_second = np.uint64(0)
    for row in rows:
        rows[n_first] = cases.dealt[n_second] = row
        is_second = np.uint64(cases.branch_of_row[row])
        n_first, n_second = n_first + (np.uint64(1) - is_second), n_second + is_second
    second = rows[n_first:]
    for case in range(second.size):
        second[case] = cases.dealt[case]


@inlined
def _append(dealt: np.ndarray, child: Node, row: int) -> None:
    cursor = child.cursor
    dealt[cursor] = row
    child.cursor = cursor + 1
