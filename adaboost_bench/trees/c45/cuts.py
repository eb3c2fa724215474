"""Find the cut of a numeric column that J48 finds, while scoring few of the cuts.

J48 scores every cut in turn, and moves on from its best only for a lead above the tolerance.
Gain is convex while one class passes the cut (Fayyad and Irani 1992), so the ends of each run of a
class bound the gains within it. Only the window of runs that come near the best is scanned in full.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from adaboost_bench.trees.arrays import unsigned
from adaboost_bench.trees.c45.weights import TOLERANCE, x_log2_x
from adaboost_bench.trees.jit.bundles import Bundle
from adaboost_bench.trees.jit.compiling import subroutine

#: Neighbouring values must be further apart than this for a cut to lie between them.
MIN_GAP = 1e-5
#: Longer runs are broken up, since the best cut tends to end a long one. A power of two.
MAX_RUN = 16
#: How far below the best known gain the window starts, to give the scan room to settle.
WINDOW_DEPTH = 1e-4
#: The most by which taking x log2(x) as 0 below the tolerance can move two terms apart.
TERM_SLACK = -2 * TOLERANCE * math.log2(TOLERANCE)


class Entries(NamedTuple):
    """A node's known weight in one column, by ascending value: a case or a histogram cell each."""

    values: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Known(NamedTuple):
    """The sums over a column's entries, and the weight of their node, missing values included."""

    by_label: np.ndarray
    weight: float
    information: float
    node_weight: float


@dataclass(frozen=True, eq=False)
class GainScan(Bundle):
    """Scratch space. Position i lies between entries i - 1 and i."""

    weight_below: np.ndarray  # by position
    cuts_so_far: np.ndarray  # by position: the admissible cuts up to and including it
    run_starts: np.ndarray
    run_labels: np.ndarray
    run_weights: np.ndarray
    terms: np.ndarray
    gains: np.ndarray
    left: np.ndarray  # by label: the weight before a sweep's first entry, otherwise zeros
    label_terms: np.ndarray
    mdl_correction: np.ndarray  # (1,) whether a column pays for its number of cuts

    @classmethod
    def allocate(cls, n_entries: int, n_classes: int, mdl_correction: bool) -> Self:
        size = n_entries + 1
        return cls(
            weight_below=np.zeros(size),
            cuts_so_far=np.zeros(size, np.uint32),
            run_starts=np.zeros(size, np.uint32),
            run_labels=np.empty(size, np.uint32),
            run_weights=np.empty(size),
            terms=np.zeros(4 * (size + n_classes)),
            gains=np.empty(size),
            left=np.zeros(n_classes),
            label_terms=np.empty(n_classes),
            mdl_correction=np.array([mdl_correction], np.uint8),
        )


@subroutine
def best_gain_cut(
    entries: Entries, known: Known, min_side: float, sweep: GainScan
) -> tuple[float, int]:
    """Return the best gain less log2(number of cuts) / the node's weight, and that cut's position.

    A cut is admissible with min_side of weight on both sides.
    A gain below the tolerance means that the column offers no split.
    """
    n_entries, n_labels = entries.values.size, known.by_label.size
    n_cuts, n_runs = _mark_cuts_and_runs(entries, min_side, known.weight - min_side, sweep)
    if n_cuts == 0:
        return 0.0, 0
    penalty = math.log2(n_cuts) / known.node_weight if sweep.mdl_correction[0] else 0.0
    start, stop, floor = 0, n_entries, 0.0
    # Sweeping the runs first pays only if they are clearly fewer than the entries.
    if n_entries > 1.5 * n_runs + n_labels + MAX_RUN:
        _merge_runs(entries.labels, n_runs, sweep)
        _fill_gains(sweep.run_labels[:n_runs], sweep.run_weights[:n_runs], known, sweep)
        slack = 2 * (n_labels + 1) * TERM_SLACK / known.node_weight
        start, stop, floor = _open_window(n_runs, penalty, slack, sweep)
    while start < stop:
        _fill_gains(entries.labels[start:stop], entries.weights[start:stop], known, sweep)
        gain, offset, is_settled = _scan(sweep.gains, sweep.cuts_so_far[start : stop + 1], floor)
        if is_settled or floor == 0.0:
            return gain - penalty, start + offset
        start, stop, floor = 0, n_entries, 0.0
    return 0.0, 0


@subroutine
def _mark_cuts_and_runs(
    entries: Entries, min_below: float, max_below: float, sweep: GainScan
) -> tuple[int, int]:
    values, labels, weights = entries
    min_below, max_below = min_below - TOLERANCE, max_below + TOLERANCE
    below, n_cuts, n_runs = 0.0, 0, 1
    for entry in range(values.size - 1):
        position = entry + 1
        below += weights[entry]
        has_gap = values[entry] + MIN_GAP < values[position]
        n_cuts += has_gap & (below > min_below) & (below < max_below)
        sweep.weight_below[position], sweep.cuts_so_far[position] = below, n_cuts
        # Always writing, and counting only sometimes, avoids a branch that cannot be predicted.
        sweep.run_starts[unsigned(n_runs)] = position
        n_runs += (labels[entry] != labels[position]) | (position & (MAX_RUN - 1) == 0)
    end = values.size
    sweep.weight_below[end], sweep.cuts_so_far[end] = below + weights[end - 1], n_cuts
    sweep.run_starts[n_runs] = end
    return n_cuts, n_runs


@subroutine
def _merge_runs(labels: np.ndarray, n_runs: int, sweep: GainScan) -> None:
    for run in range(n_runs):
        start, stop = sweep.run_starts[run], sweep.run_starts[run + 1]
        sweep.run_labels[run] = labels[start]
        sweep.run_weights[run] = sweep.weight_below[stop] - sweep.weight_below[start]


@subroutine
def _fill_gains(labels: np.ndarray, weights: np.ndarray, known: Known, sweep: GainScan) -> None:
    """Fill `sweep.gains` with the gain before these weights cross the cut, and after each does.

    Moving one weight across the cut changes four x log2(x) terms: its label's and the total's, on
    either side. They are listed first, so that one vectorised loop can take all the logarithms.
    """
    left, label_terms, n_labels = sweep.left, sweep.label_terms, known.by_label.size
    terms, moves = sweep.terms[: 4 * (n_labels + labels.size)], sweep.terms[4 * n_labels :]

    below = total = 0.0
    for label in range(n_labels):
        below, total = below + left[label], total + known.by_label[label]
        terms[4 * label], terms[4 * label + 1] = left[label], known.by_label[label] - left[label]
        terms[4 * label + 2], terms[4 * label + 3] = below, total - below
    for entry in range(labels.size):
        moved = left[labels[entry]] + weights[entry]
        left[labels[entry]] = moved
        below += weights[entry]
        moves[4 * entry], moves[4 * entry + 1] = moved, known.by_label[labels[entry]] - moved
        moves[4 * entry + 2], moves[4 * entry + 3] = below, total - below

    for term in range(terms.size):
        terms[term] = x_log2_x(terms[term])

    gains, scale, kept = sweep.gains, 1.0 / known.node_weight, known.information
    for label in range(n_labels):
        label_terms[label] = terms[4 * label] + terms[4 * label + 1]
        kept += label_terms[label]
        left[label] = 0.0
    gains[0] = (kept - terms[4 * n_labels - 2] - terms[4 * n_labels - 1]) * scale
    for entry in range(labels.size):
        both_sides = moves[4 * entry] + moves[4 * entry + 1]
        kept += both_sides - label_terms[labels[entry]]
        label_terms[labels[entry]] = both_sides
        gains[entry + 1] = (kept - moves[4 * entry + 2] - moves[4 * entry + 3]) * scale


@subroutine
def _open_window(
    n_runs: int, penalty: float, slack: float, sweep: GainScan
) -> tuple[int, int, float]:
    """Return (start, stop, floor): only cuts in (start, stop] can have a gain above the floor.

    The floor is either the penalty, which a useful cut must beat, or below some cut's gain.
    Reads the gains of the runs, and sets `sweep.left` for a sweep from `start`.
    """
    gains, starts, cuts_so_far = sweep.gains, sweep.run_starts, sweep.cuts_so_far
    best = 0.0
    for run in range(n_runs):
        end = starts[run + 1]
        is_cut = cuts_so_far[end] > cuts_so_far[unsigned(end - 1)]
        best = max(best, gains[run + 1] * is_cut)
    floor = max(penalty, best - WINDOW_DEPTH)
    first_run = stop_run = 0
    for run in range(n_runs):
        may_beat_floor = max(gains[run], gains[run + 1]) > floor - slack
        if may_beat_floor and cuts_so_far[starts[run + 1]] > cuts_so_far[starts[run]]:
            first_run, stop_run = first_run if stop_run else run, run + 1
    for run in range(first_run):
        sweep.left[sweep.run_labels[run]] += sweep.run_weights[run]
    return int(starts[first_run]), int(starts[stop_run]), floor


@subroutine
def _scan(gains: np.ndarray, cuts_so_far: np.ndarray, floor: float) -> tuple[float, int, bool]:
    """Scan as J48 does, but from `floor`, and say if a scan of all cuts is sure to agree.

    It is, once a cut leads the floor and every earlier cut by more than the tolerance: any scan
    takes that cut, whatever it held before. It also is if no cut beats the floor.
    """
    best = highest = floor
    best_position, has_clear_lead = 0, False
    for entry in range(cuts_so_far.size - 1):
        gain = gains[entry + 1] * (cuts_so_far[entry + 1] > cuts_so_far[entry])
        if gain > highest:
            has_clear_lead |= gain - highest > TOLERANCE
            highest = gain
            if gain - best > TOLERANCE:
                best, best_position = gain, entry + 1
    return best, best_position, has_clear_lead or highest == floor
