from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adaboost_bench.trees.binary.learners import (
    CartLearner,
    HammingLearner,
    PairLearner,
    TreeSettings,
)
from adaboost_bench.trees.binary.predictor import Forest
from adaboost_bench.trees.binary.regression import RegressionLearner
from adaboost_bench.trees.binary.shapley import shapley_values
from tests.trees.binary import slow
from tests.trees.binary.problems import problem, seeds

N_OUTPUTS = 3


def expected_vote(tree, row, known, index=0):
    """Go the row's way at tests of known features, and both ways at the others."""
    node, identity = tree.nodes[index], np.eye(N_OUTPUTS)
    left = int(node["left"])
    if left == index:
        output = tree.outputs[index]
        if tree.column >= 0:
            return output * identity[tree.column]
        return identity[output] if tree.outputs.ndim == 1 else output
    if node["feature"] in known:
        return expected_vote(tree, row, known, left + slow.goes_right(node, row[node["feature"]]))
    covers = tree.covers[left : left + 2] if tree.covers[index] else np.ones(2)
    sides = [expected_vote(tree, row, known, left + side) for side in (0, 1)]
    return np.average(sides, axis=0, weights=covers)


def by_definition(trees, weights, row):
    def worth(tree, known):
        if not tree.n_pair_labels:
            return expected_vote(tree, row, known)
        pairs = ([*row, label] for label in range(N_OUTPUTS))
        return np.concatenate([expected_vote(tree, pair, (*known, row.size)) for pair in pairs])

    n = row.size
    subsets = (known for size in range(n + 1) for known in combinations(range(n), size))
    worths = {frozenset(known): weights @ [worth(t, known) for t in trees] for known in subsets}
    values = np.zeros((n + 1, N_OUTPUTS))
    values[n] = worths[frozenset()]
    for known, without in worths.items():
        for feature in set(range(n)) - known:
            gain = worths[known | {feature}] - without
            values[feature] += gain / (n * comb(n - 1, len(known)))
    return values


def random_tree(kind, rng, X, n_values, depth):
    n_rows, shape = X.shape[0], TreeSettings(depth)
    if kind == "classes":
        learner = CartLearner(X, n_values, rng.integers(0, N_OUTPUTS, n_rows), N_OUTPUTS, shape)
        return learner.fit(rng.random(n_rows))[0]
    if kind == "one output":
        tree, _ = RegressionLearner(X, n_values, shape).fit(*rng.random((2, n_rows)))
        return replace(tree, column=int(rng.integers(N_OUTPUTS)))
    signs = rng.choice([-1.0, 1.0], (n_rows, N_OUTPUTS))
    learner = (PairLearner if kind == "pairs" else HammingLearner)(X, n_values, signs, shape, 0.01)
    return learner.fit(rng.random(signs.shape), None)[0]


@pytest.mark.parametrize("kind", ["classes", "one output", "vectors", "pairs"])
@settings(max_examples=8)
@given(seeds, st.sampled_from(["sorted", "sparse"]))
def test_equals_the_definition(kind, seed, form):
    with pytest.MonkeyPatch.context() as patch:
        rng, X, given_X, n_values, unseen = problem(seed, form, patch)
        trees = [random_tree(kind, rng, given_X, n_values, depth) for depth in (1, 6)]
    forest, weights = Forest.of(trees), rng.normal(size=2)
    for rows, given_rows in [(X[:1], given_X[:1]), (unseen[-1:], unseen[-1:])]:
        values = shapley_values(forest, given_rows, weights, N_OUTPUTS)
        np.testing.assert_allclose(values[0], by_definition(trees, weights, rows[0]), atol=1e-12)


def test_branches_that_no_training_row_took():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 4))
    tree = random_tree("vectors", rng, X, np.zeros(4, int), 5)
    trees = [replace(tree, covers=slow.covers(tree, X[:3]))]
    values = shapley_values(Forest.of(trees), X[:6], np.ones(1), N_OUTPUTS)
    expected = [by_definition(trees, np.ones(1), row) for row in X[:6]]
    np.testing.assert_allclose(values, expected, atol=1e-12)


def test_long_paths_over_many_features_still_add_up():
    rng = np.random.default_rng(0)
    X = (rng.random((200, 60)) < 0.04) * 1.0
    tree = random_tree("classes", rng, X, np.zeros(60, int), None)
    assert tree.depth > 24
    forest = Forest.of([tree])
    values = shapley_values(forest, X[:5], np.ones(1), N_OUTPUTS)
    np.testing.assert_allclose(values.sum(1), forest.scores(X[:5], np.ones(1), 3), atol=1e-12)
    np.testing.assert_allclose(values[0, -1], forest.scores(X, np.ones(1), 3).mean(axis=0))
