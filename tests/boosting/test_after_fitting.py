"""A fitted model is not misled by what changes after the fit: parameters, types, column order."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from adaboost_bench import AdaBoostClassifier, LogitBoost
from adaboost_bench.boosting import export_state, restore_state

y = np.arange(60) % 3
X = np.random.default_rng(0).normal(y[:, None], size=(60, 2))


def test_set_params_leaves_the_fitted_model_alone():
    model = AdaBoostClassifier(n_estimators=4).fit(X, y)
    before = model.predict_proba(X)
    model.set_params(estimator=LogisticRegression(), n_estimators=9, algorithm="SAMME.R")
    for each in (model, model.truncated(4), restore_state(*export_state(model))):
        np.testing.assert_array_equal(each.predict_proba(X), before)
        assert each.estimator_weights_.shape == (4,)
        assert type(each.estimator_) is type(each.estimators_[0]) is DecisionTreeClassifier


@pytest.mark.parametrize("kind", [AdaBoostClassifier, LogitBoost])
def test_big_endian_classes(kind):
    expected = kind(n_estimators=3).fit(X, y).margins(X, y)
    swapped = y.astype(">i4")
    margins = kind(n_estimators=3).fit(X, swapped).margins(X, swapped)
    np.testing.assert_array_equal(margins, expected)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (y, y.astype(str)),
        (y.astype(str), y),
        (y.astype(str), y * 1.0),
        (y > 0, (y > 0).astype(str)),
    ],
)
def test_a_nominal_column_of_another_kind_is_refused(before, now):
    model = LogitBoost(n_estimators=2).fit(pd.DataFrame({"zone": pd.Categorical(before)}), y)
    for cells in (now, pd.Categorical(now)):
        with pytest.raises(ValueError, match=r"Column 'zone' has .* in training"):
            model.predict(pd.DataFrame({"zone": cells}))


def test_new_values_and_empty_columns_count_as_missing():
    model = LogitBoost(n_estimators=2).fit(pd.DataFrame({"zone": y.astype(str)}), y)
    new, empty = (model.predict_proba(pd.DataFrame({"zone": [cell]})) for cell in ("x", np.nan))
    np.testing.assert_array_equal(new, empty)


def test_misplaced_columns_are_named_as_the_cause():
    table = pd.DataFrame({"zone": np.array(list("abc"))[y], "size": X[:, 0]})
    with pytest.raises(ValueError, match="same order"):
        LogitBoost(n_estimators=2).fit(table, y).predict(table[["size", "zone"]])
