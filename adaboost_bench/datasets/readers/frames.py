"""Read a DataFrame by the rules that read files."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from adaboost_bench.datasets.columns.cells import from_objects, in_declared_order, plain_text
from adaboost_bench.datasets.columns.types import code_columns
from adaboost_bench.datasets.readers.header import numbered
from adaboost_bench.datasets.table import Request, Table, require_distinct


def read_frame(frame: pd.DataFrame, request: Request) -> Iterator[Table]:
    """Read the columns, and the levels of the index that have a name of their own."""
    if request.header_rows == 0 and frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        frame = frame.set_axis(numbered([["?"] * frame.shape[1]], request), axis=1)
    columns = list(frame.items()) + [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    require_distinct(names := [plain_text(str(name)).strip() for name, _ in columns])
    arrays = [_to_array(cells) for _, cells in columns]
    yield code_columns(names, arrays, np.arange(1, len(frame) + 1), request)


def _to_array(cells: pd.Series | pd.Index) -> pa.Array:
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        gaps = zip(cells, cells.isna(), strict=True)
        return from_objects([None if is_missing else cell for cell, is_missing in gaps])
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if isinstance(cells.dtype, pd.CategoricalDtype):
        if isinstance(cells.dtype.categories, pd.IntervalIndex):  # as pandas.cut makes them
            return _to_array(pd.Series(cells).cat.rename_categories(str))
        return in_declared_order(array)
    return array
