"""Line the compounds' draws up, and sort each draw."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.curves import Array, Direction
from hookfit.errors import InputError
from hookfit.fitting.calls import call_activity
from hookfit.models.base import Draws
from hookfit.ranking.ranks import Ranking
from hookfit.ranking.scores import Desirability, Scale, Score, choose_score

PAPER_ALPHAS = (1.0, 2 / 3, 1 / 2, 1 / 3, 0.0)

# Draws a compound: as many as fit in the budget, between these limits.
_FEWEST_DRAWS, _MOST_DRAWS, _BUDGET = 500, 4000, 20_000_000
_BLOCK = 500_000

# A draw is sorted by its tier first. Those without an effect have no DC50 to score.
_ACTIVE, _SHALLOW, _DOUBTFUL, _DOUBTFUL_AND_SHALLOW, _NO_EFFECT, _INACTIVE = range(6)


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
    field = _line_up(compounds, score.estimates, threshold, min_dmax, trust_inconclusive)
    return _sort(field, score, seed)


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
    scores = {alpha: choose_score(alpha, None, None, scale, direction) for alpha in alphas}
    if not scores:
        raise InputError("alphas is empty; give one or more numbers from 0 to 1.")
    field = _line_up(compounds, ["log10_dc50", "dmax"], threshold, min_dmax, False)
    tables = {alpha: _sort(field, score, seed).table for alpha, score in scores.items()}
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
    compounds: Mapping[str, Draws],
    estimates: list[str],
    threshold: float,
    min_dmax: float | None,
    trust_inconclusive: bool,
) -> _Field:
    if min_dmax is not None:
        if not 0 <= min_dmax < np.inf:
            raise InputError(f"min_dmax is {min_dmax}; give a percentage of 0 or more, such as 50.")
        estimates = [*estimates, "dmax"]
    names = sorted(compounds)
    count = int(np.clip(_BUDGET // max(len(names), 1), _FEWEST_DRAWS, _MOST_DRAWS))
    status: list[str] = []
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
    if min_dmax:
        is_shallow = lined_up["dmax"] < min_dmax
        tiers[is_shallow & (tiers == _ACTIVE)] = _SHALLOW
        tiers[is_shallow & (tiers == _DOUBTFUL)] = _DOUBTFUL_AND_SHALLOW
    tiers[doubtful[:, None] & (lined_up["effect"] < threshold)] = _NO_EFFECT
    return _Field(names, status, lined_up, tiers)


def _sort(field: _Field, score: Score, seed: int) -> Ranking:
    scored = field.tiers < _NO_EFFECT
    scores = score(field.draws, scored)
    np.negative(field.draws["effect"], out=scores, where=~scored)

    rng = np.random.default_rng(seed)
    size, count = scores.shape
    ranks = np.empty((size, count), np.int32)
    step = max(_BLOCK // max(size, 1), 1)
    for start in range(0, count, step):
        block = np.s_[:, start : start + step]
        tiers = field.tiers[block].T
        order = np.lexsort([rng.random(tiers.shape, np.float32), scores[block].T, tiers])
        places = np.empty(order.shape, np.int32)
        np.put_along_axis(places, order, np.arange(1, size + 1, dtype=np.int32), axis=1)
        ranks[block] = places.T
    del scores

    best_first = np.argsort(ranks.sum(axis=1, dtype=np.int64), kind="stable")
    return Ranking(
        [field.names[row] for row in best_first],
        [field.status[row] for row in best_first],
        ranks[best_first],
        str(score),
    )
