import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from adaboost_bench.trees.sorting import sort_each

CLOSE = [1.0, 1.0 + 2.0**-52, 1.0 + 2.0**-51, -1.0, -1.0 - 2.0**-52, 0.0, -0.0, 5e-324, np.nan]
numbers = st.floats(allow_infinity=False) | st.sampled_from([*CLOSE, -np.nan, np.finfo(float).max])
mostly_distinct = st.lists(numbers, max_size=60)
mostly_repeated = st.lists(numbers, min_size=1, max_size=12).flatmap(
    lambda few: st.lists(st.sampled_from(few), max_size=80)
)


@given(st.lists(mostly_distinct | mostly_repeated, min_size=1, max_size=4))
def test_the_order_is_numpys_even_for_values_that_differ_in_their_last_bits(lists):
    starts = np.cumsum([0, *map(len, lists)])
    results = sort_each(np.concatenate(lists), starts)
    orders, ascendings = (np.split(result, starts[1:-1]) for result in results)
    for values, order, ascending in zip(lists, orders, ascendings, strict=True):
        np.testing.assert_array_equal(ascending, np.sort(values))
        np.testing.assert_array_equal(np.array(values)[order], ascending)
        assert sorted(order) == list(range(len(values)))
