import pytest

from adaboost_bench.evaluation import trials
from tests.experiment.helpers import mixed_file, run

FRESH = {"cache": "off"}


@pytest.fixture
def fitted_models(monkeypatch):
    names, real_fit = [], trials.fit

    def noting(recipe, *arguments):
        names.append(recipe.model_name)
        return real_fit(recipe, *arguments)

    monkeypatch.setattr(trials, "fit", noting)
    return names


def test_each_setting_equals_a_run_of_its_own_and_shared_fits_happen_once(fitted_models):
    keys = {"baselines": ["svm"], "options": FRESH}
    sweep = {"models.*.max_depth": [1, None], "evaluation.test_size": [0.2, 0.5]}
    results = run(sweep=sweep, evaluation={"folds": 0, "repeats": 2}, **keys)
    assert (fitted_models.count("decision_tree"), fitted_models.count("svm")) == (8, 4)
    assert not any(fit.diagnostics for fit in results.fits)
    by_setting = results.summary.groupby(list(sweep))
    assert list(by_setting.groups) == [("1", 0.2), ("1", 0.5), ("null", 0.2), ("null", 0.5)]
    for (depth, size), rows in by_setting:
        entry = {"model": "decision_tree", "max_depth": 1 if depth == "1" else None}
        alone = run("wine", entry, evaluation={"folds": 0, "repeats": 2, "test_size": size}, **keys)
        assert rows["mean"].tolist() == alone.summary["mean"].tolist()


@pytest.mark.parametrize(
    ("entry", "labels", "n_fits"),
    [
        ({"model": "adaboost_samme"}, False, 1),
        ({"model": "adaboost_mds"}, False, 1),
        ({"model": "adaboost_mr", "early_stopping": False}, True, 1),
        ({"model": "adaboost_mh", "early_stopping": True}, True, 3),
        ({"model": "random_forest"}, False, 3),
    ],
)
def test_a_sweep_over_rounds_is_read_off_one_fit(tmp_path, fitted_models, entry, labels, n_fits):
    data, keys = mixed_file(tmp_path, labels), {"evaluation": {"folds": 0}, "options": FRESH}
    keys["metrics"] = ["accuracy", "roc_auc"]
    swept = run(data, entry, sweep={"algorithm.n_estimators": [2, 12, 5]}, **keys)
    assert not swept.failures
    assert fitted_models.count(entry["model"]) == n_fits
    for fit, rounds in zip(swept.fits, [2, 12, 5], strict=True):
        (alone,) = run(data, entry | {"n_estimators": rounds}, **keys).fits
        assert (fit.scores, fit.rounds) == (alone.scores, alone.rounds)


def test_timed_rounds_are_each_fitted(fitted_models):
    sweep, metrics = {"algorithm.n_estimators": [2, 5]}, ["accuracy", "fit_seconds"]
    results = run("wine", "adaboost_samme", sweep=sweep, metrics=metrics, evaluation={"folds": 0})
    assert fitted_models.count("adaboost_samme") == 2
    assert set(results.folds.metric) == {"accuracy"}
    assert results.times["mean"].tolist() == [fit.fit_seconds for fit in results.fits]
