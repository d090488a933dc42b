"""Reduce each well's reads to a few numbers, so that the well, not the read, is the replicate."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.traces.correction import Shares, as_shares, tabulate, vehicle_trace
from hookfit.assay.traces.dosing import LATEST_FIRST_READ_H
from hookfit.assay.traces.plate import LEAST_READS, Reduced, reduce_plate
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
    plates = []
    for _, plate in wells[wells.left_out == ""].groupby("unit"):
        if (plate.role == "sample").any():
            own = reads.iloc[np.concatenate([rows_of[trace] for trace in plate.trace.unique()])]
            shares = _correct(plate, own, name_plates(plate, by), scale == "signal")
            plates.append(reduce_plate(plate, shares, sign))
    if not plates:
        raise InputError(f"{wells.source.iloc[0]}: every sample well is left out. Check its reads.")
    inputs.notes += _notes(plates, has_max=bool((wells.role == "max").any()))
    numbers = pd.concat([plate.numbers for plate in plates]).reindex(wells.index)
    is_bound = wells.trace.isin(reads.trace[reads.bound != 0])
    wells = wells.assign(**numbers).assign(
        trace=wells.index,
        left_out=numbers.left_out.fillna(wells.left_out),
        bound=np.where(is_bound, -sign, 0).astype(np.int8),
        had_acted=numbers.had_acted.eq(True),
    )
    return wells, pd.concat([plate.traces for plate in plates], ignore_index=True)


def _notes(plates: list[Reduced], *, has_max: bool) -> Iterator[str]:
    if minutes := [round(60 * plate.delay) for plate in plates if plate.delay]:
        span = " to ".join(map(str, dict.fromkeys((min(minutes), max(minutes)))))
        share = f" for {len(minutes)} of {len(plates)} plates or groups"
        where = share if len(minutes) < len(plates) else ""
        yield (
            f"The first reads show that dosing came about {span} min before 0 h{where}. The "
            "wells were followed back to then."
        )
    if late := [plate.hours[0] for plate in plates if plate.hours[0] > LATEST_FIRST_READ_H]:
        yield (
            f"A first read at {min(late):.3g} h is too late to show a well's cells, so such wells "
            "are not corrected for them."
        )
    if any(len(plate.hours) < LEAST_READS for plate in plates):
        yield f"Rates, time to Dmax and recovery need at least {LEAST_READS} reads."
    if has_max:
        yield "Maximal-effect controls change over time too, so they set no floor."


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
