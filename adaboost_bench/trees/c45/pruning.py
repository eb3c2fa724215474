"""Error-based pruning: replace a subtree by a leaf or by its largest branch, if that errs less."""

import math
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from adaboost_bench.trees.c45.branching import (
    OUT_OF_CASES,
    Cases,
    Node,
    add_class_weights,
    children_of,
    send_down,
)
from adaboost_bench.trees.c45.weights import TOLERANCE, total_and_errors
from adaboost_bench.trees.jit.compiling import inlined, kernel, subroutine
from adaboost_bench.trees.matrices import CellLookup

#: The simpler tree wins unless it is expected to make this many more errors.
SIMPLER_BONUS = 0.1


class Confidence(NamedTuple):
    """The confidence level of the error estimates, and the normal quantile at 1 - level."""

    level: float
    z: float

    @classmethod
    def at(cls, level: float) -> Self:
        return cls(float(level), -NormalDist().inv_cdf(level))


@kernel
def prune(
    nodes: np.ndarray,
    class_weights: np.ndarray,
    pending: np.ndarray,
    cases: Cases,
    X: CellLookup,
    classes: np.ndarray,
    has_missing: np.ndarray,
    confidence: Confidence,
    is_root_fixed: bool,
) -> int:
    """Prune from the leaves up, and return the number of nodes left, or OUT_OF_CASES.

    class_weights : (n_nodes + 1, n_classes), filled here. The last row is scratch space.
    pending : (n_nodes,) scratch space. It ends up listing the nodes left, level by level.
    """
    pending[0], n_pending = 0, 1
    nodes[0].free = nodes[0].n_cases
    while n_pending:
        # A node is met on the way down as its index, and on the way back up as ~index.
        is_going_down = pending[n_pending - 1] >= 0
        index = pending[n_pending - 1] if is_going_down else ~pending[n_pending - 1]
        node, children = nodes[index], nodes[children_of(nodes[index])]
        if is_going_down:
            for label in range(class_weights.shape[1]):
                class_weights[index, label] = 0.0
            add_class_weights(node, cases, classes, class_weights[index])
            node.errors = _estimate_errors(class_weights[index], confidence)
            pending[n_pending - 1] = ~index
            end = send_down(X, node, children, cases, node.free) if children.size else 0
            if end == OUT_OF_CASES:
                return OUT_OF_CASES
            for branch in range(children.size):
                children[branch].free = max(node.free, end)
                pending[n_pending] = node.first_child + branch
                n_pending += 1
            continue

        n_pending -= 1
        if children.size and not (is_root_fixed and index == 0):
            largest = _sum_up_children(node, children, class_weights, has_missing)
            if not _gather_for_trial(node, nodes[largest], cases):
                return OUT_OF_CASES
            is_adding, spare = not node.meets_missing, pending[n_pending:]
            raised_errors = _errors_if_raised(
                nodes, largest, is_adding, class_weights, spare, cases, X, classes, confidence
            )
            if raised_errors == OUT_OF_CASES:
                return OUT_OF_CASES
            if _is_good_enough(node.errors, min(node.leaf_errors, raised_errors)):
                node.n_children = 0
            elif _is_good_enough(raised_errors, node.leaf_errors):
                _take_over(node, nodes[largest])
                pending[n_pending] = index
                n_pending += 1
        if node.n_children == 0:
            node.leaf_errors, node.meets_missing = node.errors, False
    return _list_by_level(nodes, pending)


@inlined
def _is_good_enough(simpler_errors: float, errors: float) -> bool:
    return simpler_errors - (errors + SIMPLER_BONUS) < TOLERANCE


@inlined
def _take_over(node: Node, child: Node) -> None:
    node.feature, node.threshold = child.feature, child.threshold
    node.first_child, node.n_children = child.first_child, child.n_children


@subroutine
def _estimate_errors(class_weights: np.ndarray, confidence: Confidence) -> float:
    """Return the upper confidence limit on the errors of a leaf, as C4.5 approximates it."""
    total, errors = total_and_errors(class_weights)
    if total < TOLERANCE:
        return 0.0
    # The normal approximation fails below one error, so interpolate from the exact limit at none.
    counted, z = max(errors, 1.0), confidence.z
    if counted + 0.5 >= total:
        added = max(total - counted, 0.0)
    else:
        rate = (counted + 0.5) / total
        margin = z * math.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
        added = total * (rate + z * z / (2 * total) + margin) / (1 + z * z / total) - counted
    if errors < 1:
        added_at_none = total * (1 - confidence.level ** (1 / total))
        added = added_at_none + errors * (added - added_at_none)
    return errors + added


@subroutine
def _sum_up_children(
    node: Node, children: np.ndarray, class_weights: np.ndarray, has_missing: np.ndarray
) -> int:
    """Set what a node knows of its subtree, and return its heaviest child, the last of equals."""
    node.leaf_errors, node.meets_missing = 0.0, has_missing[node.feature]
    largest, largest_weight = 0, 0.0
    for branch in range(children.size):
        node.leaf_errors += children[branch].leaf_errors
        node.meets_missing |= children[branch].meets_missing
        weight, _ = total_and_errors(class_weights[node.first_child + branch])
        if largest_weight - weight < TOLERANCE:
            largest, largest_weight = branch, weight
    return node.first_child + largest


@subroutine
def _gather_for_trial(node: Node, child: Node, cases: Cases) -> bool:
    """Give the child a copy of the cases to try it on, or return False if there is no room.

    Where no value can be missing, its own cases would end where they are now, and are left out.
    """
    n_skipped = 0 if node.meets_missing else child.n_cases
    n_cases = node.n_cases - n_skipped
    if node.free + n_cases > cases.rows.size:
        return False
    for case in range(n_cases):
        source = node.start + case
        source += n_skipped if source >= child.start else 0
        cases.rows[node.free + case] = cases.rows[source]
        cases.weights[node.free + case] = cases.weights[source]
    child.start, child.n_cases = node.free, n_cases
    return True


@subroutine
def _errors_if_raised(
    nodes: np.ndarray,
    top: int,
    is_adding: bool,
    class_weights: np.ndarray,
    pending: np.ndarray,
    cases: Cases,
    X: CellLookup,
    classes: np.ndarray,
    confidence: Confidence,
) -> float:
    """Send the cases of node `top` to its leaves, and return their errors or OUT_OF_CASES.

    is_adding : whether these cases join the class weights of the leaves, or replace them.
    Only spans and shares change, which a pruned subtree no longer needs.
    """
    errors, arrived = 0.0, class_weights[nodes.size]
    pending[0], n_pending = top, 1
    while n_pending:
        n_pending -= 1
        index = pending[n_pending]
        node = nodes[index]
        if node.n_cases == 0:
            errors += node.leaf_errors if is_adding else 0.0
        elif node.n_children == 0:
            for label in range(arrived.size):
                arrived[label] = class_weights[index, label] if is_adding else 0.0
            add_class_weights(node, cases, classes, arrived)
            errors += _estimate_errors(arrived, confidence)
        elif send_down(X, node, nodes[children_of(node)], cases, node.start) == OUT_OF_CASES:
            return OUT_OF_CASES
        else:
            for branch in range(node.n_children):
                pending[n_pending] = node.first_child + branch
                n_pending += 1
    return errors


@subroutine
def _list_by_level(nodes: np.ndarray, listed: np.ndarray) -> int:
    listed[0], n_listed, n_read = 0, 1, 0
    while n_read < n_listed:
        node = nodes[listed[n_read]]
        for branch in range(node.n_children):
            listed[n_listed + branch] = node.first_child + branch
        n_listed, n_read = n_listed + node.n_children, n_read + 1
    return n_listed
