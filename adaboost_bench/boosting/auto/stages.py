"""AutoBoost's stages: columns, a linear start, a pilot, pairs, the committee, a blend."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from adaboost_bench.boosting.auto.blocks import Block, Formulas
from adaboost_bench.boosting.auto.calibration import blend
from adaboost_bench.boosting.auto.committee import Mapper, Member, train
from adaboost_bench.boosting.auto.folds import N_FOLDS, Problem
from adaboost_bench.boosting.auto.linear import N_STEPS, LinearModel, fit_linear
from adaboost_bench.boosting.auto.logistic import prior_scores
from adaboost_bench.boosting.auto.nominal import encode_nominal
from adaboost_bench.boosting.auto.pairs import find_pairs
from adaboost_bench.boosting.auto.scorer import Scorer
from adaboost_bench.trees.leafwise.learner import MOST_OUTPUTS, Binned
from adaboost_bench.trees.leafwise.predictor import Ensemble
from adaboost_bench.trees.leafwise.workspace import Growth
from adaboost_bench.trees.matrices import Matrix

PILOT_RATE, PILOT_ROUNDS = 0.3, 40
# The learning rate is set so that the committee is best at about this round, within these ends.
AIMED_ROUND, LEAST_RATE, MOST_RATE = 24, 0.04, 0.15
# Every other member starts from this share of the linear model's scores.
HEAD_START = 0.8
MOST_SAMPLED_ROWS = 20_000
MOST_COLUMNS, MOST_SPARSE_CELLS = 60_000, 2**28
MOST_JUDGED_ROWS, MOST_BLENDED_SCORES = 512, 2**20
# With a committee for each label, there is no pilot, and trees are fewer and cheaper.
FOR_A_LABEL = Growth(0.3, column_share=0.25, leaf_l2=1.0)
COLUMNS_PER_LABEL = 512


@dataclass(frozen=True)
class Plan:
    """What a fit does. The switches are there to measure what each stage is worth."""

    n_members: int
    most_rounds: int
    target_statistics: bool = True
    linear: bool = True
    pilot: bool = True
    pairs: bool = True
    blend: bool = True


def members_for(n_rows: int, n_committees: int) -> int:
    """Large data gains little from averaging, and many committees pay dearly for it."""
    work = n_rows * max(1, n_committees / 8)
    return N_FOLDS if work <= 32_000 else 4 if work <= 128_000 else 2


class Vote(NamedTuple):
    """A trained committee, and its members' scores on `rows`, which they had held out."""

    trees: Ensemble
    rows: np.ndarray
    scores: np.ndarray
    merits: np.ndarray
    n_rounds: int


class Fitted(NamedTuple):
    """`scores` are the blended scores of the held-out `rows`, and `merits` is by column."""

    scorer: Scorer
    rows: np.ndarray
    scores: np.ndarray
    merits: np.ndarray
    choices: dict[str, float]


def fit_stages(
    X: Matrix,
    n_values: np.ndarray,
    problem: Problem,
    plan: Plan,
    rng: np.random.Generator,
    each: Mapper,
) -> Fitted:
    """`each` maps a function over items, perhaps on threads."""
    blocks, data = _first_columns(X, n_values, problem, plan)
    n_first, n_outputs = len(data.bins), len(problem.targets)
    # More classes than a tree holds are each set against the rest, as labels are.
    has_one_committee = n_outputs == 1 or (problem.exclusive and n_outputs <= MOST_OUTPUTS)
    linear = fit_linear(data.bins, problem, N_STEPS * plan.linear)
    prior = prior_scores(problem.targets, problem.weights, problem.exclusive)
    growth = Growth(MOST_RATE, row_share=min(0.4, MOST_SAMPLED_ROWS / X.shape[0]))
    first_shares = np.ones(n_first)

    if has_one_committee:
        gains, start = np.ones(n_first), prior + HEAD_START / 2 * linear.held_out
        if plan.pilot:
            gains, growth = _pilot(data, problem, linear, start, growth, rng)
        sources = np.concatenate([block.sources[:, 0] for block in blocks])
        if plan.pairs and (
            pairs := find_pairs(X, data, sources, n_values > 0, gains, problem, start, rng)
        ):
            more, binned, more_gains, more_shares = map(list, zip(*pairs, strict=True))
            blocks, data = blocks + more, Binned.joined([data, *binned])
            gains, first_shares = (
                np.hstack([gains, *more_gains]),
                np.hstack([first_shares, *more_shares]),
            )
        odds = [
            _odds(gains, n_first, index, plan.n_members, rng) for index in range(plan.n_members)
        ]
        votes = [_committee(data, problem, prior, linear.held_out, growth, odds, plan, rng, each)]
    else:
        growth = FOR_A_LABEL._replace(row_share=growth.row_share / 2)
        blocks_held = [
            problem.folds.blocks()[0][problem.folds.member(i)[1]] for i in range(plan.n_members)
        ]
        fits = [held[0] if held.size else -1 for held in blocks_held]

        def for_output(task: tuple[int, np.random.Generator]) -> Vote:
            output, own_rng = task
            at = slice(output, output + 1)
            alone = problem.outputs(at)._replace(exclusive=False)
            start = prior_scores(alone.targets, alone.weights, False)
            odds = [_strongest(linear.strengths[fit, output]) for fit in fits]
            return _committee(
                data, alone, start, linear.held_out[at], growth, odds, plan, own_rng, map, output
            )

        votes = list(each(for_output, enumerate(rng.spawn(n_outputs))))
    return _blended(blocks, first_shares, problem, linear, votes, plan, growth)


def _first_columns(
    X: Matrix, n_values: np.ndarray, problem: Problem, plan: Plan
) -> tuple[list[Block], Binned]:
    numeric = np.flatnonzero(n_values == 0)
    if sparse.issparse(X):
        # Columns are dense here, so of a vast sparse matrix only the fullest are kept.
        X = sparse.csc_array(X)
        filled, most = np.diff(X.indptr), max(256, MOST_SPARSE_CELLS // X.shape[0])
        n_kept = np.clip(np.count_nonzero(filled), 1, min(most, MOST_COLUMNS))
        numeric = np.sort(np.argsort(-filled, kind="stable")[:n_kept])
    parts: list[tuple[Block, Binned]] = [
        encode_nominal(X, feature, problem, plan.target_statistics)
        for feature in np.argwhere(n_values)
    ]
    if numeric.size:
        parts.insert(0, Formulas.fit(X, np.column_stack([0 * numeric, numeric, numeric])))
    data = Binned.joined([binned for _, binned in parts])
    if len(data.bins) > MOST_COLUMNS:
        raise ValueError(
            f"AutoBoost takes at most {MOST_COLUMNS:,} columns, and this data makes "
            f"{len(data.bins):,}. Select features first, or use AdaBoostMH."
        )
    return [block for block, _ in parts], data


def _pilot(
    data: Binned,
    problem: Problem,
    linear: LinearModel,
    start: np.ndarray,
    growth: Growth,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Growth]:
    """A quick booster shows the columns' shares of the gain, and how much there is to learn."""
    quick = growth._replace(learning_rate=PILOT_RATE, max_leaves=16)
    # On wide data a few trees cannot try every column, so the linear model points the way.
    strengths = np.square(linear.strengths[0]).sum(axis=0, dtype=float)
    odds = 1 + (strengths.size > 128) * np.square(strengths / (strengths.mean() or 1))
    pilot = Member(data, problem, 0, start, quick, odds, rng)
    best = train([pilot], PILOT_ROUNDS)
    rate = np.clip(PILOT_RATE * (best + 1) / AIMED_ROUND, LEAST_RATE, MOST_RATE)
    gains = pilot.learner.space.gains
    return gains / (gains.sum() or 1), growth._replace(learning_rate=float(rate))


def _odds(
    gains: np.ndarray, n_first: int, index: int, n_members: int, rng: np.random.Generator
) -> np.ndarray:
    """Useful columns are drawn more often. Members get from most of the pairs to few, to differ."""
    odds = (gains + 0.1 / gains.size) ** (0.4 if gains.size <= 256 else 1.0)
    odds[n_first:] *= rng.random(gains.size - n_first) > (index + 0.5) / n_members
    return odds


def _strongest(coefficients: np.ndarray) -> np.ndarray:
    """The odds of a label's columns: those to which the linear model gave most weight."""
    odds = np.abs(coefficients, dtype=float) + 1e-9
    odds += odds.mean()
    if odds.size > COLUMNS_PER_LABEL:
        odds[np.argsort(-odds, kind="stable")[COLUMNS_PER_LABEL:]] = 0
    return odds


def _committee(
    data: Binned,
    problem: Problem,
    prior: np.ndarray,
    linear: np.ndarray,
    growth: Growth,
    odds: list[np.ndarray],
    plan: Plan,
    rng: np.random.Generator,
    each: Mapper,
    output: int = 0,
) -> Vote:
    starts = prior + HEAD_START * linear, prior + 0 * linear
    members = [
        Member(data, problem, index, starts[(index + index // 2) % 2], growth, own, rng)
        for index, own in enumerate(odds)
    ]
    train(members, plan.most_rounds, each)
    trees, merits = (
        [Ensemble.of(member.trees, output) for member in members],
        np.zeros(len(data.bins)),
    )
    means = (problem.targets @ problem.weights / problem.weights.size)[:, None]
    for member, own in zip(members, trees, strict=True):
        rows = member.held_out[:: 1 + member.held_out.size // MOST_JUDGED_ROWS]
        residuals = (problem.targets.take(rows, 1) - means) * problem.weights[rows]
        own.add_merits(data.bins.take(rows, 1), residuals / max(1, rows.size), merits)
    rows = np.concatenate([member.held_out for member in members])
    scores = np.hstack([member.loss.scores.take(member.held_out, 1) for member in members]) - prior
    n_judges = sum(member.held_out.size > 0 for member in members) or 1
    return Vote(
        Ensemble.joined(trees, 1 / len(members)),
        rows,
        scores,
        merits / n_judges,
        len(members[0].trees),
    )


def _blended(
    blocks: list[Block],
    first_shares: np.ndarray,
    problem: Problem,
    linear: LinearModel,
    votes: list[Vote],
    plan: Plan,
    growth: Growth,
) -> Fitted:
    """Weigh the stages' scores by the held-out rows, and fold the weights into one model."""
    stride = 1 + votes[0].rows.size * len(problem.targets) // MOST_BLENDED_SCORES
    rows = votes[0].rows[::stride]
    held_out, prior = (
        problem.rows(rows),
        prior_scores(problem.targets, problem.weights, problem.exclusive),
    )
    boosted = np.concatenate([vote.scores[:, ::stride] for vote in votes]) + prior
    opinions = np.array([boosted, linear.held_out.take(rows, 1), prior + 0 * boosted])
    weights = np.eye(3)[0]
    if plan.blend and rows.size:
        weights = blend(opinions, held_out.targets, held_out.weights, problem.exclusive)
    of_trees, of_linear = weights[0], weights[0] * HEAD_START / 2 + weights[1]
    scorer = Scorer(
        blocks,
        Ensemble.joined([vote.trees for vote in votes], of_trees),
        first_shares,
        linear.centres,
        of_linear * linear.slopes,
        of_linear * linear.offsets + (of_trees + weights[2]) * prior[:, 0],
    )
    merits = of_trees * np.sum([vote.merits for vote in votes], axis=0)
    merits[: linear.merits.size] += of_linear * linear.merits / problem.weights.size
    choices = {
        "members": plan.n_members,
        "rounds": round(float(np.mean([vote.n_rounds for vote in votes]))),
        "learning_rate": round(growth.learning_rate, 3),
        "pairs": first_shares.size - linear.centres.size,
        "tree_weight": round(float(of_trees), 2),
        "linear_weight": round(float(of_linear), 2),
    }
    return Fitted(scorer, rows, np.tensordot(weights, opinions, 1), merits, choices)
