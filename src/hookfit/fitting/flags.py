"""What a reader should know about a curve, in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hookfit.curves import Curve
from hookfit.wording import terms

LIKELY = 0.9


def estimate_flags(row: Mapping[str, Any], direction: str) -> list[str]:
    """Hooks and bounds, from a row of `calls.summarise`."""
    if row["status"] == "failed":
        return []
    if row["status"] == "inactive":
        return ["a small effect is still growing at the top dose"] * (row["dmax_qualifier"] == ">")
    potency, depth = terms(direction)
    found = []
    if row["p_hook"] >= 0.5:
        hook = "hook effect" if row["p_hook"] >= LIKELY else "possible hook effect"
        found.append(f"{hook} ({row['hook']:.0f} points lost by the top dose)")
    if row["dmax_qualifier"] == ">":
        found.append(f"{depth} not reached (the effect is still growing at the top dose)")
    if row["dc50_qualifier"] == "<":
        found.append(f"{potency} is below the lowest dose")
    return found


def direction_flags(curve: Curve, threshold: float) -> list[str]:
    """Says so if the wells move the wrong way, which a model of falls would call inactive.

    Two neighbouring doses must agree, so that one stray well is not enough.
    """
    medians = curve.orientation * curve.dose_medians
    noise = 1.48 * np.median(np.abs(np.diff(medians, 2))) / np.sqrt(6)
    least = max(threshold, 3 * noise)
    held = np.minimum(medians[1:], medians[:-1]).max()
    # A plate row can sit one threshold off vehicle from its first dose, but hardly two.
    start = np.clip(medians[:2].mean(), 0, threshold)
    rising_at_top = medians[-1] - start > 2 * least and medians[-2] - start > least / 2
    if not (held - start > least or rising_at_top):
        return []
    moves = "rises above" if curve.direction == "down" else "falls below"
    return [f"signal {moves} vehicle, against the assay's direction ({curve.direction})"]
