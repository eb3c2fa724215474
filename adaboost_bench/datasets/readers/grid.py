"""What CSV files and sheets have in common: a header to find, and rows that are not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_bench.datasets.columns.types import code_columns, plain_text, tidy
from adaboost_bench.datasets.limits import gather
from adaboost_bench.datasets.table import (
    Request,
    Table,
    fold,
    is_number,
    left_out,
    match_names,
    require_distinct,
)
from adaboost_bench.errors import InputError

HEAD_ROWS = 100
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)

# Some rows of a file: an array for each column, and each row's line.
Block = tuple[list[pa.Array], np.ndarray]


def find_header(head: Sequence[Sequence[str]], request: Request) -> int:
    """Find the row of names among a file's first rows, below any title or notes."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        raise InputError("it is empty.")
    usual = np.percentile([count for count in filled if count], 75, method="lower")
    first_full = next(index for index, count in enumerate(filled) if count >= usual)
    # Further down, a row with numbers is data, even if a cell of it reads like a column's name.
    wide = [
        index
        for index, count in enumerate(filled)
        if count > usual / 2 and (index <= first_full or not any(map(is_number, head[index])))
    ]
    expected = request.expected_names
    return max(wide, key=lambda index: len(expected.intersection(map(fold, head[index]))))


def note_title(head: Sequence[Sequence[str]], header: int, line: int, request: Request) -> None:
    if any(cell.strip() for row in head[:header] for cell in row):
        request.note(f"The header is on line {line}; what stands above it is not read.")


def grid_tables(
    header: Sequence[str], blocks: Iterable[Block], request: Request
) -> Iterator[Table]:
    """Turn the rows below a header into one Table or, for a chunked request, one per block."""
    header = [" ".join(plain_text(name).strip().splitlines()) for name in header]
    for arrays, lines in blocks if request.chunked else _joined(blocks):
        arrays = [tidy(array) if pa.types.is_string(array.type) else array for array in arrays]
        rows = _data_rows(header, arrays, lines, request)
        if not rows.all():
            arrays, lines = [array.filter(rows) for array in arrays], lines[rows]
        columns = _name_columns(header, arrays, request)
        yield code_columns(list(columns), list(columns.values()), lines, request)


def _joined(blocks: Iterable[Block]) -> Iterator[Block]:
    if parts := gather(blocks, lambda block: len(block[0]) * len(block[1])):
        arrays, lines = zip(*parts, strict=True)
        yield [pa.concat_arrays(ps) for ps in zip(*arrays, strict=True)], np.concatenate(lines)


def _name_columns(
    header: list[str], arrays: list[pa.Array], request: Request
) -> dict[str, pa.Array]:
    columns = []
    for position, (name, array) in enumerate(zip(header, arrays, strict=True), start=1):
        if name:
            columns.append((name, array))
        elif request.known or array.null_count < len(array):
            columns.append((f"column {position}", array))
            if not request.known:
                request.note(f"Column {position} has no name, and is called 'column {position}'.")
    require_distinct([name for name, _ in columns])
    return dict(columns)


def _data_rows(
    header: list[str], arrays: list[pa.Array], lines: np.ndarray, request: Request
) -> np.ndarray:
    filled = np.array([array.is_valid().to_numpy(zero_copy_only=False) for array in arrays])
    # Predictions must line up with the file's rows, so there a row of empty cells is a row.
    rows = filled.sum(axis=0) >= (0 if request.chunked else 1)
    reasons: dict[str, np.ndarray] = {
        "the header again": _repeats_header(header, arrays),
        "totals or notes below the table": _is_footer(arrays, filled, lines),
    }
    # Before typing, so that a subtotal or a remark does not turn a column into text.
    if targets := [i for i in match_names(request.targets, header) if i is not None]:
        reasons["no value for the target"] = filled[targets].sum(axis=0) == 0
    for reason, unwanted in reasons.items():
        note_left_out(lines[rows & unwanted], reason, request)
        rows &= ~unwanted
    return rows


def note_left_out(lines: Sequence[int] | np.ndarray, reason: str, request: Request) -> None:
    if len(lines):
        request.note(left_out(lines, reason))


def _repeats_header(header: list[str], arrays: list[pa.Array]) -> np.ndarray:
    named = [(name, array) for name, array in zip(header, arrays, strict=True) if name]
    if len(named) < 2 or not all(pa.types.is_string(array.type) for _, array in named):
        return np.zeros(len(arrays[0]), bool)
    same = reduce(pc.and_, (pc.equal(array, name) for name, array in named))
    return same.fill_null(False).to_numpy(zero_copy_only=False)


def _is_footer(arrays: list[pa.Array], filled: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Mark one-cell notes after a gap at the end, and a last row that is headed 'Total'."""
    footer = np.zeros(len(lines), bool)
    n_filled = filled.sum(axis=0)
    wide = np.flatnonzero(n_filled > 1)
    if len(wide) < 2:
        return footer
    last = int(wide[-1])
    if n_filled.max() > 2:
        is_gap = (n_filled[last + 1 :] == 0) | (np.diff(lines[last:]) > 1)
        footer[last + 1 :] = np.logical_or.accumulate(is_gap) & (n_filled[last + 1 :] > 0)
    column = arrays[filled[:, last].argmax()]
    heading = column[last].as_py()
    if isinstance(heading, str) and _TOTAL.fullmatch(heading):
        footer[last] = pc.index(column, heading).as_py() == last
    return footer
