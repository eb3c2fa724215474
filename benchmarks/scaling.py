"""How time and memory grow with the job."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from adaboost_bench import C45, AdaBoost, AdaBoostMH, AdaBoostMR
from benchmarks.data import Problem, problem
from benchmarks.estimators import lightgbm_like, scikit_learn_like
from benchmarks.race import Result, in_turn, warm_up

MEGABYTE = 2**20


def peak_megabytes(model: Any, data: Problem) -> float:
    """Kernels never allocate, so NumPy's own count is all there is."""
    tracemalloc.start()
    model.fit(data.X, data.y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / MEGABYTE


def _tenfold(quick: bool) -> Iterator[tuple[str, list[tuple[Any, Problem]]]]:
    def boost(rounds: int = 20) -> AdaBoost:
        return AdaBoost(max_depth=7, n_estimators=rounds)

    def labels() -> AdaBoostMH:
        return AdaBoostMH(n_estimators=20, random_state=0)

    base = problem("dense 10000x20x2")
    yield "rows, from 10,000", [(boost(), base), (boost(), problem("dense 100000x20x2"))]
    yield "features, from 20", [(boost(), base), (boost(), problem("dense 10000x200x2"))]
    yield "rounds, from 20", [(boost(), base), (boost(200), base)]
    yield "labels, from 20", [(labels(), problem(f"labels 5000x50x{k}")) for k in (20, 200)]
    if not quick:
        sizes = (100_000, 1_000_000)
        yield "rows, from 100,000", [(boost(), problem(f"dense {n}x20x2")) for n in sizes]


def time_growth(quick: bool) -> Iterator[Result]:
    """Seconds of a fit; peer: a job ten times the size."""
    for setting, ((small, few), (large, many)) in _tenfold(quick):
        warm_up(small, few.X, few.y)
        times = in_turn(lambda: small.fit(few.X, few.y), lambda: large.fit(many.X, many.y))
        yield Result("generated", setting, *times)


def memory_growth(quick: bool) -> Iterator[Result]:
    """Peak MB of a fit; peer: a job ten times the size."""
    for setting, jobs in _tenfold(quick):
        warm_up(jobs[0][0], jobs[0][1].X, jobs[0][1].y)
        yield Result("generated", setting, *(peak_megabytes(*job) for job in jobs))


def memory(quick: bool) -> Iterator[Result]:
    """Peak MB of a fit on top of its input; peer: the input."""
    name = "dense 100000x50x2" if quick else "dense 1000000x50x2"
    data = problem(name)
    for model in (
        AdaBoost(max_depth=7, n_estimators=2),
        AdaBoost(max_depth=7, n_estimators=2, max_bins=255),
        AdaBoostMH(n_estimators=2),
        AdaBoostMR(n_estimators=2),
        C45(max_depth=7),
    ):
        warm_up(model, data.X, data.y)
        yield Result(name, repr(model), peak_megabytes(model, data), data.X.nbytes / MEGABYTE)


def by_rows(quick: bool) -> Iterator[Result]:
    """Ten exact trees of depth 7; peer: scikit-learn. Draws docs/time-by-rows.png in a full run."""
    sizes = [150, 1_000, 10_000, 100_000, 1_000_000][: 3 if quick else None]
    exact = AdaBoost(max_depth=7, n_estimators=10, min_samples_leaf=5)
    models = {
        "scikit-learn": scikit_learn_like(exact).set_params(estimator__min_samples_leaf=5),
        "adaboost-bench, exact": exact,
        "LightGBM": lightgbm_like(exact, min_child_samples=5),
        "adaboost-bench, 255 bins": AdaBoost(**exact.get_params() | {"max_bins": 255}),
    }
    times = []
    for n_rows in sizes:
        data = problem(f"dense {n_rows}x20x2")
        for model in models.values():
            warm_up(model, data.X, data.y)
        times.append(in_turn(*(lambda m=m: m.fit(data.X, data.y) for m in models.values())))
        yield Result(f"dense {n_rows}x20x2", "depth 7, 10 rounds", times[-1][1], times[-1][0])
    if not quick:
        _draw(sizes, dict(zip(models, zip(*times, strict=True), strict=True)))


def _draw(sizes: list[int], times: dict[str, Any]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    styles = [("#D55E00", "s--"), ("#0072B2", "o-"), ("#009E73", "^--"), ("#56B4E9", "D-")]
    for (name, each), (colour, style) in zip(times.items(), styles, strict=True):
        axes.loglog(sizes, each, style, color=colour, label=name)
    axes.set(xlabel="Training rows (20 features, 2 classes)", ylabel="Seconds to fit")
    axes.set_title("Ten trees of depth 7 on one thread")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs" / "time-by-rows.png", dpi=130)
