"""Using a saved model."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import adaboost_bench
from benchmarks.data import as_frame, catalog, nominal_sizes
from benchmarks.race import Result, in_turn
from benchmarks.runs import COMMAND, call


def one_row(quick: bool) -> Iterator[Result]:
    """Milliseconds for a loaded model to answer a dict; peer: a bare estimator."""
    for name in ("drybean", "bank"):
        data = catalog(name)
        row = {
            feature.name: feature.values[int(cell)] if feature.values else cell
            for feature, cell in zip(data.features, data.X[0].tolist(), strict=True)
        }
        sizes = nominal_sizes(data)
        X = as_frame(data.X, sizes) if any(sizes) else data.X
        for entry, bare in (
            ("autoboost", adaboost_bench.AutoBoost(random_state=42)),
            ("adaboost_samme", adaboost_bench.AdaBoostSAMME()),
        ):
            with TemporaryDirectory() as folder:
                config, path = Path(folder, "one.yaml"), Path(folder, "one.model")
                config.write_text(f"{{dataset: {name}, algorithm: {entry}}}")
                call(COMMAND, "train", config, "-o", path)
                model, first = adaboost_bench.load(path), X[:1]
            bare.fit(X, data.y)
            for method in ("predict_proba", "predict"):
                ours, peer = getattr(model, method), getattr(bare, method)
                times = in_turn(
                    lambda: timeit(lambda: ours(row), number=100),
                    lambda: timeit(lambda: peer(first), number=100),
                )
                yield Result(name, f"{entry}, {method}", *(10 * time for time in times))
