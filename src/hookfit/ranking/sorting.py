"""Line the compounds' draws up, and sort each draw."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.curves import Array, Direction
from hookfit.errors import InputError
from hookfit.fitting.calls import call_activity, is_suspect
from hookfit.models.base import Draws
from hookfit.ranking.ranks import Ranking
from hookfit.ranking.scores import Desirability, Scale, Score, choose_score

PAPER_ALPHAS = (1.0, 2 / 3, 1 / 2, 1 / 3, 0.0)

# Draws a compound: as many as fit in the budget, between these limits.
_FEWEST_DRAWS, _MOST_DRAWS, _BUDGET = 500, 4000, 20_000_000
_BLOCK = 500_000

# A draw is sorted by its tier first. Those without an effect have no DC50 to score.
_ACTIVE, _DOUBTFUL, _NO_EFFECT, _SUSPECT, _INACTIVE = range(5)


def rank_draws(
    compounds: Mapping[str, Draws],
    *,
    alpha: float | None = None,
    weights: Mapping[str, float] | None = None,
    desirability: Mapping[str, Desirability] | None = None,
    min_dmax: float | None = None,
    scale: Scale = "fixed",
    direction: Direction = "down",
    threshold: float = 20.0,
    trust_inconclusive: bool = False,
    seed: int = 1,
) -> Ranking:
    """Rank compounds in each draw: active ones by score, then inconclusive, then inactive.

    A censored value ranks at its bound, and ties break at random.

    Args:
        compounds: Each compound's estimates, as in `CurveFit.estimates`. Each is read once and
            thinned at once, so the mapping may load them on demand.
        alpha: The weight of DC50 against Dmax: 1 is DC50 alone, 0 Dmax alone; by default 1/2.
        weights: In place of `alpha`, weights for any of `dc50`, `dmax` and `pod`.
        desirability: In place of `alpha`, a `Desirability` for any estimates of the summary,
            such as `dc50_nm`, `dmax` and `hook`.
        min_dmax: A floor on Dmax, in percent. In each draw, active compounds that fall short of it
            rank below those that reach it, however potent they are.
        scale: `fixed` weighs 4 logs of dose against 100 points of Dmax. `minmax` is the paper's:
            the range over all draws of all compounds, so one compound can reorder the others.
        direction: With `up`, fixed scales score an n-fold rise as they would an n-fold fall.
        threshold: The effect, in percentage points, that counts as activity.
        trust_inconclusive: Let an inconclusive compound compete with the active ones in the draws
            where it has an effect.
        seed: Fixes how ties break.
    """
    score = choose_score(alpha, weights, desirability, scale, direction)
    estimates = [*score.estimates, "dmax"] if min_dmax else score.estimates
    field = _line_up(compounds, estimates, threshold, trust_inconclusive)
    return _ranking(field, _order(field, score, seed), min_dmax, str(score))


def rank_each(
    compounds: Mapping[str, Draws],
    choices: Iterable[tuple[float, float | None]],
    *,
    scale: Scale = "fixed",
    direction: Direction = "down",
    threshold: float = 20.0,
    seed: int = 1,
) -> Iterator[Ranking]:
    """What `rank_draws` gives at each (alpha, min_dmax), reading the compounds only once.

    Neighbouring choices with the same alpha share one sort.
    """
    field = _line_up(compounds, ["log10_dc50", "dmax"], threshold, trust_inconclusive=False)
    for alpha, same in groupby(choices, key=lambda choice: choice[0]):
        score = choose_score(alpha, None, None, scale, direction)
        order = _order(field, score, seed)
        for _, min_dmax in same:
            yield _ranking(field, order, min_dmax, str(score))


def rank_by_alpha(
    compounds: Mapping[str, Draws],
    alphas: Iterable[float] = PAPER_ALPHAS,
    *,
    min_dmax: float | None = None,
    scale: Scale = "fixed",
    direction: Direction = "down",
    threshold: float = 20.0,
    seed: int = 1,
) -> pd.DataFrame:
    """`Ranking.table` at each of `alphas`, stacked under a first column `alpha`."""
    if not (choices := [(alpha, min_dmax) for alpha in alphas]):
        raise InputError("alphas is empty; give one or more numbers from 0 to 1.")
    rankings = rank_each(
        compounds, choices, scale=scale, direction=direction, threshold=threshold, seed=seed
    )
    tables = {alpha: found.table for (alpha, _), found in zip(choices, rankings, strict=True)}
    return pd.concat(tables, names=["alpha"]).reset_index("alpha").reset_index(drop=True)


def rank_values(values: pd.DataFrame, **options: Any) -> pd.Series:
    """The ranks of exactly known compounds: rows with `log10_dc50` and `dmax`, such as a truth.

    Takes the options of `rank_draws`.
    """
    known = values.select_dtypes("number").assign(effect=values["dmax"])
    known.loc[known["dmax"] <= 0] = 0.0  # a flat curve has no doses, and is never scored on them
    draws = {name: {key: np.array([v]) for key, v in row.items()} for name, row in known.iterrows()}
    return rank_draws(draws, **options).table.set_index("compound")["rank"].loc[values.index]


@dataclass(frozen=True)
class _Field:
    """Compounds in the order of their names, with arrays (compound, draw)."""

    names: list[str]
    status: list[str]
    draws: Draws
    tiers: NDArray[np.int8]


def _thin(values: Array, count: int) -> Array:
    """Evenly spaced draws: the same ones for equally long compounds, which may be joint draws."""
    return values if len(values) <= count else values[np.arange(count) * len(values) // count]


def _line_up(
    compounds: Mapping[str, Draws], estimates: list[str], threshold: float, trust_inconclusive: bool
) -> _Field:
    names = sorted(compounds)
    count = int(np.clip(_BUDGET // max(len(names), 1), _FEWEST_DRAWS, _MOST_DRAWS))
    status: list[str] = []
    suspect = np.zeros(len(names), bool)
    kept = {key: np.empty((0, count), np.float32) for key in ("effect", *estimates)}
    lengths = np.empty(len(names), int)
    for row, name in enumerate(names):
        draws = compounds[name]
        length = np.size(draws.get("effect", ()))
        if row == 0:  # no compound will keep more draws than the first has
            count = min(length, count)
            kept = {key: np.empty((len(names), count), np.float32) for key in kept}
        lengths[row] = min(length, count)
        for estimate, table in kept.items():
            values = np.ravel(draws.get(estimate, ()))
            if not (0 < len(values) == length and np.isfinite(values).all()):
                raise InputError(f"{name!r} cannot be ranked: it needs finite draws of {estimate}.")
            table[row, : lengths[row]] = _thin(values, count)
        status.append(call_activity(draws, threshold)[0])
        suspect[row] = is_suspect(draws, threshold)

    count = int(lengths.min(initial=count))
    for row in np.flatnonzero(lengths > count).tolist():
        for table in kept.values():
            table[row, :count] = _thin(table[row, : lengths[row]], count)
    lined_up: Draws = {estimate: table[:, :count] for estimate, table in kept.items()}
    calls = np.array(status, str)
    doubtful = calls == "inconclusive"
    tiers = np.full((len(names), count), _ACTIVE, np.int8)
    tiers[calls == "inactive"] = _INACTIVE
    tiers[doubtful] = _ACTIVE if trust_inconclusive else _DOUBTFUL
    tiers[doubtful[:, None] & (lined_up["effect"] < threshold)] = _NO_EFFECT
    if not trust_inconclusive:
        tiers[doubtful & suspect] = _SUSPECT
    return _Field(names, status, lined_up, tiers)


def _blocks(field: _Field) -> list[slice]:
    """A few draws at a time, so that a large screen needs little memory beyond its draws."""
    size, count = field.tiers.shape
    step = max(_BLOCK // max(size, 1), 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def _order(field: _Field, score: Score, seed: int) -> NDArray[np.int32]:
    """The compounds' rows (draw, place): by tier, then by score, then at random."""
    scored = field.tiers < _NO_EFFECT
    scores = score(field.draws, scored)
    np.negative(field.draws["effect"], out=scores, where=~scored)

    rng = np.random.default_rng(seed)
    order = np.empty(scores.T.shape, np.int32)
    for block in _blocks(field):
        tiers = field.tiers.T[block]
        order[block] = np.lexsort([rng.random(tiers.shape, np.float32), scores.T[block], tiers])
    return order


def _ranking(
    field: _Field, order: NDArray[np.int32], min_dmax: float | None, criterion: str
) -> Ranking:
    if min_dmax is not None and not 0 <= min_dmax < np.inf:
        raise InputError(f"min_dmax is {min_dmax}; give a percentage of 0 or more, such as 50.")
    ranks = np.empty(field.tiers.shape, np.int32)
    places = np.arange(1, len(ranks) + 1, dtype=np.int32)
    for block in _blocks(field):
        rows = order[block]
        if min_dmax:
            # Each tier splits in two, and each half keeps its order.
            tiers, dmax = field.tiers.T[block], field.draws["dmax"].T[block]
            halves = 2 * tiers + ((dmax < min_dmax) & (tiers < _NO_EFFECT))
            moves = np.take_along_axis(halves, rows, axis=1).argsort(axis=1, kind="stable")
            rows = np.take_along_axis(rows, moves, axis=1)
        np.put_along_axis(ranks.T[block], rows, places, axis=1)

    best_first = np.argsort(ranks.sum(axis=1, dtype=np.int64), kind="stable")
    return Ranking(
        [field.names[row] for row in best_first],
        [field.status[row] for row in best_first],
        ranks[best_first],
        f"{criterion}, with a floor of {min_dmax:g}%" if min_dmax else criterion,
    )
