"""Every compound's fitted curves, for the page to draw any of them on one pair of axes."""

from typing import Any

import numpy as np

from hookfit.plots.colours import nth_colour
from hookfit.plots.curves import RESPONSE_LABEL
from hookfit.report.drawings import dose_ticks
from hookfit.report.markup import estimate, pack_json
from hookfit.report.view import ScreenView
from hookfit.wording import Row

_SPARE_COLOURS = 40


def overlay(screen: ScreenView) -> str:
    """Packed for the script, with the compounds in the order of the ranking's rows."""
    low, high = screen.dose_range
    compounds: list[dict[str, Any]] = []
    for group in screen.groups:
        names = [row["compound"] for row in group.rows]
        reference = screen.results.reference
        at = len(compounds) + names.index(reference) if reference in names else None
        compounds += [_compound(screen, row) | {"reference": at} for row in group.rows]
    return pack_json(
        {
            "doses": [low - 0.1, high + 0.1],
            "ticks": dose_ticks(low - 0.1, high + 0.1),
            "responseLabel": RESPONSE_LABEL,
            "fullScale": -100 if screen.results.direction == "down" else 100,
            "colours": [nth_colour(number) for number in range(_SPARE_COLOURS)],
            "compounds": compounds,
        }
    )


def _compound(screen: ScreenView, row: Row) -> dict[str, Any]:
    figures = [
        f"{term} {text}"
        for term, name in ((screen.potency, "dc50"), (screen.depth, "dmax"))
        if (text := estimate(row, name).text)
    ]
    remarks = ["reference"] if screen.is_reference(row) else []
    remarks += [] if row["status"] == "active" else [row["status"]]
    return {
        "name": " · ".join(screen.key(row)),
        "figures": ", ".join(remarks + figures),
        "colour": screen.colours.get(row["compound"]),
        "curves": [
            {
                "doses": band.grid[[0, -1]].astype(float).round(3).tolist(),
                "median": band.median.astype(float).round(1).tolist(),
                "low": np.floor(band.low[::2]).astype(int).tolist(),
                "high": np.ceil(band.high[::2]).astype(int).tolist(),
            }
            for band in screen.bands(row)
        ],
    }
