"""The one error that stands for bad input rather than a fault in the program."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or missing data. The message says what, where and how to mend it."""


@contextmanager
def blaming(*places: object) -> Iterator[None]:
    """Start the message of any refusal with the file, and the key, that it is about."""
    where = ": ".join(map(str, places))
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{where}: it is over the limit of this machine's memory.") from error


def suggestion(wrong: str, valid: Iterable[str], lead: str = "Choose from") -> str:
    """Name the valid word nearest to a misspelt one, or list the choices if none is near."""
    by_folded = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    return f"{lead} {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
