"""Real AdaBoost, GentleBoost, LogitBoost and RUSBoost against their papers and their peers.

peers.json holds the answers of scikit-learn 1.5.2 and Weka 3.6.14, as record_peers.py wrote them.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_bench import (
    AdaBoostClassifier,
    AdaBoostM2,
    AdaBoostSAMME,
    GentleBoost,
    LogitBoost,
    RealAdaBoost,
    RUSBoost,
)
from adaboost_bench.boosting import export_state, restore_state
from tests.boosting.record_peers import N_TRAIN, SAMME_R, problem

PEERS = json.loads((Path(__file__).parents[1] / "peers.json").read_text())
TREE = {"max_depth": 2, "min_samples_leaf": 20}


def weighted_problem(n_classes):
    X, y = problem(n_classes)
    return X, y, np.random.default_rng(0).uniform(0.5, 2, len(y))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_samme_r_equals_scikit_learn_1_5(n_classes):
    (X, y), recorded = problem(n_classes), PEERS[f"SAMME.R {n_classes}"]
    model = AdaBoostClassifier(DecisionTreeClassifier(**TREE), algorithm="SAMME.R", **SAMME_R)
    model.fit(X[:N_TRAIN], y[:N_TRAIN])
    for method in ("decision_function", "predict_proba"):
        np.testing.assert_allclose(getattr(model, method)(X[N_TRAIN:]), recorded[method], atol=1e-7)
    np.testing.assert_allclose(model.estimator_errors_, recorded["errors"], atol=1e-7)
    assert model.estimator_weights_.tolist() == [1] * SAMME_R["n_estimators"]
    real = RealAdaBoost(**TREE, **SAMME_R).fit(X[:N_TRAIN], y[:N_TRAIN])
    np.testing.assert_array_equal(real.predict(X), model.predict(X))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logitboost_equals_wekas(n_classes):
    X, y = problem(n_classes)
    ours = LogitBoost(n_estimators=10).fit(X[:N_TRAIN], y[:N_TRAIN]).predict_proba(X[N_TRAIN:])
    np.testing.assert_allclose(ours, PEERS[f"LogitBoost {n_classes}"], atol=1e-7)


def test_real_adaboost_equals_the_papers_algorithm_2():
    X, y, weights = weighted_problem(2)
    model, scores = RealAdaBoost(n_estimators=8, **TREE).fit(X, y, weights), 0
    loss = np.average(np.exp(-(2 * y - 1) * model.decision_function(X)), weights=weights)
    for _ in range(8):
        p = DecisionTreeClassifier(**TREE).fit(X, y, weights).predict_proba(X).clip(2.0**-52)
        f = 0.5 * np.log(p[:, 1] / p[:, 0])
        scores, weights = scores + f, weights * np.exp(-(2 * y - 1) * f)
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-8)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-2 * scores)))
    assert model.loss_bounds_[-1] == pytest.approx(loss)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("regressor", [DecisionTreeRegressor(**TREE), LinearRegression()])
def test_gentleboost_equals_the_papers_algorithm_4(n_classes, regressor):
    X, y, start = weighted_problem(n_classes)
    model = GentleBoost(regressor, n_estimators=6, learning_rate=0.7).fit(X, y, start)
    scores = np.zeros((len(y), n_classes))
    for column, signs in zip(scores.T, np.where(np.eye(n_classes)[y], 1, -1).T, strict=True):
        for _ in range(6):
            column += 0.7 * regressor.fit(X, signs, start * np.exp(-signs * column)).predict(X)
    expected = scores[:, 1] if n_classes == 2 else scores
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-8)
    loss = np.average(np.exp(-(2 * y - 1) * scores[:, 1]), weights=start)
    assert model.loss_bounds_[-1] == pytest.approx(loss if n_classes == 2 else np.nan, nan_ok=True)


def test_logitboost_equals_the_papers_algorithm_6():
    X, y, start = weighted_problem(4)
    model = LogitBoost(n_estimators=5, learning_rate=0.5, max_response=1e6, **TREE)
    scores, tree = np.zeros((len(y), 4)), DecisionTreeRegressor(**TREE)
    for _ in range(5):
        p = softmax(scores, axis=1)
        w, z = p * (1 - p), (np.eye(4)[y] - p) / (p * (1 - p))
        f = np.column_stack([tree.fit(X, z[:, j], start * w[:, j]).predict(X) for j in range(4)])
        scores += 0.5 * 3 / 4 * (f - f.mean(axis=1, keepdims=True))
    np.testing.assert_allclose(model.fit(X, y, start).decision_function(X), scores, atol=1e-8)
    restored = restore_state(*export_state(model))
    np.testing.assert_array_equal(restored.decision_function(X), model.decision_function(X))
    assert [len(trees) for trees in restored.estimators_] == [4] * 5


class Recording(DecisionTreeClassifier):
    def fit(self, X, y, sample_weight=None):
        self.given_ = X[:, 0].astype(int), y, sample_weight
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(("ratio", "n_common"), [("auto", 40), (0.25, 160), (0.01, 460)])
def test_rusboost_equals_its_papers_algorithm(ratio, n_common):
    rng = np.random.default_rng(0)
    y = rng.permutation(500) < 40
    X = np.column_stack([np.arange(500), rng.normal(size=500) + y])
    model = RUSBoost(Recording(max_depth=2), sampling_strategy=ratio, n_estimators=6).fit(X, y)
    weights, scores, draws = np.full(500, 1 / 500), 0, set()
    for tree, vote in zip(model.estimators_, model.estimator_weights_, strict=True):
        rows, drawn, given = tree.given_
        draws.add(tuple(rows))
        assert (np.bincount(drawn).tolist(), len(set(rows))) == ([n_common, 40], n_common + 40)
        np.testing.assert_allclose(given / given.sum(), weights[rows] / weights[rows].sum())
        h = tree.predict_proba(X)
        lead = np.where(y, 1, -1) * (h[:, 1] - h[:, 0])
        loss = weights @ (1 - lead) / 2
        assert vote == pytest.approx(np.log((1 - loss) / loss))
        weights = weights * (loss / (1 - loss)) ** ((1 + lead) / 2)
        weights, scores = weights / weights.sum(), scores + vote * (h[:, 1] - h[:, 0])
    assert len(draws) == (1 if n_common == 460 else 6)
    np.testing.assert_allclose(model.decision_function(X), scores)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_rusboost_on_all_rows_is_m2(n_classes):
    X, y, weights = weighted_problem(n_classes)
    rus = RUSBoost(sampling_strategy=0.01, n_estimators=6, **TREE).fit(X, y, weights)
    m2 = AdaBoostM2("cart", n_estimators=6, **TREE).fit(X, y, weights)
    np.testing.assert_allclose(rus.decision_function(X), m2.decision_function(X), atol=1e-9)
    np.testing.assert_allclose(rus.loss_bounds_, m2.loss_bounds_)


def test_rusboost_finds_a_rare_class_that_samme_misses():
    rng = np.random.default_rng(0)
    y = rng.random(6000) < 0.03
    X = rng.normal(size=(6000, 4)) + 0.7 * y[:, None]
    rus, samme = (
        balanced_accuracy_score(
            y[3000:], kind(random_state=0).fit(X[:3000], y[:3000]).predict(X[3000:])
        )
        for kind in (RUSBoost, AdaBoostSAMME)
    )
    assert rus > samme + 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [RealAdaBoost, GentleBoost, LogitBoost, RUSBoost])
@pytest.mark.parametrize(("rate", "depth"), [(1, 8), (1000, 1)])
def test_long_or_wild_fits_stay_finite(kind, rate, depth):
    X, y = (part[:100] for part in problem(4))
    model = kind(n_estimators=200, learning_rate=rate, max_depth=depth, random_state=0).fit(X, y)
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.row_weights_.sum() == pytest.approx(1)
    assert abs(model.margins(X, y)).max() <= 1 + 1e-12


def test_a_weak_learner_of_the_wrong_kind_is_refused():
    with pytest.raises(ValueError, match="boosts a regressor, not LogisticRegression"):
        LogitBoost(LogisticRegression()).check_parameters()


def test_a_very_light_row_still_places_the_cut_of_real_adaboost():
    X, y = np.arange(3.0)[:, None], [0, 0, 1]
    model = RealAdaBoost(n_estimators=1).fit(X, y, sample_weight=[1, 1e-12, 1])
    assert list(model.predict(X)) == y
