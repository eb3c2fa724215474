"""Checks before any fit, for what would make held-out scores better than they should be."""

from collections import Counter
from collections.abc import Sequence

from adaboost_bench.datasets.table import fold, listing


def lookalike_notice(subject: str, values: Sequence[str]) -> list[str]:
    """Point out values that may be one value, typed in several ways."""
    folded = list(map(fold, values))
    counts = Counter(folded)
    alike = [value for key, value in sorted(zip(folded, values, strict=True)) if counts[key] > 1]
    if not alike:
        return []
    return [f"{subject} {listing(alike)} differ only in case or spacing, and are kept apart."]
