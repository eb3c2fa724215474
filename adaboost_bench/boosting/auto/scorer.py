"""A fitted AutoBoost as arrays: features into bins, and bins into scores or contributions."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from adaboost_bench.boosting.auto.blocks import Block, Formulas, Lookup, Projections
from adaboost_bench.boosting.contributions import shared_out
from adaboost_bench.boosting.saved_rounds import Arrays, arrays_of
from adaboost_bench.trees.binary.predictor import Forest
from adaboost_bench.trees.binary.shapley import shapley_values
from adaboost_bench.trees.leafwise.predictor import SplitForest
from adaboost_bench.trees.matrices import Matrix

CELLS_PER_CHUNK = 2**20
_ARRAYS = ("first_shares", "centres", "slopes", "intercepts")


@dataclass(frozen=True, eq=False)
class Scorer:
    """scores = intercepts + slopes @ (bins - centres) + the trees' votes.

    blocks : what makes the columns of bins, in order. The linear part reads the first of them.
    first_shares : (n_columns,) of the credit of a column made of two, the first feature's share.
    """

    blocks: list[Block]
    trees: SplitForest
    first_shares: np.ndarray
    centres: np.ndarray
    slopes: np.ndarray
    intercepts: np.ndarray

    def bins(self, X: Matrix) -> np.ndarray:
        return np.concatenate([block.bins(X) for block in self.blocks])

    def scores(self, X: Matrix) -> np.ndarray:
        """(n_outputs, n_rows)."""
        parts = []
        for rows in self._chunks(X, 1):
            bins = self.bins(rows)
            scores = self.slopes @ (bins[: self.centres.size] - self.centres[:, None])
            self.trees.add_votes(bins, scores)
            parts.append(scores + self.intercepts[:, None])
        return np.hstack(parts)

    def contributions(self, X: Matrix) -> np.ndarray:
        """(n_rows, n_features + 1, n_outputs): the columns' Shapley values, by feature."""
        credit = sparse.block_diag([self.credit(X.shape[1]), [[1.0]]], format="csr")
        parts, n_linear, n_outputs = [], self.centres.size, self.intercepts.size
        for rows in self._chunks(X, n_outputs):
            bins = self.bins(rows).T.astype(float, order="C")
            values = shapley_values(self.forest, bins, np.ones(self.trees.sizes.size), n_outputs)
            values[:, :n_linear] += (bins[:, :n_linear] - self.centres)[:, :, None] * self.slopes.T
            values[:, -1] += self.intercepts
            parts.append(shared_out(values, credit))
        return np.concatenate(parts)

    def credit(self, n_features: int) -> sparse.csr_array:
        """(n_features, n_columns): each feature's share of each column."""
        features, columns, shares, first = [], [], [], 0
        for block in self.blocks:
            sources = block.sources
            own = np.arange(first, first := first + len(sources))
            if isinstance(block, Projections):
                shares.append(block.weights**2 / (block.weights**2).sum(axis=1, keepdims=True))
            else:
                shares.append(np.column_stack([self.first_shares[own], 1 - self.first_shares[own]]))
            features.append(sources)
            columns.append(own.repeat(sources.shape[1]))
        amounts, *places = (np.concatenate(parts, None) for parts in (shares, features, columns))
        return sparse.csr_array((amounts, tuple(places)), (n_features, first))

    @cached_property
    def forest(self) -> Forest:
        return self.trees.as_forest()

    def _chunks(self, X: Matrix, copies: int) -> list[Matrix]:
        size = max(256 // copies, CELLS_PER_CHUNK // (copies * self.first_shares.size), 1)
        return [X[at : at + size] for at in range(0, X.shape[0], size)]

    def export(self) -> tuple[list[str], Arrays]:
        """The kinds of the blocks, and all arrays."""
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for prefix, part in (("trees", self.trees), *enumerate(self.blocks)):
            arrays |= {f"{prefix}_{name}": array for name, array in arrays_of(part).items()}
        return [type(block).__name__ for block in self.blocks], arrays

    @classmethod
    def restore(
        cls, kinds: list[str], arrays: Arrays, n_values: np.ndarray, n_outputs: int
    ) -> "Scorer":
        """Raise ValueError unless the kernels can safely use the arrays."""

        def part(kind: Any, prefix: object) -> Any:
            return kind(
                *(np.array(arrays[f"{prefix}_{each.name}"], order="C") for each in fields(kind))
            )

        known = {"Formulas": Formulas, "Lookup": Lookup, "Projections": Projections}
        blocks = [part(known[kind], index) for index, kind in enumerate(kinds)]
        scorer = cls(
            blocks, part(SplitForest, "trees"), *(arrays[name].astype(float) for name in _ARRAYS)
        )
        n_columns = sum(len(block.sources) for block in blocks)
        if not (
            all(block.is_sound(n_values) for block in blocks)
            and scorer.first_shares.shape == (n_columns,)
            and scorer.slopes.shape == (*scorer.intercepts.shape, *scorer.centres.shape)
            and scorer.intercepts.shape == (n_outputs,)
            and scorer.centres.size <= n_columns
        ):
            raise ValueError("the model's arrays do not fit together")
        scorer.trees.check(n_columns, n_outputs)
        return scorer
