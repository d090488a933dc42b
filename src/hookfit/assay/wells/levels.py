"""The ends of a plate's scale: does vehicle match its inert doses, and how low can it go?"""

import numpy as np
import pandas as pd

from hookfit.assay.wells.patterns import placed_wells, stripes
from hookfit.curves import OVERSHOOT

LEAST_COMPOUNDS = 3
"""Fewer than this cannot outvote the vehicle, or show that a scale has no floor."""
LEAST_VEHICLE_GAP = 15.0
_LEAST_GAP_IF_STRIPED = 5.0
"""The median of striped vehicle wells is that of one stripe, so less is needed to replace it."""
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


def _median_and_error(
    values: pd.Series, units: pd.Series | pd.Index
) -> tuple[pd.Series, pd.Series]:
    by_unit = values.groupby(units)
    deviations = (values - by_unit.transform("median")).abs().groupby(units)
    return by_unit.median(), _ERROR_OF_MEDIAN * deviations.median() / np.sqrt(by_unit.size())


def inert_levels(wells: pd.DataFrame) -> pd.Series:
    """By `unit`, the response at the lowest doses, where that is clearly not the vehicle's."""
    shared = _shared_starts(wells)
    if shared.empty:
        return shared.level
    vehicle = wells[(wells.role == "vehicle") & (wells.left_out == "")]
    # Readings that were normalised elsewhere may have vehicle wells that are off zero too.
    level, error = (
        values.reindex(shared.index, fill_value=0)
        for values in _median_and_error(vehicle.response, vehicle.unit)
    )
    least = np.maximum(LEAST_VEHICLE_GAP, _ERRORS * np.hypot(shared.error, error))
    placed = placed_wells(wells[wells.unit.isin(shared.index)])
    is_striped = shared.index.isin(
        [u for at in ("row", "column") for u in stripes(placed, at).index]
    )
    gap = np.minimum((shared.level - level).abs(), shared.level.abs())
    return shared.level[gap > np.where(is_striped, _LEAST_GAP_IF_STRIPED, least)]


def _shared_starts(wells: pd.DataFrame) -> pd.DataFrame:
    """By `unit`, a `level` off zero at which most compounds start, and its standard `error`.

    It must not grow with dose, as an effect would.
    """
    levels = _dose_levels(wells).reindex(columns=range(4)).dropna()
    growth = levels[2] - levels[0]
    is_level = growth.abs() < _LEVEL * (100 + levels[0]).clip(lower=100)
    starts = ((levels[0] + levels[1]) / 2)[is_level]
    units = starts.index.get_level_values("unit")
    level, error = _median_and_error(starts, units)
    common = level[units].to_numpy()
    agreeing = ((starts - common).abs() < np.abs(common) / 2).groupby(units)
    is_shared = (
        (agreeing.sum() >= LEAST_COMPOUNDS)
        & (agreeing.mean() >= 0.6)
        & (agreeing.sum() >= 0.4 * levels.groupby("unit").size()[level.index])
        & (growth[is_level].groupby(units).median().abs() < level.abs() / 3)
        & (level.abs() > _LEAST_GAP_IF_STRIPED)
        & level.between(_LOWEST_INERT, _HIGHEST_INERT)
    )
    return pd.DataFrame({"level": level, "error": error})[is_shared]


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
