"""How one compound differs from another, in words: `7-fold more potent but 12 points shallower`."""

from typing import NamedTuple

import numpy as np

from hookfit.models.base import Draws
from hookfit.wording import ESTIMATES, Row, count, format_number, interval, qualifier

_SURE = 0.95
_SIDES = frozendict({"<": -1, "": 0, ">": 1})


class _Measure(NamedTuple):
    """An estimate, whether more of it is better (1) or worse (−1), and the words for a gap."""

    name: str
    better: int
    negligible: float
    gain: str
    loss: str
    alike: str
    unknown: str


_POTENCY = _Measure(
    "dc50", -1, np.log10(1.5), "more potent", "less potent", "about as potent", "in potency"
)
_DEPTH = _Measure("dmax", 1, 5, "deeper", "shallower", "about as deep", "in depth")


def difference(one: Row, other: Row, one_draws: Draws, other_draws: Draws) -> str:
    """What completes "the one is …". The gaps are those between the summary's medians."""
    gaps = {m: _gap(m, one, other, one_draws, other_draws) for m in (_POTENCY, _DEPTH)}
    known = sorted(filter(None, gaps.values()), key=lambda gap: -gap[0])  # its advantage first
    trade_off = len(known) == 2 and known[0][0] * known[1][0] < 0
    words = (" but " if trade_off else " and ").join(text for _, text in known)
    if unknown := " or ".join(measure.unknown for measure, gap in gaps.items() if not gap):
        words += f"{', and ' if words else ''}not comparable {unknown} at the doses tested"
    return words


def _gap(
    measure: _Measure, one: Row, other: Row, one_draws: Draws, other_draws: Draws
) -> tuple[int, str] | None:
    """Whether the one is better (1), alike (0) or worse (−1), and by how much; None if unknown."""
    estimate = ESTIMATES[measure.name]
    first, second = (estimate.to_draws(interval(row, measure.name)[0]) for row in (one, other))
    gap = measure.better * (first - second)
    # A bound can only move the true gap one way: wider, which is safe to say, or narrower.
    bounds = _SIDES[qualifier(one, measure.name)], -_SIDES[qualifier(other, measure.name)]
    moves = {measure.better * side for side in bounds} - {0}
    sign = 1 if gap > 0 else -1
    if np.isnan(gap) or moves - {sign}:
        return None
    ones, others = (np.ravel(draws[estimate.draws]) for draws in (one_draws, other_draws))
    pairs = min(len(ones), len(others))
    is_sure = np.mean(sign * measure.better * (ones[:pairs] - others[:pairs]) > 0) >= _SURE
    if abs(gap) < (measure.negligible / 2 if is_sure else measure.negligible):
        return None if moves else (0, measure.alike)
    is_dose = estimate.unit == "nM"
    size = f"{format_number(10 ** abs(gap))}-fold" if is_dose else count(round(abs(gap)), "point")
    hedges = [word for word, holds in (("perhaps", not is_sure), ("at least", moves)) if holds]
    return sign, " ".join([*hedges, size, measure.gain if sign > 0 else measure.loss])
