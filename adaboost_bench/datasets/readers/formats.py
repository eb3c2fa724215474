"""The file formats, by suffix. A new one is a reader and a line in READERS."""

from collections.abc import Callable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from adaboost_bench.errors import InputError

if TYPE_CHECKING:
    from adaboost_bench.datasets.table import Request, Table

# A reader yields the whole file as one Table or, if the request asks for chunks, as several.
Reader = Callable[[Path, "Request"], Iterator["Table"]]

READERS = {
    "delimited:read_delimited": (".csv", ".tsv", ".tab", ".txt", ".data"),
    "workbook:read_workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "parquet:read_parquet": (".parquet", ".pq"),
    "arff:read_arff": (".arff",),
}
ARCHIVES = (".gz", ".zip")
_READER_BY_SUFFIX = {suffix: name for name, suffixes in READERS.items() for suffix in suffixes}


def is_data_file(path: Path | str) -> bool:
    """Say whether the name is that of a table, rather than of a config or a catalog entry."""
    return Path(path).suffix.lower() in (*_READER_BY_SUFFIX, *ARCHIVES)


def plain_stem(path: Path) -> str:
    """`churn` for both churn.csv and churn.csv.gz."""
    inner = Path(path.stem)
    return inner.stem if path.suffix.lower() in ARCHIVES and is_data_file(inner) else path.stem


def reader_for(path: Path) -> Reader:
    if (name := _READER_BY_SUFFIX.get(path.suffix.lower())) is None:
        raise InputError(f"the name must end in one of {', '.join(_READER_BY_SUFFIX)}.")
    return resolve_name(f"{__package__}.{name}")
