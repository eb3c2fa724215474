"""Weights, values and counts at the ends of their ranges."""

import numpy as np
import pytest
from sklearn.base import clone

from adaboost_bench import C45, AdaBoostM1, AdaBoostM2, AdaBoostMDS, AdaBoostMH, AdaBoostMR

X = np.random.default_rng(0).normal(size=(60, 3))
y = (X[:, 0] + X[:, 1] > 0).astype(int)
OVER_OUR_TREES = [
    booster(n_estimators=4, random_state=0)
    for booster in (AdaBoostM1, AdaBoostM2, AdaBoostMH, AdaBoostMR)
]
BOOSTERS = [*OVER_OUR_TREES, AdaBoostMDS(random_state=0)]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def probabilities(estimator, weights=None, **parameters):
    return clone(estimator).set_params(**parameters).fit(X, y, weights).predict_proba(X)


@pytest.mark.parametrize("booster", BOOSTERS, ids=repr)
def test_only_the_ratios_of_huge_weights_count(booster):
    weights, huge = np.tile([1.0, 0.5, 0.0], 20), 2.0**1023
    expected = probabilities(booster, weights)
    assert np.array_equal(probabilities(booster, weights * huge), expected)
    both = probabilities(booster, weights * huge, class_weight={0: huge, 1: huge})
    assert np.array_equal(both, expected)


def test_mh_over_c45_takes_weights_too_small_to_have_a_share():
    classes = X[:, 0] > 0
    model = AdaBoostMH("c45", n_estimators=2).fit(X, classes, np.tile([1e308, 1e-308], 30))
    assert np.array_equal(model.predict(X[::2]), classes[::2])


@pytest.mark.parametrize("weights", [[1e308, 1e308], [1e308, 1e-308]])
def test_c45_learns_from_huge_weights(weights):
    classes = X[:, 0] > 0
    tree = C45().fit(X, classes, np.tile(weights, 30))
    assert tree.feature_importances_.tolist() == [1, 0, 0]
    assert np.array_equal(tree.predict_proba(X[::2])[:, 1].round(), classes[::2])


def test_c45s_importances_are_shares_under_wildly_mixed_weights():
    weights = 10.0 ** np.random.default_rng(0).choice([-298, -150, 0, 298], 60)
    importances = C45().fit(X, y, weights).feature_importances_
    assert importances.min() >= 0
    assert importances.sum() == pytest.approx(1)


@pytest.mark.parametrize("estimator", [*BOOSTERS, C45()], ids=repr)
def test_huge_values_are_split(estimator):
    huge, classes = np.sign(X) * 1.7e308, X[:, 0] > 0
    assert np.array_equal(clone(estimator).fit(huge, classes).predict(huge), classes)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("count", [2**62, 10**400], ids=["2**62", "10**400"])
@pytest.mark.parametrize("estimator", [*BOOSTERS, C45()], ids=repr)
def test_a_huge_count_is_like_any_that_the_rows_cannot_reach(estimator, count):
    for name in ["max_depth", "min_samples_leaf"] + ["max_bins"] * (not estimator.uses_c45):
        expected = probabilities(estimator, **{name: 1000})
        assert np.array_equal(probabilities(estimator, **{name: count}), expected)
