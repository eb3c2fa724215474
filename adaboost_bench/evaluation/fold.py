"""What a worker does with a job: prepare the split, tune, fit, and score every part."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from adaboost_bench.datasets import Dataset
from adaboost_bench.errors import InputError
from adaboost_bench.evaluation.diagnostics import diagnose
from adaboost_bench.evaluation.splits import Split, make_folds, make_splits
from adaboost_bench.evaluation.tasks import Job, Recipe, Task, first_task
from adaboost_bench.experiment.results import Outcome
from adaboost_bench.metrics import METRICS, Answers, score
from adaboost_bench.models.adapter import Fitted, fit, needs_of, sample_weights
from adaboost_bench.models.registry import build
from adaboost_bench.models.warm_up import warm_up
from adaboost_bench.preprocessing import encoding

# These cost next to nothing, and with them all in the cache a new metric needs no new fit.
_COUNTING_METRICS = [name for name, metric in METRICS.items() if not metric.needs_scores]
_MOST_CELLS_TO_KEEP = 2_000_000


@dataclass(frozen=True)
class Trial:
    """A fitted model beside `X`, the split's rows as it takes them."""

    fitted: Fitted
    X: Any
    encoder: encoding.Encoder
    fit_seconds: float

    def answers(self, dataset: Dataset, split: Split, with_scores: bool) -> dict[str, Answers]:
        predicted = self.fitted.predict(self.X)
        scores = self.fitted.scores(self.X) if with_scores else None
        return {
            name: Answers(
                dataset.y[split.parts[name]],
                predicted[part],
                len(dataset.classes),
                dataset.positive,
                None if scores is None else scores[part],
            )
            for name, part in split.slices.items()
        }


def run_job(dataset: Dataset, job: Job) -> dict[str, Outcome]:
    """An outcome for each of the job's keys. Whatever a model raises becomes its failure."""
    try:
        with _one_thread(first_task(job).recipe), _recording_warnings() as heard:
            outcomes = list(_outcomes(dataset, list(job.values())))
    except Exception as error:
        return failed(job, describe(error))
    return {
        key: replace(each, warnings=tuple(heard)) for key, each in zip(job, outcomes, strict=True)
    }


def failed(job: Job, reason: str) -> dict[str, Outcome]:
    return dict.fromkeys(job, Outcome(failure=reason))


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split())[:500]
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}".rstrip(": ")


def _outcomes(dataset: Dataset, tasks: list[Task]) -> Iterator[Outcome]:
    first, seed = tasks[0], tasks[0].rule.seed
    split = make_splits(dataset, first.rule)[first.fold - 1]
    start = perf_counter()
    tuned = tune(first.recipe, dataset, split.train, seed)
    tuning_seconds = perf_counter() - start if tuned else 0
    recipes = [task.recipe.with_parameters(tuned) if tuned else task.recipe for task in tasks]
    for task, trial in zip(tasks, trials(recipes, dataset, split, seed), strict=True):
        start = perf_counter()
        answers = trial.answers(dataset, split, bool(task.ranking_metrics))
        predict_seconds = perf_counter() - start
        metrics = [*_COUNTING_METRICS, *task.ranking_metrics]
        diagnostics = None
        if task.diagnose:
            weights = None
            if not dataset.is_multilabel:
                weights = sample_weights(task.recipe, dataset.y[split.train], dataset.classes)
            diagnostics = diagnose(dataset, split, trial, answers, weights)
        yield Outcome(
            sizes={name: len(rows) for name, rows in split.parts.items()},
            scores={name: score(part, metrics) for name, part in answers.items()},
            fit_seconds=trial.fit_seconds + tuning_seconds,
            predict_seconds=predict_seconds,
            one_class=_has_one_answer(answers),
            tuned=tuned,
            diagnostics=diagnostics,
            **_how_boosting_went(trial.fitted),
        )


def _has_one_answer(answers: dict[str, Answers]) -> bool:
    first = answers["train"].predicted[0]
    return all((part.predicted == first).all() for part in answers.values())


def _how_boosting_went(fitted: Fitted) -> dict[str, Any]:
    """With a booster for each label, the one that stopped soonest speaks for all."""
    inner = [getattr(each, "estimator_", each) for each in fitted.estimators]
    boosters = [each for each in fitted.estimators + inner if hasattr(each, "stop_reason_")]
    if not boosters:
        return {}
    booster = min(boosters, key=lambda each: len(each.estimators_))
    return {
        "rounds": len(booster.estimators_),
        "stop_reason": str(booster.stop_reason_),
        "stop_explanation": booster.stop_reason_.explanation,
        "failed_first_round": any(bool(each.failed_first_round_) for each in boosters),
    }


def trials(recipes: Sequence[Recipe], dataset: Dataset, split: Split, seed: int) -> Iterator[Trial]:
    """Fit recipes that differ at most in their rounds. One fit serves all where it can."""
    longest = max(recipes, key=lambda recipe: recipe.parameters.get("n_estimators") or 0)
    whole = _trial(longest, dataset, split, seed)
    booster = whole.fitted.estimator
    can_be_cut = hasattr(booster, "truncated") and not getattr(booster, "early_stopping", False)
    for recipe in recipes:
        if recipe is longest:
            yield whole
        elif can_be_cut:
            cut = booster.truncated(recipe.parameters["n_estimators"])
            share = len(cut.estimators_) / len(booster.estimators_)
            fitted = replace(whole.fitted, estimators=[cut])
            yield replace(whole, fitted=fitted, fit_seconds=whole.fit_seconds * share)
        else:
            yield _trial(recipe, dataset, split, seed)


def _trial(recipe: Recipe, dataset: Dataset, split: Split, seed: int) -> Trial:
    warm_up(estimator := build(recipe.model_name, recipe.parameters))
    needs = needs_of(recipe, estimator, dataset)
    prepare = _prepare_once if dataset.X.size <= _MOST_CELLS_TO_KEEP else _prepare
    encoder, X = prepare(dataset, split, needs, seed)
    X_train = X[split.slices["train"]]
    start = perf_counter()
    fitted = fit(recipe, dataset, split.train, X_train, seed)
    return Trial(fitted, X, encoder, perf_counter() - start)


def _prepare(
    dataset: Dataset, split: Split, needs: encoding.Needs, seed: int
) -> tuple[encoding.Encoder, Any]:
    encoder = encoding.fit_encoder(dataset, split, needs, seed)
    return encoder, encoder.transform(dataset.X[split.rows])


_prepare_once = lru_cache(maxsize=4)(_prepare)


def tune(recipe: Recipe, dataset: Dataset, rows: np.ndarray, seed: int) -> dict[str, Any]:
    """Choose among `recipe.tune` by cross-validation over `rows`. Ties go to the first listed."""
    if not recipe.tune:
        return {}
    metric = METRICS[recipe.tune_metric]
    choices = _tuning_choices(recipe)
    families: dict[str, dict[int, Recipe]] = defaultdict(dict)
    for index, candidate in enumerate(map(recipe.with_parameters, choices)):
        families[candidate.key_at_any_rounds][index] = candidate
    totals = np.zeros(len(choices))
    for split in make_folds(dataset, rows, recipe.tune_folds, True, seed):
        held_out = Split({"validate": split.parts["validate"]})
        for family in families.values():
            fits = trials(list(family.values()), dataset, split, seed)
            for index, trial in zip(family, fits, strict=True):
                narrowed = replace(trial, X=trial.X[split.slices["validate"]])
                answers = narrowed.answers(dataset, held_out, metric.needs_scores)
                totals[index] += np.nan_to_num(metric.compute(answers["validate"]))
    return choices[int(np.argmax(totals if metric.higher_is_better else -totals))]


def _tuning_choices(recipe: Recipe) -> list[dict[str, Any]]:
    return [
        dict(zip(recipe.tune, values, strict=True)) for values in product(*recipe.tune.values())
    ]


def forget_data() -> None:
    """Let go of the splits and prepared rows that this process has kept for reuse."""
    for memory in (make_splits, _prepare_once):
        memory.cache_clear()
    encoding.forget_data()


def _one_thread(recipe: Recipe) -> Any:
    """Cores are shared out by task, and threaded sums would vary with the number of workers."""
    return _thread_pools(recipe.model.load()).limit(limits=1)


@cache
def _thread_pools(_newly_imported: type) -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _recording_warnings() -> Iterator[list[str]]:
    """Yield a list that in the end holds the first line of each different warning."""
    lines: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        for about_code in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", about_code)
        yield lines
    first_lines = (str(each.message).strip().partition("\n")[0].rstrip(":") for each in caught)
    lines += dict.fromkeys(first_lines)
