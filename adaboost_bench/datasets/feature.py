"""One column, with all that reading it settled."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Feature:
    """One column. A nominal one has `values`, and its cells are indices into them."""

    name: str
    kind: Literal["number", "nominal", "date"] = "number"
    values: tuple[str, ...] = ()
