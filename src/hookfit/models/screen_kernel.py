"""The screen model's mean, covariance and curves, compiled. `screen.py` states the model."""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.numerics.compiled import cached, inner
from hookfit.numerics.functions import logistic, normal, solve, zeros
from hookfit.numerics.lanes import WIDTH, LaneArray, Lanes, broadcast, lane, sqrt, where, with_lane

SCALARS = ("odd", "theta", "g", "gap", "g2", "eta", "tau", "noise", "shared", "shrink")
_ODD, _THETA, _G, _GAP, _G2, _ETA, _TAU, _NOISE, _SHARED, _SHRINK = range(len(SCALARS))
STEP_TERMS = 3
"""The baseline, the level and the second step, which come before the weights of h."""


class ScreenKernel(NamedTuple):
    """One curve's constants, named as in `stan/screen.stan`. Site 0 is the baseline."""

    log10_conc: Array
    signal: Array
    correlation: Array
    vehicle_prior: Array
    steps_priors: Array
    least_noise: float


@inner
def _steps(values: LaneArray, log10_conc: Lanes) -> tuple[Lanes, Lanes]:
    """The weights w and w·v of the first and the second step."""
    past = log10_conc - values[_THETA]
    first = logistic(values[_G] * past)
    return first, first * logistic(values[_G2] * (past - values[_GAP]))


@inner
def _steps_prior(kernel: ScreenKernel, values: LaneArray) -> tuple[Lanes, ...]:
    """In each lane, the row of `steps_priors` that applies."""
    priors, is_usual = kernel.steps_priors, values[_ODD] < 0.5
    return (
        where(is_usual, priors[0, 0], priors[1, 0]),
        where(is_usual, priors[0, 1], priors[1, 1]),
        where(is_usual, priors[0, 2], priors[1, 2]),
        where(is_usual, priors[0, 3], priors[1, 3]),
        where(is_usual, priors[0, 4], priors[1, 4]),
    )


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
    vehicle = kernel.vehicle_prior
    level, level_sd, second, second_sd, tilt = _steps_prior(kernel, values)
    baseline_variance = vehicle[1] ** 2 + values[_TAU] * values[_TAU]
    # The two outputs hold the steps until each row, from the last to the first, is done with them.
    w, wv = mean, well_variance
    w[0], wv[0] = 0.0, 0.0
    for dose in range(len(kernel.log10_conc)):
        w[dose + 1], wv[dose + 1] = _steps(values, broadcast(kernel.log10_conc[dose]))
    for i in range(len(mean) - 1, -1, -1):
        before = baseline_variance * (1.0 - w[i])
        # B follows A by the tilt, so A's own deviation acts through w + tilt · wv.
        deeper = level_sd * level_sd * (w[i] + tilt * wv[i])
        after, later = deeper - before, tilt * deeper + second_sd * second_sd * wv[i]
        smooth = w[i] * values[_ETA] * values[_ETA]
        covariance[i, 0] = before
        for j in range(1, i + 1):
            with_step = after + smooth * kernel.correlation[i - 1, j - 1]
            covariance[i, j] = before + with_step * w[j] + later * wv[j]
        mean[i] = vehicle[0] + w[i] * (level - vehicle[0]) + wv[i] * second
        well_variance[i] = 1.0
        if i > 0:
            variance = _noise_variance(kernel, values, i - 1)
            covariance[i, i] += values[_SHARED] * variance + 1e-10
            well_variance[i] = (1.0 - values[_SHARED]) * variance


@inner
def screen_loadings(
    kernel: ScreenKernel,
    basis: Array,
    values: LaneArray,
    mean: LaneArray,
    rows: LaneArray,
    well_variance: LaneArray,
) -> None:
    """As `screen_moments`, with the covariance as U Uᵀ plus a diagonal, kept beside U in `rows`."""
    vehicle, rank = kernel.vehicle_prior, STEP_TERMS + basis.shape[1]
    level, level_sd, second, second_sd, tilt = _steps_prior(kernel, values)
    baseline_sd = sqrt(vehicle[1] ** 2 + values[_TAU] * values[_TAU])
    for term in range(rank + 1):
        rows[0, term] = 0.0
    mean[0], rows[0, 0], well_variance[0] = vehicle[0], baseline_sd, 1.0
    for i in range(1, len(mean)):
        w, wv = _steps(values, broadcast(kernel.log10_conc[i - 1]))
        mean[i] = vehicle[0] + w * (level - vehicle[0]) + wv * second
        rows[i, 0], rows[i, 1] = baseline_sd * (1.0 - w), level_sd * (w + tilt * wv)
        rows[i, 2] = second_sd * wv
        for k in range(basis.shape[1]):
            rows[i, STEP_TERMS + k] = values[_ETA] * w * basis[i - 1, k]
        variance = _noise_variance(kernel, values, i - 1)
        rows[i, rank] = values[_SHARED] * variance + 1e-10
        well_variance[i] = (1.0 - values[_SHARED]) * variance


@inner
def _value(values: LaneArray, terms: LaneArray, log10_conc: Lanes, basis: Array) -> Lanes:
    """The curve at one dose. `terms` are the baseline, the level, the second step and h's."""
    first, second = _steps(values, log10_conc)
    level = terms[1]
    for k in range(len(basis)):
        level += terms[STEP_TERMS + k] * basis[k]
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
def draw_terms(
    kernel: ScreenKernel,
    scalars: Array,
    site_means: Array,
    basis: Array,
    full: bool,
    rng: np.random.Generator,
) -> Array:
    """The curves' linear terms given their site means, by Matheron's rule, or their means.

    All three tables have a column a draw.
    """
    (sites, draws), functions, spread = site_means.shape, basis.shape[1], 1.0 if full else 0.0
    found = np.empty((STEP_TERMS + functions, draws))
    matrix, vectors = zeros(sites + 1, sites), zeros(3, sites)
    values, known, terms = (
        zeros(1, len(scalars))[0],
        vectors[2],
        zeros(1, STEP_TERMS + functions)[0],
    )
    for first in range(0, draws, WIDTH):
        _load(values, scalars, first)
        _load(known, site_means, first)
        screen_moments(kernel, values, vectors[0], matrix, vectors[1])
        level, level_sd, second, second_sd, tilt = _steps_prior(kernel, values)
        terms[0] = known[0]
        terms[1] = level + spread * level_sd * normal(rng)
        terms[2] = second + tilt * (terms[1] - level) + spread * second_sd * normal(rng)
        for k in range(functions):
            terms[STEP_TERMS + k] = spread * values[_ETA] * normal(rng)

        matrix[sites, 0] = 0.0
        for dose in range(sites - 1):
            scatter = sqrt(values[_SHARED] * _noise_variance(kernel, values, dose))
            drawn = _value(values, terms, broadcast(kernel.log10_conc[dose]), basis[dose])
            matrix[sites, dose + 1] = known[dose + 1] - drawn - spread * scatter * normal(rng)
        solve(matrix, sites)
        for dose in range(sites - 1):
            w, wv = _steps(values, broadcast(kernel.log10_conc[dose]))
            pull = matrix[sites, dose + 1]
            deeper = level_sd * level_sd * (w + tilt * wv) * pull
            terms[1] += deeper
            terms[2] += tilt * deeper + second_sd * second_sd * wv * pull
            for k in range(functions):
                terms[STEP_TERMS + k] += values[_ETA] * values[_ETA] * w * pull * basis[dose, k]

        for row in range(len(terms)):
            for index in range(min(WIDTH, draws - first)):
                found[row, first + index] = lane(terms[row], index)
    return found


@cached
def evaluate_curves(
    scalars: Array,
    all_terms: Array,
    dose_errors: Array,
    grid: Array,
    among_doses: Array,
    basis: Array,
    unit: float,
    floor: float,
) -> Array:
    """Curves (draw, grid) in points, from three tables with a column a draw.

    `among_doses` places each point of the grid: 2.5 is halfway from dose 2 to dose 3. The dose
    errors move the two steps. They leave h where it is, since it hardly changes over so little.
    """
    draws = scalars.shape[1]
    curves = np.empty((draws + WIDTH, len(grid)))
    values, terms = zeros(1, len(scalars))[0], zeros(1, len(all_terms))[0]
    errors = zeros(1, len(dose_errors) + 1)[0]
    for first in range(0, draws, WIDTH):
        _load(values, scalars, first)
        _load(terms, all_terms, first)
        _load(errors, dose_errors, first)
        for point in range(len(grid)):
            dose = int(among_doses[point])
            error = errors[dose] + (among_doses[point] - dose) * (errors[dose + 1] - errors[dose])
            value = unit * _value(values, terms, grid[point] - error, basis[point])
            value = where(value < floor, floor, value)
            for index in range(WIDTH):
                curves[first + index, point] = lane(value, index)
    return curves[:draws]
