import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from adaboost_bench.trees.sorting import sort_each

CLOSE = [1.0, 1.0 + 2.0**-52, 1.0 + 2.0**-51, -1.0, -1.0 - 2.0**-52, 0.0, -0.0, 5e-324, np.nan]
numbers = st.floats(allow_infinity=False) | st.sampled_from([*CLOSE, np.finfo(float).max])


@given(st.lists(numbers, min_size=1, max_size=60))
def test_the_order_is_numpys_even_for_values_that_differ_in_their_last_bits(values):
    lists = np.array([values, values[::-1]])
    order, ascending = sort_each(lists)
    np.testing.assert_array_equal(ascending, np.sort(lists))
    np.testing.assert_array_equal(np.take_along_axis(lists, order, 1), ascending)
    np.testing.assert_array_equal(np.sort(order), [range(len(values))] * 2)
