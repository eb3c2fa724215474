"""Shared parameters and attributes are described once, and `help()` shows them on every class."""

import inspect
import re

_MERGED = ("Parameters", "Attributes")
_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^((\w+).*(?:\n+ .*)*)", re.MULTILINE)


def with_inherited_entries(cls: type) -> str | None:
    """The class's numpydoc text, with the entries of its bases that it does not replace."""
    if not cls.__doc__:
        return None
    entries: dict[str, dict[str, str]] = {heading: {} for heading in _MERGED}
    bases = [base for base in cls.__bases__ if hasattr(base, "check_parameters")]
    for each in (*reversed(bases), cls):
        summary, sections = _sections(each.__doc__ or "")
        for heading in _MERGED:
            entries[heading] |= {k: text for text, k in _ENTRY.findall(sections.pop(heading, ""))}
    if "__init__" in vars(cls):  # Written by hand, it may take fewer parameters than its base's.
        taken = inspect.signature(cls).parameters
        entries["Parameters"] = {k: text for k, text in entries["Parameters"].items() if k in taken}
    sections = {heading: "\n".join(each.values()) for heading, each in entries.items()} | sections
    parts = (f"{name}\n{'-' * len(name)}\n{text}" for name, text in sections.items() if text)
    return "\n\n".join([summary, *parts])


def _sections(docstring: str) -> tuple[str, dict[str, str]]:
    summary, *rest = map(str.strip, _HEADING.split(inspect.cleandoc(docstring)))
    return summary, dict(zip(rest[::2], rest[1::2], strict=True))
