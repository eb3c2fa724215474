"""Turn nominal features into indicators, counts and cross-fitted target statistics."""

import numpy as np
import pandas as pd

from adaboost_bench.boosting.auto.blocks import Lookup, keys_of
from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.trees.leafwise.binning import count_bins, find_edges, to_bins
from adaboost_bench.trees.leafwise.learner import MOST_OUTPUTS, Binned
from adaboost_bench.trees.matrices import Matrix

# Values count as common from this share of the rows. So many common values get an indicator each.
COMMON_SHARE, MOST_INDICATORS = 0.01, 8
# A value's target statistic is pulled toward the overall mean as if by so many rows.
PRIOR_ROWS = 5.0
# Finer bins would let a tree tell the blocks apart, and with that infer their labels.
STATISTIC_BINS = 32


def encode_nominal(
    X: Matrix, features: np.ndarray, problem: Problem, with_statistics: bool = True
) -> tuple[Lookup, Binned]:
    """The table for new rows, and the training rows' bins, of one feature or of a pair."""
    value_of, keys = pd.factorize(keys_of(X, features), sort=True)
    counts = np.bincount(value_of, minlength=keys.size + 1)
    common = np.flatnonzero(counts >= COMMON_SHARE * value_of.size)
    is_simple = common.size <= MOST_INDICATORS and counts[common].sum() >= 0.98 * value_of.size
    parts = []
    if features.size == 1:
        # With many outputs only some get statistics, and the others rely on the indicators.
        if common.size <= MOST_INDICATORS or len(problem.targets) > MOST_OUTPUTS:
            indicated = common[:1] if keys.size <= 2 else common
            table = (indicated[:, None] == np.arange(counts.size)).astype(np.uint8)
            parts.append((table, Binned(table.take(value_of, 1), np.full(len(table), 2))))
        if not is_simple:
            # Among few values, breaking ties lets a tree single out any of them.
            ties = np.arange(counts.size) / counts.size * (keys.size < 200)
            parts.append(_binned((counts + ties)[None], value_of, slice(None), 256))
    if features.size == 2 or (with_statistics and not is_simple):
        means, cells = _target_means(value_of, counts.size, problem)
        parts.append(_binned(means, cells, slice(-counts.size, None), STATISTIC_BINS))
    tables, binned = zip(*parts, strict=True)
    return Lookup(features, keys, np.concatenate(tables)), Binned.joined(binned)


def _target_means(
    value_of: np.ndarray, n_values: int, problem: Problem
) -> tuple[np.ndarray, np.ndarray]:
    """Each output's mean by value, as each block of rows may see it, and last as new rows do.

    Returns that (n_outputs, (n_blocks + 1) * n_values) table, and each training row's place in it.
    """
    (block_of, sees), targets, weights = problem.folds.blocks(), problem.targets, problem.weights
    if len(targets) > MOST_OUTPUTS:
        targets = targets[np.argsort(-(targets @ weights), kind="stable")[:MOST_OUTPUTS]]
    cells = block_of * n_values + value_of

    def seen(amounts: np.ndarray) -> np.ndarray:
        by_cell = np.bincount(cells, amounts, sees.shape[1] * n_values)
        return sees @ by_cell.reshape(-1, n_values)

    totals, sums = seen(weights), np.array([seen(target * weights) for target in targets])
    priors = sums.sum(axis=2, keepdims=True) / np.maximum(totals.sum(axis=1, keepdims=True), 1e-9)
    means = (sums + PRIOR_ROWS * priors) / (totals + PRIOR_ROWS)
    return means.reshape(len(targets), -1), cells


def _binned(
    table: np.ndarray, places: np.ndarray, for_new_rows: slice, n_bins: int
) -> tuple[np.ndarray, Binned]:
    """Bin a table of numbers, of which the training rows take those at `places`."""
    edges = find_edges(table.take(places, 1), n_bins)
    bins = to_bins(table, edges)
    return bins[:, for_new_rows], Binned(bins.take(places, 1), count_bins(edges))
