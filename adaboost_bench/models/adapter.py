"""A fitted model of any library, answering in the data's own classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from adaboost_bench.errors import InputError
from adaboost_bench.models.decision import Decision

# Stands for the score of a class or label that the training rows leave in no doubt.
_CERTAIN = 1e9


@dataclass(frozen=True, eq=False)
class Fitted:
    """One estimator, or for `per_label` one for each label.

    estimators : under `per_label`, a label that never varied has its 0 or 1 instead.
    known : the data's class for each class code that the estimator was given.
    decision : how probabilities become answers, if not as the estimator has it.
    """

    estimators: list[Any]
    known: np.ndarray
    n_classes: int
    is_multilabel: bool
    per_label: bool
    decision: Decision | None = None

    @property
    def estimator(self) -> Any:
        """The one estimator that answers for all classes or labels, if there is one."""
        return None if self.per_label else self.estimators[0]

    def predict(self, X: Any) -> np.ndarray:
        if self.decision:
            return self.decision.apply(self.probabilities(X))
        if not self.per_label:
            return self.decode(self.estimator.predict(X))
        return np.column_stack(
            [
                np.full(X.shape[0], each) if isinstance(each, int) else each.predict(X)
                for each in self.estimators
            ]
        )

    def decode(self, predicted: Any) -> np.ndarray:
        predicted = np.asarray(predicted)
        return predicted if self.is_multilabel else self.known[predicted.astype(int)]

    def offers(self, method: str) -> bool:
        return all(isinstance(each, int) or hasattr(each, method) for each in self.estimators)

    def probabilities(self, X: Any) -> np.ndarray:
        """(n_rows, n_classes). A class that training lacked has 0."""
        if self.per_label:
            return np.column_stack([_label_probabilities(each, X) for each in self.estimators])
        found = self.estimator.predict_proba(X)
        aligned = self.align(found.astype(float), are_probabilities=True)
        if self.is_multilabel or found.dtype == float:
            return aligned
        return aligned / aligned.sum(axis=1, keepdims=True)  # Single precision misses 1.

    def scores(self, X: Any, *, probabilities: bool = False) -> np.ndarray:
        """(n_rows, n_classes), higher for likelier.

        Probabilities round to ties at 0 and 1, so they rank two classes or a label worse than
        decisions do. They are used for more classes, or when asked for.
        """
        if self.per_label:
            return np.column_stack([_label_scores(each, X) for each in self.estimators])
        prefers_probabilities = not self.is_multilabel and (probabilities or len(self.known) > 2)
        method = _scoring_method(self.estimator, prefers_probabilities)
        return self.align(getattr(self.estimator, method)(X), method == "predict_proba")

    def align(self, scores: np.ndarray, are_probabilities: bool = False) -> np.ndarray:
        if self.is_multilabel:
            return scores
        aligned = np.full((len(scores), self.n_classes), 0.0 if are_probabilities else -_CERTAIN)
        columns = self.known[np.asarray(self.estimator.classes_, dtype=int)]
        aligned[:, columns] = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return aligned


def _scoring_method(estimator: Any, prefers_probabilities: bool) -> str:
    methods = ["decision_function", "predict_proba"][:: -1 if prefers_probabilities else 1]
    for method in methods:
        if hasattr(estimator, method):
            return method
    raise InputError(f"{type(estimator).__name__} gives no scores, which a ranking metric needs")


def _label_scores(estimator: Any, X: Any) -> np.ndarray:
    if isinstance(estimator, int):
        return np.full(X.shape[0], _CERTAIN if estimator else -_CERTAIN)
    scores = getattr(estimator, _scoring_method(estimator, False))(X)
    return scores if scores.ndim == 1 else scores[:, -1]


def _label_probabilities(estimator: Any, X: Any) -> np.ndarray:
    if isinstance(estimator, int):
        return np.full(X.shape[0], float(estimator))
    return estimator.predict_proba(X)[:, -1].astype(float)
