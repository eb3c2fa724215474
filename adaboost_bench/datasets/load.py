"""From a spec to a checked Dataset."""

import hashlib

import numpy as np
import pandas as pd

from adaboost_bench.datasets.dataset import Dataset, Unlabelled
from adaboost_bench.datasets.leaks import (
    check_target_copies,
    identifier_reason,
    lookalike_notice,
    many_values_notices,
    twin_groups,
)
from adaboost_bench.datasets.readers.reading import (
    as_nominal,
)
from adaboost_bench.datasets.sources import Source, open_source
from adaboost_bench.datasets.spec import DatasetSpec
from adaboost_bench.datasets.table import (
    Matrix,
    find_columns,
    listing,
    quoted,
    row_major,
)
from adaboost_bench.datasets.targets import (
    positive_class,
    read_targets,
)
from adaboost_bench.errors import InputError, blaming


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
    y, classes = read_targets(source, targets, is_declared)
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

    X, positive = row_major(inputs.cells), positive_class(classes, y, spec.positive)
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


def _checksum(description: object, X: Matrix, *arrays: np.ndarray | None) -> str:
    digest = hashlib.sha256(repr(description).encode())
    parts = [X] if isinstance(X, np.ndarray) else [X.data, X.indices, X.indptr]
    for array in (*parts, *arrays):
        digest.update(repr(None if array is None else array.shape).encode())
        if array is not None:
            digest.update(np.ascontiguousarray(array, np.float64).data)
    return digest.hexdigest()
