import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from adaboost_bench.trees.leafwise.binning import count_bins, find_edges, to_bins


@given(arrays(float, st.tuples(st.just(2), st.integers(1, 300))), st.sampled_from([4, 32, 256]))
def test_a_bin_is_the_number_of_edges_below_the_value(columns, n_bins):
    with np.errstate(invalid="ignore"):
        edges = find_edges(columns, n_bins)
    bins = to_bins(columns, edges)
    np.testing.assert_array_equal(bins, (columns[:, :, None] > edges[:, None]).sum(axis=2))
    assert (bins.max(axis=1) < count_bins(edges)).all() and count_bins(edges).max() <= n_bins


def test_few_values_get_a_bin_each_and_missing_ones_the_first():
    columns = np.array([[7.0, np.nan, -1.0, 7.0, 7.0, 7.0, 1e300]])
    assert to_bins(columns, find_edges(columns)).tolist() == [[2, 0, 1, 2, 2, 2, 3]]


def test_many_values_fill_the_bins_evenly_even_beside_a_very_common_one():
    rest = np.random.default_rng(0).exponential(size=3000)
    columns = np.append(np.zeros(3000), rest)[None]
    sizes = np.bincount(to_bins(columns, find_edges(columns, 32))[0])
    assert sizes.tolist() == [0, 3000] + [100] * 30
