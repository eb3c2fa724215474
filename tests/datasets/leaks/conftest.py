import numpy as np
import pytest

from tests.datasets.helpers import load


@pytest.fixture(params=[0, 1])
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def read(write):
    """Load a DataFrame from a CSV file, with `y` as its target."""
    return lambda frame, **keys: load(write(frame.to_csv(index=False)), target="y", **keys)
