import signal
from pathlib import Path

import pytest

from adaboost_bench.config.loading import load_config
from adaboost_bench.experiment.runner import run_experiment
from tests.experiment.commands import N_FITS, has_ended, wait_until
from tests.experiment.helpers import run


def held_run(bench, n_fits, jobs):
    """Start a run, and wait until `n_fits` are done and every job is stuck in another."""
    stuck = len(bench.fits_begun()) + n_fits + jobs
    bench.hold_after(n_fits)
    process = bench.run("--jobs", str(jobs))
    wait_until(lambda: len(bench.fits_begun()) >= stuck)
    return process, process.children(recursive=True)


def test_a_run_killed_again_and_again_ends_with_the_same_bytes(bench, undisturbed_tables):
    for n_fits, jobs in [(0, 1), (6, 2), (7, 1)]:
        process, children = held_run(bench, n_fits, jobs)
        process.kill()
        wait_until(lambda children=children: all(map(has_ended, children)))
    before = len(bench.fits_begun())
    bench.hold_after(None)
    bench.finish(bench.run("--jobs", "2"))
    assert bench.tables() == undisturbed_tables
    assert len(bench.fits_begun()) - before <= N_FITS - 10


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_does_not_wait_for_a_fit_that_never_ends(bench, jobs):
    process, children = held_run(bench, 2, jobs)
    for each in (process, *children):  # A terminal signals them all.
        each.send_signal(signal.SIGINT)
    bench.finish(process, status=130)
    wait_until(lambda: all(map(has_ended, children)))
    assert not (bench.folder / "results" / "long" / "summary.csv").exists()


def test_two_runs_share_a_cache_while_a_worker_dies(bench, undisturbed_tables):
    (bench.steering / "die-once").touch()
    for process in [bench.run("--jobs", "2", "--out", out) for out in "ab"]:
        bench.finish(process)
    assert list(bench.steering.glob("died-*"))
    assert bench.tables("a") == bench.tables("b") == undisturbed_tables


def test_a_model_that_always_kills_its_worker_costs_no_other(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    (tmp_path / "die").touch()
    keys = {"evaluation": {"folds": 0}, "dataset": "wine", "algorithm": "decision_tree"}
    killer = {"model": "unruly:Unruly", "folder": tmp_path}
    config = load_config(keys | {"baselines": [killer]}, imports=["unruly"])
    results = run_experiment(config, jobs=2, cache="off")
    assert ["worker process died" in fit.failure for fit in results.failures] == [True]
    assert results.summary.equals(run(**keys).summary)
