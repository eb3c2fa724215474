"""Time two programs in turn, and sum up a table of such races."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf, nan
from statistics import geometric_mean
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone

from adaboost_bench import PT5
from benchmarks.data import HELD_OUT, Problem

MOST_TURNS = 7
SECONDS_PER_RACE = 3.0
#: Speed counts only if our test accuracy is at most this far below the peer's.
ACCURACY_MARGIN = 0.02


@dataclass
class Result:
    """`ours` and `peer` are seconds unless the table says otherwise."""

    data: str
    setting: str
    ours: float
    peer: float
    our_accuracy: float = nan
    peer_accuracy: float = nan

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def is_less_accurate(self) -> bool:
        return bool(self.our_accuracy < self.peer_accuracy - ACCURACY_MARGIN)

    def __str__(self) -> str:
        accuracy = f"{self.our_accuracy:.3f} / {self.peer_accuracy:.3f}".replace("nan", "-")
        name = self.data + " *" * (self.data in HELD_OUT)
        figures = f"{self.ours:.4g} | {self.peer:.4g} | {self.ratio:.2f}"
        warning = " LESS ACCURATE" * self.is_less_accurate
        return f"| {name} | {self.setting} | {figures} | {accuracy}{warning} |"


HEADER = (
    "| data | setting | ours | peer | peer / ours | accuracy, ours / peer |\n" + "|---" * 6 + "|"
)


def summarise(results: list[Result]) -> str:
    parts = {
        "all": results,
        "tuned on": [result for result in results if result.data not in HELD_OUT],
        "held out (*)": [result for result in results if result.data in HELD_OUT],
    }
    return "\n".join(
        f"{name}: geometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}"
        for name, part in parts.items()
        if (ratios := [result.ratio for result in part])
    )


def seconds(work: Callable[[], Any]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def in_turn(*works: Callable[[], Any]) -> list[float]:
    """Each one's least time over a few turns. The caller has warmed them up."""
    turns: list[list[float]] = []
    while len(turns) < MOST_TURNS and np.sum(turns) < SECONDS_PER_RACE:
        turns.append([seconds(work) for work in works])
    return np.min(turns, axis=0).tolist()


def warm_up(model: Any, X: Any, y: np.ndarray) -> None:
    with_rounds(clone(model), 2).fit(X[:2000], y[:2000]).predict(X[:10])


def accuracy(model: Any, data: Problem) -> float:
    return float((model.predict(data.X_test) == data.y_test).mean())


def rounds_fitted(model: Any) -> float:
    """LightGBM never stops early here."""
    booster = model.estimator_ if isinstance(model, PT5) else model
    return len(booster.estimators_) if hasattr(booster, "estimator_errors_") else inf


def with_rounds(model: Any, n_rounds: float) -> Any:
    return model.set_params(
        **{k: n_rounds for k in model.get_params() if k.endswith("n_estimators")}
    )


def race_each(name: str, setting: str, data: Problem, ours: list[Any], peer: Any) -> list[Result]:
    """Race several of ours against one peer. If one stops sooner, all run again that long."""
    models = [*ours, peer]
    for model in models:
        warm_up(model, data.X, data.y)
    *times, peer_time = in_turn(*(partial(model.fit, data.X, data.y) for model in models))
    fewest = min(map(rounds_fitted, models))
    if fewest < ours[0].n_estimators:
        shorter = [with_rounds(model, fewest) for model in ours]
        return race_each(name, setting, data, shorter, with_rounds(peer, fewest))
    setting, peer_accuracy = f"{setting}, {fewest} rounds", accuracy(peer, data)
    return [
        Result(name, setting, time, peer_time, accuracy(model, data), peer_accuracy)
        for model, time in zip(ours, times, strict=True)
    ]


def race_fits(name: str, setting: str, data: Problem, ours: Any, peer: Any) -> Result:
    return race_each(name, setting, data, [ours], peer)[0]
