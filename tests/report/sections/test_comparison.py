import numpy as np
import pytest
from scipy import stats

from adaboost_bench.report.render.markdown import to_markdown
from adaboost_bench.report.store.contents import result_files
from adaboost_bench.report.wording import key_in_words
from tests.report.made_up import fits, report_of

KEY = "preprocess.top_features"
WOBBLE = np.array([-0.002, 0.001, 0, 0.002, -0.001])
# How far "new" is ahead of "old" on ten data sets: no effect at 1, and a clear one at 2.
LEADS = {
    1: np.array([1, -2, 3, -4, 5, -6, 7, -8, 9, -10]) / 1000,
    2: np.array([-1, 20, 30, 40, 50, 60, 70, 80, 90, 100]) / 1000,
}


def study(**keys):
    groups = [
        fits(model, mean + wobble, dataset=f"set{index}", setting={KEY: value})
        for index in range(10)
        for value, leads in LEADS.items()
        for model, mean, wobble in (
            ("new", 0.8 + leads[index], WOBBLE),
            ("old", 0.8, -WOBBLE),
            ("weak", 0.5 + index / 60, WOBBLE[::-1]),
        )
    ]
    return report_of(*groups, sweep={KEY: list(LEADS)}, **keys)


def test_each_setting_has_its_own_record_and_tests():
    pairs = study().across_datasets
    assert ",".join(pairs) == f"model,other,metric,wins,ties,losses,p,p_adjusted,{KEY}"
    assert len(pairs) == 6
    rows = pairs[pairs["other"] == "old"]
    assert rows[["wins", "ties", "losses"]].to_numpy().tolist() == [[5, 0, 5], [9, 0, 1]]
    assert list(rows["p"]) == pytest.approx([stats.wilcoxon(d).pvalue for d in LEADS.values()])
    # Holm within a setting: the other two pairs have the least possible p, times 3.
    assert list(rows["p_adjusted"]) == pytest.approx([rows["p"].iloc[0], 3 * 2 / 2**10])


def test_the_verdict_finds_the_effect_where_it_is():
    without, with_effect = study().verdict.splitlines()
    assert "new does not differ significantly from old (5 wins, 0 ties, 5 losses" in without
    assert "with number of features 2, new has the best mean rank in accuracy (1.10)" in with_effect
    assert "new is significantly better than old (9 wins, 0 ties, 1 loss" in with_effect
    assert "weak ranks significantly below the best model" in with_effect


def test_the_table_has_sets_down_and_models_across():
    text = to_markdown(study().standing_tables[1:])
    for line in (
        "**Accuracy on 10 data sets with number of features 2**",
        "| Data set | new | old | weak |",
        "| set0 | 0.799 ± 0.002 | **0.800** ± 0.002 | • 0.500 ± 0.002 |",
        "| set9 | **0.900** ± 0.002 | • 0.800 ± 0.002 | • 0.650 ± 0.002 |",
        "| Mean rank | **1.10** | 1.90 | 3.00 |",
        "| Wins/ties/losses |  | 9/0/1 | 10/0/0 |",
    ):
        assert line in text


def test_the_table_names_the_data_sets_that_allow_no_test():
    groups = [
        fits(model, (mean + wobble)[:n_splits], dataset=name)
        for name, n_splits in (("folded", 5), ("single", 1))
        for model, mean, wobble in (("new", 0.9, WOBBLE), ("old", 0.5, -WOBBLE))
    ]
    assert "not possible on single." in to_markdown(report_of(*groups).standing_tables)
    assert "not possible" not in to_markdown(study().standing_tables)


def test_a_lower_loss_wins():
    report = study(metric="error")
    assert "| set9 | 0.900 ± 0.002 | ◦ 0.800 ± 0.002 | **◦ 0.650** ± 0.002 |" in repr(report)
    assert "new is significantly worse than old (1 win, 0 ties, 9 losses" in report.verdict


def test_six_wins_among_twenty_ties_are_within_noise():
    # 0.1 + 0.2 is not 0.3 in floating point, but it is a tie.
    groups = [
        fits(model, [score], dataset=str(index))
        for index in range(26)
        for model, score in (("new", 0.9 if index < 6 else 0.1 + 0.2), ("old", 0.3))
    ]
    verdict = report_of(*groups).verdict
    assert f"not significant (sign test, p = {stats.binomtest(16, 26).pvalue:.3f})" in verdict
    assert "does not differ significantly from old (6 wins, 20 ties, 0 losses" in verdict


def test_a_failure_costs_only_the_pairs_that_it_is_in():
    groups = [
        fits(model, [score], dataset=name, failure="no" if (model, name) == ("c", "z") else None)
        for name in "xyz"
        for model, score in zip("abc", (0.9, 0.8, 0.7), strict=True)
    ]
    report = report_of(*groups)
    assert list(report.across_datasets["wins"]) == [3, 2, 2]
    assert "| z | **0.900** | 0.800 | failed |" in repr(report)


def test_it_is_written_in_three_formats_and_shown_on_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr("adaboost_bench.report.render.canvas.render", lambda *_: {"png": b""})
    files = result_files(study(), tmp_path)
    assert files["comparison.csv"].count(b"\n") == 7
    for name in ("comparison.md", "comparison.tex", "report.html"):
        assert files[name].count(b"Wins/ties/losses") == 2
        assert KEY.encode() not in files[name]
    assert {"ranks-1.png", "ranks-2.png", "rank-curves.png"} <= set(files)


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("preprocess.label_noise", "label noise"),
        ("models.*.max_depth", "maximum depth"),
        ("models.svm.preprocess.scale", "scale of svm"),
        ("models.bag.estimator.max_depth", "estimator maximum depth of bag"),
        ("algorithm.learning_rate", "learning rate of the algorithm"),
        ("baselines.0.C", "C of baseline 1"),
    ],
)
def test_a_swept_key_is_named_in_words(key, words):
    assert key_in_words(key) == words


@pytest.mark.parametrize("n_datasets", range(5, 11))
@pytest.mark.parametrize("n_models", [2, 3, 5])
def test_it_says_when_there_are_too_few_data_sets_for_any_difference(n_datasets, n_models):
    groups = [
        fits(f"m{rank}", [0.9 - rank * (index + 1) / 100], dataset=str(index))
        for index in range(n_datasets)
        for rank in range(n_models)
    ]
    verdict = report_of(*groups).verdict
    assert ("cannot find any difference" in verdict) != ("significantly better" in verdict)
