"""Text that names a month, a quarter or a week of some year."""

import re
from collections.abc import Sequence

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_PART = r"(?P<part>[qwmh]?\d{1,2}|[a-z]{3,9})"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = (
    re.compile(rf"{_YEAR}[-/_. ]?{_PART}"),
    re.compile(rf"{_PART}\.?[-/_. ]{_YEAR}"),
    re.compile(r"(?P<part>[a-z]{3,9}|q[1-4])[-/ ]'?(?P<year>\d\d)"),  # as spreadsheets show it
)


def period_numbers(values: Sequence[str]) -> list[int] | None:
    """Number periods such as 2024-03, Mar 2024 or Q1 2024 so that they rise with time.

    Gives None unless every value is a period, and all are written in one form.
    """
    for form in _FORMS:
        years, parts = [], []
        for value in values:
            match = form.fullmatch(value.lower())
            if match is None or (part := _part_of_year(match["part"])) is None:
                break
            years.append(int(match["year"]))
            parts.append(part)
        else:
            if not years or (1 <= min(years) <= 9 and max(years) <= 31):
                return None  # Mar-05 may be the fifth of March.
            return [100 * _in_full(year) + part for year, part in zip(years, parts, strict=True)]
    return None


def _part_of_year(text: str) -> int | None:
    if text[-1].isdigit():
        return int(text.lstrip("qwmh"))
    return next((at for at, month in enumerate(_MONTHS, 1) if month.startswith(text)), None)


def _in_full(year: int) -> int:
    return year if year > 99 else year + (1900 if year >= 69 else 2000)
