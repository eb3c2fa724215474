import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from adaboost_bench.report.analysis import significance


@given(st.integers(0, 1000), st.integers(2, 30))
def test_with_no_overlap_it_is_the_plain_t_test(seed, n_splits):
    gaps = np.random.default_rng(seed).normal(0.01, 0.02, n_splits)
    ours, plain = significance.corrected_t_test(gaps, 0), stats.ttest_1samp(gaps, 0)
    assert (ours.p, ours.low, ours.high) == pytest.approx(
        (plain.pvalue, *plain.confidence_interval())
    )


def test_five_folds_shrink_t_by_half_again():
    gaps = np.array([0.01, 0.03, 0.02, 0.0, 0.04])
    # (1/5 + 1/4) / (1/5) = 1.5 ** 2
    t = stats.ttest_1samp(gaps, 0).statistic / 1.5
    assert significance.corrected_t_test(gaps, 1 / 4).p == pytest.approx(2 * stats.t.sf(t, 4))


def test_identical_scores_are_no_evidence():
    assert significance.corrected_t_test(np.zeros(5), 0.25).p == 1


@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0.001, 0.9))
def test_holm_rejects_what_the_step_down_procedure_rejects(p_values, alpha):
    rejected = []
    for step, p in enumerate(sorted(p_values)):
        if p * (len(p_values) - step) > alpha:
            break
        rejected.append(p)
    p_values = np.array(p_values)
    assert sorted(p_values[significance.holm(p_values) <= alpha]) == rejected


def test_critical_difference_is_that_of_demsar():
    # His worked example: four models on 14 data sets.
    assert significance.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


@pytest.mark.parametrize(("row", "p"), [([3, 2, 1], stats.chi2.sf(12, 2)), ([1, 1, 1], 1)])
def test_six_data_sets_that_agree(row, p):
    assert significance.friedman(significance.ranks(pd.DataFrame([row] * 6))) == pytest.approx(p)


@pytest.mark.parametrize(
    ("record", "wins", "n"), [((6, 0, 0), 6, 6), ((6, 20, 0), 16, 26), ((1, 5, 6), 3, 11)]
)
def test_the_sign_test_splits_ties_and_drops_an_odd_one(record, wins, n):
    assert significance.sign_test(*record) == pytest.approx(stats.binomtest(wins, n).pvalue)


@given(st.integers(0, 1000), st.integers(2, 60))
def test_wilcoxon_is_scipys(seed, n_datasets):
    gaps = np.random.default_rng(seed).normal(0.01, 0.02, n_datasets)
    assert significance.wilcoxon(gaps) == pytest.approx(stats.wilcoxon(gaps).pvalue)


@given(st.lists(st.integers(-3, 4), min_size=2, max_size=7).filter(any))
def test_wilcoxon_is_scipys_with_zeros_and_equal_differences(gaps):
    expected = stats.wilcoxon(gaps, zero_method="zsplit").pvalue
    assert significance.wilcoxon(np.array(gaps)) == pytest.approx(expected)


@pytest.mark.parametrize("gaps", [[0] * 3, [0] * 30, [1] * 6 + [0] * 20])
def test_wilcoxon_counts_ties_as_evidence_of_no_difference(gaps):
    assert significance.wilcoxon(np.array(gaps)) > 0.05


def test_cliques_are_the_longest_runs_within_the_gap():
    assert significance.cliques([1, 1.5, 2, 2.4, 5], 1) == [(0, 2), (1, 3)]
