"""Say in plain sentences what the comparisons show."""

from collections import Counter, defaultdict
from math import isnan, nan

import pandas as pd

from adaboost_bench.experiment.results import Results
from adaboost_bench.report.analysis import significance
from adaboost_bench.report.analysis.cases import Case, sign
from adaboost_bench.report.analysis.comparisons import Comparison, why_no_test
from adaboost_bench.report.document import TextTable, decimals, listing

_METHOD = "p is from the corrected resampled t-test, with Holm's correction."


def _p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else decimals(p)


def _p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _measure(results: Results, case: Case) -> str:
    return f"{case.held_out} {results.config.score_names[0]}"


def case_verdict(results: Results, case: Case, comparisons: list[Comparison]) -> str:
    """The best algorithm against the best baseline."""
    if case.data.leaks_targets:
        return "No verdict: the targets are among the features, so these scores mean nothing."
    if not comparisons:
        return "No verdict: that takes the scores of an algorithm and of a baseline."
    metric = results.config.score_names[0]

    def merit(model: str) -> float:
        return sign(results, metric) * case.mean(model, case.held_out, metric)

    best = max(comparisons, key=lambda pair: (merit(pair.algorithm), merit(pair.baseline)))
    sentences = [f"{_standing(best, _measure(results, case))}{_certainty(case, best)}."]
    winner = results.models[max(best.algorithm, best.baseline, key=merit)]
    guessing = case.majority.get(("", case.held_out, metric), (nan, nan))[0]
    if sign(results, metric) * guessing >= merit(winner.name):
        sentences.append("No model does better than always answering with the majority class.")
    elif not winner.can_be_saved:
        sentences.append(
            f"Only our own estimators can be saved; to use {winner.name}, fit {winner.estimator}."
        )
    return " ".join(sentences)


def _standing(pair: Comparison, measure: str) -> str:
    gap = abs(pair.difference)
    if gap < 1e-12:
        return f"{pair.algorithm} ties with the best baseline, {pair.baseline}, in {measure}"
    by = f"by {gap:.3f}" if gap >= 0.001 else "by less than 0.001"
    if pair.is_ahead:
        return f"{pair.algorithm} is ahead of the best baseline, {pair.baseline}, {by} in {measure}"
    return f"The baseline {pair.baseline} is ahead of {pair.algorithm} {by} in {measure}"


def _certainty(case: Case, pair: Comparison) -> str:
    if isnan(pair.p):
        return f"; {why_no_test(case) or 'too few folds have a score, so no test is possible'}"
    size = "within noise" if pair.p >= significance.ALPHA else "more than noise"
    return f", and the difference is {size} ({_p_clause(pair.p)})"


def comparison_table(results: Results, case: Case, comparisons: list[Comparison]) -> TextTable:
    rows = [
        [
            f"{pair.algorithm} - {pair.baseline}",
            f"{pair.difference:+.3f}",
            "n/a" if isnan(pair.p) else f"{pair.low:+.3f} to {pair.high:+.3f}",
            _p_text(pair.p),
            pair.outcome,
        ]
        for pair in comparisons
    ]
    return TextTable(
        f"Differences in {_measure(results, case)} on {case.label}",
        ["algorithm - baseline", "mean", "95% interval", "p", "outcome"],
        rows,
        notes=[f"{_METHOD} Each interval is for its own pair, without that correction."],
    )


def tally_table(results: Results, comparisons: list[list[Comparison]]) -> TextTable:
    """How often each pair's test came out each way, over data sets and settings."""
    tallies: dict[str, Counter] = defaultdict(Counter)
    for pair in (pair for of_case in comparisons for pair in of_case):
        tallies[f"{pair.algorithm} - {pair.baseline}"][pair.outcome] += 1
    outcomes = ["better", "within noise", "worse"]
    outcomes += ["no test"] * any(tally["no test"] for tally in tallies.values())
    return TextTable(
        f"Outcomes in {results.config.score_names[0]} over data sets and settings",
        ["algorithm - baseline", *outcomes],
        [[pair, *(str(tally[key]) for key in outcomes)] for pair, tally in tallies.items()],
        notes=[f"Better or worse means p < {significance.ALPHA} in that one case; {_METHOD}"],
    )


def sweep_verdict(results: Results, cases: list[Case], compared: list[list[Comparison]]) -> str:
    """One data set's sweep: the best setting on validate folds, or else the overall standing."""
    metric = results.config.score_names[0]
    merits = {
        (index, model): sign(results, metric) * mean
        for index, case in enumerate(cases)
        for model in case.models
        if not isnan(mean := case.mean(model, "validate", metric))
    }
    sentences = []
    if merits:
        index, model = max(merits, key=merits.__getitem__)
        sentences.append(
            f"The best validate {metric} is {abs(merits[index, model]):.3f}, from {model} on "
            f"{cases[index].label}; as the best of many, it is likely to be a little optimistic."
        )
    if outcomes := Counter(pair.outcome for pairs in compared for pair in pairs):
        counts = [f"{outcome} in {number}" for outcome, number in outcomes.most_common()]
        sentences.append(
            f"Of {outcomes.total()} comparisons of an algorithm with a baseline on "
            f"{cases[0].data.name}, the outcome is {listing(counts)}."
        )
    return " ".join(sentences) or case_verdict(results, cases[0], [])


def rank_table(results: Results, ranks: pd.DataFrame) -> TextTable:
    means = ranks.mean().sort_values(kind="stable")
    return TextTable(
        f"Mean rank in {results.config.score_names[0]} over {len(ranks)} data sets (1 is best)",
        ["model", "mean rank"],
        [[str(model), f"{mean:.2f}"] for model, mean in means.items()],
    )


def rank_verdict(ranks: pd.DataFrame) -> str:
    means = ranks.mean().sort_values(kind="stable")
    start = f"Over {len(ranks)} data sets {means.index[0]} has the best mean rank"
    if means.iloc[0] == means.iloc[1]:
        start = f"Over {len(ranks)} data sets no one model has the best mean rank"
    p = significance.friedman(ranks)
    test = f"{'sign' if len(means) == 2 else 'Friedman'} test, {_p_clause(p)}"
    if p >= significance.ALPHA:
        return f"{start}, and the differences are within noise ({test})."
    if len(means) == 2:
        return f"{start}, and the difference is more than noise ({test})."
    gap = significance.critical_difference(len(means), len(ranks))
    behind = [str(model) for model in means.index[means - means.iloc[0] > gap]]
    return (
        f"{start}. The models differ by more than noise ({test}); more than Nemenyi's critical "
        f"difference of {gap:.2f} behind the best: {listing(behind) or 'none'}."
    )
