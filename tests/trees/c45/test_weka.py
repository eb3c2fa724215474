"""One tree and ten boosted trees against results recorded from Weka 3.9.7."""

import json

import numpy as np
import pytest

from adaboost_bench.datasets import DatasetSpec, load_dataset
from adaboost_bench.trees.c45 import C45Learner

NAMES = (  # noqa: SIM905
    "anneal audiology autos breast-cancer breast-w colic credit-a credit-g diabetes glass heart-c "
    "hepatitis hypothyroid ionosphere iris kr-vs-kp labor letter lymph pendigits segment sick "
    "sonar soybean splice vehicle vote"
).split()


def boost(learner, X, classes):
    weights, trees, votes = np.ones(len(X)), [], []
    for _ in range(10):
        tree = learner.fit(weights)
        wrong = tree.predict(X) != classes
        error = weights[wrong].sum() / weights.sum()
        if not 1e-6 <= error <= 0.5 - 1e-6:
            break
        trees.append(tree)
        votes.append(np.log((1 - error) / error))
        weights[wrong] *= (1 - error) / error
        weights *= len(X) / weights.sum()
    return trees, votes


@pytest.mark.parametrize("name", NAMES)
def test_trees_equal_wekas(name, real_data):
    weka = json.loads(real_data(f"../oracles/weka/{name}.json").read_text())
    path = real_data(f"{'papers' if name == 'credit-g' else 'uci'}/{name}.arff")
    data = load_dataset(DatasetSpec(path=path, keep=["Instance_name"] if name == "splice" else []))
    n_values = np.array([len(feature.values) for feature in data.features])
    is_train = np.arange(len(data.y)) % 5 < 3
    X, classes, X_test = data.X[is_train], data.y[is_train], data.X[~is_train]
    learner = C45Learner(X, n_values, classes, len(data.classes))

    tree = learner.fit(np.ones(len(X)))
    assert (tree.n_leaves, tree.node_count) == (weka["j48"]["leaves"], weka["j48"]["size"])
    assert tree.predict(X_test).tolist() == weka["j48"]["predictions"]

    trees, votes = boost(learner, X, classes)
    expected = weka["adaboost_m1_j48"]
    assert [tree.node_count for tree in trees] == expected["tree_sizes"]
    assert votes == pytest.approx(expected["vote_weights"], abs=1e-9)
    scores = np.zeros((len(X_test), len(data.classes)))
    for tree, vote in zip(trees, votes, strict=True):
        scores[np.arange(len(X_test)), tree.predict(X_test)] += vote
    assert scores.argmax(axis=1).tolist() == expected["predictions"]
