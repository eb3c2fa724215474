"""What a fitted tree predicts, prints and refuses, on trees small enough to work out on paper."""

import dataclasses

import numpy as np
import pytest
from scipy.stats import entropy

from adaboost_bench.trees.c45 import C45Tree

NAN = np.nan
N_VALUES = np.array([3, 0, 0])


@pytest.fixture
def tree():
    """sky = sun: test heat; sky = fog: empty; sky = rain: a leaf."""
    return C45Tree(
        feature=np.array([0, 1, -1, -1, -1, -1]),
        threshold=np.array([NAN, 20.5, NAN, NAN, NAN, NAN]),
        n_children=np.array([3, 2, 0, 0, 0, 0]),
        class_weights=np.array([[7, 9], [5, 7], [0, 0], [2, 2], [4.875, 1.125], [0.125, 5.875]]),
    )


def test_sizes(tree):
    assert (tree.node_count, tree.n_leaves, tree.depth) == (6, 4, 2)


@pytest.mark.parametrize(
    ("row", "probabilities", "weights", "predicted"),
    [
        ([0, 20.5], [4.875 / 6, 1.125 / 6], [4.875, 1.125], 0),
        ([0, 21], [0.125 / 6, 5.875 / 6], [0.125, 5.875], 1),
        ([1, 0], [7 / 16, 9 / 16], [0, 0], 1),
        ([2, NAN], [0.5, 0.5], [2, 2], 0),
        ([0, NAN], [5 / 12, 7 / 12], [2.5, 3.5], 1),
        *[
            ([unknown, 0], [0.734375, 0.265625], [4.15625, 1.34375], 0)
            for unknown in (NAN, 3, -1, 0.5, np.inf, 1e300)
        ],
    ],
)
def test_predictions(tree, row, probabilities, weights, predicted):
    X = np.array([[*row, NAN]])
    np.testing.assert_allclose(tree.probabilities(X), [probabilities])
    np.testing.assert_allclose(tree.leaf_class_weights(X), [weights])
    assert tree.predict(X).tolist() == [predicted]


def test_no_rows(tree):
    assert tree.predict(np.empty((0, 3))).shape == (0,)
    assert tree.probabilities(np.empty((0, 3))).shape == (0, 2)


def test_the_first_of_near_equal_classes_wins():
    leaf = C45Tree(np.array([-1]), np.array([NAN]), np.array([0]), np.array([[1, 2, 2 + 1e-7]]))
    assert leaf.predict(np.zeros((1, 1))).tolist() == [1]
    assert "\n: b (5.0/3.0)\n" in leaf.text(["x"], [()], "abc")


def test_importances_are_weighted_gains(tree):
    bits = [sum(w) * entropy(w, base=2) if any(w) else 0 for w in tree.class_weights]
    expected = [bits[0] - sum(bits[1:4]), bits[1] - sum(bits[4:]), 0]
    np.testing.assert_allclose(tree.importances(3), expected)


def test_text(tree):
    assert tree.text(["sky", "heat", "wind"], [["sun", "fog", "rain"], [], []], ["no", "yes"]) == (
        "J48 pruned tree\n"
        "------------------\n\n"
        "sky = sun\n"
        "|   heat <= 20.5: no (6.0/1.13)\n"
        "|   heat > 20.5: yes (6.0/0.13)\n"
        "sky = fog: yes (0.0)\n"
        "sky = rain: no (4.0/2.0)\n\n"
        "Number of Leaves  : \t4\n\n"
        "Size of the tree : \t6\n"
    )


@pytest.mark.parametrize(
    ("field", "damaged", "complaint"),
    [
        ("feature", [0, 1, -1], "shapes"),
        ("feature", [0.0, 1, -1, -1, -1, -1], "types"),
        ("class_weights", np.ones((6, 3)), "shapes"),
        ("n_children", [3, 2, 2, 0, 0, 0], "form a tree"),
        ("n_children", [0, 3, 2, 0, 0, 0], "form a tree"),
        ("n_children", [3, 3, -1, 0, 0, 0], "form a tree"),
        ("feature", [0, 3, -1, -1, -1, -1], "does not exist"),
        ("feature", [-1, 1, -1, -1, -1, -1], "does not exist"),
        ("n_children", [2, 3, 0, 0, 0, 0], "kind of its column"),
        ("threshold", [NAN] * 6, "kind of its column"),
        ("class_weights", -np.ones((6, 2)), "negative"),
        ("class_weights", np.full((6, 2), np.inf), "not finite"),
        ("class_weights", np.full((6, 2), NAN), "not finite"),
    ],
)
def test_check_refuses_damage(tree, field, damaged, complaint):
    tree.check(3, N_VALUES, 2)
    with pytest.raises(ValueError, match=complaint):
        dataclasses.replace(tree, **{field: np.array(damaged)}).check(3, N_VALUES, 2)
