"""One plate's traces, followed back to dosing and reduced to a few numbers a well."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hookfit.assay.traces.correction import SD_OF_MAD, Shares
from hookfit.assay.traces.dosing import LATEST_FIRST_READ_H, had_acted, hidden_delay
from hookfit.assay.traces.features import read_deepest, time_wells
from hookfit.assay.traces.smoothing import Smooth, smooth_traces

LEAST_READS = 5
"""For a rate, a time to Dmax and a recovery."""
_USUAL_CELLS = 0.1
_LEAST_START = 0.2
NO_CELLS = f"it starts with under {_LEAST_START:.0%} of the vehicle's signal"


@dataclass(frozen=True, eq=False)
class Reduced:
    """A plate's `numbers` for each well, and its rows of `Assay.traces`.

    `hours` are the times of its reads, and `delay` how long before their 0 it was dosed.
    """

    numbers: pd.DataFrame
    traces: pd.DataFrame
    hours: np.ndarray
    delay: float


def reduce_plate(plate: pd.DataFrame, shares: Shares, sign: int) -> Reduced:
    """From the plate's wells and their reads. `sign` is 1 where the effect is a fall."""
    is_vehicle, is_sample = ((plate.role == role).to_numpy() for role in ("vehicle", "sample"))
    hours, first = shares.hours, shares.level[is_vehicle, 0]
    cells = SD_OF_MAD * np.median(np.abs(first - np.median(first))) if len(first) > 3 else 0
    cells = max(cells, _USUAL_CELLS)
    smooth, delay = _smooth_from_dosing(plate, shares, sign, cells)

    acted = np.zeros(len(plate), bool)
    acted[is_sample] = had_acted(_starts(plate, smooth, sign), cells)
    # Vehicle is treated as the samples are, so that it shows their noise.
    can_divide = hours[0] <= LATEST_FIRST_READ_H and not acted[is_sample].all()
    is_divided = can_divide & ~acted & (plate.role != "blank").to_numpy()
    is_empty = is_divided & (smooth.traces[:, 0] < _LEAST_START)
    start = smooth.traces[:, :1].clip(_LEAST_START)
    divisor = np.where(is_divided[:, None], start, 1.0)
    levels, is_reference = smooth.at_reads / divisor, is_vehicle & ~is_empty

    timing = time_wells(smooth.hours, smooth.traces / start, is_reference, sign)
    numbers = pd.DataFrame({"rate_per_h": smooth.rate, "rate_sd": smooth.rate_sd} | timing)
    numbers[acted | (len(hours) < LEAST_READS)] = np.nan
    numbers = numbers.set_index(plate.index).assign(
        signal=100 * read_deepest(levels[:, hours + delay >= 0], is_reference, sign),
        had_acted=acted,
        left_out=np.where(is_empty, NO_CELLS, ""),
    )
    traces = {
        "trace": plate.index.repeat(len(hours)),
        "time_h": np.tile(hours, len(plate)),
        "response": (100 * (shares.reads / divisor - 1)).ravel().round(3),
        "smoothed": (100 * (levels - 1)).ravel().round(3),
    }
    return Reduced(numbers, pd.DataFrame(traces), hours, delay)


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
