"""The screen model's mean, covariance and curves, compiled. `screen.py` states the model."""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.numerics.compiled import cached, inner
from hookfit.numerics.functions import logistic, normal, solve, zeros
from hookfit.numerics.lanes import WIDTH, LaneArray, Lanes, lane, sqrt, where, with_lane

SCALARS = ("theta", "g", "gap", "g2", "eta", "tau", "noise", "shared", "shrink", "nu")
_THETA, _G, _GAP, _G2, _ETA, _TAU, _NOISE, _SHARED, _SHRINK = range(9)


class ScreenKernel(NamedTuple):
    """One curve's constants, named as in `stan/screen.stan`. Site 0 is the baseline."""

    log10_conc: Array
    signal: Array
    correlation: Array
    vehicle_prior: Array
    level_prior: Array
    second_prior: Array
    least_noise: float


@inner
def _steps(values: LaneArray, log10_conc: float) -> tuple[Lanes, Lanes]:
    """The weights w and w·v of the first and the second step."""
    past = log10_conc - values[_THETA]
    first = logistic(values[_G] * past)
    return first, first * logistic(values[_G2] * (past - values[_GAP]))


@inner
def _noise_variance(kernel: ScreenKernel, values: LaneArray, dose: int) -> Lanes:
    sd = kernel.least_noise + values[_NOISE] * (1.0 + values[_SHRINK] * (kernel.signal[dose] - 1))
    return sd * sd


@inner
def screen_moments(
    kernel: ScreenKernel,
    values: LaneArray,
    mean: LaneArray,
    covariance: LaneArray,
    well_variance: LaneArray,
) -> None:
    """Prior moments of the baseline and the dose means, and the wells' squared scale."""
    vehicle, level, second = kernel.vehicle_prior, kernel.level_prior, kernel.second_prior
    baseline_variance = vehicle[1] ** 2 + values[_TAU] * values[_TAU]
    # The two outputs hold the steps until each row, from the last to the first, is done with them.
    w, wv = mean, well_variance
    w[0], wv[0] = 0.0, 0.0
    for dose in range(len(kernel.log10_conc)):
        w[dose + 1], wv[dose + 1] = _steps(values, kernel.log10_conc[dose])
    for i in range(len(mean) - 1, -1, -1):
        before = baseline_variance * (1.0 - w[i])
        after = w[i] * level[1] ** 2 - before
        smooth, later = w[i] * values[_ETA] * values[_ETA], wv[i] * second[1] ** 2
        covariance[i, 0] = before
        for j in range(1, i + 1):
            with_step = after + smooth * kernel.correlation[i - 1, j - 1]
            covariance[i, j] = before + with_step * w[j] + later * wv[j]
        mean[i] = vehicle[0] + w[i] * (level[0] - vehicle[0]) + wv[i] * second[0]
        well_variance[i] = 1.0
        if i > 0:
            variance = _noise_variance(kernel, values, i - 1)
            covariance[i, i] += values[_SHARED] * variance + 1e-10
            well_variance[i] = (1.0 - values[_SHARED]) * variance


@inner
def _value(values: LaneArray, terms: LaneArray, log10_conc: float, basis: Array) -> Lanes:
    """The curve at one dose. `terms` are the baseline, the level, the second step and h's."""
    first, second = _steps(values, log10_conc)
    level = terms[1]
    for k in range(len(basis)):
        level += terms[3 + k] * basis[k]
    return terms[0] + first * (level - terms[0]) + second * terms[2]


@inner
def _load(lanes: LaneArray, table: Array, first: int) -> None:
    """Fill the lanes from the table's columns, `first` onwards. Spare lanes repeat the last."""
    for row in range(len(table)):
        x = 0.0
        for index in range(WIDTH):
            x = with_lane(x, index, table[row, min(first + index, table.shape[1] - 1)])
        lanes[row] = x


@cached
def draw_curves(
    kernel: ScreenKernel,
    scalars: Array,
    site_means: Array,
    dose_basis: Array,
    grid: Array,
    grid_basis: Array,
    spread: float,
    unit: float,
    floor: float,
    rng: np.random.Generator,
) -> Array:
    """Curves (draw, grid) in points, by Matheron's rule; `spread` 0 gives the conditional mean.

    `scalars` and `site_means` have a column a draw.
    """
    (sites, draws), functions = site_means.shape, dose_basis.shape[1]
    curves = np.empty((draws + WIDTH, len(grid)))
    matrix, vectors = zeros(sites + 1, sites), zeros(3, sites)
    values, known, terms = zeros(1, len(scalars))[0], vectors[2], zeros(1, 3 + functions)[0]
    level, second = kernel.level_prior, kernel.second_prior
    for first in range(0, draws, WIDTH):
        _load(values, scalars, first)
        _load(known, site_means, first)
        screen_moments(kernel, values, vectors[0], matrix, vectors[1])
        terms[0] = known[0]
        terms[1] = level[0] + spread * level[1] * normal(rng)
        terms[2] = second[0] + spread * second[1] * normal(rng)
        for k in range(functions):
            terms[3 + k] = spread * values[_ETA] * normal(rng)

        matrix[sites, 0] = 0.0
        for dose, log10_conc in enumerate(kernel.log10_conc):
            scatter = sqrt(values[_SHARED] * _noise_variance(kernel, values, dose))
            drawn = _value(values, terms, log10_conc, dose_basis[dose])
            matrix[sites, dose + 1] = known[dose + 1] - drawn - spread * scatter * normal(rng)
        solve(matrix, sites)
        for dose, log10_conc in enumerate(kernel.log10_conc):
            w, wv = _steps(values, log10_conc)
            pull = matrix[sites, dose + 1]
            terms[1] += level[1] ** 2 * w * pull
            terms[2] += second[1] ** 2 * wv * pull
            for k in range(functions):
                terms[3 + k] += values[_ETA] * values[_ETA] * w * pull * dose_basis[dose, k]

        for point, log10_conc in enumerate(grid):
            value = unit * _value(values, terms, log10_conc, grid_basis[point])
            value = where(value < floor, floor, value)
            for index in range(WIDTH):
                curves[first + index, point] = lane(value, index)
    return curves[:draws]
