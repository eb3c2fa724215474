"""Find weighted sums of numeric features, across which trees can cut at a slant.

They are the principal axes of correlated features, as in a rotation forest (Rodriguez, Kuncheva
and Alonso 2006), and the direction that best separates each class.
"""

import numpy as np

from adaboost_bench.boosting.auto.blocks import Projections, features_of, standardised
from adaboost_bench.boosting.auto.columns import ColumnSet
from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.trees.leafwise.binning import count_bins, find_edges, to_bins
from adaboost_bench.trees.leafwise.learner import Binned
from adaboost_bench.trees.matrices import Matrix

MOST_FEATURES, MOST_AXES, MOST_ROWS, N_BINS = 64, 16, 8192, 64
# This share of a feature's values is clipped at each end, so that no outlier makes an axis.
TAIL = 0.005
# A feature takes part in the axes if it is this closely correlated with another.
LEAST_CORRELATION = 0.3
# What the new columns together count for, where all of the features' own gains count for 1.
GAIN = 1.5


def find_projections(
    X: Matrix, features: np.ndarray, problem: Problem, rng: np.random.Generator
) -> list[ColumnSet]:
    """Combine the first of some numeric `features`, which come strongest first."""
    rows = np.sort(rng.permutation(X.shape[0])[:MOST_ROWS])
    features = features[:MOST_FEATURES]
    values = features_of(X, features)
    frame = _frame(values.take(rows, 1))
    varies = (frame[3, :, 0] > 0) & np.isfinite(frame).all(axis=(0, 2))
    if varies.sum() < 3:
        return []
    features, frame = features[varies], np.ascontiguousarray(frame[:, varies])
    values = standardised(values[varies], frame)
    sample = values.take(rows, 1)
    correlations = sample @ sample.T / rows.size
    ridge = (0.003 + 2 * features.size / rows.size) * np.eye(features.size)
    directions = np.linalg.solve(correlations + ridge, sample @ problem.residuals(rows).T).T
    weights = np.vstack([_principal_axes(correlations), directions[directions.any(axis=1)]])
    if not len(weights):
        return []
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    sums = weights @ values
    # No edge may part sums that are equal but for rounding, which varies with the batch of rows.
    edges = find_edges(sums.round(7), N_BINS)
    block = Projections(features, frame, weights, edges)
    data, ones = Binned(to_bins(sums, edges), count_bins(edges)), np.ones(len(weights))
    return [ColumnSet([block], data, GAIN * ones / ones.size, ones)]


def _frame(values: np.ndarray) -> np.ndarray:
    """Each feature's ends, mean and spread. The last two are NaN if its values are too extreme."""
    ordered, n_known = np.sort(values, axis=1), np.count_nonzero(values == values, 1, keepdims=True)
    n_clipped = (TAIL * n_known).astype(int)
    low, high = (np.take_along_axis(ordered, at, 1) for at in (n_clipped, n_known - 1 - n_clipped))
    with np.errstate(all="ignore"):
        clipped = values.clip(low, high)
        centre = np.nansum(clipped, axis=1, keepdims=True) / n_known
        squares = np.nansum(np.square(clipped - centre), axis=1, keepdims=True)
    return np.array([low, high, centre, np.sqrt(squares / values.shape[1]) * (high > low)])


def _principal_axes(correlations: np.ndarray) -> np.ndarray:
    """(n_axes, n_features), without any axis along which the rows differ only by rounding."""
    related = np.flatnonzero((np.abs(correlations) > LEAST_CORRELATION).sum(axis=1) > 1)
    variances, vectors = np.linalg.eigh(correlations[np.ix_(related, related)])
    axes = np.zeros((related.size, len(correlations)))
    axes[:, related] = vectors.T
    return axes[variances > 1e-6][-MOST_AXES:]
