"""The work of one node that can be shared among threads, a *block* of features or rows each."""

from typing import NamedTuple

import numpy as np
from numba import prange

from adaboost_bench.trees.columns import Columns
from adaboost_bench.trees.compiling import inlined, signed, step, threaded
from adaboost_bench.trees.criteria import MANY_CLASSES, Scoring
from adaboost_bench.trees.histograms import add_histogram, build_histogram, numbers_per_bin
from adaboost_bench.trees.partition import partition, set_bounds
from adaboost_bench.trees.planes import search_planes
from adaboost_bench.trees.splitting import search_runs, search_vectors
from adaboost_bench.trees.workspace import Workspace, run_of

# Below so many cells, waking other threads costs more than they save.
LEAST_THREADED_CELLS = 8_000

START, DIVIDE_ROWS, DIVIDE_LABELS, SEARCH = range(4)


class Candidates(NamedTuple):
    """The features that a tree may test."""

    swept: np.ndarray  # (n,) int64
    binned: np.ndarray  # (n, 4) uint32: see `histograms`


class Job(NamedTuple):
    stage: int
    slot: int
    setting: int  # SEARCH: the fewest rows in a leaf; DIVIDE_ROWS: the side that is grown first
    n_histograms: int  # to fill: none, the node's or its first child's, or both children's


class Forms:
    """Sorts any choice of features into those that are swept and those that are binned."""

    def __init__(self, info: np.ndarray) -> None:
        self.is_swept, self.is_binned = (
            info["end_run"] > info["first_run"],
            info["code_column"] >= 0,
        )
        self.binned = np.empty((info.size, 4), np.uint32)
        self.binned.T[:] = (
            np.arange(info.size),
            info["code_column"],
            info["first_code"],
            info["end_code"],
        )

    def candidates(self, features: np.ndarray) -> Candidates:
        binned = self.binned.take(features[self.is_binned[features]], axis=0)
        return Candidates(features[self.is_swept[features]], binned)


@step
def divide_runs(
    columns: Columns, space: Workspace, job: Job, block: int, swept: np.ndarray
) -> None:
    """Divide the runs of the node in `job.slot` between that slot and the next."""
    source = columns.layers[space.stack[job.slot].layer]
    target = columns.layers[space.stack[job.slot].next_layer]
    bounds, scratch = space.bounds[job.slot], space.scratch_entries[block]
    for feature in swept:
        for run in range(columns.info[feature].first_run, columns.info[feature].end_run):
            entries, out = run_of(source, bounds, run), run_of(target, bounds, run)
            n_left = partition(entries, out, space.sides, scratch)
            set_bounds(space.bounds, job.slot, run, n_left, job.setting)


@inlined
def share(size: int, block: int, n_blocks: int) -> slice:
    return slice(size * block // n_blocks, size * (block + 1) // n_blocks)


@inlined
def shares_rows(space: Workspace, features: Candidates, slot: int, n_blocks: int) -> bool:
    """Whether threads should each gather some rows into a histogram of their own.

    That spares them reading the same rows, and pays once the rows far outnumber the bins.
    """
    n_rows = space.bounds[slot, 0, 1] - space.bounds[slot, 0, 0]
    n_numbers = space.stack[slot].n_planes * space.histograms.shape[2]
    return n_blocks > 1 and n_rows * features.binned.shape[0] > 2 * n_blocks * n_numbers


@step
def do_block(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    block: int,
    n_blocks: int,
) -> None:
    swept = features.swept[share(features.swept.size, block, n_blocks)]
    # Taken from the other end, so that the blocks' remainders even out.
    binned = features.binned[share(features.binned.shape[0], n_blocks - 1 - block, n_blocks)]
    if job.stage == SEARCH:
        if scoring.criterion > MANY_CLASSES:
            search_vectors(columns, space, job.slot, block, binned, scoring, job.setting)
        else:
            search_planes(columns, space, job.slot, block, binned, scoring, job.setting)
        search_runs(columns, space, job.slot, block, swept, scoring, job.setting)
        return
    if job.stage == DIVIDE_ROWS:
        divide_runs(columns, space, job, block, swept)
    slot = job.slot + (job.stage != START)
    rows = run_of(columns.layers[space.stack[slot].layer], space.bounds[slot], 0)
    histogram = space.histograms[slot]
    if shares_rows(space, features, slot, n_blocks):
        rows, binned = rows[share(rows.size, block, n_blocks)], features.binned
        histogram = space.histograms[-block if block else slot]
    build_histogram(space, slot, scoring.criterion, rows, columns.codes, binned, histogram)


@threaded
def do_blocks_in_threads(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job
) -> None:
    for block in prange(space.splits.size):
        do_block(columns, space, features, scoring, job, signed(block), space.splits.size)


@inlined
def do_blocks(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    threads: int | None,
) -> None:
    """Search a node, or prepare it (START) or its two children (DIVIDE) for their search."""
    n_blocks = signed(1)
    if threads is not None:  # With None, this branch is not even compiled.
        n_rows = space.bounds[job.slot, 0, 1] - space.bounds[job.slot, 0, 0]
        if n_rows * (features.swept.size + features.binned.shape[0]) >= LEAST_THREADED_CELLS:
            n_blocks = threads
            do_blocks_in_threads(columns, space, features, scoring, job)
    if n_blocks == 1:
        do_block(columns, space, features, scoring, job, signed(0), n_blocks)
    if job.n_histograms == 0:
        return
    slot = job.slot + (job.stage != START)
    histogram, size = space.histograms[slot], numbers_per_bin(space, scoring.criterion)
    planes = space.planes[slot, : space.stack[slot].n_planes]
    for block in range(1, n_blocks if shares_rows(space, features, slot, n_blocks) else 1):
        add_histogram(histogram, 1.0, space.histograms[-block], planes, features.binned, size)
    if job.n_histograms == 2:
        add_histogram(space.histograms[job.slot], -1.0, histogram, planes, features.binned, size)
