import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from adaboost_bench.config.sections import CostMatrix
from adaboost_bench.datasets.spec import InMemory
from adaboost_bench.errors import InputError
from adaboost_bench.evaluation.recipe import Recipe
from adaboost_bench.evaluation.training import train_on
from tests.experiment.helpers import make_dataset, mixed_file, run, values

MODEL = "logistic_regression"


def skewed(shares, n_rows=600, **fields):
    random = np.random.default_rng(0)
    y = random.choice(len(shares), n_rows, p=shares)
    X = random.normal(size=(n_rows, 3)) + np.eye(3)[y]
    return make_dataset((X - X.mean(axis=0)) / X.std(axis=0), y, **fields)


def trained(decide, dataset):
    recipe = Recipe(MODEL, MODEL, inner_folds=3, decide=decide)
    return train_on(recipe, dataset, np.arange(len(dataset.y)), seed=0)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_probability_is_about_the_positive_class(positive):
    data = skewed([0.7, 0.3], positive=positive)
    expected = LogisticRegression().fit(data.X, data.y).predict_proba(data.X)
    answers = trained(0.2, data).answers("train", ["log_loss"])
    np.testing.assert_array_equal(answers.predicted == positive, expected[:, positive] >= 0.2)
    np.testing.assert_allclose(answers.probabilities, expected)


def test_costs_choose_the_class_of_least_expected_cost():
    data = skewed([0.6, 0.3, 0.1])
    p = LogisticRegression().fit(data.X, data.y).predict_proba(data.X).T
    expected = np.argmin([p[1] + 9 * p[2], p[0] + p[2], 2 * p[0] + p[1]], axis=0)
    costs = CostMatrix(costs={"c2": {"c0": 9}, "c0": {"c2": 2}})
    np.testing.assert_array_equal(trained(costs, data).answers("train").predicted, expected)


def test_a_metric_picks_the_threshold_that_is_best_on_inner_folds():
    data = skewed([0.9, 0.1], positive=1)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    p = cross_val_predict(LogisticRegression(), data.X, data.y, cv=folds, method="predict_proba")
    best = max(f1_score(data.y, p[:, 1] >= cut) for cut in p[data.y == 1, 1])
    threshold = trained("f1", data).fitted.decision.threshold
    assert threshold < 0.4
    assert f1_score(data.y, p[:, 1] >= threshold) == pytest.approx(best, abs=0.005)


def test_with_more_classes_a_metric_lifts_the_rare_ones():
    data = skewed([0.8, 0.15, 0.05])
    plain, lifted = (trained(each, data).answers("train") for each in ("none", "g_mean"))
    assert lifted.counts[0, 2] > 1.5 * plain.counts[0, 2]


def test_label_sets_take_a_threshold_or_the_costs_that_equal_it(tmp_path):
    deciders = {"plain": "none", "fifth": 0.2, "costs": {"costs": {1: {0: 4}}}, "best": "recall"}
    entries = [{"model": MODEL, "name": name, "decide": each} for name, each in deciders.items()]
    results = run(mixed_file(tmp_path, labels=True), entries, metrics=["recall", "cost"])
    plain, fifth, costs, best = (values(results, name, metric="recall") for name in deciders)
    assert sum(plain) < sum(fifth) < sum(best)
    assert fifth == costs
    assert results.fits[5].decision == "each label at a probability of 0.2 or more"


def test_costs_lower_the_held_out_cost_on_german_credit(real_data):
    results = run(
        {"path": real_data("papers/credit-g.arff")},
        MODEL,
        metrics="cost",
        sweep={"decide": ["none", {"costs": {"bad": {"good": 5}}}]},
    )
    likeliest, cheapest = np.reshape(values(results, MODEL, metric="cost"), (2, 5)).mean(axis=1)
    assert cheapest < 0.6 and likeliest > 0.75


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"decide": 0.3}, "a probability is for two classes"),
        ({"decide": {"costs": {"setossa": {"virginica": 2}}}}, "Did you mean 'setosa'"),
        ({"metrics": "cost"}, "needs one matrix"),
        ({"decide": "f1", "baselines": "svm"}, "models.svm: it gives no probabilities"),
        ({"metrics": "brier", "baselines": "svm"}, "no probabilities, which brier needs"),
    ],
)
def test_what_cannot_be_decided_is_refused_before_any_fit(keys, message):
    with pytest.raises(InputError, match=message):
        run("iris", **keys)


def test_the_advice_for_a_model_with_no_probabilities_works():
    entry = {"model": "CalibratedClassifierCV", "name": "svm", "estimator": {"model": "svm"}}
    results = run("wine", entry, metrics="log_loss", evaluation={"folds": 0})
    assert values(results, "svm", "test", "log_loss")[0] < 0.3


def test_test_rows_cannot_move_a_threshold():
    data = skewed([0.8, 0.2])
    frame, keys = pd.DataFrame(data.X).add_prefix("x"), {"folds": 0, "test_after": 400}
    decisions = []
    for later in (data.y[400:], np.roll(data.y[400:], 1)):
        dataset = {"frame": InMemory(frame.assign(y=np.r_[data.y[:400], later])), "target": "y"}
        decisions.append(run(dataset, MODEL, decide="f1", evaluation=keys).fits[0].decision)
    assert decisions[0] == decisions[1] is not None
