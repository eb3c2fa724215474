"""Turn target columns into classes or a label matrix, and refuse what is neither."""

import re
from collections.abc import Sequence

import numpy as np

from adaboost_bench.datasets.columns.types import MISSING_MARK
from adaboost_bench.datasets.feature import Feature
from adaboost_bench.datasets.leaks import lookalike_notice
from adaboost_bench.datasets.limits import MAX_CLASSES, require_memory
from adaboost_bench.datasets.readers.reading import look_up, match_values, recode
from adaboost_bench.datasets.sources import Source
from adaboost_bench.datasets.table import (
    Table,
    fold,
    is_number,
    left_out,
    listing,
    printable,
    quoted,
)
from adaboost_bench.errors import InputError, suggestion

_YES = {"1", "+1", "yes", "y", "true", "t", "on", "present", "positive", "pos", "ja", "oui", "sí"}
_NO = {"0", "-1", "no", "n", "false", "f", "off", "absent", "negative", "neg", "nein", "non"}
# More distinct numbers than these are a measurement, unless they count up from 0 or 1.
MAX_FRACTIONAL_CLASSES = 10
MAX_WHOLE_CLASSES = 30


def read_targets(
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


def polarity(value: str) -> int | None:
    """1 for a word that means yes, 0 for one that means no."""
    word = fold(value).removesuffix(".0")
    return 1 if word in _YES else 0 if word in _NO else None


def without_missing_marks(feature: Feature) -> Feature:
    """Among classes that are numbers, NA is no class. Among words it is one."""
    rest = tuple(value for value in feature.values if not re.match(MISSING_MARK, value))
    is_numeric = len(rest) > 1 and all(map(is_number, rest))
    return Feature(feature.name, "nominal", rest) if is_numeric else feature


def check_classes(feature: Feature, y: np.ndarray, is_declared: bool) -> None:
    """Refuse a target that is no class. `is_declared`: the user has said that it is nominal."""
    name, n_classes = quoted(feature.name), len(np.unique(y))
    if n_classes == 1:
        raise InputError(
            f"the target {name} has only one class, {quoted(feature.values[y[0]])}. "
            "At least two are needed."
        )
    if len(feature.values) > MAX_CLASSES:
        raise InputError(
            f"the target {name} has {len(feature.values):,} values, over the limit of "
            f"{MAX_CLASSES:,} classes. It looks like a measurement or an identifier."
        )
    if is_declared:
        return
    advice = "Choose another target or, if these are classes, list it under `nominal`."
    if _is_measurement(feature.values):
        raise InputError(
            f"the target {name} looks like a measurement, not a class: "
            f"it has {n_classes} distinct numbers. {advice}"
        )
    if n_classes > max(len(y) / 2, MAX_FRACTIONAL_CLASSES):
        raise InputError(
            f"the target {name} looks like an identifier, not a class: "
            f"it has {n_classes} values in {len(y)} rows. {advice}"
        )


def _is_measurement(values: Sequence[str]) -> bool:
    texts = [value.replace(",", ".") for value in values]
    if not all(map(is_number, texts)):
        return False
    numbers = np.array(texts, float)
    if (numbers != numbers.round()).any():
        return len(numbers) > MAX_FRACTIONAL_CLASSES
    counts_up = numbers.min() in (0, 1) and np.ptp(numbers) == len(numbers) - 1
    return len(numbers) > MAX_WHOLE_CLASSES and not counts_up


def label_matrix(labels: Table) -> np.ndarray:
    """Code nominal columns as 0 and 1 by what their values mean, whatever their order."""
    require_memory(len(labels.lines) * len(labels.features), "the label matrix")
    Y = np.empty((len(labels.lines), len(labels.features)), np.int8)
    for index, (feature, codes) in enumerate(zip(labels.features, labels.columns(), strict=True)):
        column = look_up(codes, [polarity(value) for value in feature.values])
        if (unread := np.isnan(column)).any():
            row = unread.argmax()
            cell = "nothing" if np.isnan(codes[row]) else quoted(feature.values[int(codes[row])])
            raise InputError(
                f"line {labels.lines[row]} has {cell} for the label {quoted(feature.name)}. "
                "With several targets, each must be 0 or 1, yes or no, or true or false."
            )
        Y[:, index] = column
    return Y


def positive_class(classes: Sequence[str], y: np.ndarray, named: str | None) -> int | None:
    """Where two classes occur, pick the named one, or else the rarer; on a tie, yes or the last."""
    present = [] if y.ndim == 2 else np.unique(y).tolist()
    if len(present) != 2:
        if named is not None:
            raise InputError("`positive` is only for a target with two classes. Remove it.")
        return None
    values = [classes[code] for code in present]
    if named is None:
        return min(reversed(present), key=lambda c: ((y == c).sum(), polarity(classes[c]) != 1))
    (found,) = match_values([named], values)
    # A YAML 1.1 reader turns yes into true before it gets here.
    if found is None and named in ("true", "false"):
        found = next((i for i, v in enumerate(values) if polarity(v) == polarity(named)), None)
    if found is None:
        advice = suggestion(named, map(printable, values))
        raise InputError(f"`positive` is {quoted(named)}, which is not a class. {advice}")
    return present[found]
