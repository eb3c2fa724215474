"""The config for data that has none: our booster, and the metrics and baselines that suit it."""

import re
from collections.abc import Sequence
from os import PathLike, fspath
from typing import Annotated, Any

from adaboost_bench import datasets
from adaboost_bench.config.baselines import suitable_baselines
from adaboost_bench.config.loading import apply_override, load_config
from adaboost_bench.config.schema import Config, folder_name
from adaboost_bench.config.sections import Listed, Section
from adaboost_bench.config.validation import checked
from adaboost_bench.datasets.spec import DatasetSpec, InMemory
from adaboost_bench.metrics import METRICS

DEFAULT_MODEL = "autoboost"
# A class is rare with under half of an equal share, and F1 is too coarse for one of under 2%.
_RARE, _VERY_RARE = 0.5, 0.02


class _DataOnly(Section):
    dataset: Annotated[list[DatasetSpec], Listed]


def data_spec(data: Any, targets: Sequence[str], overrides: Sequence[str]) -> DatasetSpec:
    """For a path, a catalog name or a DataFrame. Only the overrides of `dataset` are used."""
    return checked(_DataOnly, _written(data, targets, overrides), "config").dataset[0]


def _written(data: Any, targets: Sequence[str], overrides: Sequence[str]) -> dict[str, Any]:
    source: dict[str, Any] = {"frame": InMemory(data)}
    if isinstance(data, str | PathLike):
        is_named = data in datasets.CATALOG and not datasets.is_data_file(fspath(data))
        source = {"name" if is_named else "path": fspath(data)}
    if targets:
        source["target"] = targets[0] if len(targets) == 1 else list(targets)
    written = {"dataset": [source]}
    for override in overrides:
        if override.lstrip().startswith("dataset."):
            apply_override(written, override)
    return written


def default_mapping(
    data: Any, targets: Sequence[str], overrides: Sequence[str]
) -> tuple[dict[str, Any], DatasetSpec, "datasets.Dataset"]:
    """Read the data, and give the config's keys. `description` says how baselines were limited."""
    written = _written(data, targets, overrides)
    spec = checked(_DataOnly, written, "config").dataset[0].relative_to("")
    dataset = datasets.load_dataset(spec)
    baselines = suitable_baselines(dataset, any(map(_needs_probabilities, overrides)))
    written |= {
        "name": folder_name(dataset.name),
        "description": baselines.notice,
        "metrics": _suitable_metrics(dataset),
        "algorithm": {"model": DEFAULT_MODEL},
        "baselines": baselines.entries,
    }
    return written, spec, dataset


def default_config(
    data: Any,
    targets: Sequence[str] = (),
    overrides: Sequence[str] = (),
    imports: Sequence[str] = (),
) -> Config:
    written, spec, dataset = default_mapping(data, targets, overrides)
    config = load_config(written, overrides=overrides, imports=imports)
    config._already_read = {spec: dataset}
    if any(override.lstrip().startswith("baselines=") for override in overrides):
        config.description = config.description.removeprefix(written["description"])
    elif written["description"]:
        config._notices = (written["description"],)
    return config


def _needs_probabilities(override: str) -> bool:
    words = set(re.findall(r"\w+", override))
    return "decide" in words or any(
        METRICS[name].needs == "probabilities" for name in words & set(METRICS)
    )


def _suitable_metrics(dataset: "datasets.Dataset") -> list[str]:
    """The first decides the verdict, and accuracy hardly sees a rare class or any one label."""
    counts = {name: count for name, count in dataset.class_counts.items() if count}
    if dataset.is_multilabel:
        return ["f1", "accuracy"]
    rarest = min(counts, key=counts.__getitem__)
    share = counts[rarest] / len(dataset.y)
    if share >= _RARE / len(counts):
        return ["accuracy", "f1"]
    if dataset.positive is None:
        return ["f1", "accuracy"]
    if dataset.classes[dataset.positive] != rarest:
        return ["balanced_accuracy", "f1", "accuracy"]
    return ["average_precision"] * (share < _VERY_RARE) + ["f1", "accuracy"]
