"""Time daal4py's or mlpack's AdaBoost, in the Python that has them. Prints seconds and accuracy.

Arguments: LIBRARY DATA.npz DEPTH ROUNDS
"""

import sys
from time import perf_counter

import numpy as np


def with_daal4py(X: np.ndarray, y: np.ndarray, depth: int, rounds: int) -> object:
    from daal4py.sklearn.ensemble import AdaBoostClassifier

    return (
        AdaBoostClassifier(
            max_tree_depth=depth, max_iterations=rounds, accuracy_threshold=0.0, n_jobs=1
        )
        .fit(X, y)
        .predict
    )


def with_mlpack(X: np.ndarray, y: np.ndarray, depth: int, rounds: int) -> object:
    import mlpack

    model = mlpack.Adaboost(iterations=rounds, tolerance=1e-300, weak_learner="decision_stump")
    X, y = X.copy(), y.copy()
    return model.fit(labels=y, training=X).predict


if __name__ == "__main__":
    library, path, depth, rounds = sys.argv[1:]
    fit, data = {"daal4py": with_daal4py, "mlpack": with_mlpack}[library], dict(np.load(path))
    fit(data["X"], data["y"], int(depth), 1)
    start = perf_counter()
    predict = fit(data["X"], data["y"], int(depth), int(rounds))
    print(perf_counter() - start, (predict(data["X_test"]) == data["y_test"]).mean())
