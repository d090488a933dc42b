"""Rank compounds in every posterior draw, so that a rank carries its uncertainty."""

from hookfit.ranking.ranks import Ranking
from hookfit.ranking.scores import DEFAULT_ALPHA, Desirability
from hookfit.ranking.sorting import PAPER_ALPHAS, rank_by_alpha, rank_draws, rank_each, rank_values

__all__ = [
    "DEFAULT_ALPHA",
    "PAPER_ALPHAS",
    "Desirability",
    "Ranking",
    "rank_by_alpha",
    "rank_draws",
    "rank_each",
    "rank_values",
]
