"""From a compound's draws to what is reported: the activity call, intervals and qualifiers."""

from typing import Any

import numpy as np

from hookfit.models.base import Draws

ACTIVE = 0.9
INACTIVE = 0.1
HOOK_POINTS = 10.0
"""The rebound that counts as a hook."""

_QUANTILES = {"": 0.5, "_lo": 0.025, "_hi": 0.975}
_DOSES = {
    "dc50": "log10_dc50",
    "abs_dc50": "log10_abs_dc50",
    "pod": "log10_pod",
    "conc_at_dmax": "log10_conc_at_dmax",
}
_RESPONSES = ("dmax", "hook", "auc", "top_slope")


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
    names = [*_DOSES.values(), *_RESPONSES]
    ordered = np.sort([draws[name].ravel() for name in names], axis=1)
    quantiles = np.quantile(ordered, list(_QUANTILES.values()), axis=1).T.tolist()
    found = dict(zip(names, quantiles, strict=True))
    if status == "inactive":
        found |= {name: [np.nan] * len(_QUANTILES) for name in _DOSES.values()}

    row: dict[str, Any] = {"status": status, "p_active": p_active}
    for name in (*_DOSES, *_RESPONSES):
        if (censor := draws.get(f"{name}_censor")) is not None:
            has_value = status != "inactive" or name in _RESPONSES
            row[f"{name}_qualifier"] = _qualifier(censor) if has_value else ""
        for suffix, value in zip(_QUANTILES, found[_DOSES.get(name, name)], strict=True):
            if name in _DOSES:
                row[f"{name}_nm{suffix}"] = 10 ** (value + 9)
            else:
                row[f"{name}{suffix}"] = value
    median, low, high = found["log10_dc50"]
    row |= {"pdc50": -median, "pdc50_lo": -high, "pdc50_hi": -low}
    # Noise around a flat curve has a lowest point too, so a hook needs an effect to rebound from.
    hooked = (draws["hook"] >= HOOK_POINTS) & (draws["effect"] >= threshold)
    return row | {"p_hook": _share(hooked)}
