"""Give two-digit years their century."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_bench.datasets.columns import spellings
from adaboost_bench.datasets.columns.column import Column
from adaboost_bench.datasets.table import Request, quoted
from adaboost_bench.errors import InputError

# How far ahead a column's dates may run, as the ends of loans do.
_YEARS_AHEAD = 30


def with_centuries(texts: pa.Array, column: Column, request: Request) -> pa.Array:
    """Write out two-digit years, as near as can be to the column's other dates."""
    seen = column.known and column.known.seen
    # A model of format version 2 has no record of its dates. It learnt 1970 to 2069.
    is_fixed = column.known is not None and not seen
    before = spellings.BEFORE_YEAR if is_fixed else f"{spellings.BEFORE_YEAR}|{spellings.WORDY_DAY}"
    found = pc.extract_regex(texts, rf"^(?P<a>{before})(?P<b>\d\d)(?P<c>{spellings.TIME})")
    if found.null_count == len(found):
        return texts
    start, digits, end = found.flatten()
    short = spellings.to_floats(digits)
    if column.known is None and request.day_first is None:
        _require_year_last(start, short, column.name)
    if seen:
        first = 1970 + (seen.low + seen.high) / 2 // 365.2425 - 50
    elif is_fixed:
        first = 1970
    else:
        first = _first_year(short[~np.isnan(short)], texts.filter(found.is_null()))
    years = first + (short - first) % 100
    if column.known is None:
        span = f"{np.nanmin(years):.0f} to {np.nanmax(years):.0f}"
        request.remark(column.name, f"two-digit years are read as {span}")
    written = pa.array(years, from_pandas=True).cast(pa.string())
    return pc.coalesce(pc.binary_join_element_wise(start, written, end, ""), texts)


def _require_year_last(starts: pa.Array, years: np.ndarray, name: str) -> None:
    """Refuse dates such as 24-03-14, whose last parts run like days while the first hardly vary."""
    firsts = spellings.to_floats(pc.extract_regex(starts, r"^(?P<first>\d\d)\D").flatten()[0])
    firsts, years = firsts[~np.isnan(years)], years[~np.isnan(years)]
    are_days = years.min() >= 1 and years.max() <= 31 and np.ptp(years) >= 20
    if are_days and len(np.unique(years)) > 5 and 2 * np.ptp(firsts) < np.ptp(years):
        raise InputError(
            f"in column {quoted(name)}, the two-digit year may come first or last. Write dates "
            "as 2024-12-31 or, if the year comes last, set `day_first` to true or false."
        )


def _first_year(short: np.ndarray, others: pa.Array) -> float:
    """Start the hundred years that give the shortest span, as late as is likely."""
    full = pc.extract_regex(others, r"\b(?P<year>[12]\d{3})\b").flatten()[0].drop_null()
    if len(full):
        return np.median(spellings.to_floats(full)) // 1 - 50
    years, today = np.unique(short), date.today().year
    gaps = np.diff(years, prepend=years[-1] - 100)
    latest = min(today, today + _YEARS_AHEAD - (100 - gaps.max()))
    return latest - (latest - years[gaps.argmax()]) % 100
