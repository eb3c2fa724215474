"""Whether rows that stand side by side share their class more often than chance."""

from typing import NamedTuple

import numpy as np

# A file gets many tests, so each must be passed by this many standard deviations (p < 0.0001).
MIN_Z = 4.0
# With a rare class the count is far from normal, and a few lucky pairs would pass by themselves.
MIN_EXTRA_PAIRS = 8


class Agreement(NamedTuple):
    """`kappa` is Cohen's: 0 if pairs agree as often as chance, and 1 if they always do."""

    kappa: float
    is_significant: bool
    standard_error: float = 0.0

    def reaches(self, kappa: float) -> bool:
        return self.is_significant and self.kappa >= kappa

    def may_reach(self, kappa: float) -> bool:
        """Whether the pairs are too few, or agree too well, to rule this kappa out."""
        return self.kappa + 2 * self.standard_error >= kappa


def neighbour_agreement(
    classes: np.ndarray, is_pair: np.ndarray, strata: np.ndarray | None = None
) -> Agreement:
    """A join-count test: compare neighbours with rows shuffled within their strata.

    classes : (n,) class codes, in the order to be tested.
    is_pair : (n - 1,) whether each row and the next are counted. No pair may span two strata.
    strata : (n,) codes from 0. By default all rows are one stratum.
    """
    if strata is None:
        strata = np.zeros(len(classes), np.intp)
    spread = 1 - np.square(np.bincount(classes) / max(len(classes), 1)).sum()
    if not is_pair.any() or spread == 0:
        return Agreement(0.0, False)
    n_classes, sizes = classes.max() + 1, np.bincount(strata)
    cells, counts = np.unique(strata * n_classes + classes, return_counts=True)
    stratum = cells // n_classes
    shares = counts / sizes[stratum]
    chance = np.bincount(stratum, shares * (counts - 1)) / np.maximum(sizes - 1, 1)
    squares, cubes = np.bincount(stratum, shares**2), np.bincount(stratum, shares**3)
    variance = squares + squares**2 - 2 * cubes  # of one pair, given the classes' shares

    of_pair = strata[1:][is_pair]
    extra = (classes[1:] == classes[:-1])[is_pair].sum() - chance[of_pair].sum()
    deviation, scale = np.sqrt(max(variance[of_pair].sum(), 0)), spread * len(of_pair)
    is_significant = bool(extra >= max(MIN_Z * deviation, MIN_EXTRA_PAIRS))
    return Agreement(extra / scale, is_significant, deviation / scale)


def agreement_within(ids: np.ndarray, classes: np.ndarray) -> Agreement:
    """Test the rows that share an id. Ids count from 0."""
    rows = np.flatnonzero(np.bincount(ids)[ids] > 1)
    rows = rows[sort_rows(ids[rows])]
    return neighbour_agreement(classes[rows], np.diff(ids[rows]) == 0)


def sort_rows(*keys: np.ndarray) -> np.ndarray:
    """Sort by the first key, then the next. Ties are shuffled, or a file's order would count."""
    shuffled = np.random.default_rng(0).permutation(len(keys[0]))
    return shuffled[np.lexsort([key[shuffled] for key in reversed(keys)])]


def first_rows(ids: np.ndarray) -> np.ndarray:
    """The first row that has each id, in the order of the rows."""
    return np.sort(np.unique(ids, return_index=True)[1])
