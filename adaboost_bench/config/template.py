"""The config for a data file that has none: a good booster, and baselines that suit its size."""

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from typing import Any

from adaboost_bench import datasets
from adaboost_bench.config import yaml_text
from adaboost_bench.config.loading import load_config
from adaboost_bench.config.schema import folder_name
from adaboost_bench.datasets import Dataset

_MOST_SVM_CELLS = 20_000
_MOST_ROWS_A_TREE = 100_000

_TEMPLATE = """\
# Save this as a .yaml file and run it with: adaboost-bench run FILE.yaml
# The data has {about}.
name: {name}

dataset:
{dataset}
preprocess:
  class_weight: none    # or balanced, if a rare class matters as much as a common one
  # top_features: 10    # keep the best by mutual information

evaluation:
  folds: 5              # validation folds
  # test_size: 0.2      # the share of rows put aside as the test set
  repeats: 1            # more repeats give a sharper verdict
  seed: 42

metrics: [accuracy, f1] # `adaboost-bench list` shows the others

algorithm:
  model: adaboost_mh    # its other keys are the estimator's parameters, such as n_estimators
  # tune: {{max_depth: [2, 4, 6]}}

baselines:
{baselines}

# sweep: {{preprocess.class_weight: [none, balanced]}}  # run and report each value
"""
_DATASET_HINTS = {
    "drop": "[]          # columns to leave out",
    "nominal": "[]       # number columns that are really codes",
    "group": "auto       # or a column whose rows must stay on one side of every split",
}


def default_config(
    data: str | PathLike[str], targets: Sequence[str] = (), overrides: Iterable[str] = ()
) -> dict[str, Any]:
    """The mapping that `default_config_text` spells, for `load_config`."""
    return yaml_text.parse(default_config_text(data, targets, overrides), "config")


def default_config_text(
    data: str | PathLike[str], targets: Sequence[str] = (), overrides: Iterable[str] = ()
) -> str:
    """A commented config. Of `overrides`, only those of `dataset` are used, to read the data."""
    about_data = [override for override in overrides if override.startswith("dataset.")]
    is_named = data in datasets.CATALOG and not datasets.is_data_file(fspath(data))
    source: dict[str, Any] = {"name" if is_named else "path": fspath(data)}
    if targets:
        source["target"] = targets[0] if len(targets) == 1 else list(targets)
    config = load_config({"dataset": [source], "algorithm": "adaboost_mh"}, overrides=about_data)
    dataset, written = datasets.load_dataset(config.dataset[0]), config._written["dataset"][0]
    lines = [f"  {key}: {yaml_text.spell(value)}\n" for key, value in written.items()]
    lines += [f"  # {key}: {hint}\n" for key, hint in _DATASET_HINTS.items() if key not in written]
    n_rows, n_features = dataset.X.shape
    kind = "labels" if dataset.is_multilabel else "classes"
    return _TEMPLATE.format(
        about=f"{n_rows:,} rows, {n_features:,} features and {len(dataset.classes)} {kind}",
        name=yaml_text.spell(folder_name(dataset.name)),
        dataset="".join(lines),
        baselines="\n".join(f"  {line}" for line in _baselines(dataset)),
    )


def _baselines(dataset: Dataset) -> list[str]:
    forest = "- random_forest"
    if len(dataset.y) > 2 * _MOST_ROWS_A_TREE:
        forest = f"- {{model: random_forest, max_samples: {_MOST_ROWS_A_TREE}}}"
    svm = (
        "- svm"
        if dataset.y.size <= _MOST_SVM_CELLS
        else "# - svm               # slow on this much data"
    )
    return ["- logistic_regression", "- decision_tree", forest, svm]
