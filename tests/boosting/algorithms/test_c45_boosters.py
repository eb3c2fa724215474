"""C4.5, its boosting and AdaBoost.MDS, through the estimators."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from adaboost_bench import C45, AdaBoostM1, AdaBoostMDS, AdaBoostSAMME

RULES = ["all_rows", "predicted_class", "random"]


def test_the_tree_prints_with_the_users_names():
    X = pd.DataFrame({"sky": pd.Categorical(["sun", "rain"] * 6, ["sun", "rain", "fog"])})
    model = C45().fit(X, ["out", "in"] * 6)
    assert str(model).splitlines()[3:6] == [
        "sky = sun: out (6.0)",
        "sky = rain: in (6.0)",
        "sky = fog: in (0.0)",
    ]
    assert (model.get_n_leaves(), model.node_count_) == (3, 4)


def test_weights_that_add_up_to_one_give_the_unweighted_tree():
    X, y = load_wine(return_X_y=True)
    assert str(C45().fit(X, y, np.full(len(y), 1 / len(y)))) == str(C45().fit(X, y))


def test_a_c45_instance_brings_its_own_parameters():
    X, y = load_wine(return_X_y=True)
    given = AdaBoostSAMME(C45(min_samples_leaf=15), n_estimators=4).fit(X, y)
    named = AdaBoostSAMME("c45", min_samples_leaf=15, n_estimators=4).fit(X, y)
    assert list(map(str, given.estimators_)) == list(map(str, named.estimators_))
    assert str(given.estimators_[0]) == str(C45(min_samples_leaf=15).fit(X, y))


@pytest.mark.parametrize("rule", RULES)
def test_mds_with_every_tree_is_adjusted_adaboost(rule):
    X, y = load_wine(return_X_y=True)
    mds = AdaBoostMDS(n_selected=1.0, relevance=rule).fit(X[::2], y[::2])
    adjusted = AdaBoostM1("c45", n_estimators=10).fit(X[::2], y[::2])
    np.testing.assert_array_equal(mds.decision_function(X), adjusted.decision_function(X))


@pytest.mark.parametrize("rule", RULES)
def test_mds_votes_with_the_trees_that_it_says_it_chose(rule):
    X, y = load_wine(return_X_y=True)
    model = AdaBoostMDS(relevance=rule, min_samples_leaf=8, random_state=0).fit(X[::2], y[::2])
    selected, relevance, predicted = model.explain(X)
    assert (selected.sum(axis=1) == 7).all()
    assert np.isnan(model.loss_bounds_).all()
    assert (
        np.where(selected, relevance, 2).min(1) >= np.where(selected, -1, relevance).max(1)
    ).all()
    assert len(np.unique(selected, axis=0)) > 1
    votes = [(selected & (predicted == each)) @ model.estimator_weights_ for each in range(3)]
    np.testing.assert_allclose(model.decision_function(X), np.transpose(votes))
    np.testing.assert_array_equal(model.explain(X[5:9]).relevance, relevance[5:9])


def test_without_the_mdl_correction_a_weak_cut_among_many_is_taken():
    # No cut gains the penalty, which is log2(37 cuts) / 40 rows = 0.13 bits.
    X, y = np.arange(40.0)[:, None], np.array([0, 1, 0] * 6 + [0, 1] + [1, 0, 1] * 6 + [0, 1])
    assert C45(max_depth=1).fit(X, y).node_count_ == 1
    assert C45(max_depth=1, mdl_correction=False).fit(X, y).node_count_ == 3
