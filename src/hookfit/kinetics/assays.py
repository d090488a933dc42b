"""The wells of a time course as further assays: one at each time, and one of their rates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
lazy from scipy import interpolate

from hookfit.assay import Assay
from hookfit.errors import InputError

USUAL_HOURS = (1 / 60, 1 / 12, 0.25, 0.5, 1, 2, 4, 6, 12, 24, 48, 72, 96, 168)
_DEFAULT_TIMES = 6
_LEEWAY = 0.02
"""The share by which a first or last read may miss the round time that was meant."""
RATE_POINTS = 300.0
"""A compound's fastest dose is fitted as this rise, at which noise may grow with the rate."""


def choose_times(assay: Assay | None, asked: Sequence[float]) -> list[float]:
    """The times that were asked for or, by default, a few round ones and the end."""
    if assay is None or not assay.is_time_course:
        if asked:
            raise InputError(
                "--at needs a time course, but no well was read at several times. Drop --at. If "
                "each time has wells of its own, fit them apart with --by and the time column."
            )
        return []
    hours = np.unique(assay.traces.time_h)
    for time in asked:
        if not _was_read(hours, time):
            raise InputError(
                f"--at {time:g}: the reads run from {hours[0]:.3g} to {hours[-1]:.3g} h. Give a "
                "time in hours within them, and after dosing."
            )
    if asked:
        return list(asked)
    later = hours[hours > 0]
    if len(later) > _DEFAULT_TIMES + 2:
        usual = [time for time in USUAL_HOURS if later[0] <= time < (1 - _LEEWAY) * later[-1]]
        later = np.array([*usual[1 - _DEFAULT_TIMES :], later[-1]])
    return sorted({float(f"{time:.3g}") for time in later})


def assay_at(assay: Assay, hours: float) -> Assay:
    """The same wells at one time, from their smoothed traces."""
    wells, levels = assay.wells, []
    for _, plate in wells.groupby([*assay.by, "run", "plate"]):
        own = assay.traces[assay.traces.trace.isin(plate.trace)]
        smoothed = own.pivot(index="trace", columns="time_h", values="smoothed")
        times = smoothed.columns.to_numpy(float)
        if len(times) and _was_read(times, hours):
            hours_read = np.clip(hours, times[0], times[-1])
            level = interpolate.pchip_interpolate(times, smoothed, hours_read, axis=1)
            levels.append(pd.Series(level, smoothed.index))
    response = wells.trace.map(pd.concat(levels) if levels else {}).astype(float)
    # A correction that a well was given as a whole, as for the cells that died, builds up in time.
    correction = ((100 + wells.response) / wells.signal).where(lambda c: c.between(0.01, 100), 1)
    response = (100 + response) * correction ** min(hours / assay.traces.time_h.max(), 1) - 100
    # A well that went out of range is a bound only once it is near its deepest.
    bound = wells.bound.where((response - wells.response).abs() < 0.05 * wells.response.abs(), 0)
    return _with_response(assay, response, f"not read at {hours:g} h", bound)


def _was_read(times: np.ndarray, hours: float) -> bool:
    return bool(hours > 0 and (1 - _LEEWAY) * times[0] <= hours <= (1 + _LEEWAY) * times[-1])


def rate_scales(wells: pd.DataFrame, by: Sequence[str]) -> pd.Series:
    """For each sample well, the rate an hour that one point of its compound's curve stands for."""
    samples = wells[(wells.role == "sample") & (wells.left_out == "")]
    compound = [samples[name] for name in (*by, "compound")]
    doses = samples.rate_per_h.groupby([*compound, samples.log10_conc]).transform("median")
    return doses.groupby(compound).transform("max").where(lambda most: most > 0) / RATE_POINTS


def assay_of_rates(assay: Assay) -> Assay:
    """Rates as a rising assay, in which each compound has a scale of its own.

    Vehicle has no place on all of those scales, and the lowest doses show the baseline as well.
    """
    response = assay.wells.rate_per_h / rate_scales(assay.wells, assay.by)
    return replace(_with_response(assay, response, "no rate", 0), direction="up")


def _with_response(assay: Assay, response: pd.Series, why: str, bound: pd.Series | int) -> Assay:
    left_out = assay.wells.left_out.mask((assay.wells.left_out == "") & response.isna(), why)
    return replace(
        assay, wells=assay.wells.assign(response=response, left_out=left_out, bound=bound)
    )
