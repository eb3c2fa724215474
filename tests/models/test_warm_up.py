"""Which kernels a command compiles, and whether it says so."""

import numpy as np
import pandas as pd
import pytest
from numba import config as numba_config
from numba import njit
from sklearn.naive_bayes import GaussianNB

from adaboost_bench import AdaBoost, boosting
from adaboost_bench.boosting import estimator, warm_up
from adaboost_bench.config.loading import load_config
from adaboost_bench.deploy import trained
from adaboost_bench.models import warm_up as compiling

needs_jit = pytest.mark.skipif(numba_config.DISABLE_JIT, reason="nothing is compiled")


def _grow(rows, threads):
    return rows


@pytest.fixture
def new_grower(tmp_path, monkeypatch):
    """Stands a kernel in for the grower, as a new process would find it."""
    monkeypatch.setattr(numba_config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(estimator, "cpu_count", lambda: 2)
    monkeypatch.setattr(boosting, "compile_for", lambda _: None)
    monkeypatch.setattr(compiling, "_warmed_up", set())

    def install():
        monkeypatch.setattr(warm_up, "grow", njit(cache=True)(_grow))
        return warm_up.grow

    return install


@needs_jit
@pytest.mark.parametrize("compiled", [None, 2])
@pytest.mark.parametrize("asked", [None, 2])
def test_each_variant_of_the_grower_is_announced(new_grower, caplog, compiled, asked):
    new_grower()(0, compiled)
    new_grower()
    caplog.clear()
    compiling._log.addHandler(caplog.handler)
    try:
        compiling.compile_once([AdaBoost(n_jobs=asked)])
    finally:
        compiling._log.removeHandler(caplog.handler)
    assert ("Compiling the trees" in caplog.text) == (asked != compiled)


@needs_jit
def test_a_foreign_classifier_needs_no_grower(new_grower):
    new_grower()
    assert not boosting.needs_compiling(AdaBoost(GaussianNB()))


@pytest.mark.parametrize(("n_rows", "n_jobs"), [(999, None), (1000, 2)])
def test_train_uses_threads_only_on_large_data(tmp_path, monkeypatch, n_rows, n_jobs):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 100))).add_prefix("x")
    frame.assign(y=np.arange(n_rows) % 2).to_parquet(path := tmp_path / "rows.parquet")
    config = load_config({"dataset": {"path": str(path), "target": "y"}, "algorithm": "adaboost"})
    asked = []
    monkeypatch.setattr(trained, "compile_once", asked.extend)
    monkeypatch.setattr(trained, "_fit_all_rows", lambda *_: None)
    trained.train(config, jobs=2)
    assert [each.n_jobs for each in asked] == [n_jobs]
