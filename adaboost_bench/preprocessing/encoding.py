"""Preprocessing fitted on training rows: selection, imputing, codes, z-scores and components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from adaboost_bench.datasets import Dataset, Feature, require_memory
from adaboost_bench.datasets.table import in_order
from adaboost_bench.evaluation.splits import Split
from adaboost_bench.preprocessing.pca import Components
from adaboost_bench.preprocessing.selection import mutual_information

Categorical = Literal["nominal", "onehot", "ordinal"]
_AS_IT_IS = -1


@dataclass(frozen=True)
class Needs:
    """The form in which one model wants its features."""

    categorical: Categorical
    scale: bool
    impute: bool
    sparse: bool
    top_features: int | None
    extra_components: int = 0


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns a Dataset's cells into a model's input. Each array has one item per output column.

    source : the feature that the column comes from.
    value : the nominal value that the column indicates, or -1 if it is not an indicator.
    fill : what replaces a missing cell of the source; NaN leaves it missing.
    components : more columns, which are made of those and follow them.
    """

    features: tuple[Feature, ...]
    categorical: Categorical
    sparse: bool
    source: np.ndarray
    value: np.ndarray
    fill: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    components: Components

    def transform(self, X: Any) -> Any:
        """An array, a CSR matrix, or for nominal columns a DataFrame of categoricals."""
        matrix = self.components.appended_to(self.to_numbers(X))
        return self._as_frame(matrix) if self.categorical == "nominal" else matrix

    def to_numbers(self, X: Any) -> Any:
        if self.sparse:
            matrix = sparse.csr_array(X)[:, self.source].astype(float)
            self._recode(matrix.data, matrix.indices)
            matrix.eliminate_zeros()
            matrix.sort_indices()
            return matrix
        matrix = X[:, self.source].toarray() if sparse.issparse(X) else X.take(self.source, axis=1)
        self._recode(matrix, slice(None))
        return matrix

    def _recode(self, cells: np.ndarray, columns: np.ndarray | slice) -> None:
        """Work in place on a dense matrix, or on a sparse one's cells with their columns."""
        if not np.isnan(self.fill).all():
            np.copyto(cells, self.fill[columns], where=np.isnan(cells))
        if (self.value != _AS_IT_IS).any():
            indicates = (self.value[columns] != _AS_IT_IS) & ~np.isnan(cells)
            np.copyto(cells, cells == self.value[columns], where=indicates)
        if self.categorical == "ordinal" and not self.sparse:
            for column, source in enumerate(self.source):
                if values := self.features[source].values:
                    ranks = np.append(pd.Index(in_order(values)).get_indexer(values), np.nan)
                    cells[:, column] = ranks[_codes(cells[:, column])]
        if self.centre.any() or (self.scale != 1).any():
            cells -= self.centre[columns]
            cells /= self.scale[columns]

    def _as_frame(self, matrix: np.ndarray) -> pd.DataFrame:
        columns = {}
        for cells, source in zip(matrix.T, self.source, strict=False):
            feature = self.features[source]
            if feature.kind == "nominal":
                cells = pd.Categorical.from_codes(_codes(cells), dtype=_dtype(feature.values))
            columns[feature.name] = cells
        for number, cells in enumerate(matrix.T[len(self.source) :], start=1):
            name = f"component {number}"
            while name in columns:
                name += "'"
            columns[name] = cells
        return pd.DataFrame(columns)


def _codes(cells: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(cells), -1, cells).astype(int)


@lru_cache(maxsize=1024)
def _dtype(values: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(values)


def fit_encoder(dataset: Dataset, split: Split, needs: Needs, seed: int) -> Encoder:
    """Learn everything from `split.train`. Sparse data is scaled but not centred."""
    X, features = dataset.X[split.train], dataset.features
    kept = np.arange(len(features))
    if needs.top_features is not None and needs.top_features < len(kept):
        best_first = features_by_information(dataset, split, seed) if needs.top_features else kept
        kept = np.sort(best_first[: needs.top_features])
    stays_sparse = _stays_sparse(dataset, needs)
    source, value = _columns(X, features, kept, needs.categorical, stays_sparse)
    fill = _fills(dataset, X) if needs.impute else np.full(len(features), np.nan)
    unchanged = np.zeros(len(source)), np.ones(len(source)), Components.none(len(source))
    encoder = Encoder(
        features, needs.categorical, stays_sparse, source, value, fill[source], *unchanged
    )
    is_nominal = _is_nominal(dataset)[source]
    if needs.scale:
        encoder = _with_z_scores(encoder, X, ~is_nominal | (needs.categorical == "ordinal"))
    if not needs.extra_components:
        return encoder
    takes_part = ~is_nominal | (needs.categorical != "nominal")
    components = Components.fit(encoder.to_numbers(X), takes_part, needs.extra_components, seed)
    return replace(encoder, components=components)


def require_room(dataset: Dataset, needs: Needs, copies_of_rows: int = 1) -> None:
    """Refuse an expansion that would not fit in memory, before any of it is made."""
    widths = [
        len(feature.values) if needs.categorical == "onehot" and len(feature.values) > 2 else 1
        for feature in dataset.features
    ]
    n_columns = sum(sorted(widths, reverse=True)[: needs.top_features])
    n_cells = len(dataset.y) * (n_columns + min(needs.extra_components, n_columns))
    if _stays_sparse(dataset, needs):
        n_cells = 2 * (dataset.X.size + len(dataset.y))
    if copies_of_rows > 1:
        what = (
            f"PT5, which repeats each row {copies_of_rows} times "
            "(try `multilabel: per_label`, or for MH and MR `estimator: hamming`),"
        )
    elif needs.extra_components:
        what = "`extra_components`, which needs four dense copies of the features,"
        n_cells *= 2
    elif max(widths) > 1:
        widest = dataset.features[int(np.argmax(widths))].name
        what = (
            f"One-hot coding, in which {widest!r} has {max(widths):,} values "
            "(drop it, or try `categorical: ordinal`),"
        )
    elif sparse.issparse(dataset.X):
        what = "A dense copy of the sparse features, which this model needs,"
    else:
        return
    # The coded rows, and the model's own copy of them.
    require_memory(2 * 8 * n_cells * copies_of_rows, what)


def _stays_sparse(dataset: Dataset, needs: Needs) -> bool:
    if not (needs.sparse and sparse.issparse(dataset.X)):
        return False
    if needs.categorical == "nominal" or needs.extra_components:
        return False
    are_sorted = (feature.values == in_order(feature.values) for feature in dataset.features)
    return needs.categorical == "onehot" or all(are_sorted)


def _columns(
    X: Any, features: Sequence[Feature], kept: np.ndarray, coding: Categorical, is_sparse: bool
) -> np.ndarray:
    """(2, n_columns): the source and value of each output. Two values need only one column."""
    columns = []
    for source in kept.tolist():
        values = [_AS_IT_IS]
        if coding == "onehot" and len(features[source].values) > 2:
            seen = np.unique(_known_cells(X, source)).astype(int).tolist()
            # The first value is what a sparse row omits, so its indicator would be dense.
            values = [value for value in seen if value or not is_sparse] or [1]
        columns += [(source, value) for value in values]
    return np.array(columns, dtype=int).reshape(-1, 2).T


def _known_cells(X: Any, column: int) -> np.ndarray:
    cells = X[:, [column]].toarray().ravel() if sparse.issparse(X) else X[:, column]
    return cells[~np.isnan(cells)]


def _fills(dataset: Dataset, X: Any) -> np.ndarray:
    """The mean or commonest value in X of each feature that is ever missing."""
    fills = np.full(len(dataset.features), np.nan)
    for column in _incomplete_columns(dataset):
        known = _known_cells(X, column)
        if not known.size:
            fills[column] = 0
        elif dataset.features[column].kind == "nominal":
            fills[column] = np.bincount(known.astype(int)).argmax()
        else:
            fills[column] = known.mean()
    return fills


@lru_cache(maxsize=1)
def _incomplete_columns(dataset: Dataset) -> np.ndarray:
    X: Any = dataset.X
    if sparse.issparse(X):
        return np.unique(X.indices[np.isnan(X.data)])
    return np.flatnonzero(np.isnan(X).any(axis=0))


def _with_z_scores(encoder: Encoder, X: Any, is_scaled: np.ndarray) -> Encoder:
    from sklearn.preprocessing import StandardScaler

    if not is_scaled.any():
        return encoder
    with np.errstate(invalid="ignore", divide="ignore"):  # A column may have no known cell.
        scaler = StandardScaler(with_mean=False).fit(encoder.to_numbers(X))
    is_scaled = is_scaled & np.isfinite(scaler.scale_)
    centre = np.where(is_scaled & (not encoder.sparse), scaler.mean_, 0.0)
    return replace(encoder, centre=centre, scale=np.where(is_scaled, scaler.scale_, 1.0))


@lru_cache(maxsize=64)
def features_by_information(dataset: Dataset, split: Split, seed: int) -> np.ndarray:
    """The features, best first, by mutual information with the class or summed over labels."""
    X, y = dataset.X[split.train], dataset.y[split.train]
    if not sparse.issparse(X):
        X = np.where(np.isnan(X), _fills(dataset, X), X)
    information = mutual_information(X, y, _is_nominal(dataset), seed)
    return np.argsort(-information, kind="stable")


def _is_nominal(dataset: Dataset) -> np.ndarray:
    return np.array([feature.kind == "nominal" for feature in dataset.features])


def forget_data() -> None:
    for memory in (_incomplete_columns, features_by_information):
        memory.cache_clear()
