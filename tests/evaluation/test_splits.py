import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from adaboost_bench.config.schema import Evaluation
from adaboost_bench.errors import InputError
from adaboost_bench.evaluation.splits import SplitRule, make_splits
from tests.experiment.helpers import make_dataset


def splits_of(y, repeat=1, groups=None, test_rows=None, **evaluation):
    dataset = make_dataset(np.zeros((len(y), 1)), y, groups=groups, test_rows=test_rows)
    return make_splits(dataset, SplitRule.of(Evaluation(**evaluation), dataset, repeat))


@pytest.mark.parametrize("stratify_test", [False, True])
@pytest.mark.parametrize("splitter", [KFold, StratifiedKFold])
def test_splits_are_those_of_a_plain_script(stratify_test, splitter):
    y = np.random.default_rng(0).integers(3, size=203)
    strata = y if stratify_test else None
    rest, test = train_test_split(np.arange(203), test_size=0.2, random_state=42, stratify=strata)
    expected = splitter(5, shuffle=True, random_state=420).split(rest, y[rest])
    options = {"stratify_test": stratify_test, "stratify_folds": splitter is StratifiedKFold}
    for split, (train, validate) in zip(
        splits_of(y, fold_seed=420, **options), expected, strict=True
    ):
        assert [part.tolist() for part in split.parts.values()] == [
            rest[train].tolist(),
            rest[validate].tolist(),
            test.tolist(),
        ]


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.sampled_from([0, 2, 5]))
def test_parts_cover_all_rows_once_and_never_divide_a_group(seed, multilabel, stratify, folds):
    random = np.random.default_rng(seed)
    y = random.random((60, 4)) < 0.2 if multilabel else random.geometric(0.3, 60) - 1
    groups = random.integers(30, size=60)
    options = {"stratify_test": stratify, "stratify_folds": stratify, "seed": seed}
    splits = splits_of(y.astype(int), groups=groups, folds=folds, **options)
    for split in splits:
        assert sorted(split.rows) == list(range(60))
        assert all(len(part) for part in split.parts.values())
        assert sum(len(set(groups[part])) for part in split.parts.values()) == len(set(groups))
    if folds:
        held_out = [splits[0].parts["test"], *(split.parts["validate"] for split in splits)]
        assert sorted(np.concatenate(held_out)) == list(range(60))


def test_a_rare_label_is_spread_over_the_folds():
    y = (np.random.default_rng(0).random((200, 3)) < 0.5).astype(int)
    y[:, 0] = np.arange(200) < 10
    assert [y[split.parts["validate"], 0].sum() for split in splits_of(y, test_size=0)] == [2] * 5


def test_the_standard_test_set_is_used_unless_a_size_is_given():
    y, standard = np.arange(50) % 2, np.arange(7)
    assert splits_of(y, test_rows=standard)[0].parts["test"].tolist() == standard.tolist()
    assert len(splits_of(y, test_rows=standard, test_size=0.5)[0].parts["test"]) == 25
    assert list(splits_of(y, test_rows=standard, test_size=0)[0].parts) == ["train", "validate"]


def test_repeats_differ_from_each_other_and_from_the_next_seed():
    y = np.arange(100) % 2
    cases = [(1, 1), (1, 2), (2, 1), (2, 2)]
    tests = {tuple(splits_of(y, repeat, seed=seed)[0].parts["test"]) for seed, repeat in cases}
    assert len(tests) == 4


def test_too_few_rows_or_groups_are_refused():
    with pytest.raises(InputError, match="3 groups of rows cannot make 5 folds"):
        splits_of(np.arange(40) % 2, groups=np.arange(40) // 10)
    with pytest.raises(InputError, match="leaves none of 4 rows"):
        splits_of(np.arange(4) % 2, test_size=0.9)
