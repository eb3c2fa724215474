"""Bytes into text, for configs and data alike."""

from bs4.dammit import UnicodeDammit


def decode(raw: bytes, code_page: str = "cp1252") -> UnicodeDammit:
    """Read as marked Unicode, or else as UTF-8, or else in the code page."""
    return UnicodeDammit(raw, user_encodings=["utf-8", code_page])
