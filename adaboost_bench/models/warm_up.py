"""Getting the kernels ready before a fit, so that its time does not include them."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import Any

_log = logging.getLogger(__name__)
_warmed_up: set[tuple[type, int, str]] = set()
_CHOOSE_KERNELS = ("estimator", "n_jobs", "confidence_rated")


def compile_once(estimators: Iterable[Any], class_counts: Iterable[int] = (2,)) -> None:
    """Fill Numba's disk cache here, so that no worker has to compile."""
    if not (ours := [part for estimator in estimators for part in _compiled_parts(estimator)]):
        return
    from adaboost_bench.trees.jit.compiling import announcing

    with announcing(lambda: _log.warning("Compiling the trees. This happens once.")):
        for estimator, n_classes in product(ours, class_counts):
            warm_up(estimator, n_classes)


def warm_up(estimator: Any, n_classes: int) -> None:
    """Compile or load an estimator's kernels, once a process."""
    for part in _compiled_parts(estimator):
        kind = (
            type(part),
            n_classes,
            repr([getattr(part, name, None) for name in _CHOOSE_KERNELS]),
        )
        if kind not in _warmed_up:
            from adaboost_bench.boosting import compile_for

            with suppress(ValueError):  # A classifier inside it may not suit a toy fit.
                compile_for(part, n_classes)
            _warmed_up.add(kind)


def _compiled_parts(estimator: Any) -> list[Any]:
    """This package's estimators among an estimator and its parameters."""
    return [
        part
        for part in (estimator, *estimator.get_params().values())
        if hasattr(part, "check_parameters")
    ]
