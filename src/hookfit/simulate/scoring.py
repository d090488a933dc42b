"""Score fitted estimates against the truth of simulated curves."""

from typing import Any

import numpy as np
import pandas as pd

from hookfit.simulate.shapes import Truth

LEAST_DMAX = 30
"""Coverage and error are scored on curves at least this deep."""


def covers(qualifier: str, low: float, high: float, truth: float) -> bool:
    """Does an interval hold the truth? `<` and `>` make it a one-sided bound."""
    return bool((qualifier == "<" or low <= truth) and (qualifier == ">" or truth <= high))


def score_curve(truth: Truth, fitted: dict[str, Any]) -> dict[str, Any]:
    """One curve's record, from a row with the columns of `summary.csv`.

    A curve that is called inactive has no DC50, and misses. DC50s are compared within the tested
    range, so no method gains or loses by extrapolating, and a missing DC50 counts as the top dose.
    """
    with np.errstate(divide="ignore"):
        dc50, low, high = (np.log10(fitted[f"dc50_nm{end}"]) - 9 for end in ("", "_lo", "_hi"))
    within = np.clip(
        np.nan_to_num([dc50, truth.log10_dc50, low, high], nan=truth.highest),
        truth.lowest,
        truth.highest,
    )
    active = fitted["status"] == "active"
    is_reported = active or fitted["status"] == "inconclusive"
    dmax_interval = (fitted["dmax_qualifier"], fitted["dmax_lo"], fitted["dmax_hi"])
    return {
        "shape": truth.shape,
        "true_dmax": truth.dmax,
        "true_hook": truth.hook,
        "active": active,
        "dc50_covered": is_reported
        and covers(fitted["dc50_qualifier"], low, high, truth.log10_dc50),
        "dmax_covered": is_reported and covers(*dmax_interval, truth.dmax),
        "dc50_error": abs(within[0] - within[1]),
        "dmax_error": abs(np.nan_to_num(fitted["dmax"]) - truth.dmax),
        "dc50_width": within[3] - within[2],
        "dmax_width": fitted["dmax_hi"] - fitted["dmax_lo"],
        "hook_called": float(fitted["p_hook"] >= 0.9) if "p_hook" in fitted else np.nan,
    }


def _accuracy(records: pd.DataFrame) -> dict[str, float]:
    return {
        "curves": len(records),
        "dc50_coverage": 100 * records.dc50_covered.mean(),
        "dmax_coverage": 100 * records.dmax_covered.mean(),
        "dc50_error": records.dc50_error.mean(),
        "dmax_error": records.dmax_error.mean(),
        "dc50_width": records.dc50_width.median(),
        "dmax_width": records.dmax_width.median(),
    }


def accuracy_by_shape(records: pd.DataFrame) -> pd.DataFrame:
    """Coverage (%), mean absolute error and median width, for each shape and for `all`."""
    scored = records[records.true_dmax >= LEAST_DMAX]
    groups = [*scored.groupby("shape", sort=False), ("all", scored)]
    return pd.DataFrame([{"shape": shape} | _accuracy(rows) for shape, rows in groups])


def call_rates(records: pd.DataFrame) -> dict[str, float]:
    """How often (%) activity and hooks are called, where they should be and where not."""
    sigmoid = records["shape"].isin(["sigmoid", "steep"])
    return {
        "flat_called_active": 100 * records.active[records.true_dmax == 0].mean(),
        "deep_called_active": 100 * records.active[records.true_dmax >= 40].mean(),
        "hooks_called": 100 * records.hook_called[records.true_hook >= 25].mean(),
        "sigmoids_called_hooked": 100 * records.hook_called[sigmoid].mean(),
    }
