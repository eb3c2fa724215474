"""One of our estimators, fitted with its preprocessing on all of a config's rows."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from adaboost_bench import datasets
from adaboost_bench.config.schema import Config, Entry
from adaboost_bench.errors import InputError, blaming, suggestion
from adaboost_bench.evaluation.fold import describe, forget_data, trials, tune
from adaboost_bench.evaluation.splits import Split
from adaboost_bench.evaluation.tasks import Recipe
from adaboost_bench.experiment.backends.local import interruptibly
from adaboost_bench.experiment.preflight import check_recipe
from adaboost_bench.models.adapter import Fitted
from adaboost_bench.models.registry import can_be_saved, find_model
from adaboost_bench.models.warm_up import compile_once
from adaboost_bench.preprocessing.encoding import Encoder

_log = logging.getLogger(__name__)
_CELLS_AT_ONCE = 4_000_000
# Threads need a kernel of their own, which takes longer to compile than smaller data takes to fit.
_LEAST_CELLS_FOR_THREADS = 100_000


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A fitted model that takes the user's own columns and answers in the user's own classes.

    classes : the classes, or the labels' names. tuned : what `tune` chose.
    reading : how the config said to read its file, which holds for new files too.
    """

    name: str
    classes: tuple[str, ...]
    n_rows: int
    tuned: dict[str, Any]
    reading: dict[str, Any]
    encoder: Encoder
    fitted: Fitted

    @property
    def features(self) -> tuple[datasets.Feature, ...]:
        return self.encoder.features

    def predict(self, data: pd.DataFrame | str | PathLike[str], **reading: Any) -> pd.DataFrame:
        """Answer each row of a DataFrame or a data file, in the columns that `answer` gives.

        Columns are matched by name. `reading` takes `sheet`, `encoding`, `decimal`, `day_first`.
        """
        if isinstance(data, str | PathLike):
            return pd.concat(self.answers_to_file(data, **reading), ignore_index=True)
        if not isinstance(data, pd.DataFrame):
            raise InputError("columns are matched by name, so give a DataFrame or a file's path.")
        return pd.concat(self.answers_to_file(data, **reading)).set_axis(data.index)

    def answers_to_file(self, path: Any, **reading: Any) -> Iterator[pd.DataFrame]:
        """Answer a file's rows in order, so few at a time that memory stays bounded."""
        reading = self.reading | {key: value for key, value in reading.items() if value is not None}
        step = max(1, _CELLS_AT_ONCE // (len(self.encoder.source) + len(self.classes)))
        for chunk in datasets.read_features(path, self.features, **reading):
            for start in range(0, chunk.shape[0], step):
                yield self.answer(chunk[start : start + step])

    def answer(self, X: Any) -> pd.DataFrame:
        """Predictions and scores for cells coded as a Dataset's are.

        The columns are `prediction`, or a 0/1 column for each label, and `score_<class>`:
        a probability for a class, and the model's decision value for a label.
        """
        X = self.encoder.transform(X)
        predicted, scores = self.fitted.predict(X), self.fitted.scores(X, probabilities=True)
        if self.fitted.is_multilabel:
            answers = pd.DataFrame(predicted.astype(int), columns=list(self.classes))
        else:
            answers = pd.DataFrame({"prediction": np.array(self.classes, dtype=object)[predicted]})
        prefix = "score_"
        while any(prefix + name in answers.columns for name in self.classes):
            prefix += "_"
        named_scores = pd.DataFrame(scores, columns=[prefix + name for name in self.classes])
        return pd.concat([answers, named_scores], axis=1)


def train(
    config: Config, model_name: str | None = None, *, jobs: int | None = None
) -> TrainedModel:
    """Fit an entry, by default the first algorithm, on all rows, with at most `jobs` threads."""
    from joblib import cpu_count

    entry = _entry_to_train(config, model_name)
    dataset = datasets.load_dataset(config.dataset[0])
    for notice in dataset.notices:
        _log.warning("%s", notice)
    recipe = Recipe.of(config, entry, dataset)
    is_large = dataset.X.shape[0] * dataset.X.shape[1] >= _LEAST_CELLS_FOR_THREADS
    if is_large and "n_jobs" in recipe.model.parameters() and "n_jobs" not in recipe.tune:
        recipe.parameters.setdefault("n_jobs", jobs or cpu_count())
    with blaming(config.source, f"models.{entry.name}"):
        interruptibly(compile_once, check_recipe(recipe, dataset))
        try:
            return interruptibly(_fit_all_rows, recipe, dataset, config)
        except (ValueError, MemoryError) as error:
            raise InputError(describe(error)) from None
        finally:
            forget_data()


def reading_of(spec: datasets.DatasetSpec) -> dict[str, Any]:
    """The options for reading files that a model keeps from its training data."""
    return spec.model_dump(include={"encoding", "decimal", "day_first"})


def _fit_all_rows(recipe: Recipe, dataset: datasets.Dataset, config: Config) -> TrainedModel:
    reading = reading_of(config.dataset[0])
    seed, split = config.evaluation.seed, Split({"train": np.arange(len(dataset.y))})
    tuned = tune(recipe, dataset, split.train, seed)
    (trial,) = trials([recipe.with_parameters(tuned)], dataset, split, seed)
    return TrainedModel(
        recipe.name, dataset.classes, len(dataset.y), tuned, reading, trial.encoder, trial.fitted
    )


def _entry_to_train(config: Config, name: str | None) -> Entry:
    if len(config.dataset) > 1:
        raise config.error(
            "dataset", "a model is trained on one. Choose it with --set dataset=NAME"
        )
    entries = {entry.name: entry for entry in config.all_entries}
    if (name := name or config.algorithm[0].name) not in entries:
        raise config.error("--model", f"no model is named {name!r}. {suggestion(name, entries)}")
    entry = entries[name]
    if not can_be_saved(entry.model, entry.parameters):
        raise config.error(
            "--model",
            f"only this package's estimators over its own trees can be saved, and {name} is "
            f"{find_model(entry.model).estimator}. Fit that in Python, or name a booster or c45",
        )
    swept = [
        key
        for key in config.sweep
        if key.startswith((f"models.{name}.", "models.*.", "preprocess.", "dataset.", "algorithm."))
    ]
    if swept:
        raise config.error("sweep", f"choose one value to train with: --set {swept[0]}=VALUE")
    return entry
