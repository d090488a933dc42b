"""From a compound's draws to what is reported: the activity call, intervals and qualifiers."""

import math
from typing import Any

import numpy as np

from hookfit.models.base import Draws
from hookfit.wording import ENDS, ESTIMATES

ACTIVE = 0.9
INACTIVE = 0.1
HOOK_POINTS = 10.0
"""The rebound that counts as a hook."""

_QUANTILES = (0.5, 0.025, 0.975)


def _share(holds: np.ndarray) -> float:
    return float(np.count_nonzero(holds) / holds.size)


def call_activity(draws: Draws, threshold: float = 20.0) -> tuple[str, float]:
    """`active`, `inactive` or `inconclusive`, and P(effect ≥ threshold)."""
    p_active = _share(draws["effect"] >= threshold)
    if p_active >= ACTIVE:
        return "active", p_active
    return ("inactive" if p_active <= INACTIVE else "inconclusive"), p_active


def _qualifier(censor: np.ndarray) -> str:
    if _share(censor < 0) > 0.5:
        return "<"
    return ">" if _share(censor > 0) > 0.5 else "="


def summarise(draws: Draws, threshold: float = 20.0) -> dict[str, Any]:
    """One row of medians and 95% intervals. An inactive curve has no doses to report."""
    status, p_active = call_activity(draws, threshold)
    row: dict[str, Any] = {"status": status, "p_active": p_active}
    for estimate in ESTIMATES.values():
        # Draws that an earlier version stored lack the estimates added since.
        is_known = estimate.draws in draws and not (estimate.needs_effect and status == "inactive")
        if estimate.may_be_bound:
            row[estimate.columns[0]] = _qualifier(draws[estimate.censor]) if is_known else ""
        values = np.quantile(draws[estimate.draws], _QUANTILES) if is_known else np.full(3, np.nan)
        for end, value in zip(ENDS, values.tolist(), strict=True):
            row[estimate.column + end] = estimate.from_draws(value)
    for end, opposite in zip(ENDS, ("", "_hi", "_lo"), strict=True):
        row[f"pdc50{end}"] = 9 - math.log10(row[f"dc50_nm{opposite}"])
    # Noise around a flat curve has a lowest point too, so a hook needs an effect to rebound from.
    hooked = (draws["hook"] >= HOOK_POINTS) & (draws["effect"] >= threshold)
    return row | {"p_hook": _share(hooked)}
