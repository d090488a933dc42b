"""One compound under two conditions, compared draw by draw in potency and in depth.

A condition is a value of a `--by` column: a target, cell line, co-treatment or knock-out.
"""

from typing import Any, NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.pooling.reproducibility import fold_interval
from hookfit.pooling.runs import Pool, spaced
from hookfit.wording import ENDS, Row, format_number

FOLD = ("fold_qualifier", *(f"fold{end}" for end in ENDS))
CHANGE = ("dmax_change_qualifier", *(f"dmax_change{end}" for end in ENDS))
COLUMNS = (*FOLD, *CHANGE, "verdict")

LEAST_FOLD, LEAST_POINTS = 1.5, 10.0
"""A difference smaller than this is not called one, however sure it is."""
SIMILAR_FOLD, SIMILAR_POINTS = 3.0, 20.0
"""Two curves are called similar only where the interval rules out a difference this large."""
_SIDES = frozendict({"<": -1, "=": 0, ">": 1})
_NO_EFFECT = ("inactive", "toxic")


class _Drawn(NamedTuple):
    """An estimate's draws, and the side on which the truth lies if they are only a bound."""

    draws: Array
    side: int


def compare_conditions(pool: Pool, row: Row, base_pool: Pool, base: Row) -> dict[str, Any]:
    """COLUMNS for a compound's summary `row`, against its row under the `base` condition."""
    found: dict[str, Any] = {}
    points = 1.0
    if row["compound"] in pool and base["compound"] in base_pool:
        (potency, depth), (base_potency, base_depth) = _drawn(pool, row), _drawn(base_pool, base)
        if gap := _difference(potency, base_potency):
            found |= {FOLD[0]: "<=>"[gap.side + 1]} | fold_interval("fold", gap.draws)
        if gap := _difference(depth, base_depth):
            ends = np.quantile(gap.draws, [0.5, 0.025, 0.975]).tolist()
            found |= dict(zip(CHANGE, ["<=>"[gap.side + 1], *ends], strict=True))
        # Ten points mean little to a signal that rises 25-fold, so they grow with the window.
        points = max(row["dmax"], base["dmax"], 100) / 100
    return found | {"verdict": _verdict(row["status"], base["status"], found, points)}


def _drawn(pool: Pool, row: Row) -> tuple[_Drawn, _Drawn]:
    """log10 DC50 and Dmax."""
    draws = pool[row["compound"]]
    if row["status"] == "active":
        potency = _Drawn(spaced(draws["log10_dc50"]), _SIDES[row["dc50_qualifier"]])
    else:
        # With no effect to be sure of, all that is known is that none came up to the top dose.
        top = max(pool.curves[p].doses[-1] for p in pool.positions[row["compound"]])
        potency = _Drawn(np.full(1, top if row["status"] == "inactive" else np.nan), 1)
    return potency, _Drawn(spaced(draws["dmax"]), _SIDES[row["dmax_qualifier"]])


def _difference(here: _Drawn, base: _Drawn) -> _Drawn | None:
    """Nothing can be said of two bounds on the same side."""
    difference = here.draws - base.draws
    if here.side == base.side != 0 or np.isnan(difference).any():
        return None
    return _Drawn(difference, int(np.sign(here.side - base.side)))


def _verdict(status: str, base_status: str, found: Row, points: float) -> str:
    if "failed" in (status, base_status):
        return "not compared: a curve could not be fitted"
    if status in _NO_EFFECT and base_status in _NO_EFFECT:
        return "no effect in either"
    if status in _NO_EFFECT and base_status == "active":
        return f"effect lost: {status} here"
    if status == "active" and base_status in _NO_EFFECT:
        return "effect gained: active only here"
    depth = _depth_words(found, points)
    if status == base_status == "active":
        potency = _potency_words(found)
        # A difference comes before the lack of one.
        return f"{depth}; {potency}" if "points" in depth else f"{potency}; {depth}"
    # An inconclusive curve may owe its depth to an artefact, but it hides no greater effect.
    if status == "active" and depth.endswith("deeper"):
        return f"{depth}; inconclusive in the primary"
    if base_status == "active" and depth.endswith("shallower"):
        return f"{depth}; inconclusive here"
    return "cannot tell: a curve is inconclusive"


def _ends(found: Row, columns: tuple[str, ...]) -> tuple[float, float, float, str]:
    """A median, and its interval, which is open beyond a bound; then the words for a bound."""
    qualifier, median, low, high = (found.get(name, np.nan) for name in columns)
    low, high = -np.inf if qualifier == "<" else low, np.inf if qualifier == ">" else high
    return median, low, high, "" if qualifier == "=" else "over "


def _potency_words(found: Row) -> str:
    fold, low, high, over = _ends(found, FOLD)
    if low > 1 and fold >= LEAST_FOLD:
        return f"{over}{format_number(fold)}-fold less potent"
    if high < 1 and fold <= 1 / LEAST_FOLD:
        return f"{over}{format_number(1 / fold)}-fold more potent"
    if low > 1 / SIMILAR_FOLD and high < SIMILAR_FOLD:
        return "similar potency"
    return "potency cannot be told apart"


def _depth_words(found: Row, points: float) -> str:
    change, low, high, over = _ends(found, CHANGE)
    if (low > 0 or high < 0) and abs(change) >= LEAST_POINTS * points:
        return f"{over}{abs(change):,.0f} points {'deeper' if change > 0 else 'shallower'}"
    if low > -SIMILAR_POINTS * points and high < SIMILAR_POINTS * points:
        return "similar depth"
    return "depth cannot be told apart"
