"""A column that names a customer, a patient or the like, who has several rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from adaboost_bench.datasets.feature import Feature
from adaboost_bench.datasets.leaks.agreement import MIN_Z, Agreement, agreement_within, sort_rows
from adaboost_bench.datasets.leaks.identifiers import are_whole
from adaboost_bench.datasets.leaks.names import names_a_person, names_an_id, names_the_time
from adaboost_bench.datasets.table import Table

# A column that is named for a person needs less evidence than any other.
MIN_PERSONS, MIN_ENTITIES = 10, 12
MIN_KAPPA_OF_A_PERSON, MIN_KAPPA = 0.1, 0.4
MAX_ROWS_EACH = 60
# The share of the rows whose value repeats. A bare number is more often a measurement than a name.
MIN_SHARE_REPEATED, MIN_SHARE_REPEATED_OF_A_NUMBER = 0.3, 0.8
# A steady feature differs within an entity by this share of its difference between two. A column
# with fractions is rarely a name, so it must hold a feature all but constant.
STEADY, CONSTANT = 0.5, 0.02
# A number is a measurement if this share of the features is more alike between its neighbouring
# values than between any rows, as a car's weight and price are along its horsepower.
SMOOTH, MAX_SHARE_SMOOTH = 0.75, 0.2
MAX_ENTITY_COLUMNS = 8
SAMPLE_PAIRS = 2_000
SAMPLE_PAIR_CELLS = 500_000


class Entity(NamedTuple):
    """`values` is the column, with NaN also for a placeholder such as 0 or "unknown"."""

    column: int
    values: np.ndarray
    is_person: bool
    is_code: bool
    agreement: Agreement


def find_entity(
    table: Table, classes: np.ndarray, rows: np.ndarray, columns: set[int]
) -> Entity | None:
    """Find which of `columns` has values within which the target and another feature hardly change.

    Only `rows` are looked at. A column named for a person needs no other feature, and is taken
    unless the rows show that its classes do not agree: a small study could never prove they do.
    """
    candidates = sorted(
        _candidates(table, classes, rows, columns),
        key=lambda entity: (
            entity.agreement.is_significant,
            entity.is_person,
            round(entity.agreement.kappa, 1),
            entity.is_code,
        ),
        reverse=True,
    )
    for entity in candidates[:MAX_ENTITY_COLUMNS]:
        if entity.is_person or _holds_a_feature_steady(table, entity, rows, columns):
            return entity
    return None


def is_only_a_name(table: Table, entity: Entity) -> bool:
    """False for a measurement, such as an income, that happens to tell the entities apart."""
    if entity.is_person or entity.is_code:
        return True
    distinct = np.unique(entity.values[~np.isnan(entity.values)])
    return table.features[entity.column].kind == "number" and bool((np.diff(distinct) == 1).all())


def _is_code(feature: Feature) -> bool:
    return feature.kind == "nominal" or names_an_id(feature.name)


def _candidates(
    table: Table, classes: np.ndarray, rows: np.ndarray, columns: set[int]
) -> Iterator[Entity]:
    """The columns of many values with a few rows each, which tend to share their class."""
    for index, (feature, column) in enumerate(zip(table.features, table.columns(), strict=True)):
        if index not in columns:
            continue
        cells = column[rows]
        n_values = 1 + np.count_nonzero(np.diff(np.sort(cells)) > 0)
        if not MIN_PERSONS <= n_values <= len(rows) - MIN_PERSONS:
            continue
        if feature.kind == "date" or names_the_time(feature.name):
            continue
        values, ids, counts = np.unique(cells, return_inverse=True, return_counts=True)
        is_name = ~np.isnan(values) & (counts <= max(10 * np.median(counts), len(rows) / 20))
        repeated = counts[is_name & (counts > 1)]
        is_person = names_a_person(feature.name)
        if len(repeated) < (MIN_PERSONS if is_person else MIN_ENTITIES):
            continue
        share = MIN_SHARE_REPEATED if _is_code(feature) else MIN_SHARE_REPEATED_OF_A_NUMBER
        if not is_person and (
            repeated.mean() > MAX_ROWS_EACH or repeated.sum() < share * len(rows)
        ):
            continue
        agreement = agreement_within(ids[is_name[ids]], classes[rows[is_name[ids]]])
        if (
            agreement.may_reach(MIN_KAPPA_OF_A_PERSON)
            if is_person
            else agreement.reaches(MIN_KAPPA)
        ):
            named = np.where(np.isin(column, values[~is_name]), np.nan, column)
            yield Entity(index, named, is_person, _is_code(feature), agreement)


def _holds_a_feature_steady(
    table: Table, entity: Entity, rows: np.ndarray, columns: set[int]
) -> bool:
    """Whether some feature is alike within a value, but not between one value and the next.

    That tells a name from a measurement: beans of equal area have much the same perimeter, but so
    have beans of nearly equal area.
    """
    rows = rows[~np.isnan(entity.values[rows])]
    rows = rows[sort_rows(entity.values[rows])]
    is_same = np.diff(entity.values[rows]) == 0
    random = np.random.default_rng(0)
    n_pairs = min(SAMPLE_PAIRS, max(SAMPLE_PAIR_CELLS // len(columns), 200))
    same, next_up = (random.permutation(np.flatnonzero(m))[:n_pairs] for m in (is_same, ~is_same))
    others = sorted(columns - {entity.column})
    is_nominal = np.array([table.features[index].kind == "nominal" for index in others], bool)

    def gaps(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
        gap = abs(table.cells[rows[first]] - table.cells[rows[second]])[:, others]
        gap = gap if isinstance(gap, np.ndarray) else gap.toarray()
        return pd.DataFrame(np.where(is_nominal, np.sign(gap), gap))

    within, between = gaps(same, same + 1), gaps(next_up, next_up + 1).mean()
    anywhere = gaps(same, random.integers(len(rows), size=len(same)))
    n_smooth = (between < SMOOTH * anywhere.mean()).sum()
    if not entity.is_code and n_smooth > max(MAX_SHARE_SMOOTH * len(others), 1):
        return False
    most = STEADY if entity.is_code or are_whole(entity.values[rows]) else CONSTANT
    is_steady = (within.mean() < most * between) & (between > anywhere.mean() / 2)
    saving = anywhere - within
    return bool((is_steady & (saving.mean() > MIN_Z * saving.sem())).any())
