"""Store a DataFrame as a file, so that it is coded by the very rules that read files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import write_table


@contextmanager
def frame_as_file(frame: pd.DataFrame) -> Iterator[Path]:
    """Lend a Parquet file of the columns, and of the index's levels that have their own name."""
    columns = list(frame.items()) + [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    table = pa.table([_to_array(cells) for _, cells in columns], [str(name) for name, _ in columns])
    with TemporaryDirectory() as folder:
        path = Path(folder, "frame.parquet")
        write_table(table, path)
        yield path


def _to_array(cells: pd.Series | pd.Index) -> pa.Array:
    """A column of mixed types becomes text, as it would in a CSV file."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.array(cells.astype("string"))
