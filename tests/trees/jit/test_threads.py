import multiprocessing

import numba
import numpy as np
import pytest

from adaboost_bench.trees.binary.learners import CartLearner, TreeSettings

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="there are no threads")


def grow(threads):
    rng = np.random.default_rng(0)
    X, classes = rng.normal(size=(3000, 8)), rng.integers(0, 2, 3000)
    learner = CartLearner(X, np.zeros(8, int), classes, 2, TreeSettings(3, threads=threads))
    return learner.fit(np.ones(3000))[0].nodes.tobytes()


def test_the_callers_thread_count_is_restored():
    before = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert grow(2) == grow(1)
        assert numba.get_num_threads() == 1
    finally:
        numba.set_num_threads(before)


def exit_unless_equal(expected):
    raise SystemExit(grow(2) != expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_fits_after_its_parent_used_threads():
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=exit_unless_equal, args=[grow(2)], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
