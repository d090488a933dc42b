"""What a curve's estimates give a reader cause to look at."""

from hookfit.flags import Flag
from hookfit.wording import Row, format_dose

LIKELY = 0.9
_LEVELS = ("equally_dim", "no_onset", "impossible")
"""Flags that explain a curve which is at its full effect from the lowest dose."""


def estimate_flags(row: Row, direction: str) -> list[Flag]:
    """Hooks and bounds, from a row of `calls.summarise` with the `flags` that it has so far."""
    if row["status"] == "failed":
        return []
    if row["status"] == "inactive":
        return [Flag("starting")] if row["dmax_qualifier"] == ">" else []
    kinds, found = {flag.kind for flag in row["flags"]}, []
    if row["p_hook"] >= 0.5:
        kind = "hook" if row["p_hook"] >= LIKELY else "possible_hook"
        found.append(Flag(kind, points=row["hook"], dose=format_dose(row["conc_at_dmax_nm"])))
    if row["dmax_qualifier"] == ">" and "beyond_range" not in kinds:
        found.append(Flag("unfinished", direction=direction))
    if row["dc50_qualifier"] == "<" and (row["status"] == "active" or kinds.isdisjoint(_LEVELS)):
        found.append(Flag("below_range", direction=direction))
    return found
