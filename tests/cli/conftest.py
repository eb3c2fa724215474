from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from adaboost_bench.cli import main
from adaboost_bench.report.render import canvas

CONFIG = """\
dataset: {path: plants.csv, target: kind}
evaluation: {folds: 3}
algorithm: {model: decision_tree, max_depth: 2}
baselines: [naive_bayes, knn]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A user's folder, with plants.csv and small.yaml in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    rng = np.random.default_rng(0)
    plants = pd.DataFrame(rng.normal(size=(120, 2)).round(3), columns=["height", "width"])
    plants["soil"] = rng.choice(["clay", "sand"], 120)
    plants["kind"] = np.where(plants["height"] + rng.normal(0, 0.5, 120) > 0.3, "tree", "shrub")
    plants.to_csv("plants.csv", index=False)
    Path("small.yaml").write_text(CONFIG)


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture
def no_drawing(monkeypatch):
    """Drawing is most of a small run's time, and most tests do not look at the figures."""
    monkeypatch.setattr(canvas, "render", lambda *_: {"png": b"", "pdf": b""})


@pytest.fixture
def snapshot():
    def read(folder="results/small"):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    return read
