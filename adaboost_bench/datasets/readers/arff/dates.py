"""ARFF's dates, whose formats are patterns of Java's SimpleDateFormat.

strptime cannot stand in: it has no zone names, and reads `S` and `h` differently.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from math import nan

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_NUMBER_FIELDS = "yMdDHkKhmsS"
_TEXT_FIELDS = {"M": "[a-z]{3,}", "E": "[a-z]{3,}", "a": "[ap]m"} | dict.fromkeys(
    "zZX", r"(?:GMT)?[+-]\d\d?(?::?\d\d)?|[a-z]{1,5}"
)
# Hours east of Greenwich. Where a name has several meanings, this is Java's.
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2,
    "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "akst": -9, "akdt": -8, "hst": -10,
}  # fmt: skip
# The other ways to write an hour, with their least and greatest values.
_HOURS = {"k": (1, 24), "K": (0, 11), "h": (1, 12)}


def date_reader(pattern: str) -> Callable[[str], float]:
    """Make a function from text to days since 1970 in UTC, or to NaN if the text does not fit.

    Raises ValueError for a pattern with an unknown or repeated field.
    """
    try:
        parts = re.sub(r"'((?:[^']|'')+)'|([A-Za-z])\2*(?=([A-Za-z])?)|''|.", _to_regex, pattern)
        # As in Java, text after the date is ignored.
        match = re.compile(rf"{parts}(?!\d)", re.IGNORECASE | re.ASCII).match
    except (KeyError, re.error):
        raise ValueError(pattern) from None
    has_short_year = "yyy" not in pattern

    def read(text: str) -> float:
        try:
            return _days(found.groupdict(), has_short_year) if (found := match(text)) else nan
        except (KeyError, ValueError, OverflowError):
            return nan

    return read


def _to_regex(part: re.Match[str]) -> str:
    quoted, letter, next_letter = part.groups()
    if not letter:
        return re.escape((quoted or part[0]).replace("''", "'"))
    width = len(part[0])
    if letter not in _NUMBER_FIELDS or (letter == "M" and width > 2):
        return f"(?P<{'z' if letter in 'ZX' else letter}>{_TEXT_FIELDS[letter]})"
    # A field's width matters only where another number follows at once, as in yyyyMMdd.
    is_fixed = next_letter is not None and next_letter in _NUMBER_FIELDS
    return rf"(?P<{letter}>\d{{{width if is_fixed else '1,9'}}})"


def _days(fields: dict[str, str], has_short_year: bool) -> float:
    number = {letter: int(text) for letter, text in fields.items() if text.isdigit()}
    year, hour = number.get("y", 1970), number.get("H", 0)
    if has_short_year and len(fields.get("y", "")) == 2:
        earliest = date.today().year - 80
        year = earliest + (year - earliest) % 100
    if "M" in fields and "M" not in number:
        number["M"] = _MONTHS.index(fields["M"][:3].lower()) + 1
    for letter in _HOURS.keys() & number:
        least, most = _HOURS[letter]
        if not least <= number[letter] <= most:
            return nan
        hour = number[letter] % (most - least + 1)
    if fields.get("a", "").lower() == "pm" and hour < 12:
        hour += 12
    month, day = number.get("M", 1), number.get("d", 1)
    minute, second, millisecond = (number.get(letter, 0) for letter in "msS")
    moment = datetime(year, month, day, hour, minute, second, 1000 * millisecond)
    moment += timedelta(days=number.get("D", 1) - 1, hours=-_hours_east(fields.get("z", "utc")))
    return (moment - datetime(1970, 1, 1)) / timedelta(days=1)


def _hours_east(zone: str) -> float:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        sign, hours, minutes = offset.groups("0")
        return (int(hours) + int(minutes) / 60) * (-1 if sign == "-" else 1)
    return _ZONES[zone.lower()]
