"""One plate's reads as shares of its vehicle at each time, which takes out fading substrate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from hookfit.curves import Array

SD_OF_MAD = 1.4826
_USUAL_NOISE = 0.02
_LEAST_NOISE = 0.001
_LEAST_LEVEL = 0.02
_DENSE = 12
"""With fewer reads than this, a trace's bends would pass for its noise."""
_NOISE_BANDS = 6
_SPIKE_SDS = 6


@dataclass(frozen=True, eq=False)
class Shares:
    """Arrays (well, time) for the wells of one plate.

    Attributes:
        hours: The time of each read.
        reads: Shares of vehicle; NaN where a well has no read.
        level: The same without spikes or gaps.
        weights: One over each read's variance; 0 for spikes and gaps.
    """

    hours: Array
    reads: Array
    level: Array
    weights: Array


def tabulate(reads: pd.DataFrame, traces: pd.Series) -> pd.DataFrame:
    """Signal with a row for each of `traces` and a column for each time.

    A reader may stamp each well with a time of its own. Those are brought to one well's times.
    """
    counts = reads.trace.value_counts()
    if reads.time_h.nunique() <= 2 * counts.max():
        return reads.pivot(index="trace", columns="time_h", values="signal").loc[traces]
    each = dict(iter(reads.groupby("trace")))
    latest = max(counts.index[counts == counts.max()], key=lambda t: each[t].time_h.iloc[0])
    hours = each[latest].time_h.to_numpy()
    signal = [np.interp(hours, each[trace].time_h, each[trace].signal) for trace in traces]
    return pd.DataFrame(signal, traces, hours)


def vehicle_trace(vehicle: pd.DataFrame) -> pd.Series:
    """The typical vehicle well at each time, unmoved by a spike or by which wells were read."""
    levels = vehicle.mean(axis=1)
    shapes = vehicle.div(levels.where(levels > 0), axis=0)
    distance = (shapes - shapes.median()).abs()
    is_usual = distance <= 5 * np.fmax(distance.median(), distance.median().median())
    return shapes[is_usual].mean() * levels.median()


def as_shares(signal: pd.DataFrame, vehicle: pd.Series, is_vehicle: np.ndarray) -> Shares:
    """Divide by `vehicle`, and weigh each read by the noise that the plate shows at its level."""
    shares = signal / vehicle
    hours, reads = shares.columns.to_numpy(float), shares.to_numpy()
    level = shares.interpolate(axis=1, limit_direction="both").to_numpy()
    is_dense = len(hours) >= _DENSE
    if is_dense:
        padded = np.pad(level, ((0, 0), (2, 2)), mode="edge")
        level = np.median(sliding_window_view(padded, 5, axis=1), axis=-1)
    size = np.maximum(level, _LEAST_LEVEL)
    chosen = slice(None) if is_dense else is_vehicle
    light = size * vehicle.to_numpy()
    sd = size * _noise(hours, reads[chosen], size[chosen], light[chosen], light)
    is_sound = np.abs(reads - level) < _SPIKE_SDS * sd
    return Shares(hours, reads, level, np.where(is_sound, sd**-2, 0.0))


def _noise(hours: Array, reads: Array, size: Array, light: Array, wanted: Array) -> Array:
    """The CV of a read with the `wanted` light, from how far reads lie off their two neighbours."""
    after = (hours[1:-1] - hours[:-2]) / (hours[2:] - hours[:-2])
    between = (1 - after) * reads[:, :-2] + after * reads[:, 2:]
    # The gap carries the noise of all three reads.
    gaps = np.abs(reads[:, 1:-1] - between) / np.sqrt(1 + after**2 + (1 - after) ** 2)
    is_known = np.isfinite(gaps)
    gaps, light = (gaps / size[:, 1:-1])[is_known], light[:, 1:-1][is_known]
    if len(gaps) < _DENSE:
        return np.full(wanted.shape, _USUAL_NOISE)
    bands = np.array_split(np.argsort(light), min(_NOISE_BANDS, len(gaps) // _DENSE))
    centres = [np.median(light[band]) for band in bands]
    noise = [SD_OF_MAD * np.median(gaps[band]) for band in bands]
    return np.maximum(np.interp(wanted, centres, noise), _LEAST_NOISE)
