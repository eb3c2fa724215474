"""Fitted trees against the slow reference, and the ways to vary a fit."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adaboost_bench.trees.c45 import C45Learner
from tests.trees.c45.reference import SlowC45, random_table, random_weights, scan


def assert_equals_reference(table, weights, **options):
    slow = SlowC45(*table, **options)
    root = slow.fit(weights)
    nodes = root.by_level()
    tree = C45Learner(*table, **options).fit(weights)
    tests = [node.test or (-1, None) for node in nodes]
    assert tree.feature.tolist() == [feature for feature, _ in tests]
    np.testing.assert_array_equal(tree.threshold, np.array([cut for _, cut in tests], float))
    np.testing.assert_allclose(tree.class_weights, [node.weights for node in nodes], atol=1e-9)
    tree.check(len(table[1]), table[1], table[3])
    return tree, root, slow


def assert_same_tree(tree, other):
    for array, expected in zip(dataclasses.astuple(tree), dataclasses.astuple(other), strict=True):
        np.testing.assert_allclose(array, expected, rtol=1e-12)


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([12, 80, 200]),
    n_classes=st.integers(2, 5),
    missing=st.sampled_from([0, 0.1, 0.4]),
    spread=st.sampled_from([0, 1, 4]),
    confidence=st.sampled_from([0.25, 0.05, 0.5]),
    min_samples_leaf=st.sampled_from([2, 1, 5]),
    max_depth=st.sampled_from([999, 3]),
)
def test_trees_and_predictions_equal_the_reference(
    seed, n_rows, n_classes, missing, spread, **options
):
    table = random_table(seed, n_rows, n_classes, missing)
    tree, root, _ = assert_equals_reference(table, random_weights(seed, n_rows, spread), **options)
    X = random_table(seed + 1, n_rows, missing=0.3)[0]
    expected = [root.probabilities(x) for x in X]
    np.testing.assert_allclose(tree.probabilities(X), expected, atol=1e-5)
    assert tree.predict(X).tolist() == [scan(row, -1.0) for row in tree.probabilities(X)]


@pytest.mark.parametrize("missing", [0, 0.2])
def test_raised_subtrees_equal_the_reference(missing):
    tables = [random_table(seed, 300, missing=missing) for seed in (0, 2, 3, 6)]
    fits = [assert_equals_reference(table, random_weights(0, 300, 1)) for table in tables]
    assert sum(slow.n_raised for _, _, slow in fits) > 0


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("dust", [1e-3, 2e-5, 1e-5, 1e-7])
def test_skipping_cuts_keeps_the_winner_among_gains_closer_than_the_tolerance(seed, dust):
    # Near the class border every row is so light that it moves the gain by about the tolerance.
    # Their weights are equal, so that two scans which start out of step stay so.
    rng = np.random.default_rng(seed)
    x = np.sort(rng.normal(size=2000))
    classes = (x + rng.normal(scale=0.02, size=2000) > 0).astype(np.int64)
    weights = np.where(abs(x) < rng.uniform(0.5, 1.2), dust, 1.0)
    table = (x[:, None], np.array([0]), classes, 2)
    assert assert_equals_reference(table, weights, max_depth=1)[0].node_count == 3


def test_a_side_of_a_cut_never_needs_more_than_25_cases():
    x = np.arange(2000.0)
    tree = C45Learner(x[:, None], np.array([0]), (x < 20).astype(int), 2, max_depth=1)
    assert tree.fit(np.ones(2000)).threshold[0] == 24


@pytest.mark.parametrize("seed", range(5))
def test_repeated_rows_fit_as_their_copies_would(seed):
    X, n_values, classes, k = random_table(seed)
    rows = np.random.default_rng(seed).integers(200, size=150)
    weights = random_weights(seed, 150, seed / 2)
    tree = C45Learner(X, n_values, classes, k).fit(weights, rows=rows)
    assert_same_tree(tree, C45Learner(X[rows], n_values, classes[rows], k).fit(weights))


@pytest.mark.parametrize("seed", range(5))
def test_rows_of_weight_zero_are_absent(seed):
    X, n_values, classes, k = random_table(seed)
    weights = np.random.default_rng(seed).integers(3, size=200).astype(float)
    kept = weights > 0
    expected = C45Learner(X[kept], n_values, classes[kept], k).fit(weights[kept])
    assert_same_tree(C45Learner(X, n_values, classes, k).fit(weights), expected)


@pytest.mark.parametrize("features", [[0], [5], [6], [1, 3, 5], [2, 3, 4, 6]])
def test_chosen_features_fit_as_a_narrower_table_would(features):
    X, n_values, classes, k = random_table(1)
    learner, weights = C45Learner(X, n_values, classes, k), np.ones(200)
    before = learner.fit(weights)
    narrow = C45Learner(X[:, features], n_values[features], classes, k).fit(weights)
    renumbered = dataclasses.replace(narrow, feature=np.array([*features, -1])[narrow.feature])
    assert_same_tree(learner.fit(weights, features=np.array(features)), renumbered)
    assert_same_tree(learner.fit(weights), before)


def test_a_forced_root_finds_what_no_single_column_shows():
    X = np.array([[a, b] for a in (0.0, 1.0) for b in (0.0, 1.0)] * 10)
    classes = (X[:, 0] != X[:, 1]).astype(int)
    learner = C45Learner(X, np.array([0, 2]), classes, 2)
    assert learner.fit(np.ones(40)).node_count == 1
    assert learner.fit(np.ones(40), root_feature=1).predict(X).tolist() == classes.tolist()


def test_a_forced_root_stays_even_if_it_is_useless():
    X = np.array([[x, x % 3] for x in range(60)], float)
    for classes in (np.zeros(60, int), (X[:, 0] > 30).astype(int)):
        tree = C45Learner(X, np.array([0, 4]), classes, 2).fit(np.ones(60), root_feature=1)
        assert (tree.feature[0], tree.n_children[0]) == (1, 4)


def test_the_order_of_the_cells_in_memory_does_not_matter():
    X, *rest = random_table(2)
    by_rows, by_columns = (C45Learner(X.copy(order), *rest).fit(np.ones(200)) for order in "CF")
    assert_same_tree(by_rows, by_columns)


def test_missing_values_may_multiply_the_cases():
    rng = np.random.default_rng(0)
    X = rng.integers(12, size=(240, 2)).astype(float)
    classes = ((X[:, 0] > 5) + (X[:, 1] > 5).astype(int)).astype(int)
    X[rng.random(X.shape) < 0.6] = np.nan
    _, root, _ = assert_equals_reference((X, np.array([12, 12]), classes, 3), np.full(240, 10.0))
    assert sum(len(child.cases) for child in root.children) > 6 * len(X)


def test_a_tree_may_have_more_nodes_than_rows():
    X = np.array([[a, b] for a in range(6) for b in range(6)], float)
    table = (X, np.array([30, 30]), (X.sum(axis=1) > 4).astype(int), 2)
    assert assert_equals_reference(table, np.full(36, 50.0))[0].node_count > 4 * len(X)


def test_a_tree_may_be_deeper_than_pythons_recursion_limit():
    x = np.arange(1100.0)
    classes = np.arange(1100) % 2
    X = np.repeat(x, 50)[:, None]
    tree = C45Learner(X, np.array([0]), np.repeat(classes, 50), 2).fit(np.ones(len(X)))
    assert tree.depth > 1000
    assert tree.predict(x[:, None]).tolist() == classes.tolist()
    assert tree.text(["x"], [()], ["a", "b"]).count(": a (50.0)") == 550


@pytest.mark.parametrize(
    ("column", "weight"), [([1.0], 1), ([np.nan] * 9, 1), ([3.0] * 9, 1), (range(9), 1e-9)]
)
def test_nothing_to_split_on_gives_a_leaf(column, weight):
    X = np.array(column, float)[:, None]
    tree = C45Learner(X, np.array([0]), np.arange(len(X)) % 2, 2).fit(np.full(len(X), weight))
    assert (tree.node_count, tree.n_leaves, tree.depth) == (1, 1, 0)
    assert tree.probabilities(X).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("pair", [(1.6e308, 1.7e308), (-np.inf, np.inf), (2.0**60, 2.0**60 + 256)])
def test_extreme_values_are_told_apart(pair):
    X, classes = np.repeat(pair, 5)[:, None], np.repeat([0, 1], 5)
    tree = C45Learner(X, np.array([0]), classes, 2).fit(np.ones(10))
    assert tree.predict(X).tolist() == classes.tolist()
