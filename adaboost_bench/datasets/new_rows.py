"""Read rows that a model has not seen, by the rules of its training file."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from adaboost_bench.datasets.dataset import Feature
from adaboost_bench.datasets.readers.reading import (
    match_values,
    read_tables,
    recode,
    select,
)
from adaboost_bench.datasets.table import Matrix, Request, quoted, row_major
from adaboost_bench.errors import blaming

logger = logging.getLogger(__name__)


def read_features(
    data: Path | str | pd.DataFrame,
    features: Sequence[Feature],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> Iterator[Matrix]:
    """Yield a file's rows in order, a chunk at a time, coded as `features` were in training.

    Columns are matched by name, and others are ignored. An unseen category is a missing cell.
    """
    is_frame = isinstance(data, pd.DataFrame)
    title = "the DataFrame" if is_frame else data
    request = Request(
        Path() if is_frame else Path(data),
        data if is_frame else None,
        known=features,
        chunked=True,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        day_first=day_first,
    )
    unseen: dict[str, str] = {}
    with blaming(title):
        for table in read_tables(request):
            table = select(table, features, "the model needs it")
            for found, known in zip(table.features, features, strict=True):
                if found.values != known.values and known.name not in unseen:
                    codes = match_values(found.values, known.values)
                    if None in codes:
                        unseen[known.name] = found.values[codes.index(None)]
            yield row_major(recode(table, features).cells)
    for name, value in unseen.items():
        request.note(
            f"Column {quoted(name)} has values not seen in training, such as {quoted(value)}. "
            "They count as missing."
        )
    for notice in request.notices:
        logger.warning("%s: %s", title, notice)
