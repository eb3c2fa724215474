"""Set our cells beside those that a config lists as published."""

from collections.abc import Iterator, Sequence
from math import nan

import pandas as pd

from adaboost_bench.config.schema import SPLITS
from adaboost_bench.experiment.results import Results
from adaboost_bench.report.analysis.cases import LEAK_WARNING, Case, leaks, titled
from adaboost_bench.report.document import Cell, TextTable, decimals

MARGIN = 0.015
_COLUMNS = ["dataset", "model", "split", "metric", "published", "ours", "reproduced", "note"]
NO_REASON = "The config gives no reason for the difference."


def compare_published(results: Results, cases: list[Case]) -> pd.DataFrame:
    """The rows of published.csv: one for each published cell of a model that was run."""
    rows = [row for case in cases for row in _rows(results, case)]
    return pd.DataFrame(rows, columns=_COLUMNS + results.sweep_keys)


def _rows(results: Results, case: Case) -> Iterator[tuple]:
    listed = results.config.published.models if results.config.published else {}
    for model in filter(listed.__contains__, case.fits):
        for split, values in listed[model].cells.items():
            for metric, published in zip(results.config.score_names, values, strict=True):
                if published is None:
                    continue
                ours = case.mean(model, split, metric)
                reproduced = round(abs(ours - published), 9) <= MARGIN
                note = listed[model].note or NO_REASON
                if reproduced:
                    note = f"With {LEAK_WARNING}." if case.data.leaks_targets else ""
                elif (model, split, metric) not in case.scores:
                    note = "This run has no such score."
                cell = (case.data.name, model, split, metric)
                yield (*cell, published, ours, reproduced, note, *case.setting.values())


def published_tables(results: Results, cells: pd.DataFrame) -> list[TextTable]:
    if cells.empty or not results.config.published:
        return []
    keys = ["dataset"] * (len(results.datasets) > 1) + ["model", *results.sweep_keys]
    present = set(zip(cells["split"], cells["metric"], strict=True))
    columns = [(s, m) for s in SPLITS for m in results.config.score_names if (s, m) in present]
    rows: list[list] = [
        [*map(str, labels), *_row(group, columns)]
        for labels, group in cells.groupby(keys, sort=False)
    ]
    differing = cells.loc[~cells["reproduced"], ["model", "note"]].drop_duplicates()
    source = results.config.published.source or "the published cells"
    table = TextTable(
        title=titled(f"Ours beside {source}", leaks(results)),
        groups=[""] * len(keys) + [split for split, _ in columns],
        columns=keys + [metric for _, metric in columns],
        rows=rows,
        n_labels=len(keys),
        notes=[
            f"Published cells are in brackets. {cells['reproduced'].sum()} of {len(cells)} "
            f"reproduce within {MARGIN}" + ("." if differing.empty else "; ≠ marks the others."),
            *(f"{model}: {note}" for model, note in differing.itertuples(index=False)),
        ],
    )
    return [table]


def _row(cells: pd.DataFrame, columns: Sequence[tuple[str, str]]) -> list[Cell]:
    by_column = {
        (cell.split, cell.metric): Cell(
            decimals(cell.ours) + ("" if cell.reproduced else " ≠"), f"({cell.published:.3f})"
        )
        for cell in cells.itertuples()
    }
    return [by_column.get(column, Cell(decimals(nan))) for column in columns]
