"""Split a booster's scores among the features, as exact Shapley values."""

from typing import Any

import numpy as np

from adaboost_bench.trees.binary.shapley import shapley_values


def contributions(model: Any, X: Any) -> np.ndarray:
    """What each feature adds to `model.decision_function(X)`, and last the base value.

    Returns (n_rows, n_features + 1) for two classes, and otherwise a third axis for the classes or
    labels. The base value is the mean score of the training rows, each counted once.
    """
    matrix, forest, name = model._read_features(X), model._forest, type(model).__name__
    if forest is None:
        raise ValueError(
            f'Contributions need a sum of "cart" or "hamming" trees, and this {name} has C4.5 '
            "trees or another library's models. Fit it with one of those two, or use AutoBoost."
        )
    if forest.covers is None:
        raise ValueError(
            "This model was saved by a version that did not record how many training rows reach "
            "each node, which contributions need. Train it again."
        )
    n_rounds, n_outputs = len(model._history.votes), model._schema.classes.size

    def scores_of(votes: np.ndarray) -> np.ndarray:
        return model._flattened(model._decision(votes, n_rounds))

    # Scores are a linear function of the votes plus an offset, which belongs in the base value.
    values = shapley_values(forest, matrix, model._tree_weights, n_outputs)
    offset = scores_of(np.zeros((1, n_outputs)))[0]
    parts = scores_of(values.reshape(-1, n_outputs)).reshape(*values.shape[:2], *offset.shape)
    parts[:, :-1] -= offset
    scores = scores_of(model._votes(matrix))
    if not np.allclose(parts.sum(axis=1), scores, 1e-6, 1e-9 * np.abs(parts).max()):
        raise ValueError(f"The scores of {name} are not a sum over its trees, so cannot be split.")
    return parts


def shared_out(values: np.ndarray, credit: Any) -> np.ndarray:
    """Pass on (n_rows, n_columns, ...) contributions by sparse (n_owners, n_columns) shares.

    Returns (n_rows, n_owners, n_outputs).
    """
    shared = credit @ values.swapaxes(0, 1).reshape(values.shape[1], -1)
    return shared.reshape(len(shared), len(values), -1).swapaxes(0, 1)
