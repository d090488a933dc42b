"""DC50, Dmax and the rest, read off each drawn curve within the tested range."""

import numpy as np

from hookfit.curves import OVERSHOOT, Array
from hookfit.models.base import Draws
from hookfit.numerics.compiled import cached, inner

READINGS = frozendict(
    log10_dc50="first dose (log10 M) halfway from the curve's baseline to its lowest value",
    dc50_censor="−1 where DC50 lies below its value here, +1 above it, 0 where it is measured",
    dmax="the lowest value, as a positive percentage of vehicle",
    dmax_censor="+1 where the curve is still falling at the top dose, else 0",
    effect="the fall from the curve's own baseline, in percentage points",
    log10_abs_dc50="first dose at which half of the vehicle's signal is gone",
    abs_dc50_censor="as dc50_censor",
    log10_dc90="first dose at which 90% of the vehicle's signal is gone",
    dc90_censor="as dc50_censor",
    log10_pod="the point of departure",
    pod_censor="as dc50_censor",
    log10_window="the span of doses around the lowest value at which half the signal is gone",
    window_censor="+1 where that span runs past the doses tested, else 0",
    hill_slope="the slope of the Hill curve that is as steep at DC50",
    hill_slope_censor="as dc50_censor",
    log10_conc_at_dmax="the dose at the lowest value",
    hook="the rebound from the lowest value to the top dose, in percentage points",
    auc="area between baseline and curve up to the dose at Dmax, in points × log10 units",
    top_slope="slope at the top dose in points per log10 unit; negative while the effect grows",
)
_COUNT = len(READINGS)

BENCHMARK_RESPONSE = 10.0
"""Points by which a curve has left its baseline at the point of departure."""
FALLING_SHARE = 0.25
"""A curve is still falling if a log of dose adds this share of its effect, times its Hill slope.

A Hill curve of slope n that has come a share f of its way adds ln(10)·n·(1 − f): f is under 89%.
"""
_USUAL_SLOPES = (0.7, 1.25)
"""Beyond these, the slope at DC50 says little of how the curve ends."""
SPENT = 5.0
"""Percent of the signal below which a curve has nowhere left to fall."""
DC50_TOLERANCE = 0.15
"""How far (log10) the signal still left may be able to move DC50 before it is only a bound."""
_LEAST_VEHICLE = 20.0
"""Percent of the controls' signal below which a baseline is too dim to divide by."""


@inner
def _first_crossing(grid: Array, values: Array, level: float) -> tuple[float, float]:
    """The interpolated dose at which `values` first reach `level`, and its censoring."""
    if values[0] <= level:
        return grid[0], -1.0
    for point in range(1, len(grid)):
        if values[point] <= level:
            share = (values[point - 1] - level) / (values[point - 1] - values[point])
            return grid[point - 1] + share * (grid[point] - grid[point - 1]), 0.0
    return grid[-1], 1.0


@inner
def _last_dose_below(
    grid: Array, values: Array, start: int, way: int, level: float
) -> tuple[float, bool]:
    """Going one `way` from `start`, where `values` come back to `level`, and if they never do."""
    point = start
    while 0 <= point + way < len(grid):
        if values[point + way] > level:
            share = (level - values[point]) / (values[point + way] - values[point])
            return grid[point] + share * (grid[point + way] - grid[point]), False
        point += way
    return grid[point], True


@inner
def _window(grid: Array, values: Array, bottom: int) -> tuple[float, float]:
    if values[bottom] > -50:
        return 0.0, 0.0
    first, is_open_below = _last_dose_below(grid, values, bottom, -1, -50.0)
    last, is_open_above = _last_dose_below(grid, values, bottom, 1, -50.0)
    return last - first, 1.0 if is_open_below or is_open_above else 0.0


@inner
def _hill_slope(grid: Array, values: Array, dc50: float, effect: float) -> float:
    """At its midpoint, a Hill curve of slope n falls by n·ln(10)/4 of its effect a log."""
    step = grid[1] - grid[0]
    point = min(int((dc50 - grid[0]) / step), len(grid) - 2)
    fall = (values[point] - values[point + 1]) / step
    return 4 * fall / (np.log(10) * effect) if fall > 0 and effect > 0 else 0.0


@cached
def _read_curves(
    grid: Array, curves: Array, baselines: Array, floor: float, rescale: bool
) -> Array:
    """One row for each of READINGS, in its order."""
    out = np.empty((_COUNT, len(curves)))
    step = grid[1] - grid[0]
    values = np.empty(len(grid))
    for draw, baseline in enumerate(baselines):
        vehicle = baseline if rescale else 0.0
        gain = 100 / max(100 + vehicle, _LEAST_VEHICLE)
        baseline, lowest, bottom, running, area = (baseline - vehicle) * gain, np.inf, 0, 0.0, 0.0
        for point in range(len(grid)):
            value = values[point] = (curves[draw, point] - vehicle) * gain
            running += value
            if value < lowest:
                lowest, bottom, area = value, point, running
        effect, slope = baseline - lowest, (values[-1] - values[-2]) / step
        dc50, censor = _first_crossing(grid, values, (baseline + lowest) / 2)
        hill_slope = _hill_slope(grid, values, dc50, effect)
        limit = floor if lowest > floor - OVERSHOOT else -np.inf
        has_room = limit + SPENT < lowest < baseline - BENCHMARK_RESPONSE
        least = FALLING_SHARE * effect * min(max(hill_slope, _USUAL_SLOPES[0]), _USUAL_SLOPES[1])
        falling = bottom == len(grid) - 1 and slope < -least and has_room

        if lowest >= baseline:
            dc50, censor = grid[-1], 1.0
        elif falling and censor == 0:
            furthest, beyond = _first_crossing(grid, values, (baseline + limit) / 2)
            censor = 1.0 if beyond > 0 or furthest - dc50 > DC50_TOLERANCE else 0.0
        trapezia = area - (values[0] + lowest) / 2

        found = out[:, draw]
        found[0], found[1] = dc50, censor
        found[2], found[3], found[4] = -lowest, falling, effect
        found[5], found[6] = _first_crossing(grid, values, -50.0)
        found[7], found[8] = _first_crossing(grid, values, -90.0)
        found[9], found[10] = _first_crossing(grid, values, baseline - BENCHMARK_RESPONSE)
        found[11], found[12] = _window(grid, values, bottom)
        # Past its midpoint a curve is flatter, and one cut short is steep for its effect.
        found[13], found[14] = hill_slope, -censor
        found[15], found[16] = grid[bottom], values[-1] - lowest
        found[17], found[18] = (bottom * baseline - trapezia) * step, slope
    return out


def read_estimates(
    grid: Array,
    curves: Array,
    baselines: Array,
    *,
    bounded: bool = True,
    baseline_is_vehicle: bool = False,
) -> Draws:
    """READINGS for each row of `curves`: percent change on an even grid, the effect a fall.

    A censored draw holds its bound. `bounded` says that the signal cannot fall past −100. With
    `baseline_is_vehicle`, percentages are of the signal at the curve's own baseline, so that a
    dim or bright plate row does not change them.
    """
    floor = -100.0 if bounded else -np.inf
    arrays = (np.require(values, float, ["C", "W"]) for values in (grid, curves, baselines))
    return dict(zip(READINGS, _read_curves(*arrays, floor, baseline_is_vehicle), strict=True))
