"""What a curve's estimates and wells give a reader cause to look at."""

import numpy as np

from hookfit.curves import Curve
from hookfit.flags import Flag
from hookfit.wording import Row, format_dose

LIKELY = 0.9


def estimate_flags(row: Row, direction: str) -> list[Flag]:
    """Hooks and bounds, from a row of `calls.summarise`."""
    if row["status"] == "failed":
        return []
    if row["status"] == "inactive":
        return [Flag("starting")] if row["dmax_qualifier"] == ">" else []
    found = []
    if row["p_hook"] >= 0.5:
        kind = "hook" if row["p_hook"] >= LIKELY else "possible_hook"
        found.append(Flag(kind, points=row["hook"], dose=format_dose(row["conc_at_dmax_nm"])))
    if row["dmax_qualifier"] == ">":
        found.append(Flag("unfinished", direction=direction))
    if row["dc50_qualifier"] == "<":
        found.append(Flag("below_range", direction=direction))
    return found


def direction_flags(curve: Curve, threshold: float) -> list[Flag]:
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
    return [Flag("wrong_way", moves=moves, direction=curve.direction)]
