import re
from pathlib import Path

import numpy as np
import pytest

from adaboost_bench.trees.binary.learners import CartLearner, HammingLearner, TreeSettings
from tests.trees.binary import slow
from tests.trees.binary.problems import random_features

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")


@pytest.fixture(scope="module")
def example():
    variables = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], variables)
    return variables


def test_every_path_exists():
    folders = [ROOT, ROOT / "adaboost_bench", ROOT / "adaboost_bench/trees/binary"]
    paths = re.findall(r"`([\w/-]+(?:/|\.py))`", PAGE)
    assert len(paths) > 50
    assert [path for path in paths if not any((each / path).exists() for each in folders)] == []


def test_the_worked_node(example):
    classes = (example["signs"][:, 0] > 0).astype(int)
    learner = CartLearner(example["X"], example["n_values"], classes, 2, TreeSettings())
    for feature, gain in [(0, 2.67), (1, 0.67)]:
        root = learner.fit(np.ones(6), np.array([feature]))[0].nodes[0]
        assert round(6 * root["gain"], 2) == gain


def test_the_toy_criterion_finds_the_split_with_the_least_z(example):
    assert example["tree"].nodes[0]["threshold"] == 5.0
    rng = np.random.default_rng(0)
    X, n_values = random_features(rng, 80, True)
    signs, weights = rng.choice([-1.0, 1.0], (80, 3)), rng.random((80, 3))

    def z(rows):
        positive, negative = ((weights * (signs == sign))[rows].sum(axis=0) for sign in (1, -1))
        return 2 * np.sqrt(positive * negative).sum() / weights.sum()

    _, merit = slow.best_test(X, n_values, lambda right: -z(right) - z(~right), -np.inf, 1)
    learner = HammingLearner(X, n_values, signs, TreeSettings(1), 0.01, example["LeastZ"]())
    root = learner.fit(weights, None)[0].nodes[0]
    assert root["gain"] == pytest.approx(z(slice(None)) + merit)
