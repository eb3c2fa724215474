"""Decide what each column holds (numbers, dates or text) and code its cells as floats."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_bench.datasets.columns.spellings import (
    CLOCK,
    CURRENCY,
    matches,
    read_dates,
    read_numbers,
    read_times,
    to_days,
    to_floats,
    to_seconds,
)
from adaboost_bench.datasets.feature import Feature
from adaboost_bench.datasets.table import Request, Table, in_order, listing, match_names, quoted
from adaboost_bench.errors import InputError

# These stand for a missing cell among numbers or dates. Among words they are words.
MISSING_MARK = (
    r"(?i)^(?:n/?a|n\.a\.|#n/a|<na>|nan|nat|null|none|nil|missing|\\n|[?.–—]|-+"
    r"|#(?:div/0|value|ref|num|null)!|#name\?)$"
)
# With this share of numbers, and more than a few distinct ones, other text is a slip.
TYPED_SHARE = 0.9
FEW_VALUES = 6
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")


@dataclass
class _Column:
    """A column's cells under each convention (decimal mark, or day first) that fits them all."""

    feature: Feature
    readings: dict[Any, np.ndarray]
    texts: pa.Array | None = None


def code_columns(
    names: Sequence[str], arrays: Sequence[pa.Array], lines: np.ndarray, request: Request
) -> Table:
    """Make a Table of Arrow columns, typed or text. Those not to be used become blank."""
    kinds = _required_kinds(names, request)
    columns = [
        _read(name, array, kind, lines, request)
        for name, array, kind in zip(names, arrays, kinds, strict=True)
    ]
    for column in columns:
        if len(column.readings) == 1 and None not in column.readings:
            request.conventions.update(column.readings)
    if "," in request.conventions:
        request.note("Numbers are read with a decimal comma.")
    cells = np.empty((len(lines), len(columns)), order="F")
    for index, column in enumerate(columns):
        cells[:, index] = _choose(column, lines, request)
    return Table(tuple(column.feature for column in columns), cells, lines)


def tidy(texts: pa.Array) -> pa.Array:
    """Strip stray spaces, and make the empty cells null."""
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def plain_text(text: str) -> str:
    """Remove the differences that cannot be seen: of accents' encoding, and of odd spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_INVISIBLE)


def _read_words(
    name: str, texts: pa.Array, request: Request, declared: Sequence[str] = ()
) -> _Column:
    """Make a nominal column, whose values are the declared ones or else the texts, sorted."""
    encoded = texts.dictionary_encode()
    words = [plain_text(word) for word in encoded.dictionary.to_pylist()]
    if all(word.lower() in ("yes", "no", "true", "false") for word in words):
        spelling = {word.lower(): word for word in reversed(words)}
        if len(spelling) < len(words) and not declared:
            request.note(f"In column {quoted(name)}, letter case is ignored: {listing(words)}.")
            words = [spelling[word.lower()] for word in words]
    values = tuple(dict.fromkeys(map(plain_text, declared))) or in_order(words)
    codes = pc.index_in(pa.array(words, pa.string()), pa.array(values, pa.string()))
    return _settled(Feature(name, "nominal", values), to_floats(codes.take(encoded.indices)))


def _required_kinds(names: Sequence[str], request: Request) -> list[str | None]:
    kinds: list[str | None] = ["unused" if request.chunked else None] * len(names)
    wishes = [
        *((name, "unused") for name in request.skip),
        *((name, "nominal") for name in (*request.text, *request.targets)),
        *((feature.name, feature.kind) for feature in request.known),
    ]
    found = match_names((name for name, _ in wishes), names)
    for index, (_, kind) in zip(found, wishes, strict=True):
        if index is not None:
            kinds[index] = kind
    return kinds


def _read(
    name: str, array: pa.Array, kind: str | None, lines: np.ndarray, request: Request
) -> _Column:
    if kind == "unused" or array.null_count == len(array):
        return _settled(Feature(name), np.full(len(array), np.nan))
    if pa.types.is_dictionary(array.type) and kind in (None, "nominal"):
        declared = _as_text(name, array.dictionary).drop_null().unique().to_pylist()
        texts = _as_text(name, array.dictionary_decode())
        return _read_words(name, texts, request, declared if array.type.ordered else ())
    if pa.types.is_integer(array.type) and kind == "nominal":
        array = array.cast(pa.string())  # long ids do not survive as floats
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        return _settled(Feature(name), to_floats(array))
    if kind != "nominal" and (pa.types.is_timestamp(array.type) or pa.types.is_date(array.type)):
        return _settled(Feature(name, "date"), to_days(array))
    if pa.types.is_duration(array.type):
        _report_seconds(name, request)
        return _settled(Feature(name), to_seconds(array))
    texts = _as_text(name, array)
    typed = None if kind == "nominal" else _read_typed(name, texts, kind, lines, request)
    return typed or _read_words(name, _without_zero_fractions(texts), request)


def _settled(feature: Feature, cells: np.ndarray) -> _Column:
    return _Column(feature, {None: cells})


def _as_text(name: str, array: pa.Array) -> pa.Array:
    try:
        return tidy(array.cast(pa.string()))
    except pa.ArrowException:
        raise InputError(
            f"column {quoted(name)} holds neither numbers, dates nor text. List it under `drop`."
        ) from None


def _without_zero_fractions(texts: pa.Array) -> pa.Array:
    """1.0 and 1 are one code: pandas writes the first whenever a cell is missing."""
    distinct = texts.drop_null().unique()
    if pc.any(pc.ends_with(distinct, ".0")).as_py() and (
        matches(distinct, rf"^-?\d+(?:\.0+)?$|{MISSING_MARK}").all()
    ):
        return pc.replace_substring_regex(texts, r"(\d)\.0+$", r"\1")
    return texts


def _read_typed(
    name: str, texts: pa.Array, kind: str | None, lines: np.ndarray, request: Request
) -> _Column | None:
    """Read a text column as numbers or dates, or give None if it holds words."""
    if kind is None and _has_padded_codes(texts):
        request.note(f"Column {quoted(name)} has leading zeros, so its cells are read as codes.")
        return None
    if kind != "date" and (plain := _read_plain_numbers(name, texts)):
        return plain
    encoded = texts.dictionary_encode()
    distinct, rows = encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()
    if kind is None and not _may_be_typed(distinct[:200]):
        return None
    is_mark = matches(distinct, MISSING_MARK)
    present = np.append(~is_mark, False)[rows]
    has_times = matches(distinct, CLOCK).sum() > (~is_mark).sum() / 2
    read_amounts = read_times if has_times else read_numbers
    for feature, read in ((Feature(name), read_amounts), (Feature(name, "date"), read_dates)):
        if kind not in (None, feature.kind):
            continue
        readings = {key: np.append(cells, np.nan)[rows] for key, cells in read(distinct).items()}
        column = _Column(feature, readings, texts)
        if _keep_full_readings(column, present, kind is not None, lines, request):
            _report_spelling(name, distinct, is_mark, request)
            if has_times:
                _report_seconds(name, request)
            return column
    return None


def _may_be_typed(sample: pa.Array) -> bool:
    if not matches(sample, r"\pN").any():
        return False
    if matches(sample, CLOCK).any():
        return True
    return not np.isnan([*read_numbers(sample).values(), *read_dates(sample).values()]).all()


def _has_padded_codes(texts: pa.Array) -> bool:
    if not matches(texts.filter(pc.starts_with(texts, "0")), r"^0\d+$").any():
        return False
    return bool(matches(texts.drop_null(), rf"^\d+$|{MISSING_MARK}").all())


def _read_plain_numbers(name: str, texts: pa.Array) -> _Column | None:
    """The usual case, at Arrow's speed."""
    with suppress(pa.ArrowInvalid):
        to_floats(texts[:100])  # on a long column of words, failing takes longer than parsing
        numbers = to_floats(texts)
        if np.isnan(numbers).sum() == texts.null_count:
            dotted = texts.filter(pc.match_substring(texts, "."))
            thousands = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
            if not len(dotted):
                return _settled(Feature(name), numbers)
            if not (matches(dotted[:20], thousands).all() and matches(dotted, thousands).all()):
                return _Column(Feature(name), {".": numbers})
    return None


def _keep_full_readings(
    column: _Column, present: np.ndarray, required: bool, lines: np.ndarray, request: Request
) -> bool:
    """Keep the readings that cover every cell. If none does, tell words from a slip."""
    unread = {key: present & np.isnan(cells) for key, cells in column.readings.items()}
    if full := {key: column.readings[key] for key in unread if not unread[key].any()}:
        column.readings = full
        return True
    best = min(unread, key=lambda key: unread[key].sum())
    share = 1 - unread[best].sum() / present.sum()
    is_mixed = not np.logical_and(*unread.values()).any()
    if share <= 0.5 and not (required or is_mixed):
        return False
    cell, kind = _describe(column, unread[best], lines), column.feature.kind
    if required:
        raise InputError(f"{cell}, where a {kind} is needed. Mend it or leave it empty.")
    n_values = len(np.unique(column.readings[best][present & ~unread[best]]))
    if is_mixed or (share >= TYPED_SHARE and n_values > FEW_VALUES):
        raise InputError(
            f"{cell}, which is not a {kind} like the others. Mend it or leave it empty; "
            "if the column holds codes, list it under `nominal`."
        )
    request.note(f"Read as text, though most cells are {kind}s: {cell}.")
    return False


def _describe(column: _Column, rows: np.ndarray, lines: np.ndarray) -> str:
    row = int(rows.argmax())
    text = quoted(column.texts[row].as_py()) if column.texts is not None else "a value"
    return f"line {lines[row]} has {text} in column {quoted(column.feature.name)}"


def _report_spelling(name: str, distinct: pa.Array, is_mark: np.ndarray, request: Request) -> None:
    if is_mark.any():
        marks = listing(distinct.filter(is_mark).to_pylist())
        request.note(f"In column {quoted(name)}, {marks} is read as a missing cell.")
    unit = f"{CURRENCY}|%"
    with_unit = distinct.filter(matches(distinct, unit)).to_pylist()
    units = sorted(set(re.findall(unit, "".join(with_unit))))
    if len(units) > 1:
        raise InputError(f"column {quoted(name)} mixes the units {listing(units)}. Use one.")
    if units:
        how = "5% as 0.05" if units == ["%"] else f"without the {units[0]}"
        request.note(f"Column {quoted(name)} is read as numbers, {how}.")


def _report_seconds(name: str, request: Request) -> None:
    request.note(f"Column {quoted(name)} holds times, which are read as seconds: 1:30 as 5400.")


def _choose(column: _Column, lines: np.ndarray, request: Request) -> np.ndarray:
    """Pick a reading by the user's word, then by the other columns, and never by a guess."""
    first, *others = column.readings.values()
    if not others or not (differs := (first != others[0]) & ~np.isnan(first)).any():
        return first
    is_date = column.feature.kind == "date"
    given = request.day_first if is_date else request.decimal
    if given is not None:
        return column.readings[given]
    if len(seen := request.conventions & column.readings.keys()) == 1:
        return column.readings[seen.pop()]
    cell = _describe(column, differs, lines)
    if is_date:
        raise InputError(
            f"{cell}, where the day or the month may come first. "
            "Set `day_first` to true or false, or write dates as 2024-12-31."
        )
    has_commas = matches(column.texts, ",").any()
    if request.separator == "," or not (has_commas or request.separator == ";"):
        if has_commas:
            request.note(f"Commas in column {quoted(column.feature.name)} are read as thousands.")
        return column.readings["."]
    raise InputError(
        f"{cell}, which may have decimals or thousands. "
        "Set `decimal` to '.' or ',', or save numbers without thousands separators."
    )
