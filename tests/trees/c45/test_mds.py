"""Relevance from value counts against a literal matrix B of training values."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adaboost_bench.trees.c45 import (
    C45Learner,
    ValueCounts,
    attribute_weights,
    relevance,
    select_top,
)
from tests.trees.c45.reference import SlowC45, random_table, random_weights


def binned(X, training, n_values):
    low, high = np.nanmin(training, axis=0), np.nanmax(training, axis=0)
    high = np.where(n_values > 0, np.inf, high)
    return np.where(n_values > 0, X, np.floor((X - low) / (high - low) * 10).clip(0, 9))


def literal_relevance(root, training, x):
    levels = [[root]]
    while below := [child for node in levels[-1] for child in node.children]:
        levels.append(below)
    inner = [(node, i) for i, level in enumerate(levels, 1) for node in level if node.children]
    if not inner or not len(training):
        return 0.0
    attributes = [node.test[0] for node, _ in inner]
    w = np.array([len(levels) + 1 - level for _, level in inner])
    B = training[:, attributes]
    return w @ (x[attributes] == B).sum(axis=0) / (len(B) * w.sum())


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_relevance_equals_that_from_the_matrix(seed, by_class):
    training, n_values, classes, k = random_table(seed, 120)
    table = (training, n_values, classes, k + 1)  # no row has the last class
    all_weights = [np.ones(120), random_weights(seed, 120, 1), np.full(120, 0.01)]
    trees = [C45Learner(*table).fit(weights) for weights in all_weights]
    roots = [SlowC45(*table).fit(weights) for weights in all_weights]
    X = random_table(seed + 9, 120)[0][:40]
    X[:5, :4] *= 50
    X[5:10, 4:6] = 7
    predicted = np.random.default_rng(seed).integers(k + 1, size=(40, 3))

    weights = np.array([attribute_weights(tree, n_values.size) for tree in trees])
    found = relevance(ValueCounts.of(*table), weights, X, predicted if by_class else None)

    B, expected = binned(training, training, n_values), np.empty((40, 3))
    for (row, tree), label in np.ndenumerate(predicted):
        x = binned(X[row], training, n_values)
        expected[row, tree] = literal_relevance(
            roots[tree], B[classes == label] if by_class else B, x
        )
    np.testing.assert_array_equal(found, expected)
    assert found[:, :2].any() and not found[:, 2].any()


def test_constant_and_empty_columns_are_counted():
    X, n_values = np.array([[4.0, np.nan]] * 3), np.array([0, 0])
    counts = ValueCounts.of(X, n_values, np.array([0, 1, 1]), 2)
    counts.check(2, n_values, 2)
    assert relevance(counts, np.eye(2), X[:1]).tolist() == [[1, 0]]


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(0, 13))
def test_select_top_equals_a_stable_sort(seed, n_trees, n_selected):
    values = np.random.default_rng(seed).integers(4, size=(20, n_trees)) / 4
    ranks = np.argsort(-values, axis=1, kind="stable").argsort(axis=1)
    np.testing.assert_array_equal(select_top(values, n_selected), ranks < n_selected)


@pytest.mark.parametrize(
    ("field", "damage", "complaint"),
    [
        ("n_values", lambda array: array + 1, "shapes"),
        ("counts", lambda array: array[1:], "shapes"),
        ("class_sizes", lambda array: array / 1, "types"),
        ("low", lambda array: array + 1e9, "reversed"),
        ("high", lambda array: array + np.inf, "not finite"),
        ("counts", lambda array: -array, "negative"),
        ("class_sizes", lambda array: array * 0, "exceed"),
    ],
)
def test_check_refuses_damage(field, damage, complaint):
    X, n_values, classes, k = random_table(0)
    counts = ValueCounts.of(X, n_values, classes, k)
    counts.check(n_values.size, n_values, k)
    damaged = dataclasses.replace(counts, **{field: damage(getattr(counts, field))})
    with pytest.raises(ValueError, match=complaint):
        damaged.check(n_values.size, n_values, k)
