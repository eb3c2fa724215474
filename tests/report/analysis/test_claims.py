import pytest

from tests.report.made_up import fits, report_of

KEY = "preprocess.top_features"
# Listed from high to low, which must not turn "rises" round.
SCORES = {
    8: {"steady": 0.82, "steep": 0.90, "poor": 0.5},
    4: {"steady": 0.8, "steep": 0.6, "poor": 0.55},
}


def judged(timed=True, **claim):
    groups = [
        fits(model, [score], setting={KEY: value}, fit_seconds=score)
        for value, scores in SCORES.items()
        for model, score in scores.items()
    ]
    report = report_of(*groups, sweep={KEY: list(SCORES)}, claims=[{"text": "So.", **claim}])
    return report.claim_tables(timed=timed)[0].rows[0][1:]


@pytest.mark.parametrize(
    ("claim", "held"),
    [
        ({"models": "steady", "than": "poor"}, "yes"),
        ({"models": "steady"}, "no"),
        ({"models": ["steady", "steep"], "kind": "rises", "over": KEY}, "yes"),
        ({"models": "poor", "kind": "rises", "over": KEY}, "no"),
        ({"models": "poor", "kind": "falls", "over": KEY}, "yes"),
        ({"models": "steady", "kind": "changes_least", "over": KEY}, "yes"),
        ({"models": "poor", "kind": "changes_least", "over": KEY}, "no"),
        ({"models": "poor", "metric": "fit_seconds"}, "yes"),
        ({"models": "steady", "split": "train"}, "no"),
        ({"models": "steady", "split": "test"}, "not judged"),
        ({"models": "steady", "metric": "mcc"}, "not judged"),
    ],
)
def test_a_claim_is_judged_by_the_scores(claim, held):
    assert judged(**claim)[0] == held


def test_the_evidence_is_the_worst_comparison():
    assert judged(models="steady")[1] == (
        "True in 3 of 4 comparisons. Worst: steady has 0.820, steep 0.900 (number of features 8)."
    )


def test_untimed_output_does_not_judge_time():
    assert judged(timed=False, models="poor", metric="fit_seconds")[0] == "see report.html"


def test_one_slow_first_fit_does_not_decide_a_claim_about_time():
    quick = fits("quick", [0.5], fit_seconds=9.0) + fits("quick", [0.5, 0.5], fit_seconds=0.1)
    slow = fits("slow", [0.5] * 3, fit_seconds=0.05, predict_seconds=0.15)
    claim = {"text": "So.", "models": "quick", "metric": "fit_seconds"}
    (table,) = report_of(quick, slow, claims=[claim]).claim_tables(timed=True)
    assert table.rows[0][1] == "yes"
