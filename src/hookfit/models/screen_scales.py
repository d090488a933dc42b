"""What the screen model reads from a curve's wells and controls before sampling."""

from dataclasses import dataclass

import numpy as np

from hookfit.curves import OVERSHOOT, Array, Curve

_USUAL_NOISE = 0.06
_WILD = 20
_VEHICLE_SD = 0.05
"""How far the vehicle's true level can be from 0 when no control says."""


@dataclass(frozen=True)
class Scales:
    """Plug-in quantities, all but `unit` and `floor` on the model's scale.

    Attributes:
        unit: Percentage points to one model unit: 100, unless the response goes well past that.
        floor: The lowest that a curve can go, in points: no signal at all, unless wells are lower.
        signal: The smoothed signal left at each dose, as a fraction of vehicle; noise follows it.
        vehicle_prior: Mean and SD of the vehicle's level.
        noise_prior: Centre and scale of the log SD of a well at full signal.
        midpoint: The first dose with half the smoothed effect, where samplers start θ.
    """

    unit: float
    floor: float
    signal: Array
    vehicle_prior: tuple[float, float]
    noise_prior: tuple[float, float]
    midpoint: float


def _tamed(medians: Array) -> Array:
    """Rein in a dose that dwarfs all others, as a raw count among percentages does."""
    most = _WILD * max(np.sort(np.abs(medians))[-2], 50.0)
    return np.minimum(np.maximum(medians, -most), most)


def _smooth(values: Array) -> Array:
    padded = np.concatenate([values[:1], values, values[-1:]])
    return (padded[:-2] + 2 * values + padded[2:]) / 4


def _trimmed(controls: Array) -> Array:
    """Sorted controls without their gross outliers."""
    if len(controls) < 6:
        return controls
    distance = np.abs(controls - np.median(controls))
    return controls[distance <= 5 * np.median(distance)]


def measure_scales(curve: Curve) -> Scales:
    """Controls set priors rather than join the likelihood: they lie elsewhere on the plate."""
    smoothed = _smooth(_tamed(curve.dose_medians))
    # A rise has no ceiling, so its peak is placed where a good degrader's would be.
    unit = max(100.0, float(np.abs(smoothed).max()) / (1.2 if curve.direction == "down" else 0.75))
    controls = _trimmed(curve.controls) * curve.orientation / unit
    count = len(controls)
    sd = float(controls.std(ddof=1)) if count > 1 else 0.0

    log_noise, precision = np.log(_USUAL_NOISE), 1 / 0.6**2
    vehicle = (0.0, _VEHICLE_SD * 100 / unit)
    # Identical controls were set by normalisation, and measure nothing.
    if sd > 1e-6:
        measured = 1 / (0.25**2 + 0.7 / (count - 1))
        log_noise += (np.log(sd) - log_noise) * measured / (measured + precision)
        precision += measured
        error = np.exp(2 * log_noise) / count
        trust = vehicle[1] ** 2 / (vehicle[1] ** 2 + error)
        vehicle = (trust * float(controls.mean()), float(np.sqrt(trust * error)))

    lowest = float(curve.response.min())
    has_floor = curve.direction == "down" and lowest > -100 - OVERSHOOT
    fall = smoothed * curve.orientation
    return Scales(
        unit=unit,
        floor=min(-100.0, lowest) if has_floor else -np.inf,
        signal=np.maximum(1 + smoothed / 100, 0.05),
        vehicle_prior=vehicle,
        noise_prior=(float(log_noise), precision**-0.5),
        midpoint=float(curve.doses[np.argmax(fall <= fall.min() / 2)]),
    )
