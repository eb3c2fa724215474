"""The first stage: turn the features into the columns of bins that all later stages read."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from adaboost_bench.boosting.auto.blocks import Block, Formulas
from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.boosting.auto.nominal import encode_nominal
from adaboost_bench.trees.leafwise.learner import Binned
from adaboost_bench.trees.matrices import Matrix

MOST_COLUMNS, MOST_SPARSE_CELLS = 60_000, 2**28


class ColumnSet(NamedTuple):
    """blocks : what makes the columns for new rows. data : the training rows' bins.

    gains : (n_columns,) how useful each has proved so far.
    first_shares : (n_columns,) of a column's credit, the share of its first feature.
    """

    blocks: list[Block]
    data: Binned
    gains: np.ndarray
    first_shares: np.ndarray

    @classmethod
    def joined(cls, parts: "list[ColumnSet]") -> "ColumnSet":
        blocks, data, gains, shares = zip(*parts, strict=True)
        listed = [block for some in blocks for block in some]
        return cls(listed, Binned.joined(data), np.concatenate(gains), np.concatenate(shares))

    @property
    def features(self) -> np.ndarray:
        """Each column's first feature."""
        return np.concatenate([block.sources[:, 0] for block in self.blocks])

    def strongest_numeric(self, is_nominal: np.ndarray) -> np.ndarray:
        """The columns of numeric features with several values that gained, the most first."""
        ranked = np.argsort(-self.gains, kind="stable")
        is_useful = (self.gains > 0) & (self.data.n_bins > 4) & ~is_nominal[self.features]
        return ranked[is_useful[ranked]]


def first_columns(
    X: Matrix, n_values: np.ndarray, problem: Problem, with_statistics: bool
) -> ColumnSet:
    """`n_values` is 0 for a numeric feature."""
    numeric = np.flatnonzero(n_values == 0)
    if sparse.issparse(X):
        # Columns are dense here, so of a vast sparse matrix only the fullest are kept.
        X = sparse.csc_array(X)
        filled, most = np.diff(X.indptr), max(256, MOST_SPARSE_CELLS // X.shape[0])
        n_kept = np.clip(np.count_nonzero(filled), 1, min(most, MOST_COLUMNS))
        numeric = np.sort(np.argsort(-filled, kind="stable")[:n_kept])
    parts: list[tuple[Block, Binned]] = [
        encode_nominal(X, feature, problem, with_statistics) for feature in np.argwhere(n_values)
    ]
    if numeric.size:
        parts.insert(0, Formulas.fit(X, np.column_stack([0 * numeric, numeric, numeric])))
    data = Binned.joined([binned for _, binned in parts])
    if len(data.bins) > MOST_COLUMNS:
        raise ValueError(
            f"AutoBoost takes at most {MOST_COLUMNS:,} columns, and this data makes "
            f"{len(data.bins):,}. Select features first, or use AdaBoostMH."
        )
    return ColumnSet([block for block, _ in parts], data, *np.ones((2, len(data.bins))))
