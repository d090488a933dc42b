"""Fits and ranks of simulated compounds, scored against the truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
lazy from scipy.special import comb

from hookfit.curves import Array, Direction
from hookfit.ranking.scores import WeightedScore
from hookfit.simulate import Truth
from hookfit.simulate.scoring import score_curve

PANEL = 9
"""Compounds from which the best is picked, as in the paper."""

_HALVES = 100


def score_curves(
    summary: pd.DataFrame, truths: Mapping[str, Truth], *, alpha: float, direction: Direction
) -> pd.DataFrame:
    """Each compound's errors and coverage, in the order of `truths`.

    `error` is what the errors of DC50 and Dmax add to the ranking score, in points, when they do
    not cancel.
    """
    rows = summary.set_index("compound").loc[list(truths)]
    scores = pd.DataFrame(map(score_curve, truths.values(), rows.to_dict("records"), strict=False))
    dc50 = np.array([np.clip(t.log10_dc50, t.lowest, t.highest) for t in truths.values()])

    def points(name: str, values: Array) -> Array:
        score = WeightedScore({name: 1}, "fixed", direction)
        return 100 * score({score.estimates[0]: values}, np.ones(len(rows), bool))

    true_depth = points("dmax", scores["true_dmax"].to_numpy())
    depth_error = np.abs(points("dmax", rows["dmax"].fillna(0).to_numpy(float)) - true_depth)
    return scores[["dc50_error", "dmax_error", "dc50_covered", "dmax_covered"]].assign(
        error=alpha * points("dc50", scores["dc50_error"].to_numpy()) + (1 - alpha) * depth_error,
        rank=rows["rank"].astype(float).fillna(len(rows)).to_numpy(),
        true_score=alpha * points("dc50", dc50) + (1 - alpha) * true_depth,
    )


def rank_recovery(ranks: Array, true_scores: Array) -> dict[str, float]:
    """Shares of pairs in their true order, and of all panels of nine with the true best first."""
    size = len(ranks)
    behind = true_scores[:, None] <= true_scores
    beaten = (behind & (ranks[:, None] < ranks)).sum(axis=1)
    return {
        "pairs_right": beaten.sum() / comb(size, 2),
        "best_found": comb(beaten, PANEL - 1).sum() / comb(size, PANEL),
    }


def average_scores(scores: pd.DataFrame, seed: int) -> dict[str, float]:
    """The mean of each score, and rank recovery, each with its Monte Carlo error in `_se`."""
    ranks, true_scores = scores["rank"].to_numpy(), scores["true_score"].to_numpy()
    plain = scores.drop(columns=["rank", "true_score"]).astype(float)
    # Random halves of a sample vary about as much as whole samples do; a little more if small.
    rng = np.random.default_rng(seed)
    halves = (rng.permutation(len(scores))[: len(scores) // 2] for _ in range(_HALVES))
    spread = pd.DataFrame(rank_recovery(ranks[half], true_scores[half]) for half in halves).std()
    errors = {**plain.sem(), **spread}
    means = {**plain.mean(), **rank_recovery(ranks, true_scores)}
    return {
        key: float(value)
        for name, mean in means.items()
        for key, value in ((name, mean), (f"{name}_se", errors[name]))
    }
