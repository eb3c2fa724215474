"""The files in version2/ and version3/ stand for what users have stored. Never write them anew."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adaboost_bench.deploy.predicting import predict_file
from adaboost_bench.deploy.saving import load, save

STORED = Path(__file__).parent / "version2"


def models_in(*folders):
    paths = sorted(path for folder in folders for path in folder.glob("*.model"))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


@models_in(STORED, STORED.with_name("version3"))
def test_a_stored_model_predicts_what_it_did_also_when_saved_again(path, tmp_path):
    rows = path.parent / ("mh-rows.csv" if path.stem == "mh" else "rows.csv")
    save(load(path), tmp_path / "again.model")
    for model in (path, tmp_path / "again.model"):
        predict_file(model, rows, tmp_path / "out.csv")
        written, expected = map(pd.read_csv, (tmp_path / "out.csv", path.with_suffix(".csv")))
        pd.testing.assert_frame_equal(written, expected, rtol=1e-9)


@models_in(STORED / "bare")
def test_a_stored_estimator_predicts_what_it_did(path):
    estimator, expected = load(path), pd.read_csv(path.with_suffix(".csv"))
    X = expected[["a", "b", "c"]].to_numpy()
    assert type(estimator).__name__ == path.stem
    assert estimator.predict(X).tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(estimator.predict_proba(X), expected[estimator.classes_], rtol=1e-9)
