import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import mutual_info_score

from adaboost_bench.preprocessing.selection import mutual_information


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_it_equals_scikit_learns_one_pair_at_a_time(seed, is_sparse, is_multilabel):
    random = np.random.default_rng(seed)
    X = random.choice([0.0, 1, 3], (30, 4)) * [1, 1, 1, 0]
    y = (
        (random.random((30, 3)) < [0, 0.3, 0.5]) * 1
        if is_multilabel
        else random.choice([0, 2, 3], 30)
    )
    expected = [
        sum(mutual_info_score(column, target) for target in y.reshape(30, -1).T)
        for column in (X != 0 if is_sparse else X).T.astype(int)
    ]
    found = mutual_information(sparse.csr_array(X) if is_sparse else X, y, np.ones(4, bool), 0)
    np.testing.assert_allclose(found, expected, atol=1e-12)
