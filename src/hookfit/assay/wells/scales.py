"""The scale of the readings: as stated if the data allow it, inferred if they leave no doubt."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hookfit.assay.cells.text import words
from hookfit.assay.options import LOGARITHMS, SCALES, ReadOptions
from hookfit.curves import Array
from hookfit.errors import InputError

_CHOICES = "; ".join(f"{name} for {meaning}" for name, meaning in SCALES.items())
_TO_CHANGE = {
    "change": (1, 0),
    "degradation": (-1, 0),
    "remaining": (1, -100),
    "fraction": (100, -100),
}
_HINTS = {
    "degradation": {"degradation", "degraded", "inhibition"},
    "relative": {
        "remaining",
        "viability",
        "fraction",
        "normalized",
        "normalised",
        "poc",
        "%",
        "fold",
    },
    "signal": {"raw", "signal", "rlu", "rfu", "luminescence", "fluorescence", "absorbance", "od"}
    | {"counts", "cps", "intensity"},
}


def to_change(values: Array, scale: str) -> Array:
    """Readings that are already normalised, as percent change from vehicle."""
    factor, offset = _TO_CHANGE[scale]
    return factor * values + offset


def reading_of_no_signal(scale: str) -> float:
    """What a well reads on this scale when all of its signal is gone."""
    factor, offset = _TO_CHANGE.get(scale, _TO_CHANGE["fraction"])
    return (-100 - offset) / factor


@dataclass(frozen=True)
class Levels:
    """Where the readings lie: `start` is the median of vehicle, or else of the lowest doses."""

    start: float
    start_sd: float
    plate_starts: Array
    start_wells: int
    vehicles: int
    top_dose: float
    low: float
    high: float


def levels_of(used: pd.DataFrame, by: list[str]) -> Levels:
    samples, vehicle = used[used.role == "sample"], used[used.role == "vehicle"]
    doses = samples.groupby([*by, "compound"]).log10_conc
    start = vehicle if len(vehicle) else samples[samples.log10_conc == doses.transform("min")]
    return Levels(
        start.signal.median(),
        1.4826 * (start.signal - start.signal.median()).abs().median(),
        start.groupby([*by, "run", "plate"]).signal.median().to_numpy(),
        len(start),
        len(vehicle),
        samples.signal[samples.log10_conc == doses.transform("max")].median(),
        *samples.signal.quantile([0.01, 0.99]),
    )


def choose_scale(wells: pd.DataFrame, by: list[str], options: ReadOptions) -> str:
    """One of `SCALES`."""
    used = wells[wells.left_out == ""]
    stated = None if options.response in LOGARITHMS else options.response
    if stated == "degradation" and options.direction == "up":
        raise InputError(
            "--response degradation is a fall, but --direction is up. Drop one of them."
        )
    if options.divide_by:
        return "signal"
    if stated == "signal" or not (used.role == "sample").any():
        return stated or "change"
    scale = stated or _inferred(used, by, options.direction)
    if scale == "signal":
        return scale
    # Files, and plates, may each be on a scale of their own.
    parts = [part for _, part in used.groupby("origin") if (part.role == "sample").any()]
    for part in [used] if options.layout or used.origin.nunique() == 1 else [used, *parts]:
        if not _is_possible(scale, levels := levels_of(part, by), options.direction):
            raise _refusal(part, levels, f"the readings cannot be {SCALES[scale]}")
    return scale


def hint_of(used: pd.DataFrame) -> str:
    """What the readings' header suggests: `degradation`, `relative`, `signal` or nothing."""
    header = {word for text in used.reading.unique() for word in words(text)}
    return next((name for name, hints in _HINTS.items() if hints & header), "")


def _inferred(used: pd.DataFrame, by: list[str], direction: str) -> str:
    levels = levels_of(used, by)
    scale = _infer(levels, hint_of(used), direction, used.role.isin(["max", "blank"]).any())
    if scale == "signal" and _looks_logged(levels):
        raise _refusal(used, levels, "the readings may be logarithms")
    if scale:
        return scale
    raise _refusal(used, levels, "the scale of the readings is in doubt")


def _looks_logged(levels: Levels) -> bool:
    """Small numbers that move far beyond their noise, yet by little: 22.2 to 18.9 is −90% in log2.

    An assay's own noise is seldom under 2% of its signal; that of its logarithm nearly always is.
    """
    change = max(levels.start - levels.low, levels.high - levels.start)
    is_quiet = 0 < levels.start_sd < 0.02 * levels.start and levels.start_wells > 2
    return is_quiet and 2 < levels.start < 40 and 6 * levels.start_sd < change < levels.start / 2


def _refusal(wells: pd.DataFrame, levels: Levels, problem: str) -> InputError:
    starts = dict.fromkeys(
        f"{x:.4g}" for x in (levels.plate_starts.min(), levels.plate_starts.max())
    )
    return InputError(
        f"{wells.source.iloc[0].partition(', row')[0]}: {problem}: "
        f"{'vehicle wells' if levels.vehicles else 'the lowest doses'} read about "
        f"{' to '.join(starts)}, and samples {levels.low:.4g} to {levels.high:.4g}. Choose "
        f"--response {_CHOICES}; or log2, log10 or ln for logarithms. Add --direction up for a "
        "rising assay."
    )


def _is_possible(scale: str, levels: Levels, direction: str) -> bool:
    start, top_dose = to_change(np.array([levels.start, levels.top_dose]), scale)
    looks_like_fraction = 0.3 < max(-levels.low, levels.high) < 2 and levels.high - levels.low > 0.2
    if scale != "fraction" and looks_like_fraction and abs(levels.start_sd) < 0.2:
        return False
    if levels.vehicles:
        return bool((np.abs(to_change(levels.plate_starts, scale)) < 70).all())
    if direction == "up":
        return bool(-80 < start < 1000)
    is_upside_down = scale != "change" and start < -92 and top_dose > start + 60
    return bool(-150 < start < 70 and top_dose > -160 and not is_upside_down)


def _infer(levels: Levels, hint: str, direction: str, has_floor: bool) -> str | None:
    start, is_down = levels.start, direction == "down"
    is_positive = bool((levels.plate_starts > 0).all()) and levels.low > -0.25 * start
    if levels.vehicles > 1 and levels.start_sd == 0 and start in (1, 100):
        return "fraction" if start == 1 else "remaining"
    if start > 300 or (hint == "signal" and is_positive and start > 2 * levels.start_sd):
        return "signal"
    for scale, unity in (("remaining", 100), ("fraction", 1)):
        if (
            abs(start / unity - 1) < 0.3
            and is_positive
            and (levels.high < 3 * unity or not is_down)
        ):
            error = 4 * levels.start_sd / np.sqrt(levels.vehicles) if levels.vehicles else np.inf
            is_centred = abs(start - unity) <= np.clip(error, 0.03 * unity, 0.1 * unity)
            is_centred &= bool((np.abs(levels.plate_starts / unity - 1) < 0.2).all())
            # A raw absorbance can be near 1 too, and blanks suggest that it is raw.
            is_plain = hint == "relative" or (not has_floor and (levels.vehicles or unity == 100))
            return scale if is_centred and is_plain and hint != "degradation" else None
    if abs(start) < 15 and max(-levels.low, levels.high) > 30:
        falls, rises = -levels.low > 1.5 * levels.high, levels.high > -1.5 * levels.low
        if is_down and falls and levels.low > -200:
            return "change"
        if is_down and rises and hint == "degradation" and levels.high < 150:
            return "degradation"
        # Small raw ratios rise from near zero too, but never below it.
        is_centred = levels.vehicles and abs(start) <= levels.start_sd
        return "change" if not is_down and rises and is_centred else None
    is_steady = levels.vehicles > 2 and start > 5 * levels.start_sd
    is_raw = is_steady and is_positive and not hint and (levels.high < 2 * start or not is_down)
    return "signal" if is_raw else None
