"""From a spec to a checked Dataset, and from a file to the features that a model expects."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from adaboost_bench.datasets.dataset import Dataset, Feature, Unlabelled
from adaboost_bench.datasets.leaks import (
    check_target_copies,
    identifier_reason,
    lookalike_notice,
    many_values_notices,
    twin_groups,
)
from adaboost_bench.datasets.reading import as_nominal, match_values, read_tables, recode, select
from adaboost_bench.datasets.sources import Source, open_source
from adaboost_bench.datasets.spec import DatasetSpec
from adaboost_bench.datasets.table import Matrix, Request, find_columns, left_out, listing, quoted
from adaboost_bench.datasets.targets import (
    check_classes,
    label_matrix,
    positive_class,
    without_missing_marks,
)
from adaboost_bench.errors import InputError, blaming

logger = logging.getLogger(__name__)


def load_dataset(spec: DatasetSpec) -> Dataset:
    """Find or download the data, read it, and check it for leaks and against the limits."""
    source = open_source(spec)
    with blaming(source.title):
        return _prepare(source, spec)


def load_to_inspect(spec: DatasetSpec) -> Dataset | Unlabelled:
    """As `load_dataset`, but data that names no target is given as it was read."""
    source = open_source(spec)
    with blaming(source.title):
        if source.table.targets:
            return _prepare(source, spec)
        table = as_nominal(source.table, _nominal_columns(source, spec))
    return Unlabelled(spec.label, table.cells, table.features, tuple(source.notices))


def read_features(
    path: Path | str,
    features: Sequence[Feature],
    *,
    title: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> Iterator[Matrix]:
    """Yield a file's rows in order, a chunk at a time, coded as `features` were in training.

    Columns are matched by name, and others are ignored. An unseen category is a missing cell.
    Messages call the file `title`, if it is given.
    """
    request = Request(
        Path(path),
        known=features,
        chunked=True,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        day_first=day_first,
    )
    unseen: dict[str, str] = {}
    with blaming(title or path):
        for table in read_tables(request):
            table = select(table, features, "the model needs it")
            for found, known in zip(table.features, features, strict=True):
                if found.values != known.values and known.name not in unseen:
                    codes = match_values(found.values, known.values)
                    if None in codes:
                        unseen[known.name] = found.values[codes.index(None)]
            yield _row_major(recode(table, features).cells)
    for name, value in unseen.items():
        request.note(
            f"Column {quoted(name)} has values not seen in training, such as {quoted(value)}. "
            "They count as missing."
        )
    for notice in request.notices:
        logger.warning("%s: %s", title or path, notice)


def _prepare(source: Source, spec: DatasetSpec) -> Dataset:
    names = source.table.names
    if not source.table.targets:
        choices = listing(names, 20)
        raise InputError(f"say which column to predict, with `target` or --target: {choices}.")
    targets = find_columns(source.table.targets, names, "the target")
    nominal = _nominal_columns(source, spec)
    group = find_columns(spec.group_columns, names, "the `group`")
    kept = {names[index] for index in find_columns(spec.keep, names, "named under `keep`")}
    if set(targets) & set(group):
        raise InputError("a target cannot be the `group`.")

    is_declared = targets[0] in nominal
    source.table = as_nominal(source.table, [*targets, *nominal])
    y, classes = _read_targets(source, targets, is_declared)
    table, notices = source.table, source.notices
    test_rows = np.flatnonzero(source.is_test) if source.is_test.any() else None

    excluded = {*targets, *group}
    used = _without_identifiers(source, [i for i in range(len(names)) if i not in excluded], kept)
    inputs = table.take_columns(used)
    checked = [feature for feature in inputs.features if feature.name not in kept]
    notices += many_values_notices(checked, len(y))
    for feature in checked:
        notices += lookalike_notice(f"In column {quoted(feature.name)}, the values", feature.values)
    target_names = tuple(names[index] for index in targets)
    if not spec.leak_targets:
        notices += check_target_copies(inputs, y, target_names, kept)
    groups = _group_ids(table.column(group[0])) if group else None
    if spec.group == "auto":
        groups, about_twins = twin_groups(inputs.cells, test_rows)
        notices += about_twins
    if spec.leak_targets:
        inputs = table.take_columns(sorted(used + targets))
        notices.append("The targets are among the features: the scores show a leak, not a result.")

    X, positive = _row_major(inputs.cells), positive_class(classes, y, spec.positive)
    description = (inputs.features, classes, target_names, positive)
    return Dataset(
        name=spec.label,
        X=X,
        y=y,
        features=inputs.features,
        classes=classes,
        targets=target_names,
        checksum=_checksum(description, X, y, test_rows, groups),
        lines=table.lines,
        test_rows=test_rows,
        groups=groups,
        positive=positive,
        leaks_targets=spec.leak_targets,
        files=source.files,
        notices=tuple(notices),
    )


def _nominal_columns(source: Source, spec: DatasetSpec) -> list[int]:
    return find_columns(spec.nominal, source.table.names, "named under `nominal`")


def _read_targets(
    source: Source, targets: list[int], is_declared: bool
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Give y and its classes. Rows with no target at all are taken out of the source."""
    columns = source.table.take_columns(targets)
    if not is_declared:
        columns = recode(columns, [without_missing_marks(f) for f in columns.features])
    has_target = np.zeros(len(columns.lines), bool)
    for column in columns.columns():
        has_target |= ~np.isnan(column)
    if not has_target.all():
        source.notices.append(left_out(columns.lines[~has_target], "no value for the target"))
        source.table, columns = source.table.take_rows(has_target), columns.take_rows(has_target)
        had_test, source.is_test = source.is_test.any(), source.is_test[has_target]
        if source.is_test.all() or had_test != source.is_test.any():
            part = "row" if source.is_test.all() else "test row"
            raise InputError(f"no {part} has a value for the target {listing(columns.names)}.")
    if len(targets) > 1:
        return label_matrix(columns), tuple(columns.names)
    (feature,), y = columns.features, columns.column(0).astype(np.int64)
    check_classes(feature, y, is_declared)
    source.notices += lookalike_notice("The classes", feature.values)
    return y, feature.values


def _without_identifiers(source: Source, candidates: list[int], kept: set[str]) -> list[int]:
    if not candidates:
        raise InputError("no feature is left besides the target.")
    # A test file may count its rows afresh, so the training rows decide.
    table, rows = source.table, ~source.is_test
    columns, lines, wanted = table.columns(), table.lines[rows], set(candidates)
    reasons = {
        index: reason
        for index, (feature, column) in enumerate(zip(table.features, columns, strict=True))
        if index in wanted
        and feature.name not in kept
        and (reason := identifier_reason(feature, column[rows], lines))
    }
    if len(reasons) == len(candidates):
        return candidates
    source.notices += [
        f"Column {quoted(table.features[index].name)} is left out as an identifier: {reason}. "
        "List it under `keep` to use it, or under `drop` to end this notice."
        for index, reason in reasons.items()
    ]
    return [index for index in candidates if index not in reasons]


def _group_ids(column: np.ndarray) -> np.ndarray:
    """Number the groups. A row with no value is a group of its own."""
    ids, distinct = pd.factorize(column)
    ids[ids < 0] = len(distinct) + np.arange((ids < 0).sum())
    return ids


def _row_major(cells: Matrix) -> Matrix:
    return np.ascontiguousarray(cells) if isinstance(cells, np.ndarray) else cells


def _checksum(description: object, X: Matrix, *arrays: np.ndarray | None) -> str:
    digest = hashlib.sha256(repr(description).encode())
    parts = [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]
    for array in (*parts, *arrays):
        digest.update(repr(None if array is None else array.shape).encode())
        if array is not None:
            digest.update(np.ascontiguousarray(array, np.float64).data)
    return digest.hexdigest()
