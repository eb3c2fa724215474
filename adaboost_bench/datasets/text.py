"""Open a text file in the encoding that it was saved in."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from ..errors import InputError
from .table import Request, quoted

SAMPLE_BYTES = 2**24
# Other code pages cannot be told from these in a short file, so they have to be named.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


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
    match = from_bytes(sample, cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if match is None:
        raise UnicodeError
    if match.encoding == "cp1252" and not sample.isascii():
        request.note("The text is read as Windows-1252. If letters look wrong, set `encoding`.")
        return "cp1252"
    return match.encoding if match.encoding in ("utf_16", "utf_32") else "utf-8-sig"
