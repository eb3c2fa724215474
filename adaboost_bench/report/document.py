"""What a report is made of, free of any format. Every string here is plain, unescaped text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Cell:
    """A value and a lesser `detail`, such as its spread. The page shows `shade`, from 0 to 1."""

    text: str
    detail: str = ""
    bold: bool = False
    shade: float = 0.0

    def __str__(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


@dataclass(frozen=True)
class Table:
    """Rows whose first `n_labels` columns hold words and the rest figures.

    `groups` is an upper line of the header, with one entry per column.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    groups: Sequence[str] = ()
    n_labels: int = 1
    notes: Sequence[str] = ()

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows
        ]

    @property
    def headers(self) -> list[tuple[str, str]]:
        return list(zip(self.groups or [""] * len(self.columns), self.columns, strict=True))

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each group with the number of columns under it."""
        return [(group, len(list(run))) for group, run in groupby(self.groups)]


@dataclass(frozen=True)
class Image:
    path: str
    caption: str


Block = Heading | Paragraph | Bullets | Table | Image


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(words: Sequence[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
