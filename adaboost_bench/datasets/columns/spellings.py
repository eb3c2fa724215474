"""Read numbers, times and dates as people write them, once for each convention that could apply.

Each function gives an array per convention, with NaN where a text does not follow it.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

CURRENCY = "[$€£¥₹₫₩₽₺]"
_GAP = "[ '’\u00a0\u2009\u202f]"
_GROUPED = {
    ".": rf"[1-9]\d{{0,2}}(?:(?:,\d{{2,3}})*,\d{{3}}|(?:{_GAP}\d{{3}})+)",
    ",": rf"[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{_GAP}\d{{3}})+)",
}

# These stand for a missing cell among numbers or dates. Among words they are words.
MISSING_MARK = (
    r"(?i:^(?:n/?a|n\.a\.|#n/a|<na>|nan|nat|null|none|nil|missing|\\n|[?.–—]|-+"
    r"|#(?:div/0|value|ref|num|null)!|#name\?)$)"
)
TIME = r"(?:(?:[T ]|, ) *\d{1,2}:\d\d.{0,20})?$"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_ISO_DATE = rf"^\d{{4}}-(?:0?[1-9]|1[0-2])-\d\d?{TIME}"
WORDY_DAY = (
    rf"(?:[A-Za-z]+, )?(?:\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?)"
    r",?[ -]"
)
_WORDY_DATE = rf"^{WORDY_DAY}\d\d(?:\d\d)?{TIME}"
BEFORE_YEAR = r"\d\d?[/-]\d\d?[/-]|\d\d\.\d\d\."
# Loose tests of which reading is worth trying.
DATE = rf"^(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?){TIME}|{_WORDY_DATE}"
AMOUNT = r"^[^\pL\pN]*\pN[^\pL]*(?:[eE][^\pL]+)?$"
CLOCK = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?[ \x{202f}]?(?P<half>[AaPp][Mm])?$"
)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def to_floats(column: pa.Array) -> np.ndarray:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def to_days(moments: pa.Array) -> np.ndarray:
    """Count the days since the start of 1970, in UTC."""
    microseconds = moments.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
    return to_floats(microseconds) / 86_400e6


def to_seconds(durations: pa.Array) -> np.ndarray:
    return durations.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")


def read_times(texts: pa.Array) -> dict[str, np.ndarray]:
    """Read times of day and durations as seconds, which are the same under both decimal marks."""
    found = pc.extract_regex(texts, CLOCK)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))
    days, hours, minutes, seconds = (
        to_floats(pc.if_else(pc.equal(parts[name], ""), "0", parts[name]))
        for name in ("days", "hours", "minutes", "seconds")
    )
    twelve_hour = hours % 12 + 12 * matches(parts["half"], "[Pp]")
    hours = np.where(matches(parts["half"], "."), twelve_hour, hours)
    signs = np.where(matches(parts["sign"], "-"), -1, 1)
    return dict.fromkeys(_GROUPED, 86_400 * days + signs * (3_600 * hours + 60 * minutes + seconds))


def read_numbers(texts: pa.Array) -> dict[str, np.ndarray]:
    """Read with a decimal point and with a decimal comma. 5% is 0.05, and (5) is -5."""
    if (is_full_width := matches(texts, "[０-９]")).any():
        texts = pc.if_else(is_full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    divisors = np.where(matches(texts, "%$"), 100.0, 1.0)
    texts = _rewrite(
        texts,
        (rf"^([-+(]?){CURRENCY}{_GAP}?|{_GAP}?(?:{CURRENCY}|%)$", r"\1"),
        (r"^(?:−(.*)|\((.*)\)|(.*)-)$", r"-\1\2\3"),
    )
    readings = {}
    for mark, grouped in _GROUPED.items():
        pattern = rf"^[+-]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?$"
        valid = pc.if_else(matches(texts, pattern), texts, None)
        plain = _rewrite(valid, (rf"[^\deE{mark}+-]", ""), (",", "."))
        readings[mark] = to_floats(plain) / divisors
    return readings


def read_dates(texts: pa.Array) -> dict[bool, np.ndarray]:
    """Read as days since 1970, with the day first (True) and with the month first (False)."""
    texts = _rewrite(
        texts,
        (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3"),
        (r"^(\d\d?)\.(\d\d?)\.(\d{4})", r"\3-\2-\1"),  # nobody writes dots month first
    )
    year_last = r"^(\d\d?)[/-](\d\d?)[/-](\d{4})"
    day_first = _days(_rewrite(texts, (year_last, r"\3-\2-\1")))
    if not matches(texts, year_last).any():
        return {True: day_first, False: day_first}
    return {True: day_first, False: _days(_rewrite(texts, (year_last, r"\3-\1-\2")))}


def _days(texts: pa.Array) -> np.ndarray:
    days = np.full(len(texts), np.nan)
    unread = matches(texts, _ISO_DATE) | matches(texts, _WORDY_DATE)
    for layout in ("ISO8601", "mixed"):  # the second is far slower
        if unread.any():
            candidates = texts.filter(unread).to_pandas()
            moments = pd.to_datetime(candidates, format=layout, errors="coerce", utc=True)
            days[unread] = to_days(pa.array(moments))
            unread &= np.isnan(days)
    return days


def _rewrite(texts: pa.Array, *rules: tuple[str, str]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
