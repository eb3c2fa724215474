"""The vectorisable logarithm against the C library's."""

import numpy as np
from numba import njit

from adaboost_bench.trees.c45.weights import x_log2_x


@njit
def each_x_log2_x(values):
    return [x_log2_x(value) for value in values]


def test_x_log2_x_has_fourteen_digits():
    x = np.concatenate([np.geomspace(1e-6, 1e12, 5000), np.linspace(0.5, 2, 5000)])
    np.testing.assert_allclose(each_x_log2_x(x), x * np.log2(x), rtol=1e-14)


def test_x_log2_x_is_zero_below_the_tolerance():
    assert each_x_log2_x(np.array([-1e-13, 0, 1e-300, 9.9e-7])) == [0, 0, 0, 0]
