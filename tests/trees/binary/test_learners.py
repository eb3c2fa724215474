import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from adaboost_bench.trees.binary.learners import (
    CartLearner,
    HammingLearner,
    PairLearner,
    TreeSettings,
)
from adaboost_bench.trees.binary.partition import CACHED_SIDES
from adaboost_bench.trees.matrices import expand_pairs
from tests.trees.binary import slow
from tests.trees.binary.problems import (
    depths,
    force_form,
    forms,
    leaf_sizes,
    problem,
    random_features,
    random_weights,
    seeds,
)


@forms
@given(seeds, st.sampled_from([2, 3, 6, 20]), depths, leaf_sizes)
def test_cart_equals_a_slow_tree(form, seed, n_classes, depth, min_leaf):
    with pytest.MonkeyPatch.context() as patch:
        rng, X, given_X, n_values, unseen = problem(seed, form, patch)
        classes, weights = rng.integers(0, n_classes, len(X)), random_weights(rng, len(X))
        settings = TreeSettings(depth, min_leaf)
        learner = CartLearner(given_X, n_values, classes, n_classes, settings, probabilities=True)
    tree, answers = learner.fit(weights * rng.choice([1e-250, 1, 7, 1e250]), None)
    table = np.eye(n_classes)[classes] * weights[:, None]
    expected = slow.gini_tree(X, n_values, table, depth, min_leaf)
    sums = np.array([expected(row) for row in unseen])
    np.testing.assert_allclose(tree.answers(unseen), sums / sums.sum(1, keepdims=True), atol=1e-9)
    np.testing.assert_array_equal(answers, tree.answers(given_X))


@forms
@given(seeds, st.integers(1, 6), st.integers(1, 7), leaf_sizes)
def test_pair_tree_equals_a_slow_tree_on_expanded_rows(form, seed, n_labels, depth, min_leaf):
    with pytest.MonkeyPatch.context() as patch:
        rng, X, given_X, n_values, unseen = problem(seed, form, patch)
        # Some labels are far commoner than others, so that trees often split the labels early.
        signs = np.where(rng.random((len(X), n_labels)) < rng.random(n_labels), 1.0, -1.0)
        learner = PairLearner(given_X, n_values, signs, TreeSettings(depth, min_leaf), 0.01)
    weights = random_weights(rng, signs.shape)
    tree, answers = learner.fit(weights, None)
    table = np.eye(2)[(signs.ravel() > 0).astype(int)] * weights.reshape(-1, 1)
    expanded = expand_pairs(X, n_labels)
    expected = slow.gini_tree(expanded, [*n_values, 0], table, depth, min_leaf, pairs=True)
    sums = np.array([expected(row) for row in expand_pairs(unseen, n_labels)]) + 0.01
    np.testing.assert_array_equal(tree.covers, slow.covers(tree, expanded))
    confidences = 0.5 * np.log(sums[:, 1] / sums[:, 0])
    np.testing.assert_allclose(tree.answers(unseen).ravel(), confidences, atol=1e-9)
    np.testing.assert_array_equal(answers, tree.answers(given_X))


@forms
@given(seeds, st.sampled_from([1, 3, 9]), depths, leaf_sizes, st.sampled_from([None, 0.003]))
def test_hamming_tree_equals_a_slow_tree(form, seed, n_labels, depth, min_leaf, smoothing):
    with pytest.MonkeyPatch.context() as patch:
        rng, X, given_X, n_values, unseen = problem(seed, form, patch)
        signs = rng.choice([-1.0, 1.0], (len(X), n_labels))
        learner = HammingLearner(given_X, n_values, signs, TreeSettings(depth, min_leaf), smoothing)
    # Unequal weights, or rounding would decide the sign of a vote whose sum is 0.
    weights = rng.dirichlet(np.ones(signs.size)).reshape(signs.shape)
    tree, answers = learner.fit(weights * rng.choice([1e-250, 1, 7, 1e250]), None)
    if smoothing is None:
        expected = slow.discrete_hamming_tree(X, n_values, weights * signs, depth, min_leaf)
    else:
        expected = slow.real_hamming_tree(X, n_values, weights * signs, depth, min_leaf, smoothing)
    np.testing.assert_allclose(tree.answers(unseen), [expected(row) for row in unseen], atol=1e-9)
    np.testing.assert_array_equal(answers.outputs[answers.leaves], tree.answers(given_X))


@given(seeds, st.integers(2, 12))
def test_binned_trees_are_the_same_in_every_form(seed, max_bins):
    trees = []
    for form in ["sorted", "histograms", "sparse"]:
        with pytest.MonkeyPatch.context() as patch:
            rng = np.random.default_rng(seed)
            X, n_values = random_features(rng, 80, False)
            force_form(form, patch)
            given_X = sparse.csr_array(X) if form == "sparse" else X
            settings = TreeSettings(6, max_bins=max_bins)
            learner = CartLearner(given_X, n_values, rng.integers(0, 3, 80), 3, settings)
        tree, answers = learner.fit(random_weights(rng, 80), None)
        np.testing.assert_array_equal(answers, tree.answers(X))
        assert learner.columns.info["n_bins"].max() <= max_bins
        trees.append(tree.nodes.tobytes())
    assert trees[0] == trees[1] == trees[2]


@forms
def test_both_sides_of_a_split_of_the_labels_keep_all_their_rows(form, monkeypatch):
    force_form(form, monkeypatch)
    X = np.random.default_rng(0).integers(0, 4, (400, 2)) * 1.0
    signs = np.where(np.column_stack([X[:, 0] == 0, X[:, 1] > 0]), 1.0, -1.0)
    given_X = sparse.csr_array(X) if form == "sparse" else X
    learner = PairLearner(given_X, np.zeros(2, int), signs, TreeSettings(2, 2), None)
    np.testing.assert_array_equal(learner.fit(np.full((400, 2), 1 / 800), None)[1], signs)


def assert_forms_agree(X, classes, weights, settings):
    trees = []
    for form in ["sorted", "histograms"]:
        with pytest.MonkeyPatch.context() as patch:
            force_form(form, patch)
            learner = CartLearner(
                X, np.zeros(X.shape[1], int), classes, classes.max() + 1, settings
            )
        assert bool(learner.columns.codes.size) == (form == "histograms")
        trees.append(learner.fit(weights / weights.sum(), None)[0].nodes)
    for field in ["feature", "threshold", "left", "missing_side"]:
        np.testing.assert_array_equal(trees[0][field], trees[1][field])


@given(seeds, st.sampled_from([2, 3, 7, 12]), leaf_sizes, st.sampled_from([0.0, 0.01]))
def test_sweeps_skip_no_winner_when_weights_are_as_uneven_as_in_boosting(
    seed, n_classes, min_leaf, min_weight
):
    """A histogram scores every cut, whereas a sweep skips those that a bound rules out."""
    rng = np.random.default_rng(seed)
    X, _ = random_features(rng, 300, False)
    classes = (np.nan_to_num(X[:, 0]) + rng.normal(size=300)).argsort().argsort() * n_classes // 300
    settings = TreeSettings(4, min_leaf, min_weight_leaf=min_weight)
    assert_forms_agree(X, classes, rng.lognormal(0, 4, 300), settings)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="minutes as plain Python")
def test_prefetching_for_many_rows_changes_no_tree():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(CACHED_SIDES + 1, 2))
    classes = (X.sum(axis=1) > rng.normal(size=len(X))).astype(int)
    assert_forms_agree(X, classes, rng.random(len(X)), TreeSettings(3, max_bins=200))


def test_a_threshold_separates_neighbouring_floats():
    X = np.array([[1.0 + 2.0**-52], [1.0 + 2.0**-51], [1.7e308], [1.79e308]])
    classes = np.array([0, 1, 0, 1])
    tree, _ = CartLearner(X, np.zeros(1, int), classes, 2, TreeSettings()).fit(
        np.full(4, 0.25), None
    )
    np.testing.assert_array_equal(tree.answers(X), classes)


def test_only_the_given_features_are_tested():
    rng = np.random.default_rng(0)
    X, n_values = random_features(rng, 300, True)
    learner = CartLearner(X, n_values, rng.integers(0, 2, 300), 2, TreeSettings(6))
    tree, _ = learner.fit(np.full(300, 1 / 300), np.array([1, 2]))
    assert np.flatnonzero(tree.importances(6)).tolist() == [1, 2]
