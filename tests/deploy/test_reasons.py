"""A loaded model's contributions, and `predict --explain`."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from adaboost_bench.config.loading import load_config
from adaboost_bench.deploy.predicting import predict_file
from adaboost_bench.deploy.saving import save
from adaboost_bench.deploy.trained import train
from adaboost_bench.errors import InputError


@pytest.fixture
def rows(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"noise": rng.normal(size=600), "=plan": rng.choice(["=a", "b", "c"], 600)}
    )
    frame["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, 600), "D")
    frame["weekend"], frame["cheap"] = (
        1 * (frame.when.dt.day_of_week > 4),
        1 * (frame["=plan"] == "=a"),
    )
    frame["three"] = np.where(frame.weekend, "z", np.where(frame.cheap, "a", "m"))
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return frame


def trained(folder, target, **keys):
    drop = sorted({"weekend", "cheap", "three"} - set(target))
    dataset = {"path": folder / "rows.csv", "target": target, "drop": drop, "keep": ["=plan"]}
    return train(load_config({"dataset": dataset, "algorithm": "autoboost", **keys}), jobs=1)


@pytest.mark.parametrize("preprocess", [{}, {"categorical": "onehot", "extra_components": 2}])
@pytest.mark.parametrize("target", [["weekend"], ["three"], ["weekend", "cheap"]])
def test_contributions_are_by_the_users_columns_and_add_up(rows, tmp_path, target, preprocess):
    model = trained(tmp_path, target, preprocess=preprocess)
    values = model.contributions(rows)
    assert values.shape[1] - 1 == len(model.feature_names_in_) == 3
    scores, expected = values.sum(axis=1), model.predict_proba(rows)
    found = softmax(scores, axis=1) if target == ["three"] else expit(scores)
    np.testing.assert_allclose(found, expected if scores.ndim == 2 else expected[:, 1], atol=1e-5)


@pytest.mark.parametrize("algorithm", ["autoboost", "logitboost"])
def test_explain_names_the_column_that_decided_and_its_value(rows, tmp_path, algorithm):
    save(trained(tmp_path, ["three"], algorithm=algorithm), tmp_path / "m")
    predict_file(tmp_path / "m", tmp_path / "rows.csv", tmp_path / "out.csv", explain=9)
    out = pd.read_csv(tmp_path / "out.csv")
    assert "reason_3" in out and "reason_4" not in out
    assert (out.reason_1_contribution > 0).all() and (out.reason_3 == "noise").all()
    weekend, cheap = out[rows.three == "z"], out[rows.three == "a"]
    assert set(weekend.reason_1) == {"when"} and set(cheap.reason_1) == {"'=plan"}
    assert list(weekend.reason_1_value) == list(rows.when[rows.three == "z"].astype(str))
    assert set(cheap.reason_1_value) == {"'=a"}


def test_label_sets_are_explained_by_their_likeliest_label(rows, tmp_path):
    keys = {"algorithm": "logitboost", "preprocess": {"multilabel": "per_label"}}
    save(trained(tmp_path, ["weekend", "cheap"], **keys), tmp_path / "m")
    predict_file(tmp_path / "m", tmp_path / "rows.csv", tmp_path / "out.csv", explain=1)
    reasons = pd.read_csv(tmp_path / "out.csv").reason_1
    assert set(reasons[rows.weekend > rows.cheap]) == {"when"}
    assert set(reasons[rows.weekend < rows.cheap]) == {"'=plan"}


@pytest.mark.parametrize("algorithm", ["c45", "adaboost_mds"])
def test_a_model_without_reasons_says_so_and_writes_nothing(rows, tmp_path, algorithm):
    save(trained(tmp_path, ["three"], algorithm=algorithm), tmp_path / "m")
    with pytest.raises(InputError, match=r"C4\.5"):
        predict_file(tmp_path / "m", tmp_path / "rows.csv", tmp_path / "out.csv", explain=1)
    assert not (tmp_path / "out.csv").exists()
