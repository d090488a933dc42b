"""The ends of a plate's scale: does vehicle match its inert doses, and how low can it go?"""

import numpy as np
import pandas as pd

from hookfit.curves import OVERSHOOT

LEAST_COMPOUNDS = 3
"""Fewer than this cannot outvote the vehicle, or show that a scale has no floor."""
LEAST_VEHICLE_GAP = 15.0
_LOWEST_INERT, _HIGHEST_INERT = -60.0, 150.0
"""Beyond 2.5-fold from vehicle, a level is the compounds' own doing."""
_LEVEL = 0.12
"""The share of the signal by which a level series may change over its three lowest doses."""
_ERRORS = 4.0
_ERROR_OF_MEDIAN = 1.25 * 1.4826
"""The standard error of a median of n values is this many MADs over √n."""


def _dose_levels(wells: pd.DataFrame) -> pd.DataFrame:
    """The median response of each `unit` and compound, in a column a dose, from the lowest."""
    samples = wells[(wells.role == "sample") & (wells.left_out == "")]
    levels = samples.groupby(["unit", "compound", "log10_conc"]).response.median()
    step = levels.groupby(["unit", "compound"]).cumcount().rename("step")
    return levels.droplevel("log10_conc").to_frame().set_index(step, append=True).response.unstack()


def _error_of_median(values: pd.Series, units: pd.Series | pd.Index) -> pd.Series:
    deviations = (values - values.groupby(units).transform("median")).abs().groupby(units)
    return _ERROR_OF_MEDIAN * deviations.median() / np.sqrt(deviations.size())


def inert_levels(wells: pd.DataFrame) -> pd.Series:
    """By `unit`, the response at the lowest doses, where that is clearly not the vehicle's.

    Most compounds must share it, and it must not grow with dose as an effect would.
    """
    levels = _dose_levels(wells).reindex(columns=range(4)).dropna()
    is_level = (levels[2] - levels[0]).abs() < _LEVEL * (100 + levels[0]).clip(lower=100)
    share_level, levels = is_level.groupby("unit").mean(), levels[is_level]
    units = levels.index.get_level_values("unit")
    starts = (levels[0] + levels[1]) / 2
    inert = starts.groupby(units).median()
    trend = (levels[2] - levels[0]).groupby(units).median()
    is_near = (starts - starts.groupby(units).transform("median")).abs() < (
        inert.abs().reindex(units).to_numpy() / 2
    )
    vehicle = wells[(wells.role == "vehicle") & (wells.left_out == "")]
    error = np.hypot(
        _error_of_median(starts, units),
        _error_of_median(vehicle.response, vehicle.unit).reindex(inert.index, fill_value=0),
    )
    # Readings that were normalised elsewhere may have vehicle wells that are off zero too.
    gap = inert - vehicle.groupby("unit").response.median().reindex(inert.index, fill_value=0)
    agreeing = is_near.groupby(units)
    return inert[
        (agreeing.sum() >= LEAST_COMPOUNDS)
        & (agreeing.mean() * share_level[inert.index] >= 0.4)
        & (agreeing.mean() >= 0.6)
        & (np.minimum(gap.abs(), inert.abs()) > np.maximum(LEAST_VEHICLE_GAP, _ERRORS * error))
        & (trend.abs() < inert.abs() / 3)
        & inert.between(_LOWEST_INERT, _HIGHEST_INERT)
    ]


def against_inert_doses(wells: pd.DataFrame, inert: pd.Series) -> pd.Series:
    """Responses, with the samples of those plates counted from their inert doses instead."""
    level = wells.unit.map(inert).where(wells.role == "sample")
    return (100 * (wells.response - level) / (100 + level)).round(9).fillna(wells.response)


def floors(wells: pd.DataFrame, plates: pd.DataFrame, scale: str) -> pd.Series:
    """By `unit`, the response of a well with no signal left; NaN where the readings do not say.

    A scale whose −100 was set by a control has more signal left to lose if that control is weak.
    """
    if scale == "signal":
        window = plates.vehicle_median - plates.max_median
        whole = plates.vehicle_median - plates.blank_median.fillna(0)
        return (-100 * whole / window.where(window > 0)).fillna(-100).clip(upper=-100)
    levels = _dose_levels(wells)
    passes_zero = levels.iloc[:, :1].gt(-50).any(axis=1) & (
        levels.lt(-100 - OVERSHOOT).sum(axis=1) >= 2
    )
    is_share = scale in ("remaining", "fraction")
    has_floor = is_share and len(levels[passes_zero].index.unique("compound")) < LEAST_COMPOUNDS
    return pd.Series(-100.0 if has_floor else np.nan, plates.index)
