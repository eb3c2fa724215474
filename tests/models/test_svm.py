import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import make_classification

from adaboost_bench.models.svm import MatrixSVC as SVC


@pytest.mark.parametrize("n_classes", [2, 3, 6])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("parameters", [{}, {"gamma": 50.0}, {"kernel": "poly"}])
def test_it_answers_as_libsvm_does(n_classes, form, parameters, monkeypatch):
    monkeypatch.setattr("adaboost_bench.models.svm._KERNEL_CELLS", 20_000)
    X, y = make_classification(500, 8, n_informative=5, n_classes=n_classes, random_state=0)
    X, weights = form(X * (X > 0)), np.random.default_rng(0).random(250) + 0.1
    ours, theirs = (kind(**parameters).fit(X[:250], y[:250], weights) for kind in (SVC, svm.SVC))
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_rows_on_the_boundary_get_libsvms_answer(offset):
    X, y = np.array([[-1.0, 0], [1, 0]]) + offset, [0, 1]
    boundary = np.column_stack([np.zeros(50), np.linspace(-3, 3, 50)]) + offset
    ours, theirs = SVC().fit(X, y), svm.SVC().fit(X, y)
    np.testing.assert_array_equal(ours.predict(boundary), theirs.predict(boundary))
