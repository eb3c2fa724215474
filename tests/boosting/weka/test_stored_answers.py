"""One tree and ten boosted trees against Weka 3.6.14, on tables that need no download."""

import json

import pytest

from adaboost_bench import C45, AdaBoostM1
from tests.boosting.weka.answers import ANSWERS, TABLES, train_and_test


@pytest.mark.parametrize("name", TABLES)
def test_trees_equal_wekas(name):
    weka = json.loads(ANSWERS.read_text("utf-8"))[name]
    train, test = train_and_test(name)
    X, y = train.drop(columns="y"), train.y

    def predictions(model):
        return "".join(map(str, model.predict(test.drop(columns="y"))))

    tree = C45().fit(X, y)
    assert (tree.get_n_leaves(), tree.node_count_) == (weka["leaves"], weka["size"])
    assert predictions(tree) == weka["predictions"]

    booster = AdaBoostM1("c45", n_estimators=10).fit(X, y)
    assert [tree.node_count_ for tree in booster.estimators_] == weka["tree_sizes"]
    assert booster.estimator_weights_ == pytest.approx(weka["vote_weights"], abs=1e-9)
    assert predictions(booster) == weka["boosted_predictions"]
