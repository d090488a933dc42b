"""Reduce each well's reads to a few numbers, so that the well, not the read, is the replicate."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.traces.correction import SD_OF_MAD, Shares, as_shares, tabulate, vehicle_trace
from hookfit.assay.traces.dosing import LATEST_FIRST_READ_H, had_acted, hidden_delay
from hookfit.assay.traces.features import read_deepest, time_wells
from hookfit.assay.traces.smoothing import Smooth, smooth_traces
from hookfit.assay.wells.grouping import name_plates
from hookfit.assay.wells.scales import to_change
from hookfit.errors import InputError
from hookfit.wording import count

COLUMNS = (
    "trace",
    "had_acted",
    "rate_per_h",
    "rate_sd",
    "time_to_dmax_h",
    "time_to_dmax_sd",
    "recovery",
    "recovery_sd",
)
"""What a well of a time course has beside the usual columns."""
LEAST_READS = 5
"""For a rate, a time to Dmax and a recovery."""
_USUAL_CELLS = 0.1
_LEAST_START = 0.2
NO_CELLS = f"it starts with under {_LEAST_START:.0%} of the vehicle's signal"


def is_divisible(wells: pd.DataFrame, reads: pd.DataFrame) -> bool:
    """Vehicle that is always above 0 can be divided by, whether or not it was before."""
    vehicle = reads.signal[reads.trace.isin(wells.trace[wells.role == "vehicle"])]
    return len(vehicle) > 0 and bool((vehicle > 0).mean() > 0.99)


def reduce_traces(
    wells: pd.DataFrame, reads: pd.DataFrame, by: list[str], scale: str, inputs: Inputs
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The wells, with `signal` as percent of vehicle at their deepest, and `Assay.traces`."""
    if scale != "signal":
        reads = _as_percent(reads, wells, scale)
    sign = 1 if inputs.options.direction == "down" else -1
    # A read that is out of range away from the effect is only a gap in the trace.
    reads = reads[reads.bound != sign]
    is_lost = (wells.left_out == "") & ~wells.trace.isin(reads.trace)
    wells = wells.assign(left_out=wells.left_out.mask(is_lost, "every read is out of range"))
    rows_of = reads.groupby("trace").indices
    reduced, traces = [], []
    for _, plate in wells[wells.left_out == ""].groupby("unit"):
        if (plate.role == "sample").any():
            own = reads.iloc[np.concatenate([rows_of[trace] for trace in plate.trace.unique()])]
            name = name_plates(plate, by)
            shares = _correct(plate, own, name, scale == "signal")
            numbers, courses = _reduce_plate(plate, shares, sign, name, inputs.notes)
            reduced.append(
                numbers.assign(bound=-sign * plate.trace.isin(own.trace[own.bound != 0]))
            )
            traces.append(courses)
    if (wells.role == "max").any():
        inputs.notes.append("Maximal-effect controls change over time too, so they set no floor.")
    numbers = pd.concat(reduced).reindex(wells.index)
    wells = wells.assign(**numbers).assign(
        trace=wells.index,
        left_out=numbers.left_out.fillna(wells.left_out),
        bound=numbers.bound.fillna(0).astype(np.int8),
        had_acted=numbers.had_acted.eq(True),
    )
    return wells, pd.concat(traces, ignore_index=True)


def describe(traces: pd.DataFrame, direction: str) -> str:
    """The sentence on the scale of a time course."""
    reads, hours = traces.trace.value_counts().max(), traces.time_h.max()
    return (
        f"Readings are a time course of {count(reads, 'read')} to {hours:.3g} h. Each is a share "
        "of its plate's vehicle at that time, and each well counts once, at its "
        f"{'deepest' if direction == 'down' else 'highest'}."
    )


def _as_percent(reads: pd.DataFrame, wells: pd.DataFrame, scale: str) -> pd.DataFrame:
    """Normalised reads as percent of vehicle. A well's last read shows if they were fractions."""
    last = reads.groupby("trace").signal.last()
    gain = (wells.signal / wells.trace.map(last)).groupby(wells.origin).transform("median")
    gain = reads.trace.map(gain.groupby(wells.trace).first()).fillna(1)
    return reads.assign(
        signal=100 + to_change((reads.signal * gain).to_numpy(), scale),
        bound=-reads.bound if scale == "degradation" else reads.bound,
    )


def _correct(plate: pd.DataFrame, reads: pd.DataFrame, name: str, is_signal: bool) -> Shares:
    signal = tabulate(reads, plate.trace)
    is_vehicle, is_blank = ((plate.role == role).to_numpy() for role in ("vehicle", "blank"))
    if is_signal and is_blank.any():
        signal = signal - signal[is_blank].median().interpolate(limit_direction="both")
    if is_signal and not is_vehicle.any():
        raise InputError(
            f"{plate.source.iloc[0]}: {name} has no vehicle wells to show how its signal fades. "
            "Add them (dose 0, the role vehicle or --role NAME=vehicle), exclude the plate, or "
            "state the scale with --response."
        )
    vehicle = (
        vehicle_trace(signal[is_vehicle]) if is_vehicle.any() else pd.Series(100.0, signal.columns)
    )
    is_usable = vehicle > 0
    if is_usable.sum() < max(2, len(vehicle) / 2) or is_usable[is_usable].index[-1] <= 0:
        raise InputError(
            f"{plate.source.iloc[0]}: the vehicle wells of {name} have no signal above "
            f"{'the blanks' if is_blank.any() else 'zero'} at most of the times after dosing. "
            "Check the roles, the times and --response."
        )
    return as_shares(signal.loc[:, is_usable], vehicle[is_usable], is_vehicle)


def _reduce_plate(
    plate: pd.DataFrame, shares: Shares, sign: int, name: str, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_vehicle, is_sample = ((plate.role == role).to_numpy() for role in ("vehicle", "sample"))
    first = shares.level[is_vehicle, 0]
    cells = SD_OF_MAD * np.median(np.abs(first - np.median(first))) if len(first) > 3 else 0
    cells = max(cells, _USUAL_CELLS)
    smooth, delay = _smooth_from_dosing(plate, shares, sign, cells)
    if delay:
        notes.append(
            f"The first reads of {name} show that it was dosed about {60 * delay:.0f} min before "
            "0 h. Each well was followed back to then."
        )

    acted = np.zeros(len(plate), bool)
    acted[is_sample] = had_acted(_starts(plate, smooth, sign), cells)
    is_late = shares.hours[0] > LATEST_FIRST_READ_H
    if is_late:
        notes.append(
            f"The first read of {name} is at {shares.hours[0]:.3g} h, too late to show each well's "
            "cells, so wells are not corrected for them."
        )
    # Vehicle is treated as the samples are, so that it shows their noise.
    is_divided = ~(acted | is_late | acted[is_sample].all()) & (plate.role != "blank").to_numpy()
    start = smooth.traces[:, :1]
    is_empty = is_divided & (start[:, 0] < _LEAST_START)
    start = start.clip(_LEAST_START)
    divisor = np.where(is_divided[:, None], start, 1.0)
    levels = smooth.at_reads / divisor
    is_reference = is_vehicle & ~is_empty
    deepest = read_deepest(levels[:, shares.hours + delay >= 0], is_reference, sign)

    numbers = pd.DataFrame(
        {"rate_per_h": smooth.rate, "rate_sd": smooth.rate_sd}
        | time_wells(smooth.hours, smooth.traces / start, is_reference, sign),
        plate.index,
    )
    if len(shares.hours) < LEAST_READS:
        notes.append(f"Rates, time to Dmax and recovery need at least {LEAST_READS} reads.")
    numbers[acted | (len(shares.hours) < LEAST_READS)] = np.nan
    numbers = numbers.assign(
        signal=100 * deepest, had_acted=acted, left_out=np.where(is_empty, NO_CELLS, "")
    )
    traces = pd.DataFrame(
        {
            "trace": plate.index.repeat(len(shares.hours)),
            "time_h": np.tile(shares.hours, len(plate)),
            "response": (100 * (shares.reads / divisor - 1)).ravel().round(3),
            "smoothed": (100 * (levels - 1)).ravel().round(3),
        }
    )
    return numbers, traces


def _smooth_from_dosing(
    plate: pd.DataFrame, shares: Shares, sign: int, cells: float
) -> tuple[Smooth, float]:
    """The smooth traces, and the hours from dosing to the file's time 0."""
    families = plate.compound.where(plate.role == "sample", "\t" + plate.role).factorize()[0]

    def smooth_after(delay: float) -> Smooth:
        return smooth_traces(replace(shares, hours=shares.hours + delay), families, cells, sign)

    smooth, longest = smooth_after(0), LATEST_FIRST_READ_H - shares.hours[0]
    delay, is_clear = hidden_delay(_starts(plate, smooth, sign))
    if not is_clear or shares.hours[0] < 0 or not 0 < delay < longest:
        return smooth, 0.0
    # Traces bend, so a straight line back in time is only a first guess.
    delay += hidden_delay(_starts(plate, smooth_after(delay), sign))[0]
    delay = float(np.clip(delay, 0, longest))
    return smooth_after(delay), delay


def _starts(plate: pd.DataFrame, smooth: Smooth, sign: int) -> pd.DataFrame:
    """For the samples: how far (log) each starts from vehicle and then moves, and how fast."""
    effect = -sign * np.log(smooth.traces.clip(0.01))
    return plate[["compound", "log10_conc"]].assign(
        head=effect[:, 0], moved=effect.max(axis=1) - effect[:, 0], rate=smooth.rate
    )[plate.role == "sample"]
