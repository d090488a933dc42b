"""From a compound's draws to what is reported: the activity call, intervals and qualifiers."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hookfit.curves import Array
from hookfit.models.base import Draws
from hookfit.wording import ENDS, ESTIMATES, Estimate

ACTIVE = 0.9
INACTIVE = 0.1
HOOK_POINTS = 10.0
"""The rebound that counts as a hook, in percent of the assay's window."""


def _share(holds: np.ndarray) -> float:
    return float(np.count_nonzero(holds) / holds.size)


def window_of(effect: ArrayLike) -> Array:
    """The points that thresholds are shares of: all of the vehicle's signal, or a larger rise."""
    return np.maximum(100.0, effect)


def rests_on_one_well(draws: Draws, threshold: float) -> bool:
    """Whether the other wells show under half of the threshold, in percent of the window."""
    return "seconded_effect" in draws and bool(draws["seconded_effect"].flat[0] < threshold / 2)


def is_artefact(draws: Draws) -> bool:
    """Whether the level is one that a dim row gives, or that the assay cannot give."""
    return "artefact" in draws and bool(draws["artefact"].flat[0])


def is_suspect(draws: Draws, threshold: float) -> bool:
    """Whether something other than the compound would explain its effect as well."""
    return is_artefact(draws) or rests_on_one_well(draws, threshold)


def call_activity(draws: Draws, threshold: float = 20.0) -> tuple[str, float]:
    """`active`, `inactive` or `inconclusive`, and P(effect ≥ threshold) if the wells are sound."""
    p_active = _share(draws["effect"] >= threshold)
    if p_active >= ACTIVE and not is_suspect(draws, threshold):
        return "active", p_active
    return ("inactive" if p_active <= INACTIVE else "inconclusive"), p_active


def _qualifier(censor: np.ndarray) -> str:
    if _share(censor < 0) > 0.5:
        return "<"
    return ">" if _share(censor > 0) > 0.5 else "="


def _columns(estimate: Estimate, draws: Draws, quantiles: list[float]) -> dict[str, Any]:
    median, low, high, lowest_fifth = map(estimate.from_draws, quantiles)
    qualifier = [_qualifier(draws[estimate.censor])] if estimate.may_be_bound else []
    # What an unfinished curve has reached is itself uncertain, and its median is too often above
    # the truth to serve as a bound on it.
    value = lowest_fifth if qualifier == [">"] and estimate.name in ("dc50", "dmax") else median
    return dict(zip(estimate.columns, [*qualifier, value, low, high], strict=True))


def _empty(estimate: Estimate) -> dict[str, Any]:
    return {name: "" if name.endswith("_qualifier") else np.nan for name in estimate.columns}


def summarise(draws: Draws, threshold: float = 20.0) -> dict[str, Any]:
    """One row of medians and 95% intervals. An inactive curve has no doses to report."""
    status, p_active = call_activity(draws, threshold)
    row: dict[str, Any] = {"status": status, "p_active": p_active}
    # Draws that an earlier version stored lack the estimates added since.
    known = [
        estimate
        for estimate in ESTIMATES.values()
        if estimate.draws in draws and not (estimate.needs_effect and status == "inactive")
    ]
    # Sorting first is several times quicker than letting NumPy partition.
    ordered = np.sort([draws[estimate.draws].ravel() for estimate in known], axis=1)
    quantiles = np.quantile(ordered, [0.5, 0.025, 0.975, 0.2], axis=1).T.tolist()
    found = dict(zip(known, quantiles, strict=True))
    for estimate in ESTIMATES.values():
        row |= _columns(estimate, draws, found[estimate]) if estimate in found else _empty(estimate)
    if row["abs_dc50_qualifier"] == ">":  # no dose removes half
        row |= _empty(ESTIMATES["window"])
    for end, opposite in zip(ENDS, ("", "_hi", "_lo"), strict=True):
        row[f"pdc50{end}"] = 9 - math.log10(row[f"dc50_nm{opposite}"])
    # Noise around a flat curve has a lowest point too, so a hook needs an effect to rebound from.
    least = HOOK_POINTS / 100 * window_of(draws["effect"])
    hooked = (draws["hook"] >= least) & (draws["effect"] >= threshold)
    return row | {"p_hook": _share(hooked)}
