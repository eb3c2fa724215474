"""Read a sheet of an Excel or OpenDocument workbook."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError, suggestion
from .grid import HEAD_ROWS, Block, find_header, grid_tables, note_title
from .limits import require_file_size, require_memory
from .table import CHUNK_CELLS, Request, Table, fold, match_names, number_text, quoted

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_BYTES_PER_CELL = 32


def read_workbook(path: Path, request: Request) -> Iterator[Table]:
    _check_size(path)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(workbook, request)
    except CalamineError as error:
        raise InputError(
            "it is damaged, has a password or is not a workbook. Save it again as .xlsx or .csv."
        ) from error
    head = _head(sheet)
    index = find_header(head, request)
    note_title(head, index, index + 1, request)
    rows = islice(sheet.iter_rows(), index + 1, None)
    n_rows = max(CHUNK_CELLS // len(head[index]), 100) if request.chunked else None
    yield from grid_tables(head[index], _blocks(rows, index + 2, n_rows), request)


def _check_size(path: Path) -> None:
    """calamine allocates a sheet's whole rectangle, and ends the process if it cannot."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for member in archive.infolist():
            require_file_size(member.file_size, f"its part {quoted(member.filename)}")
            with archive.open(member) as part:
                corner = _LAST_CELL.search(part.read(4096))
            n_cells = 0
            if corner:
                letters = enumerate(reversed(corner[1]))
                n_cells = int(corner[2]) * sum((code - 64) * 26**at for at, code in letters)
            require_memory(member.file_size + _BYTES_PER_CELL * n_cells, "its largest sheet")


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
        return workbook.get_sheet_by_index(index)
    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for sheet in map(workbook.get_sheet_by_name, visible) if sheet.start]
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
