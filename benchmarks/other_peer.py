"""Time daal4py, mlpack or SAMME.R, in the Python that has them. Prints seconds and accuracy.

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


def with_samme_r(X: np.ndarray, y: np.ndarray, depth: int, rounds: int) -> object:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=depth)
    booster = AdaBoostClassifier(tree, n_estimators=rounds, algorithm="SAMME.R", random_state=0)
    return booster.fit(X, y).predict


if __name__ == "__main__":
    library, path, depth, rounds = sys.argv[1:]
    peers = {"daal4py": with_daal4py, "mlpack": with_mlpack, "samme_r": with_samme_r}
    fit, data = peers[library], dict(np.load(path))
    fit(data["X"], data["y"], int(depth), 1)
    start = perf_counter()
    predict = fit(data["X"], data["y"], int(depth), int(rounds))
    print(perf_counter() - start, (predict(data["X_test"]) == data["y_test"]).mean())
