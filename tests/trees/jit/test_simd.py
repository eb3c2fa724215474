import numpy as np
import pytest
from numba import njit

from adaboost_bench.trees.jit import simd
from adaboost_bench.trees.jit.simd import LANES, WIDE


def every_operation(row, out):
    """Write the result of each operation to its own row of `out`."""
    lanes, other = simd.load(row, 1), simd.load(row, 5)
    wide, other_wide = simd.load_wide(row, 0), simd.load_wide(row, 9)
    pair = simd.load_pair(row, 3)
    simd.prefetch(row, 0)
    simd.store(out[0], 0, (lanes + other) * lanes / (other - simd.broadcast(0.25)))
    simd.store(out[1], 0, (wide + other_wide) * wide / (other_wide - simd.broadcast_wide(0.25)))
    simd.store(out[2], 1, simd.root(abs(lanes)))
    simd.store(out[3], 0, simd.running_total(lanes))
    simd.store(out[3], LANES, simd.last_lane(lanes))
    simd.store(out[4], 0, simd.even_lanes(wide))
    simd.store(out[4], LANES, simd.odd_lanes(wide))
    simd.store(out[5], 0, simd.larger(simd.only_if(wide, wide), other_wide))
    simd.store(out[6], 0, simd.smaller(wide, other_wide))
    simd.store(out[7], 0, simd.only_if(wide, other_wide))
    simd.store(out[8], 0, abs(pair) + simd.pair_of(1.0, 2.0))
    out[8, 2], out[8, 3] = simd.unpair(pair)
    out[8, 4], out[8, 5] = simd.total(lanes), simd.largest(wide)


@pytest.fixture(scope="module")
def compiled():
    return njit(every_operation)


@pytest.mark.parametrize("seed", range(5))
def test_vector_instructions_do_what_their_python_bodies_say(compiled, seed):
    row = np.random.default_rng(seed).integers(-9, 9, 17) / 2  # Halves add up exactly.
    actual, expected = np.zeros((2, 9, WIDE))
    compiled(row, actual)
    every_operation(row, expected)
    np.testing.assert_array_equal(actual, expected)
