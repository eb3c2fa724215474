"""Find combinations of two features that trees can use better than either one.

A tree cuts one column at a time, so it needs many splits to follow a ratio or a difference.
"""

from itertools import combinations

import numpy as np

from adaboost_bench.boosting.auto.blocks import Block, Formulas
from adaboost_bench.boosting.auto.committee import Member
from adaboost_bench.boosting.auto.folds import Problem
from adaboost_bench.boosting.auto.nominal import encode_nominal
from adaboost_bench.trees.leafwise.learner import MOST_GROUPS, Binned
from adaboost_bench.trees.leafwise.workspace import Growth
from adaboost_bench.trees.matrices import Matrix

N_NUMERIC, N_NOMINAL, N_WITH_PARTNERS, N_PARTNERS = 8, 6, 16, 3
MOST_KEPT = 24
MOST_TRIAL_ROWS, TRIAL_BINS, TRIAL_ROUNDS = 8192, 32, 8
# A column that is this closely correlated with one of its features is that feature again.
SAME = 0.98


def find_pairs(
    X: Matrix,
    data: Binned,
    sources: np.ndarray,
    is_nominal: np.ndarray,
    gains: np.ndarray,
    problem: Problem,
    scores: np.ndarray,
    rng: np.random.Generator,
) -> list[tuple[Block, Binned, np.ndarray, np.ndarray]]:
    """Let a few trees choose among the columns and many candidates, and keep what they used most.

    sources, gains : (n_columns,) each column's feature, and what a first booster gained by it.

    Returns each block with its bins, its columns' shares of the gain, and the shares of those that
    belong to their first features.
    """
    rows = np.sort(rng.permutation(X.shape[0])[:MOST_TRIAL_ROWS])
    sample, trial, bins = X[rows], problem.rows(rows), data.bins.take(rows, 1)
    ranked = np.argsort(-gains, kind="stable")
    ranked = ranked[(gains[ranked] > 0) & (data.n_bins[ranked] > 4)]
    numeric = ranked[~is_nominal[sources[ranked]]]

    terms = _arithmetic(bins, numeric[:256])
    named = np.column_stack([terms[:, 0], sources[terms[:, 1:]]])
    formulas = Formulas.fit(sample, named, TRIAL_BINS)[1]
    standard, parents = _standardised(formulas.bins), _standardised(bins[numeric[:256]])
    place = np.zeros(len(bins), int)
    place[numeric] = np.arange(numeric.size)
    likeness = np.square([(standard * parents[place[at]]).sum(axis=1) for at in terms[:, 1:].T])

    by_feature = np.bincount(sources, gains * is_nominal[sources])
    nominal = np.argsort(-by_feature, kind="stable")[: np.count_nonzero(by_feature)]
    n_columns = np.bincount(sources)
    couples = [
        np.array(two) for two in combinations(nominal[n_columns[nominal] > 1][:N_NOMINAL], 2)
    ]
    lookups = [encode_nominal(sample, two, trial)[1] for two in couples]

    strong = np.argsort(-gains, kind="stable")[: 8 * MOST_GROUPS]
    contest = Binned.joined([Binned(bins[strong], data.n_bins[strong]), formulas, *lookups])
    if len(contest.bins) == strong.size:
        return []
    odds = np.ones(len(contest.bins))
    odds[strong.size :][: len(terms)] = likeness.max(axis=0, initial=0) < SAME**2
    member = Member(contest, trial, 0, scores.take(rows, 1), Growth(0.3, 16), odds, rng)
    member.advance(TRIAL_ROUNDS * max(1, len(odds) // 128))
    shares = member.learner.space.gains / (member.learner.space.gains.sum() or 1)
    shares = shares[strong.size :]
    shares[np.argsort(-shares, kind="stable")[MOST_KEPT:]] = 0

    found: list[tuple[Block, Binned, np.ndarray, np.ndarray]] = []
    if (kept := np.flatnonzero(shares[: len(terms)])).size:
        first, second = likeness[:, kept] + 1e-6
        found.append((*Formulas.fit(X, named[kept]), shares[kept], first / (first + second)))
    for two, own in zip(
        couples, shares[len(terms) :].reshape(-1, len(problem.targets)), strict=True
    ):
        if (kept := np.flatnonzero(own)).size:
            lookup, binned = encode_nominal(X, two, problem)
            lookup = type(lookup)(two, lookup.keys, lookup.table[kept])
            binned = Binned(binned.bins[kept], binned.n_bins[kept])
            found.append(
                (
                    lookup,
                    binned,
                    own[kept],
                    np.full(kept.size, by_feature[two[0]] / by_feature[two].sum()),
                )
            )
    return found


def _arithmetic(bins: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Candidates as (formula, column, column): all four formulas of each two strong columns, and
    the difference and ratio of a strong column and its look-alikes, which cancel what they share.
    """
    columns = ranked.tolist()
    terms = {
        (formula, *two)
        for two in combinations(range(len(columns[:N_NUMERIC])), 2)
        for formula in (1, 2, 3, 4)
    }
    standard = _standardised(bins[ranked])
    for first, likeness in enumerate(np.abs(standard[:N_WITH_PARTNERS] @ standard.T)):
        likeness[first] = 0
        for second in np.argsort(-likeness, kind="stable")[:N_PARTNERS].tolist():
            if likeness[second] > 0.5:
                terms |= {(formula, min(first, second), max(first, second)) for formula in (1, 2)}
    listed = [
        (formula, columns[first], columns[second]) for formula, first, second in sorted(terms)
    ]
    return np.array(listed, np.int64).reshape(-1, 3)


def _standardised(bins: np.ndarray) -> np.ndarray:
    """Scale up to 1,024 rows, so that the product of two columns is their correlation."""
    values = bins[:, :: 1 + bins.shape[1] // 1024].astype(np.float32)
    values -= values.mean(axis=1, keepdims=True)
    return values / (np.linalg.norm(values, axis=1, keepdims=True) + np.float32(1e-9))
