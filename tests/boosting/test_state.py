import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_bench import (
    C45,
    PT5,
    AdaBoost,
    AdaBoostM1,
    AdaBoostM2,
    AdaBoostMDS,
    AdaBoostMH,
    AdaBoostMR,
    AdaBoostSAMME,
    GentleBoost,
    LogitBoost,
    RealAdaBoost,
    RUSBoost,
    load,
    save,
)
from adaboost_bench.boosting import export_state, restore_state
from tests.boosting.test_conventions import mixed_frame

VERSION_2 = Path(__file__).with_name("version2")
FEW = {"n_estimators": 4}
MODELS = [
    AdaBoost(class_weight={"y": 2.0}, **FEW),
    AdaBoostM1(C45(0.1), **FEW),
    AdaBoostM2(**FEW),
    AdaBoostM2("c45", **FEW),
    AdaBoostSAMME(**FEW),
    AdaBoostMDS(relevance="random", **FEW),
    AdaBoostMH("c45", threshold="f1", **FEW),
    AdaBoostMR("cart", **FEW),
    C45(),
    PT5(C45()),
    RealAdaBoost(**FEW),
    RealAdaBoost("c45", **FEW),
    GentleBoost(**FEW),
    LogitBoost(DecisionTreeRegressor(max_depth=2), **FEW),
    RUSBoost(DecisionTreeClassifier(max_depth=2), **FEW),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_restored_model_equals_the_original(model):
    X, y = mixed_frame()
    header, arrays = export_state(model.fit(X, y))
    restored = restore_state(json.loads(json.dumps(header)), arrays)
    assert repr(restored) == repr(model)
    np.testing.assert_array_equal(restored.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(restored.predict(X), model.predict(X))
    np.testing.assert_array_equal(restored.feature_importances_, model.feature_importances_)


@pytest.mark.parametrize("model", [AdaBoost(LogisticRegression()), PT5(LogisticRegression())])
def test_a_foreign_classifier_cannot_be_saved(model):
    with pytest.raises(ValueError, match="LogisticRegression is not an adaboost-bench estimator"):
        export_state(model.fit(np.eye(4), [0, 0, 1, 1]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [MODELS[2], MODELS[5], MODELS[7]], ids=repr)
def test_damaged_arrays_are_refused_or_still_safe_to_walk(model):
    X, y = mixed_frame(60)
    header, arrays = export_state(model.fit(X, y))
    rng, refused, walked = np.random.default_rng(0), set(), set()
    for name, array in arrays.items():
        changed = array.copy()
        changed.flat[rng.integers(array.size)] = rng.integers(1000, 60_000)
        for damaged in (array[1:], changed):
            try:
                restored = restore_state(header, arrays | {name: damaged})
            except ValueError:
                refused.add(name)
            else:
                assert set(restored.predict(X)) <= {"y", "n"}
                walked.add(name)
    assert refused >= {"feature", "threshold", "tree_sizes", "votes"}
    assert walked >= {"votes", "errors"}


@pytest.mark.parametrize("path", sorted(VERSION_2.glob("*.model")), ids=lambda path: path.stem)
def test_a_model_of_format_version_2_predicts_as_it_did(path, tmp_path):
    X, expected = mixed_frame(40, seed=1)[0], json.loads(path.with_suffix(".json").read_text())
    save(load(path), tmp_path / "again.model")
    for model in (load(path), load(tmp_path / "again.model")):
        assert model.classes_.tolist() == expected["classes"]
        assert model.predict(X).tolist() == expected["predict"]
        for method in ("predict_proba", "decision_function"):
            if method in expected:
                np.testing.assert_allclose(getattr(model, method)(X), expected[method], atol=1e-9)
        assert getattr(model, "preset", None) == expected["preset"]
