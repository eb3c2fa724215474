"""One column, with all that reading it settled."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Feature:
    """One column. A nominal one has `values`, and its cells are indices into them.

    declared : the file itself lists the values, so they do not depend on its rows.
    """

    name: str
    kind: Literal["number", "nominal", "date"] = "number"
    values: tuple[str, ...] = ()
    declared: bool = False
