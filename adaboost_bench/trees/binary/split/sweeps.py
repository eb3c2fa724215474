"""Find the best cut of one run, whose entries are rows of the data or bins of a histogram.

A sweep returns (score, n_near) of the best cut; n_near is 0 if none reaches `search.least_score`.
`sweep_vectors` is the plain one. Gini trees have others, which are two to five times as fast.
Two of them add up a STRIDE of entries at once, and look at the cuts between those only if a bound
on their gain says that one might win.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from adaboost_bench.trees.binary.criteria import (
    MANY_CLASSES,
    REAL_VOTES,
    STRIDE,
    TWO_CLASSES,
    Scoring,
    add_lanes,
    both_weights,
    discrete_vote_edge,
    gini_gain,
    is_heavy_enough,
    real_vote_merit,
    squared_contrast,
    stride_weights,
    weight_and_class,
    weight_of,
)
from adaboost_bench.trees.binary.entries import can_cut, row_of
from adaboost_bench.trees.jit.compiling import inlined, pasted, signed, step
from adaboost_bench.trees.jit.simd import LANES, load, root, spread, total, unpair

# From place 8 c on, this is the indicator vector of class c.
INDICATORS = np.eye(2 * LANES).ravel()


class Search(NamedTuple):
    first: int  # the fewest entries that the near side may take
    last: int  # the most
    least_score: float
    lead: float  # by how much a later cut must beat an earlier one: 1, or 0 if it wins ties


class Sweep(NamedTuple):
    table: np.ndarray  # what each entry adds to the sums (see `criteria`)
    run: np.ndarray  # (n_entries,) uint32 (see `entries`)
    near: np.ndarray  # the sums of the rows that start on the near side; overwritten
    sums: np.ndarray  # the node's
    scoring: Scoring
    search: Search  # which cuts may win


@inlined
def is_allowed(
    run: np.ndarray, n_near: int, near_weight: float, scoring: Scoring, search: Search
) -> bool:
    return n_near >= search.first and can_cut(run, n_near) and is_heavy_enough(near_weight, scoring)


@inlined
def least_balance(first_weight: float, last_weight: float, weight: float) -> float:
    """The least L R between two weights of the near side."""
    return min(first_weight * (weight - first_weight), last_weight * (weight - last_weight))


@step
def sweep_two_classes(task: Sweep) -> tuple[float, int]:
    """Gini's gain for two classes is 2 (L_0 W_1 - L_1 W_0)^2 / (L R W)."""
    table, run, near, sums, scoring, search = task
    near_0, near_1, all_0, all_1 = near[0], near[1], sums[0], sums[1]
    weight, scale = scoring.weight, 0.5 * scoring.weight * scoring.unit
    best_score, best_n_near, bar = 0.0, 0, (search.least_score - 0.5) * scale
    for start in range(0, search.last, STRIDE):
        if start > 0 and start + STRIDE < search.last:
            more_0, more_1 = stride_weights(table, run, start)
            end_0, end_1 = near_0 + more_0, near_1 + more_1
            # The contrast goes furthest if one class of the stride passes before the other.
            reach = max(end_0 * all_1 - near_1 * all_0, end_1 * all_0 - near_0 * all_1)
            if reach * reach < bar * least_balance(near_0 + near_1, end_0 + end_1, weight):
                near_0, near_1 = end_0, end_1
                continue
        for index in range(start, min(start + STRIDE, search.last)):
            more_0, more_1 = unpair(both_weights(table, run[np.uint64(index)]))
            near_0, near_1 = near_0 + more_0, near_1 + more_1
            contrast, near_weight = near_0 * all_1 - near_1 * all_0, near_0 + near_1
            balance = near_weight * (weight - near_weight)
            if contrast * contrast > bar * balance and is_allowed(
                run, index + 1, near_weight, scoring, search
            ):
                best_score = np.rint(contrast * contrast / (balance * scale))
                best_n_near, bar = index + 1, (best_score + search.lead - 0.5) * scale
    return best_score, best_n_near


@inlined
def add_entry(low: Any, high: Any, table: np.ndarray, entry: int) -> tuple[Any, Any]:
    """Add a row to the sums of classes 0 to 3 and 4 to 7."""
    weight, row_class = weight_and_class(table, entry)
    place = 2 * LANES * signed(row_class)
    low = low + spread(weight) * load(INDICATORS, place)
    return low, high + spread(weight) * load(INDICATORS, place + LANES)


@inlined
def contrast_of(low: Any, high: Any, both: Any, weight: float, has_high: bool) -> Any:
    """Return sum_c (L_c R - R_c L)^2, and L."""
    near_weight = total(low + high if has_high else low)
    near, far = spread(near_weight), spread(weight - near_weight)
    squares = squared_contrast(low, both[0], near, far)
    if has_high:
        squares = squares + squared_contrast(high, both[1], near, far)
    return total(squares), near_weight


@inlined
def paces_of(sums: Any, scoring: Scoring) -> Any:
    """How far a unit of each class's weight moves the vector of contrasts, rounded up."""
    squares = scoring.weight * scoring.weight * (1.0 + 2.0**-44) + scoring.baseline
    return root(spread(squares) - spread(2.0 * scoring.weight) * sums)


@step
def sweep_few_classes(task: Sweep) -> tuple[float, int]:
    """Up to eight classes' sums stay in two registers."""
    # Two calls, so that each is compiled with its constant.
    if task.near.size > LANES:
        return sweep_in_registers(task, np.bool_(True))
    return sweep_in_registers(task, np.bool_(False))


@inlined
def sweep_in_registers(task: Sweep, has_high: Any) -> tuple[float, int]:
    table, run, near, sums, scoring, search = task
    low, high = load(near, 0), load(near, LANES * has_high)
    both = load(sums, 0), load(sums, LANES * has_high)
    low_paces, high_paces = paces_of(both[0], scoring), paces_of(both[1], scoring)
    weight, scale = scoring.weight, scoring.weight * scoring.unit
    best_score, best_n_near, bar = 0.0, 0, (search.least_score - 0.5) * scale
    contrast = near_weight = 0.0
    for start in range(0, search.last, STRIDE):
        if start > 0 and start + STRIDE < search.last:
            more_low = more_high = spread(-0.0)  # Unlike 0.0, adding it compiles to nothing.
            for index in range(STRIDE):
                entry = run[np.uint64(start + index)]
                more_low, more_high = add_entry(more_low, more_high, table, entry)
            end_low, end_high = low + more_low, high + more_high
            end_contrast, end_weight = contrast_of(end_low, end_high, both, weight, has_high)
            steps = more_low * low_paces
            path = total(steps + more_high * high_paces if has_high else steps)
            reach = 0.5 * (sqrt(contrast) + path + sqrt(end_contrast))
            if reach * reach < bar * least_balance(near_weight, end_weight, weight):
                low, high, contrast, near_weight = end_low, end_high, end_contrast, end_weight
                continue
        for index in range(start, min(start + STRIDE, search.last)):
            low, high = add_entry(low, high, table, run[np.uint64(index)])
            contrast, near_weight = contrast_of(low, high, both, weight, has_high)
            balance = near_weight * (weight - near_weight)
            if contrast > bar * balance and is_allowed(
                run, index + 1, near_weight, scoring, search
            ):
                best_score = np.rint(contrast / (balance * scale))
                best_n_near, bar = index + 1, (best_score + search.lead - 0.5) * scale
    return best_score, best_n_near


@step
def sweep_many_classes(task: Sweep) -> tuple[float, int]:
    """Gini's gain is W sum_c (L_c - L W_c / W)^2 / (L R). Its three sums are kept up to date.

    They lose digits, so they only pick the cuts that are worth an exact look.
    """
    table, run, near, sums, scoring, search = task
    near_weight = squares = products = 0.0
    for index in range(near.size):
        near_weight += near[index]
        squares += near[index] * near[index]
        products += near[index] * sums[index]
    weight, scale = scoring.weight, scoring.unit / scoring.weight
    twice_share = 2.0 / weight
    # The second term outweighs all rounding, so that no winner is overlooked.
    purity = scoring.baseline / (weight * weight) + (run.size + 8) * 2.0**-50
    best_score, best_n_near, least_score = 0.0, 0, search.least_score
    bar = (least_score - 1.0) * scale
    for index in range(search.last):
        row_weight, row_class = weight_and_class(table, run[index])
        before = near[row_class]
        near[row_class] = before + row_weight
        squares += row_weight * (before + (before + row_weight))
        products += row_weight * sums[row_class]
        near_weight += row_weight
        needed = twice_share * products - near_weight * purity + bar * (weight - near_weight)
        if squares >= near_weight * needed and is_allowed(
            run, index + 1, near_weight, scoring, search
        ):
            score = np.rint(gini_gain(near, sums, weight) * (1.0 / scoring.unit))
            if score >= least_score:
                best_score, best_n_near, least_score = score, index + 1, score + search.lead
                bar = (least_score - 1.0) * scale
    return best_score, best_n_near


@step
def sweep_vectors(task: Sweep) -> tuple[float, int]:
    """Score every cut of a Hamming tree."""
    table, run, near, sums, scoring, search = task
    best_score, best_n_near, least_score = 0.0, 0, search.least_score
    per_unit = 1.0 / scoring.unit
    weights = near[near.size // 2 :]
    for index in range(search.last):
        add_lanes(near, signed(0), table, row_of(run[index]) * near.size, near.size)
        if index + 1 < search.first or not can_cut(run, index + 1):
            continue
        if scoring.criterion == REAL_VOTES:
            gain = real_vote_merit(near, sums, scoring.smoothing) - scoring.baseline
        else:
            gain = discrete_vote_edge(near, sums) - scoring.baseline
        if gain * per_unit < least_score - 0.5:
            continue
        score = np.rint(gain * per_unit)
        if score >= least_score and is_heavy_enough(weight_of(weights), scoring):
            best_score, best_n_near, least_score = score, index + 1, score + search.lead
    return best_score, best_n_near


@pasted
def sweep(task: Sweep) -> tuple[float, int]:
    if task.scoring.criterion == TWO_CLASSES:
        return sweep_two_classes(task)
    if task.scoring.criterion > MANY_CLASSES:
        return sweep_vectors(task)
    return sweep_few_classes(task) if task.near.size <= 2 * LANES else sweep_many_classes(task)
