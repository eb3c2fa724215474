import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from adaboost_bench.datasets.leaks import twin_groups
from tests.datasets.helpers import csv_text, load, names, noticed, refusal


@pytest.fixture
def table(write):
    def save(y, **columns):
        noise = np.random.default_rng(0).random(len(y))
        return write(csv_text(noise=noise, **columns, y=y))

    return save


@pytest.mark.parametrize("recoding", [("p", "q", "r"), (7, 0, -1.5), ("", 1, 2)])
def test_a_recoded_target_is_refused_until_dropped_or_kept(table, recoding):
    path = table(["a", "b", "c"] * 30, copy=recoding * 30)
    assert all(part in refusal(path, target="y") for part in ("'copy'", "`drop`", "`keep`"))
    assert names(load(path, target="y", drop="copy")) == ["noise"]
    assert load(path, target="y", keep="copy").notices == ()


def test_a_copy_of_a_rare_label_is_found_among_many_rows(table):
    label = (np.arange(9000) < 30).astype(int)
    path = table(label, other=np.arange(9000) % 2, copy=5 - label)
    assert "'copy' is a copy of the target 'y'" in refusal(path, target=["other", "y"])


@pytest.mark.parametrize(
    ("y", "feature"),
    [
        ("ab" * 29, [0, 1] * 29),
        ("ab" * 100, [1] + [1, 0] * 99 + [1]),
        ("ab" * 100, ["p", "q", "r", "s"] * 50),
        ("ab" * 100, [index % 2 + index / 1000 for index in range(200)]),
    ],
    ids=["few rows", "one exception", "many to one", "threshold"],
)
def test_a_feature_that_nearly_gives_the_target_away_gets_a_notice(table, y, feature):
    data = load(table(y, hint=feature), target="y")
    assert noticed(data, "'hint'", "almost perfectly") and not noticed(data, "'noise'")


@pytest.mark.parametrize(
    ("column", "is_identifier"),
    [
        ([f"c{index}" for index in range(40)], True),
        (range(1001, 1041), True),
        ([index * 7 % 40 for index in range(40)], True),
        (range(0, 80, 2), False),
        ([index + 0.5 for index in range(40)], False),
        ([f"c{index}" for index in [0, *range(39)]], False),
    ],
    ids=["text", "counter", "shuffled counter", "even numbers", "fractions", "one repeat"],
)
def test_identifiers_are_left_out_unless_kept(table, column, is_identifier):
    path = table("aabb" * 10, key=column)
    data = load(path, target="y")
    assert ("key" not in names(data)) == noticed(data, "'key'", "identifier") == is_identifier
    assert "key" in names(load(path, target="y", keep="key"))


def test_a_counter_is_seen_across_a_row_that_was_left_out(table):
    assert names(load(table(["a", "b", "", "a", "b"], key=range(5)), target="y")) == ["noise"]


def test_a_counter_stays_if_it_is_the_only_feature(write):
    path = write(csv_text(x=range(1, 41), y="a" * 20 + "b" * 20))
    assert names(load(path, target="y")) == ["x"]


def test_twins_are_grouped_unless_repeats_are_the_rule(write):
    path = write(csv_text(x=[5, 7, 5, 9], y="abba"))
    data = load(path, target="y")
    assert data.groups.tolist() == [0, 1, 0, 2] and noticed(data, "2 rows have a twin")
    assert load(path, target="y", group="none").groups is None
    assert load(write(csv_text(x=[5, 7] * 3, y="aabbab")), target="y").groups is None


def test_a_group_column_is_no_feature_and_keeps_long_ids_apart(table):
    ids = [10**18 + 1, 10**18 + 2, "", 10**18 + 1, ""]
    data = load(table("ababa", patient=ids), target="y", group="Patient")
    assert names(data) == ["noise"] and data.groups.tolist() == [0, 1, 2, 0, 3]


@pytest.mark.parametrize("key", ["drop", "keep", "nominal", "group"])
def test_a_misspelt_column_is_refused_under_any_key(table, key):
    assert "Did you mean 'noise'" in refusal(table("ab"), target="y", **{key: "nois"})


@given(arrays(float, (12, 3), elements=st.sampled_from([0, -0.0, 1, 2, np.nan]), fill=st.nothing()))
def test_twin_groups_equal_a_comparison_of_all_pairs(X):
    same = np.array([[np.array_equal(a, b, equal_nan=True) for a in X] for b in X])
    n_distinct = len(np.unique(same, axis=0))
    for matrix in (X, sparse.csr_array(X)):
        groups, _ = twin_groups(matrix, None)
        if 6 <= n_distinct < 12:
            assert np.array_equal(groups[:, None] == groups, same)
        else:
            assert groups is None
