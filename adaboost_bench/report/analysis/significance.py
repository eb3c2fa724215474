"""The statistical tests: two models on one data set, and several models on several."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """A mean difference, its 95% interval and its two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float


def corrected_t_test(differences: np.ndarray, held_out_ratio: float) -> Difference:
    """The corrected resampled t-test of Nadeau and Bengio (2003).

    differences : (J,) one model's scores minus another's on the same splits, J >= 2.
    held_out_ratio : held-out rows per training row.

    Training sets overlap, so the mean's variance is s^2 (1/J + held_out_ratio), not s^2 / J.
    """
    from scipy.special import stdtr, stdtrit  # a fraction of scipy.stats's import time

    n_splits = len(differences)
    mean = float(differences.mean())
    error = float(np.sqrt(differences.var(ddof=1) * (1 / n_splits + held_out_ratio)))
    if error == 0:
        return Difference(mean, mean, mean, p=float(mean == 0))
    margin = float(stdtrit(n_splits - 1, 1 - ALPHA / 2)) * error
    p = 2 * float(stdtr(n_splits - 1, -abs(mean) / error))
    return Difference(mean, mean - margin, mean + margin, p)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjust p-values for the number of tests by Holm's (1979) step-down rule."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the models (columns) on each data set (row): 1 is the highest, ties share a rank."""
    return scores.round(10).rank(axis="columns", ascending=False)


def friedman(ranked: pd.DataFrame) -> float:
    """The p-value of Friedman's test that the models rank alike; for two, of the sign test."""
    from scipy.stats import binomtest, friedmanchisquare

    decided = ranked[ranked.nunique(axis="columns") > 1]
    if decided.empty:
        return 1.0
    if ranked.shape[1] == 2:
        return float(binomtest(int((decided.iloc[:, 0] == 1).sum()), len(decided)).pvalue)
    return float(friedmanchisquare(*ranked.to_numpy().T).pvalue)


def critical_difference(n_models: int, n_datasets: int) -> float:
    """The least gap in mean rank that Nemenyi's test calls significant (Demšar, 2006)."""
    from scipy.stats import studentized_range

    quantile = studentized_range.ppf(1 - ALPHA, n_models, np.inf)
    return float(quantile * np.sqrt(n_models * (n_models + 1) / (12 * n_datasets)))
