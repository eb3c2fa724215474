"""Read a DataFrame by the rules that read files."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from adaboost_bench.datasets.columns.types import code_columns
from adaboost_bench.datasets.table import Request, Table, require_distinct


def read_frame(frame: pd.DataFrame, request: Request) -> Iterator[Table]:
    """Read the columns, and the levels of the index that have a name of their own."""
    columns = list(frame.items()) + [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    require_distinct(names := [str(name).strip() for name, _ in columns])
    arrays = [_to_array(cells) for _, cells in columns]
    yield code_columns(names, arrays, np.arange(1, len(frame) + 1), request)


def _to_array(cells: pd.Series | pd.Index) -> pa.Array:
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        array = pa.array(cells.astype("string"))
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
