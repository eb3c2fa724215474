"""Read a sheet of an Excel or OpenDocument workbook."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from adaboost_bench.datasets.limits import BYTES_PER_CELL, require_file_size, require_memory
from adaboost_bench.datasets.readers.grid import (
    HEAD_ROWS,
    Block,
    find_header,
    grid_tables,
    note_title,
)
from adaboost_bench.datasets.table import (
    CHUNK_CELLS,
    Request,
    Table,
    fold,
    match_names,
    number_text,
    quoted,
)
from adaboost_bench.errors import InputError, suggestion


def read_workbook(path: Path, request: Request) -> Iterator[Table]:
    _check_size(path)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(workbook, request)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise InputError(
                "a sheet is over the limit of 100 million cells. Delete stray cells far from the "
                "table, or save it as CSV."
            ) from error
        raise InputError(
            "it is damaged, has a password or is not a workbook. Save it again as .xlsx or .csv."
        ) from error
    require_memory(BYTES_PER_CELL * sheet.height * sheet.width, "reading it")
    head = _head(sheet)
    index = find_header(head, request)
    note_title(head, index, index + 1, request)
    rows = islice(sheet.iter_rows(), index + 1, None)
    n_rows = max(CHUNK_CELLS // len(head[index]), 100) if request.chunked else None
    yield from grid_tables(head[index], _blocks(rows, index + 2, n_rows), request)


def _check_size(path: Path) -> None:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            sizes = [member.file_size for member in archive.infolist()]
        require_file_size(max(sizes, default=0), "unpacked, it")
        require_memory(sum(sizes), "reading it")


def _open_sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _choose_sheet(workbook: CalamineWorkbook, request: Request) -> CalamineSheet:
    """Take the named sheet, or else the first visible one that has the expected columns."""
    names = workbook.sheet_names
    if request.sheet is not None:
        (index,) = match_names([request.sheet], names)
        if index is None and request.sheet in map(str, range(1, len(names) + 1)):
            index = int(request.sheet) - 1
        if index is None:
            advice = suggestion(request.sheet, names)
            raise InputError(f"there is no sheet {quoted(request.sheet)}. {advice}")
        return _open_sheet(workbook, names[index])
    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for name in visible if (sheet := _open_sheet(workbook, name)).start]
    if not sheets:
        raise InputError("it is empty.")
    chosen = max(sheets, key=lambda sheet: _count_expected_names(sheet, request))
    if sum(sheet.width > 1 for sheet in sheets) > 1:
        request.note(f"Only the sheet {quoted(chosen.name)} is read. `sheet` picks another.")
    return chosen


def _count_expected_names(sheet: CalamineSheet, request: Request) -> int:
    head = _head(sheet)
    if not any(map(str.strip, chain.from_iterable(head))):
        return -1
    return len(request.expected_names.intersection(map(fold, head[find_header(head, request)])))


def _head(sheet: CalamineSheet) -> list[list[str]]:
    if sheet.start is None:
        return []
    return [list(map(_text, row)) for row in islice(sheet.iter_rows(), sheet.start[0] + HEAD_ROWS)]


def _blocks(rows: Iterator[list[Any]], first_line: int, n_rows: int | None) -> Iterator[Block]:
    while batch := list(islice(rows, n_rows)):
        lines = np.arange(first_line, first_line + len(batch))
        yield [_to_array(cells) for cells in zip(*batch, strict=True)], lines
        first_line += len(batch)


def _to_array(cells: Sequence[Any]) -> pa.Array:
    if {type(cell) for cell in cells if cell != ""} <= {int, float}:
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array(map(_text, cells), pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return number_text(cell) if isinstance(cell, float) else str(cell)
