"""A group's ranks and chances at every weight and floor that the page offers."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.design.retest import contenders
from hookfit.ranking import Ranking, rank_each
lazy from hookfit.results.results import Results

NAMED = 12
"""The compounds that a figure names."""
_ALPHAS = (0.0, 0.25, 0.5, 0.75, 1.0)
_FLOORS = frozendict(down=(0, 50, 60, 70, 80, 90), up=(0, 50, 100, 200, 500, 1000))


class Choice(NamedTuple):
    """The weight of potency against depth, and the floor on depth; 0 is no floor."""

    alpha: float
    floor: float


class Choices(NamedTuple):
    """What the page offers, always including what the results were ranked by."""

    alphas: list[float]
    floors: list[float]
    own: Choice

    @classmethod
    def of(cls, results: Results) -> Choices:
        own = Choice(results.alpha, results.min_dmax or 0)
        floors = _FLOORS[results.direction]
        return cls(sorted({*_ALPHAS, own.alpha}), sorted({*floors, own.floor}), own)

    @property
    def pairs(self) -> list[Choice]:
        return [Choice(*pair) for pair in product(self.alphas, self.floors)]


class Standing(NamedTuple):
    """One value for each row of a group's summary; NaN where it has none.

    `p_best` leaves the reference out, and `p_better` is the chance of ranking above it.
    """

    rank: Array
    low: Array
    high: Array
    p_best: Array
    p_better: Array


@dataclass(frozen=True)
class Standings:
    """All that the report keeps of a group's rankings, whose draws would fill the memory.

    `rank_chances` and `p_first_beats_second`, of the first two contenders, are at the own choice.
    """

    at: dict[Choice, Standing]
    rank_chances: pd.DataFrame
    p_first_beats_second: float


def rank_group(
    results: Results, group: dict[str, str], names: list[str], choices: Choices
) -> Standings:
    """`names` are the rows of the group's summary, of which at least one was fitted."""
    rankings = rank_each(
        results.posteriors(**group),
        choices.pairs,
        direction=results.direction,
        threshold=results.settings.threshold,
        seed=results.settings.seed,
    )
    at, p_beats = {}, np.nan
    for choice, ranking in zip(choices.pairs, rankings, strict=True):
        rivals = contenders(results, ranking)
        at[choice] = _standing(ranking, rivals, results.reference, names)
        if choice == choices.own:
            rank_chances = ranking.probabilities(NAMED)
            if len(rivals) > 1:
                p_beats = rivals.p_better(rivals.compounds[1]).iloc[0]
    return Standings(at, rank_chances, p_beats)


def _standing(
    ranking: Ranking, rivals: Ranking, reference: str | None, names: list[str]
) -> Standing:
    rows = {name: row for row, name in enumerate(names)}
    values = np.full((len(Standing._fields), len(names)), np.nan)
    standing, ranked = Standing(*values), [rows[name] for name in ranking.compounds]
    values[:3, ranked] = [ranking.places[name] for name in ("rank", "rank_lo", "rank_hi")]
    if len(rivals) > 1:
        standing.p_best[[rows[name] for name in rivals.compounds]] = rivals.p_top(1)
    if reference is not None and reference in ranking.compounds:
        standing.p_better[ranked] = ranking.p_better(reference)
    return standing
