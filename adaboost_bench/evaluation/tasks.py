"""A task is one model on one split. Its key is a digest of all that its outcome depends on."""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module, metadata
from math import prod
from pathlib import Path
from typing import Any, Self

from adaboost_bench.config.schema import Config, Entry, Preprocess
from adaboost_bench.datasets import Dataset
from adaboost_bench.evaluation.splits import SplitRule
from adaboost_bench.models.registry import Model, find_model, models_within

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "iterative-stratification")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    """The software that every outcome depends on. "source" changes with any edit to ours."""
    return {
        "python": "{}.{}".format(*sys.version_info),
        **{name: metadata.version(name) for name in ("adaboost-bench", *_LIBRARIES)},
        "source": _source_digest(Path(__file__).parents[1].rglob("*.py")),
    }


@cache
def outside_version(library: str) -> str:
    """The version of a model's library, or a digest of its source if it has none."""
    try:
        installed = metadata.distribution(library)
        if installed.read_text("direct_url.json") is None:  # Not from a folder that gets edited.
            return installed.version
    except metadata.PackageNotFoundError:
        pass
    module = import_module(library)
    files = [
        path for folder in getattr(module, "__path__", ()) for path in Path(folder).rglob("*.py")
    ]
    return _source_digest(files or [Path(str(module.__file__))])


def _source_digest(files: Iterable[Path]) -> str:
    # Line ends are evened out so that a checkout on Windows equals one elsewhere.
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return digest(sorted(hashlib.sha256(content).hexdigest() for content in contents))[:16]


@dataclass(frozen=True, eq=False)
class Recipe:
    """How to make and fit one model. Its `name` is for messages and changes no outcome."""

    name: str
    model_name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    preprocess: Preprocess = field(default_factory=Preprocess)
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tune_metric: str = "accuracy"
    tune_folds: int = 0

    @classmethod
    def of(cls, config: Config, entry: Entry, dataset: Dataset) -> Self:
        model, preprocess = find_model(entry.model), config.preprocess_for(entry)
        if model.estimator == find_model("majority").estimator:
            preprocess = Preprocess().model_copy(update={"top_features": 0})
        if not dataset.is_multilabel or model.takes_label_sets:
            preprocess.multilabel = None
        elif preprocess.multilabel is None:
            if model.is_ours and entry in config.algorithm:
                raise config.error(f"models.{entry.name}", _NOT_FOR_LABEL_SETS.format(entry.model))
            preprocess.multilabel = "per_label"
        tuning = (entry.tune, config.score_names[0], config.evaluation.tune_folds)
        return cls(
            entry.name, entry.model, entry.parameters, preprocess, *tuning if entry.tune else ()
        )

    @property
    def model(self) -> Model:
        return find_model(self.model_name)

    @cached_property
    def outside_versions(self) -> dict[str, str]:
        values = [*self.parameters.values(), *(v for values in self.tune.values() for v in values)]
        names = [self.model_name, *(name for value in values for name in models_within(value))]
        libraries = {find_model(name).library for name in names} - {"adaboost_bench", "sklearn"}
        return {library: outside_version(library) for library in libraries}

    @cached_property
    def key(self) -> str:
        tuning = (list(self.tune.items()), self.tune_metric, self.tune_folds)
        preprocess = self.preprocess.model_dump()
        return digest(self.model_name, self.parameters, preprocess, tuning, self.outside_versions)

    @cached_property
    def key_at_any_rounds(self) -> str:
        """Equal for boosters of which the longest may hold all the others."""
        has_rounds = isinstance(self.parameters.get("n_estimators"), int)
        if self.tune or not (self.model.is_ours and has_rounds):
            return self.key
        return self.with_parameters({"n_estimators": "any"}).key

    def with_parameters(self, chosen: dict[str, Any]) -> Self:
        return replace(self, parameters=self.parameters | chosen, tune={})

    def rough_seconds(self, dataset: Dataset) -> float:
        n_rows, rounds = len(dataset.y), self.parameters.get("n_estimators")
        cost = self.model.cost * (dataset.X.size + 5_000) * dataset.y.size / n_rows / 1e6
        if self.model_name == "svm":
            cost *= (
                dataset.y.size / 25_000 if self.preprocess.multilabel == "pt5" else n_rows / 25_000
            )
        if isinstance(rounds, int):
            cost *= min(rounds, 10**6) / 100
        return cost * (1 + self.tune_folds * prod(map(len, self.tune.values())))


_NOT_FOR_LABEL_SETS = (
    "{} predicts one class for a row, but this data has label sets. Use adaboost_mh or "
    "adaboost_mr, or ask for a transformation with `preprocess: {{multilabel: per_label}}` or pt5"
)


@dataclass(frozen=True, eq=False, slots=True)
class Task:
    """`ranking_metrics` are those that need scores. All the others are always computed.

    timed : the fit's time is a result, so it must not be read off a longer fit.
    """

    data_key: str
    rule: SplitRule
    fold: int
    recipe: Recipe
    ranking_metrics: tuple[str, ...]
    diagnose: bool
    timed: bool

    def key(self, recipe_key: str = "") -> str:
        split = (vars(self.rule), self.fold)
        asked = (self.ranking_metrics, self.diagnose, self.timed)
        return digest(self.data_key, split, recipe_key or self.recipe.key, asked)


def data_key(dataset: Dataset) -> str:
    """The data as outcomes show it, with the software that turns it into them."""
    names = (dataset.classes, [feature.name for feature in dataset.features])
    lines = hashlib.sha256(dataset.lines.tobytes()).hexdigest()
    return digest(dataset.checksum, dataset.positive, names, lines, versions())


Job = dict[str, Task]
"""Tasks by key that go to one worker together, because one fit may serve them all."""


def group_into_jobs(tasks: dict[str, Task], datasets: dict[str, Dataset]) -> list[Job]:
    """Long jobs come first, longest foremost; short ones stay with others of their split."""
    jobs: dict[str, Job] = defaultdict(dict)
    for key, task in tasks.items():
        jobs[key if task.timed else task.key(task.recipe.key_at_any_rounds)][key] = task
    first_seen: dict[tuple, int] = {}

    def order(job: Job) -> tuple[float, int, int]:
        task = first_task(job)
        seconds = max(each.recipe.rough_seconds(datasets[task.data_key]) for each in job.values())
        split = first_seen.setdefault((task.data_key, task.rule), len(first_seen))
        return -seconds if seconds > 0.5 else 0, split, task.fold

    return sorted(jobs.values(), key=order)


def first_task(job: Job) -> Task:
    return next(iter(job.values()))
