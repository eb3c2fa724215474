"""A closer look at one fit, for the page: confusion, importances and the course of boosting."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from adaboost_bench.datasets import Dataset
from adaboost_bench.evaluation.splits import Split
from adaboost_bench.experiment.results import Diagnostics, HeavyRow, LossCurve
from adaboost_bench.metrics import Answers, label_f1, ranking_losses

if TYPE_CHECKING:
    from adaboost_bench.evaluation.fold import Trial

_MOST_FEATURES = 30
_MOST_ROWS = 20
_MOST_CURVE_POINTS = 50


def diagnose(
    dataset: Dataset,
    split: Split,
    trial: "Trial",
    answers: dict[str, Answers],
    weights: np.ndarray | None,
) -> Diagnostics:
    """`weights` are those that the training rows started with."""
    held_out = list(split.parts)[1]
    parts: dict[str, Any] = {"importances": _importances(trial)}
    if dataset.is_multilabel:
        parts["label_f1"] = dict(zip(dataset.classes, label_f1(answers[held_out]), strict=True))
    else:
        parts["confusion"] = _confusion(answers[held_out])
    if hasattr(trial.fitted.estimator, "loss_bounds_"):
        seen = {name: (trial.X[split.slices[name]], answers[name]) for name in ("train", held_out)}
        parts["curve"] = _curve(trial, seen, weights)
        parts["margins"] = {name: _margins(trial, *rows) for name, rows in seen.items()}
        parts["heaviest_rows"] = _heaviest_rows(dataset, split, trial, answers["train"])
    return Diagnostics(split=held_out, **parts)


def _confusion(answers: Answers) -> list[list[int]]:
    k = answers.n_classes
    cells = answers.truth.astype(int) * k + answers.predicted
    return np.bincount(cells, minlength=k * k).reshape(k, k).tolist()


def _importances(trial: "Trial") -> dict[str, float]:
    """A feature's importance is the sum over its one-hot columns, and the mean over labels."""
    each = [
        getattr(estimator, "feature_importances_", None) for estimator in trial.fitted.estimators
    ]
    if not (by_column := [values for values in each if values is not None]):
        return {}
    source, features = trial.encoder.source, trial.encoder.features
    credit = trial.encoder.components.credit(np.sum(by_column, axis=0))
    totals = np.bincount(source, credit, len(features))
    largest = np.argsort(-totals, kind="stable")[:_MOST_FEATURES]
    return {features[at].name: float(totals[at] / totals.sum()) for at in largest if totals[at] > 0}


def _curve(
    trial: "Trial", seen: dict[str, tuple[Any, Answers]], weights: np.ndarray | None
) -> LossCurve:
    booster = trial.fitted.estimator
    n_rounds = len(booster.estimators_)
    rounds = np.unique(np.linspace(1, n_rounds, _MOST_CURVE_POINTS).round().astype(int)).tolist()
    train, held_out = (_row_losses(trial, X, answers, set(rounds)) for X, answers in seen.values())
    return LossCurve(
        loss=booster.bounded_loss_,
        weighted=weights is not None,
        rounds=rounds,
        train=[float(np.average(losses, weights=weights)) for losses in train],
        held_out=[float(losses.mean()) for losses in held_out],
        bound=[float(booster.loss_bounds_[round_ - 1]) for round_ in rounds],
    )


def _row_losses(trial: "Trial", X: Any, answers: Answers, rounds: set[int]) -> Iterator[np.ndarray]:
    fitted, loss = trial.fitted, trial.fitted.estimator.bounded_loss_
    method = "staged_predict" if loss == "error" else "staged_decision_function"
    for round_, stage in enumerate(getattr(fitted.estimator, method)(X), start=1):
        if round_ not in rounds:
            continue
        if loss == "error":
            yield fitted.decode(stage) != answers.truth
        elif loss == "hamming_loss":
            yield ((fitted.align(stage) > 0) != answers.relevant).mean(axis=1)
        else:
            scores = fitted.align(stage)
            yield ranking_losses(
                Answers(answers.truth, answers.truth, answers.n_classes, None, scores)
            )


def _margins(trial: "Trial", X: Any, answers: Answers) -> list[float]:
    fitted, y = trial.fitted, answers.truth
    if not answers.is_multilabel:  # A class unseen in training has no margin.
        is_known = np.isin(y, fitted.known)
        X, y = X[is_known], np.searchsorted(fitted.known, y[is_known])
    if not len(y):
        return []
    return np.percentile(fitted.estimator.margins(X, y), np.arange(101)).tolist()


def _heaviest_rows(
    dataset: Dataset, split: Split, trial: "Trial", train: Answers
) -> list[HeavyRow]:
    def named(answer: np.ndarray) -> str:
        indices = np.flatnonzero(answer) if dataset.is_multilabel else [answer]
        return ", ".join(dataset.classes[index] for index in indices)

    weights = trial.fitted.estimator.row_weights_
    return [
        HeavyRow(
            line=int(dataset.lines[split.train[row]]),
            label=named(train.truth[row]),
            predicted=named(train.predicted[row]),
            weight=float(weights[row] * len(weights)),
        )
        for row in np.argsort(-weights, kind="stable")[:_MOST_ROWS]
    ]
