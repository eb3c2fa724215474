"""Nominal columns for our estimators inside scikit-learn's bagging, which hands on only arrays."""

from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags


@cache
def _dtype(n_values: int) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(range(n_values))


class FromCodes(ClassifierMixin, BaseEstimator):
    """n_values : for each column of codes, by position, how many values it has."""

    def __init__(self, estimator: Any, n_values: dict[int, int]) -> None:
        self.estimator, self.n_values = estimator, n_values

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.estimator_ = clone(self.estimator).fit(self._frame(X), y, sample_weight)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.estimator_.predict(self._frame(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(self._frame(X))

    def _frame(self, X: Any) -> pd.DataFrame:
        columns = dict(enumerate(np.asarray(X, float).T))
        for at, count in self.n_values.items():
            codes = np.nan_to_num(columns[at], nan=-1).astype(int)
            columns[at] = pd.Categorical.from_codes(codes, dtype=_dtype(count), validate=False)
        return pd.DataFrame(columns, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
