"""The work of one node that threads can share, a *block* of the features each.

A feature stays with one thread, so that its runs and histograms stay in that thread's cache.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from adaboost_bench.trees.binary.columns import Columns
from adaboost_bench.trees.binary.criteria import MANY_CLASSES, Scoring
from adaboost_bench.trees.binary.histograms import build_histogram
from adaboost_bench.trees.binary.partition import partition, set_bounds
from adaboost_bench.trees.binary.split.planes import search_planes
from adaboost_bench.trees.binary.split.search import search_runs, search_vectors
from adaboost_bench.trees.binary.workspace import Workspace, run_of
from adaboost_bench.trees.jit.compiling import inlined, pasted, signed, step, threaded

# Below so many cells and bins, waking other threads costs more than they save.
LEAST_THREADED_WORK = 8_000

START, DIVIDE_ROWS, DIVIDE_LABELS, SEARCH = range(4)


class Candidates(NamedTuple):
    """The features that a tree may test."""

    swept: np.ndarray  # (n,) int64
    binned: np.ndarray  # (n, 4) uint32: see `histograms`


class Forms:
    """Sorts any choice of features into those that are swept and those that are binned."""

    def __init__(self, info: np.ndarray) -> None:
        self.is_swept = info["end_run"] > info["first_run"]
        self.is_binned = info["code_column"] >= 0
        places = (info["code_column"], info["first_code"], info["end_code"])
        self.binned = np.array([np.arange(info.size), *places]).T.astype(np.uint32, order="C")

    def candidates(self, features: np.ndarray) -> Candidates:
        features = features.astype(np.int64, copy=False)
        binned = self.binned.take(features[self.is_binned[features]], axis=0)
        return Candidates(features[self.is_swept[features]], binned)


class Job(NamedTuple):
    """Search a node, or prepare it (START) or its two children (DIVIDE) for their search."""

    stage: int
    slot: int
    setting: int  # SEARCH: the fewest rows in a leaf; DIVIDE_ROWS: the side that is grown first
    with_second: bool  # DIVIDE: whether the second child needs a histogram as well as the first


@pasted
def search(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    threads: int | None,
) -> None:
    """Leave each block's best split in `space.splits`."""
    if not done_by_threads(columns, space, features, scoring, job, threads):
        search_block(columns, space, features, scoring, job, signed(0))


@pasted
def prepare(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    threads: int | None,
) -> None:
    """Divide runs and fill histograms."""
    if not done_by_threads(columns, space, features, scoring, job, threads):
        prepare_block(columns, space, features, scoring.criterion, job, signed(0))


@pasted
def search_block(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job, block: int
) -> None:
    if scoring.criterion > MANY_CLASSES:
        search_vectors(columns, space, job.slot, block, features.binned, scoring, job.setting)
    else:
        search_planes(columns, space, job.slot, block, features.binned, scoring, job.setting)
    search_runs(columns, space, job.slot, block, features.swept, scoring, job.setting)


@step
def prepare_block(
    columns: Columns, space: Workspace, features: Candidates, criterion: int, job: Job, block: int
) -> None:
    if job.stage == DIVIDE_ROWS:
        divide_runs(columns, space, job, block, features.swept)
    slot = job.slot + (job.stage != START)
    rows = run_of(columns.layers[space.stack[slot].layer], space.bounds[slot], 0)
    build_histogram(space, slot, criterion, rows, columns.codes, features.binned, job.with_second)


@pasted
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
            n_left = partition(entries, out, space.sides, scratch, columns.run_has_ties[run])
            set_bounds(space.bounds, job.slot, run, n_left, job.setting)


@inlined
def done_by_threads(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    threads: int | None,
) -> bool:
    """Let threads do a job if it is large enough for that, and say whether it was."""
    if threads is None:  # Then the rest is not even compiled.
        return False
    n_rows = space.bounds[job.slot, 0, 1] - space.bounds[job.slot, 0, 0]
    n_cells = n_rows * (features.swept.size + features.binned.shape[0])
    if n_cells + space.histograms.shape[2] < LEAST_THREADED_WORK:
        return False
    do_in_threads(columns, space, features, scoring, job)
    return True


@threaded
def do_in_threads(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job
) -> None:
    for block in prange(space.splits.size):
        do_block(columns, space, features, scoring, job, signed(block))


@step
def do_block(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job, block: int
) -> None:
    n_blocks = space.splits.size
    # The two kinds are dealt from opposite ends, so that the blocks' remainders even out.
    swept = features.swept[share(features.swept.size, block, n_blocks)]
    binned = features.binned[share(features.binned.shape[0], n_blocks - 1 - block, n_blocks)]
    if job.stage == SEARCH:
        search_block(columns, space, Candidates(swept, binned), scoring, job, block)
    else:
        prepare_block(columns, space, Candidates(swept, binned), scoring.criterion, job, block)


@inlined
def share(size: int, block: int, n_blocks: int) -> slice:
    return slice(size * block // n_blocks, size * (block + 1) // n_blocks)
