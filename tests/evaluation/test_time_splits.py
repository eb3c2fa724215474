from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from adaboost_bench.config.schema import Evaluation
from adaboost_bench.errors import InputError
from adaboost_bench.evaluation.splits import SplitRule, make_folds, make_splits
from tests.experiment.helpers import make_dataset


def timed(order, y=None, **fields):
    y = np.arange(len(order)) % 2 if y is None else y
    return make_dataset(np.zeros((len(order), 1)), y, order=np.asarray(order), **fields)


def splits_of(dataset, repeat=1, **evaluation):
    return make_splits(dataset, SplitRule.of(Evaluation(**evaluation), dataset, repeat))


def test_folds_are_those_of_scikit_learn():
    expected = TimeSeriesSplit(5).split(range(120))
    for split, (train, validate) in zip(splits_of(timed(range(150))), expected, strict=True):
        parts = [part.tolist() for part in split.parts.values()]
        assert parts == [train.tolist(), validate.tolist(), list(range(120, 150))]


@given(st.integers(0, 10**6), st.sampled_from([3, 8, 1000]), st.sampled_from([0, 150, 2000]))
def test_no_split_trains_on_its_future_or_divides_a_group(seed, n_times, n_groups):
    random = np.random.default_rng(seed)
    groups = random.integers(n_groups, size=900) if n_groups else None
    dataset = timed(random.integers(n_times, size=900), groups=groups)
    outer = splits_of(dataset, repeat=1 + seed % 3)
    inner = make_folds(dataset, outer[-1].train, 3, True, seed) if n_times > 3 else []
    assert len(outer) == 5
    for split in outer + inner:
        parts = list(split.parts.values())
        for earlier, later in pairwise(parts):
            assert dataset.order[earlier].max() < dataset.order[later].min()
        if n_groups:
            assert sum(len(set(groups[part])) for part in parts) == len(set(groups[split.rows]))
    validated = np.concatenate([split.parts["validate"] for split in outer])
    assert len(set(validated)) == len(validated)


def test_the_first_fold_has_two_classes_to_learn_from():
    y = (np.arange(100) > 30) & (np.arange(100) % 2 == 0)
    assert y[splits_of(timed(range(100), y.astype(int)))[0].train].any()


def test_a_given_test_set_is_kept():
    split = splits_of(timed(range(50), test_rows=np.arange(7)))[0]
    assert split.parts["test"].tolist() == list(range(7)) and split.train.min() == 7


def test_inner_folds_of_a_single_period_are_shuffled():
    folds = make_folds(timed(np.arange(60) // 30), np.arange(30), 3, True, 0)
    assert [len(fold.train) for fold in folds] == [20] * 3


@pytest.mark.parametrize(
    ("dataset", "cause"),
    [
        (timed(np.arange(40) // 20), "same time"),
        (timed(range(6)), "too few rows"),
        (timed(range(40), groups=np.zeros(40, int)), "too few groups"),
    ],
)
def test_what_cannot_be_split_by_time_is_refused(dataset, cause):
    with pytest.raises(InputError, match=cause):
        splits_of(dataset)
