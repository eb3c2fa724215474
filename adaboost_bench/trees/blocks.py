"""The work of one node that goes feature by feature, and so can be shared among threads."""

from typing import NamedTuple

import numpy as np
from numba import prange

from adaboost_bench.trees.columns import Columns
from adaboost_bench.trees.compiling import signed, step, threaded
from adaboost_bench.trees.criteria import Scoring
from adaboost_bench.trees.histograms import build_histogram, subtract_histogram
from adaboost_bench.trees.partition import partition, set_bounds
from adaboost_bench.trees.splitting import search_histograms, search_runs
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


def candidates_of(info: np.ndarray, features: np.ndarray) -> Candidates:
    chosen = info[features]
    first_codes = chosen["first_code"]
    binned = [features, chosen["code_column"], first_codes, first_codes + chosen["n_bins"] + 1]
    return Candidates(
        features[chosen["end_run"] > chosen["first_run"]],
        np.column_stack(binned)[chosen["code_column"] >= 0].astype(np.uint32),
    )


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


@step
def do_block(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job, block: int
) -> None:
    n_blocks, n_swept, n_binned = space.splits.size, features.swept.size, features.binned.shape[0]
    swept = features.swept[n_swept * block // n_blocks : n_swept * (block + 1) // n_blocks]
    # Taken from the other end, so that the blocks' remainders even out.
    other = n_blocks - 1 - block
    binned = features.binned[n_binned * other // n_blocks : n_binned * (other + 1) // n_blocks]
    if job.stage == SEARCH:
        if binned.size:
            search_histograms(columns, space, job.slot, block, binned, scoring, job.setting)
        search_runs(columns, space, job.slot, block, swept, scoring, job.setting)
        return
    if job.stage == DIVIDE_ROWS:
        divide_runs(columns, space, job, block, swept)
    slot = job.slot if job.stage == START else job.slot + 1
    rows = run_of(columns.layers[space.stack[slot].layer], space.bounds[slot], 0)
    histogram, width = space.histograms[slot], space.stack[slot].width
    build_histogram(scoring.criterion, space.table, rows, columns.codes, binned, histogram, width)
    if job.stage != START:
        subtract_histogram(space.histograms[job.slot], histogram, binned, width)


@threaded
def do_blocks_in_threads(
    columns: Columns, space: Workspace, features: Candidates, scoring: Scoring, job: Job
) -> None:
    for block in prange(space.splits.size):
        do_block(columns, space, features, scoring, job, signed(block))


@step
def do_blocks(
    columns: Columns,
    space: Workspace,
    features: Candidates,
    scoring: Scoring,
    job: Job,
    threads: int | None,
) -> None:
    """With `threads` None the threaded branch is not even compiled."""
    if threads is not None:
        n_rows = space.bounds[job.slot, 0, 1] - space.bounds[job.slot, 0, 0]
        if n_rows * (features.swept.size + features.binned.shape[0]) >= LEAST_THREADED_CELLS:
            do_blocks_in_threads(columns, space, features, scoring, job)
            return
    for block in range(space.splits.size):
        do_block(columns, space, features, scoring, job, block)
