import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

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
)
from adaboost_bench.boosting import export_state, restore_state
from tests.boosting.test_conventions import mixed_frame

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
@given(st.data())
def test_damaged_arrays_are_refused_or_still_safe_to_walk(model, data):
    X, y = mixed_frame(60)
    header, arrays = export_state(model.fit(X, y))
    name = data.draw(st.sampled_from(sorted(arrays)))
    arrays[name] = damaged = arrays[name].copy()
    if data.draw(st.booleans()):
        arrays[name] = damaged[1:]
    else:
        damaged.flat[data.draw(st.integers(0, damaged.size - 1))] = data.draw(
            st.integers(0, 60_000)
        )
    try:
        restored = restore_state(header, arrays)
    except ValueError:
        return
    assert set(restored.predict(X)) <= {"y", "n"}
