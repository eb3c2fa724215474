import numpy as np
import pandas as pd
import pytest

from adaboost_bench.datasets.spec import InMemory
from adaboost_bench.errors import InputError
from adaboost_bench.models.registry import build, can_be_saved, find_model
from tests.experiment.helpers import run, values


def needs(model):
    pytest.importorskip(find_model(model).library)


@pytest.mark.parametrize(
    ("model", "given", "expected"),
    [
        ("lightgbm", {"scale_pos_weight": 3, "max_bin": 7}, {"scale_pos_weight": 3, "max_bin": 7}),
        ("lightgbm", {"eta": 0.5, "seed": 3}, {"learning_rate": 0.5, "random_state": 3}),
        ("lightgbm", {"min_data_in_leaf": 2}, {"min_child_samples": 2}),
        ("xgboost", {"eta": 0.5, "lambda": 2}, {"learning_rate": 0.5, "reg_lambda": 2}),
        ("xgboost", {"rate_drop": 0.1}, {"rate_drop": 0.1}),
        ("catboost", {"depth": 2, "random_seed": 3}, {"depth": 2, "random_state": 3}),
    ],
)
def test_other_libraries_take_their_keywords_and_aliases(model, given, expected):
    needs(model)
    assert expected.items() <= build(model, given).get_params().items()
    with pytest.raises(InputError, match="Did you mean 'max_depth'"):
        build(model, {"max_dept": 2})


def test_two_names_of_one_parameter_are_refused():
    needs("lightgbm")
    with pytest.raises(InputError, match="are one parameter"):
        build("lightgbm", {"eta": 0.5, "learning_rate": 0.1})


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "entry",
    [
        {"model": "adaboost_mh", "n_estimators": 30, "preset": "published"},
        {"model": "lightgbm", "n_estimators": 10, "min_data_per_group": 5},
        {"model": "xgboost", "n_estimators": 10},
        {"model": "catboost", "iterations": 10},
        {"model": "hist_gradient_boosting", "max_iter": 10},
        {"model": "logistic_regression"},
        {"model": "decision_tree"},
    ],
    ids=lambda entry: entry["model"],
)
def test_many_categories_reach_every_model(entry, n_classes, tmp_path, monkeypatch, capfd):
    needs(model := entry["model"])
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    codes = np.r_[random.integers(12, size=900), 12 + np.arange(500)]
    frame = pd.DataFrame(
        {
            'town ["a": <1>]': [f"Zürich [{code}]" if code % 50 != 49 else None for code in codes],
            "x": random.choice(["p", "q", "r", None], 1400),
            "y": [f"c{code % n_classes if code < 12 else 0}" for code in codes],
        }
    ).sample(frac=1, random_state=0)
    data = {"frame": InMemory(frame), "target": "y", "group": "none", "keep": frame.columns[0]}
    results = run(data, entry, evaluation={"folds": 0}, metrics=["accuracy", "log_loss"])
    assert values(results, model, "test")[0] > 0.95
    is_capped = model in ("hist_gradient_boosting", "decision_tree")
    assert ["commonest values" in each for each in results.fits[0].warnings] == [True] * is_capped
    assert not list(tmp_path.iterdir()) and not capfd.readouterr().out


@pytest.mark.parametrize(("inner", "expected"), [("decision_tree", True), ("naive_bayes", False)])
def test_a_booster_can_be_saved_if_its_trees_are_ours(inner, expected):
    assert can_be_saved("adaboost_samme", {"estimator": {"model": inner}}) == expected
