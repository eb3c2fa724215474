"""Cells as Arrow arrays. A call to Arrow costs as much as a thousand cells do, so short columns
are handled many at a time, end to end in one array.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_bench.datasets.table import number_text, quoted
from adaboost_bench.errors import InputError

BUNDLE_CELLS = 100_000
# A column of numbers and text together. Every cell has its text, and a number its value too.
MIXED = pa.struct([("text", pa.string()), ("number", pa.float64())])
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")


def bundles(
    arrays: Sequence[pa.Array], indices: Sequence[int]
) -> Iterator[tuple[Sequence[int], pa.Array]]:
    """Yield some of `indices` at a time, with those columns end to end."""
    step = max(BUNDLE_CELLS // max(len(arrays[0]), 1), 1) if indices else 1
    for start in range(0, len(indices), step):
        members = indices[start : start + step]
        columns = [arrays[index] for index in members]
        yield members, pa.concat_arrays(columns) if len(columns) > 1 else columns[0]


def tidy_columns(arrays: Sequence[pa.Array]) -> tuple[list[pa.Array], np.ndarray]:
    """Tidy the columns of text. Also give (n_columns, n_rows): which cells are filled."""
    tidied, n_rows = list(arrays), len(arrays[0])
    filled = np.empty((len(arrays), n_rows), bool)
    is_text = np.array([pa.types.is_string(array.type) for array in arrays])
    for index in np.flatnonzero(~is_text).tolist():
        filled[index] = is_filled(arrays[index])
    for members, texts in bundles(arrays, np.flatnonzero(is_text).tolist()):
        texts = tidy(texts)
        filled[members] = is_filled(texts).reshape(len(members), n_rows)
        for place, index in enumerate(members):
            tidied[index] = texts.slice(place * n_rows, n_rows)
    return tidied, filled


def tidy(texts: pa.Array) -> pa.Array:
    """Strip stray spaces, and make the empty cells null."""
    texts = pc.utf8_trim_whitespace(texts)
    is_empty = pc.equal(texts, "")
    return pc.if_else(is_empty, None, texts) if is_empty.true_count else texts


def is_filled(array: pa.Array) -> np.ndarray:
    return array.is_valid().to_numpy(zero_copy_only=False)


def plain_text(text: str) -> str:
    """Remove the differences that cannot be seen: of accents' encoding, and of odd spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_INVISIBLE)


def as_text(name: str, array: pa.Array) -> pa.Array:
    if array.type == MIXED:
        return array.flatten()[0]
    if pa.types.is_floating(array.type):
        return pa.array([None if x is None else cell_text(x) for x in array.to_pylist()], "string")
    try:
        return array.cast(pa.string())
    except pa.ArrowException:
        raise InputError(
            f"column {quoted(name)} holds neither numbers, dates nor text. List it under `drop`."
        ) from None


def cell_text(cell: Any) -> str:
    return number_text(cell) if isinstance(cell, float) else str(cell)


def from_objects(cells: Sequence[Any]) -> pa.Array:
    """Make a column of Python objects, with None for a missing cell. Numbers stay numbers."""
    numbers = pa.array([float(cell) if _is_amount(cell) else None for cell in cells], pa.float64())
    if numbers.null_count == sum(cell is None for cell in cells):
        return numbers
    texts = tidy(pa.array([None if c is None else cell_text(c) for c in cells], pa.string()))
    if numbers.null_count == len(numbers):
        return texts
    return pa.StructArray.from_arrays([texts, numbers], fields=list(MIXED), mask=texts.is_null())


def _is_amount(cell: Any) -> bool:
    """A whole number that a float cannot hold is a code, and has to go by its digits."""
    if isinstance(cell, float | np.floating):
        return True
    return (type(cell) is int or isinstance(cell, np.integer)) and abs(int(cell)) < 2**53


def in_declared_order(array: pa.Array) -> pa.Array:
    """Mark the order of a pandas categorical as meant, unless it is just the alphabet's."""
    if not pa.types.is_dictionary(array.type):
        return array.dictionary_encode()  # Parquet gives back only text as categories
    order = pc.sort_indices(array.dictionary).to_numpy()
    ordered = array.type.ordered or bool((order[1:] < order[:-1]).any())
    return pa.DictionaryArray.from_arrays(array.indices, array.dictionary, ordered=ordered)
