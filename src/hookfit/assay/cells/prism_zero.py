"""A log axis has no zero, so Prism's guide advises entering vehicle as a very low dose."""

import math
from collections.abc import Collection

import numpy as np

from hookfit.assay.cells.sheets import to_number
from hookfit.assay.cells.text import quoted

_LEAST_GAP = 1.95
"""The guide suggests some two log units below the lowest dose."""
_LEAST_STEPS = 1.9
"""So that the last of an even series of wide steps is still a dose."""


def restore_zero(rows: list[list[str]], given_roles: Collection[str]) -> str:
    """Write "vehicle" for a table's stand-in for zero, if it has one, and say so."""
    title, typed = rows[0][0], [row[0] for row in rows[1:] if row[0] and any(row[1:])]
    doses = {text: to_number(text.rstrip("*")) for text in typed}
    values = np.unique(list(doses.values()))
    is_log = "log" in title.casefold() or (values < 0).any()
    has_vehicle = np.isnan(values).any() or (not is_log and 0 in values)
    if has_vehicle or len(values) < 4:
        return ""
    gap, *steps = np.diff(values if is_log else np.log10(values))
    lowest = [text for text, dose in doses.items() if dose == values[0]]
    is_apart = gap >= max(_LEAST_GAP, _LEAST_STEPS * np.median(steps)) and math.isfinite(gap)
    if not is_apart or any(text in given_roles or text.endswith("*") for text in lowest):
        return ""
    for row in rows[1:]:
        row[0] = "vehicle" if row[0] in lowest else row[0]
    return (
        f"took X = {lowest[0]}, far below the other doses, as a stand-in for vehicle. If it is a "
        f"dose, add --role {quoted(lowest[0] + '=sample')}."
    )
