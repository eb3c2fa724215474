"""Compile an estimator's kernels ahead of time, so that parallel workers find them on disk."""

import warnings
from typing import Any

import numpy as np

from adaboost_bench.boosting.auto.autoboost import AutoBoost


def compile_for(estimator: Any, n_classes: int = 2) -> None:
    """Fit and use a small model of the same kind. Only these parameters choose among kernels."""
    choices = {"estimator", "resample", "relevance", "confidence_rated", "algorithm", "n_jobs"}
    given = estimator.get_params(deep=False)
    toy = type(estimator)(**{name: given[name] for name in choices & given.keys()})
    if "n_estimators" in given:
        toy.set_params(n_estimators=2)
    X, y = np.arange(24.0).reshape(12, 2), np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1])
    if isinstance(toy, AutoBoost):  # Its trees are compiled for the number of classes.
        X, y = np.arange(64.0).reshape(32, 2), np.arange(32) % min(n_classes, 16)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        toy.fit(X, y).predict(X)
