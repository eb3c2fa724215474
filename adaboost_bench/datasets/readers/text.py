"""Open a text file in the encoding that it was saved in."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from adaboost_bench.datasets.table import Request, quoted
from adaboost_bench.errors import InputError

SAMPLE_BYTES = 2**24
# In order of trust. Other code pages cannot be told from the last, so they have to be named.
ENCODINGS = {"utf_8": "utf-8-sig", "utf_32": "utf-32", "utf_16": "utf-16", "cp1252": "cp1252"}


def open_text(path: Path, request: Request) -> TextIO:
    encoding = request.encoding or _encoding_of(path, request)
    try:
        return path.open(encoding=encoding)
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not a text encoding. Try cp1252.") from None


def _encoding_of(path: Path, request: Request) -> str:
    with path.open("rb") as stream:
        sample = stream.read(SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]  # so as not to end inside a character
    fitting = from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=float("inf"))
    names = {name for match in fitting for name in match.could_be_from_charset}
    encoding = next((codec for name, codec in ENCODINGS.items() if name in names), "utf-8")
    if encoding == "cp1252":
        request.note("The text is read as Windows-1252. If letters look wrong, set `encoding`.")
    return encoding
