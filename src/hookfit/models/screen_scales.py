"""What the screen model reads from a curve's wells and controls before sampling."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from hookfit.curves import Array, Curve

Pair = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class ScalingRules:
    """Those of the screen model's constants that turn a curve into its `Scales`."""

    noise_prior: Pair = (log(0.06), 0.6)
    """Of the log SD of a well at full signal, before the controls are seen."""
    tau_prior: Pair = (log(0.04), 0.6)
    learnt_from: int = 0
    """Curves behind the priors. Learnt, the two above are fractions of the vehicle's signal;
    otherwise they are fractions of the curve's own unit, for want of anything better."""
    row_weight: float = 0.3
    """How much of the offset of its row's vehicle wells a series is expected to share."""
    vehicle_sd: float = 0.05
    """How far the vehicle's true level can be from 0, before the controls are seen."""
    no_controls_sd: float = 0.05
    """The same where there are none. A learnt τ has seen how far it is, and takes this over."""
    deepest_fall: float = 1.2
    highest_rise: float = 0.75
    """In units. A rise has no ceiling, so its peak is placed where a good degrader's would be."""
    wild_dose: Pair = (20.0, 50.0)
    """No dose counts for more than this many times the next largest, or than these points."""
    least_signal: float = 0.05


@dataclass(frozen=True)
class Scales:
    """Plug-in quantities, on the model's scale unless they say otherwise.

    Attributes:
        unit: Percentage points to one model unit: 100, unless the response goes well past that.
        signal: The smoothed signal left at each dose, as a fraction of vehicle; noise follows it.
        midpoint: The first dose with half the smoothed effect, where samplers start θ.
        vehicle_prior: Mean and SD of the vehicle's level in the curve's rows.
        noise_prior: Centre and scale of the log SD of a well at full signal.
        tau_prior: The same for τ.
        series_index: Each well's replicate series, from 0.
        series_centres: Each series' expected level, as a fraction of the average series' signal.
        series_loading: What a level of 1 adds to a well at each dose.
    """

    unit: float
    signal: Array
    midpoint: float
    vehicle_prior: Pair
    noise_prior: Pair
    tau_prior: Pair
    series_index: NDArray[np.intp]
    series_centres: Array
    series_loading: Array


@dataclass(frozen=True)
class Vehicle:
    """The controls without their gross outliers, as fractions of the vehicle's signal.

    `row_offsets` says, for each series, how far those in its rows lie from all the plates' own.
    """

    count: int
    mean: float
    sd: float
    row_offsets: Array

    @property
    def log_sd_precision(self) -> float:
        """What the controls know of the treated wells' noise, which is never quite theirs."""
        # Identical controls were set by normalisation, and measure nothing.
        return 1 / (0.25**2 + 0.7 / (self.count - 1)) if self.sd > 1e-6 else 0.0


def _tamed(medians: Array, times: float, least: float) -> Array:
    """Rein in a dose that dwarfs all others, as a raw count among percentages does."""
    most = times * max(np.sort(np.abs(medians))[-2], least)
    return np.minimum(np.maximum(medians, -most), most)


def _with_neighbours(values: Array) -> Array:
    """Rows of the value before, the value itself and the value after."""
    padded = np.concatenate([values[:1], values, values[-1:]])
    return np.array([padded[:-2], values, padded[2:]])


def _rows(plates: NDArray[np.str_], wells: NDArray[np.str_]) -> NDArray[np.str_]:
    """A label for each well's plate and row."""
    return np.strings.rstrip(wells, "0123456789") + " " + plates


def series_index(curve: Curve) -> NDArray[np.intp]:
    """Each well's series, numbered as they appear. Wells of no known series count as one."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in curve.series.tolist()])


def measure_vehicle(curve: Curve) -> Vehicle:
    """Controls set priors rather than join the likelihood: they lie elsewhere on the plate."""
    controls, series = curve.controls / 100, series_index(curve)
    is_kept = np.ones(len(controls), bool)
    if len(controls) >= 6:
        distance = np.abs(controls - np.median(controls))
        is_kept = distance <= 5 * np.median(distance)
    controls, offsets = controls[is_kept], np.zeros(len(series))
    if len(controls) < 2:
        return Vehicle(len(controls), 0.0, 0.0, np.zeros(series.max() + 1))
    mean = float(controls.mean())
    if curve.control_well.any() and curve.well.all():
        control_rows = _rows(curve.control_plate, curve.control_well)[is_kept]
        in_row = _rows(curve.plate, curve.well)[:, None] == control_rows
        offsets = in_row @ (controls - mean) / np.maximum(in_row.sum(axis=1), 1)
    by_series = np.bincount(series, offsets) / np.bincount(series)
    return Vehicle(len(controls), mean, float(controls.std(ddof=1)), by_series)


def measure_scales(curve: Curve, rules: ScalingRules) -> Scales:
    """Read a curve's scales off its dose medians and its controls."""
    around = _with_neighbours(_tamed(curve.dose_medians, *rules.wild_dose))
    smoothed = (around[0] + 2 * around[1] + around[2]) / 4
    peak = rules.deepest_fall if curve.direction == "down" else rules.highest_rise
    unit = max(100.0, float(np.abs(smoothed).max()) / peak)
    vehicle, to_units = measure_vehicle(curve), 100 / unit
    shift = log(to_units) if rules.learnt_from else 0.0

    log_noise, precision = rules.noise_prior[0] + shift, rules.noise_prior[1] ** -2
    level, level_sd = 0.0, rules.no_controls_sd * to_units
    if measured := vehicle.log_sd_precision:
        precision += measured
        log_noise += (log(vehicle.sd * to_units) - log_noise) * measured / precision
        error = np.exp(2 * log_noise) / vehicle.count
        trust = 1 / (1 + error / (rules.vehicle_sd * to_units) ** 2)
        level, level_sd = trust * vehicle.mean * to_units, sqrt(trust * error)
    rows = rules.row_weight * vehicle.row_offsets

    fall = smoothed * curve.orientation
    # Unlike smoothing, a running median leaves a step as sharp as it is.
    remaining = np.maximum(100 + np.sort(around, axis=0)[1], 0)
    return Scales(
        unit=unit,
        signal=np.maximum(1 + smoothed / 100, rules.least_signal),
        midpoint=float(curve.doses[np.argmax(fall <= fall.min() / 2)]),
        vehicle_prior=(curve.orientation * (level + rows.mean() * to_units), level_sd),
        noise_prior=(log_noise, precision**-0.5),
        tau_prior=(rules.tau_prior[0] + shift, rules.tau_prior[1]),
        series_index=series_index(curve),
        series_centres=rows - rows.mean(),
        series_loading=remaining * curve.orientation / unit,
    )
