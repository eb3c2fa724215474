from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pytest
from numba import njit

from adaboost_bench.trees.jit.bundles import Bundle

POINT = np.dtype((np.record, [("x", "u2"), ("y", "f8")]))


@dataclass(frozen=True, eq=False)
class Things(Bundle):
    nothing: np.ndarray
    cube: np.ndarray
    points: np.ndarray


@njit
def copy_a_corner(things):
    things.points[1].y = things.cube[1, 2, 3] + things.cube[-1].sum() + things.nothing.size
    return things.cube.shape


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_a_kernel_reads_and_writes_the_very_arrays_whatever_their_types(dtype):
    cube = np.arange(24, dtype=dtype).reshape(2, 3, 4)
    things = Things(np.empty((0, 5)), cube, np.zeros(2, POINT))
    assert copy_a_corner(things) == (2, 3, 4)
    assert things.points["y"].tolist() == [0, 23 + sum(range(12, 24))]


def test_a_copy_points_to_its_own_arrays():
    things = Things(np.empty((0, 5)), np.ones((2, 3, 4)), np.zeros(2, POINT))
    twin = deepcopy(things)
    copy_a_corner(twin)
    assert (things.points["y"][1], twin.points["y"][1]) == (0, 13)


def test_an_array_with_gaps_is_refused():
    with pytest.raises(ValueError, match="contiguous"):
        Things(np.empty(0), np.zeros((2, 3, 8))[:, :, ::2], np.zeros(2, POINT))
