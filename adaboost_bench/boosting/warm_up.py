"""Compile an estimator's kernels ahead of time, so that parallel workers find them on disk."""

import warnings
from typing import Any

import numpy as np
from numba import types

from adaboost_bench.boosting.estimator import Estimator, thread_count
from adaboost_bench.trees.binary.grower import grow
from adaboost_bench.trees.c45.growing import grow as grow_c45
from adaboost_bench.trees.jit.compiling import is_cached


def needs_compiling(estimator: Any) -> bool:
    """Whether the slowest kernel of this estimator has yet to be compiled."""
    if not isinstance(estimator, Estimator):
        return False
    if getattr(estimator, "uses_c45", False):
        return not is_cached(grow_c45)
    parameters = estimator.get_params(deep=False)
    if not (isinstance(parameters.get("estimator"), str) or getattr(estimator, "_mimics", False)):
        return False
    # The grower is compiled apart for one thread, when its last argument is None, and for more.
    return not is_cached(
        grow, types.int64 if thread_count(parameters.get("n_jobs")) > 1 else types.none
    )


def compile_for(estimator: Any) -> None:
    """Fit and use a small model of the same kind. Only these parameters choose among kernels."""
    choices = {"estimator", "resample", "relevance", "confidence_rated", "algorithm", "n_jobs"}
    given = estimator.get_params(deep=False)
    toy = type(estimator)(**{name: given[name] for name in choices & given.keys()})
    if "n_estimators" in given:
        toy.set_params(n_estimators=2)
    X, y = np.arange(24.0).reshape(12, 2), np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        toy.fit(X, y).predict(X)
