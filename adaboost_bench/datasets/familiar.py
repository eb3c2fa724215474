"""Hold new rows against the training rows, to catch a column that now means something else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from adaboost_bench.datasets.feature import Feature, Seen
from adaboost_bench.datasets.leaks.periods import period_numbers
from adaboost_bench.datasets.readers.reading import look_up, match_values
from adaboost_bench.datasets.table import Request, Table, quoted
from adaboost_bench.errors import InputError

# In fewer rows, strange values may be chance.
ENOUGH_NUMBERS = 3
ENOUGH_WORDS = 5
# Among very many values, such as job titles, new ones turn up all the time.
MANY_VALUES, ENOUGH_WORDS_OF_MANY = 100, 50
_READ_AS_MISSING_BY_PANDAS = {"None", "NA", "N/A", "n/a", "null", "NULL", "NaN", "nan", "<NA>"}


def with_ranges(table: Table, rows: np.ndarray) -> Table:
    """Record in each feature what the marked rows hold."""
    cells: Any = table.cells if rows.all() else table.cells[rows]
    if isinstance(cells, np.ndarray):
        gaps: Any = np.isnan(cells).any(axis=0)
        lows, highs = np.fmin.reduce(cells), np.fmax.reduce(cells)
    else:
        gaps = np.bincount(cells.indices[np.isnan(cells.data)], minlength=cells.shape[1]) > 0
        lows, highs = (each(axis=0).toarray().ravel() for each in (cells.nanmin, cells.nanmax))
    ranges = zip(lows.tolist(), highs.tolist(), gaps.tolist(), strict=True)
    features = tuple(
        replace(feature, seen=Seen(low, high, has_gaps) if low <= high else None)
        for feature, (low, high, has_gaps) in zip(table.features, ranges, strict=True)
    )
    return replace(table, features=features)


def familiar_range(feature: Feature) -> tuple[float, float]:
    """Bounds past which a number is far outside the training range.

    That is three times the range's width away, and at least twice as large or small; or under a
    tenth of a range that lies on one side of zero.
    """
    seen = feature.seen
    if feature.kind != "number" or seen is None or seen.low == seen.high:
        return -np.inf, np.inf
    margin = 3 * (seen.high - seen.low)

    def above(high: float) -> float:
        return (
            max(high + margin, 2 * high)
            if high >= 0
            else min(max(high + margin, high / 2), high / 10)
        )

    return -above(-seen.low), above(seen.high)


class Familiarity:
    """Counts, chunk by chunk, the new cells that are unlike any that `features` had in training."""

    def __init__(self, features: Sequence[Feature], request: Request) -> None:
        self.features, self.request = features, request
        self.lows, self.highs = np.array([familiar_range(each) for each in features]).T
        self.n_rows = 0
        self.n_missing, self.n_strange = np.zeros((2, len(features)), int)
        self.examples: dict[int, str] = {}

    def add(self, table: Table) -> None:
        """Take rows whose columns match the features, each with its own nominal values."""
        cells: Any = table.cells
        self.n_rows += len(table.lines)
        if sparse.issparse(cells):
            values, columns = cells.data, cells.indices
            is_far = (values < self.lows[columns]) | (values > self.highs[columns])
            np.add.at(self.n_missing, columns[np.isnan(values)], 1)
            np.add.at(self.n_strange, columns[is_far], 1)
        else:
            self.n_missing += np.isnan(cells).sum(axis=0)
            self.n_strange += ((cells < self.lows) | (cells > self.highs)).sum(axis=0)
        for index, (found, known) in enumerate(zip(table.features, self.features, strict=True)):
            if known.kind == "nominal" and found.values != known.values:
                self._add_unseen(index, found, table.column(index))
            elif self.n_strange[index] and index not in self.examples:
                column = table.column(index)
                is_far = (column < self.lows[index]) | (column > self.highs[index])
                self.examples[index] = f"{column[is_far.argmax()]:g}"

    def _add_unseen(self, index: int, found: Feature, column: np.ndarray) -> None:
        codes = match_values(found.values, self.features[index].values)
        if None in codes and (unseen := look_up(column, [c is None for c in codes]) == 1).any():
            self.n_strange[index] += unseen.sum()
            self.examples.setdefault(index, found.values[int(column[unseen.argmax()])])

    def conclude(self, *, is_test_set: bool = False) -> None:
        """Refuse a column that is mostly strange, and give notice of lesser findings.

        A test set may be far from the training rows on purpose, and its scores will show it.
        So its numbers are refused only where their spelling is the likely cause.
        """
        for index in np.flatnonzero(self.n_strange + self.n_missing).tolist():
            feature, n_strange = self.features[index], self.n_strange[index]
            name, n_filled = quoted(feature.name), self.n_rows - self.n_missing[index]
            if n_strange and feature.kind == "nominal":
                found = f"values not seen in training, such as {quoted(self.examples[index])}"
                if n_strange == n_filled and not _may_all_be_new(
                    feature, self.examples[index], n_filled
                ):
                    self._refuse(f"column {name} has only {found}. Spell them as they were then")
                self.request.note(f"Column {name} has {found}. They count as missing.")
            elif 2 * n_strange > n_filled and (seen := feature.seen):
                found = (
                    f"{name} lies mostly far outside its training range of {seen.low:g} to "
                    f"{seen.high:g}, as {self.examples[index]} does"
                )
                may_be_misread = feature.name in self.request.in_doubt
                if may_be_misread or (n_filled >= ENOUGH_NUMBERS and not is_test_set):
                    self._refuse(f"column {found}. Check its unit and its decimal mark")
                self.request.note(f"Column {found}.")
            if self.n_missing[index] and (lost := lost_category(feature)):
                self.request.note(
                    f"Column {name} has missing cells, but in training it had none, and had the "
                    f"value {quoted(lost)}. pandas reads that as missing: give the file's path, "
                    "or read it with keep_default_na=False."
                )

    def _refuse(self, message: str) -> None:
        if not self.request.force:
            raise InputError(f"{message}{self.request.or_force}.")


def _may_all_be_new(feature: Feature, example: str, n_cells: int) -> bool:
    """Whether good rows could have none of the known values, as next month's rows have."""
    enough = ENOUGH_WORDS_OF_MANY if len(feature.values) > MANY_VALUES else ENOUGH_WORDS
    return n_cells < enough or period_numbers([*feature.values, example]) is not None


def lost_category(feature: Feature) -> str | None:
    """The value that a missing cell may once have been, if training had no missing cell."""
    if feature.seen is None or feature.seen.has_gaps:
        return None
    return min(_READ_AS_MISSING_BY_PANDAS.intersection(feature.values), default=None)
