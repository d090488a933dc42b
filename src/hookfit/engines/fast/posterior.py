"""The posterior of any model in which Student-t wells scatter around jointly normal site means.

Site 0 is the baseline, and the others are doses. Writing each t as a normal with a gamma weight
makes the site means integrate out, which leaves one small Cholesky factorisation an evaluation.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.engines.fast.priors import constrain
from hookfit.numerics.compiled import by_type, inner
from hookfit.numerics.functions import cholesky, gamma, log, normal, solve
from hookfit.numerics.lanes import WIDTH, LaneArray, Lanes, broadcast, lane, sqrt, twice, with_lane


class Problem(NamedTuple):
    """Readings with their sites, and one row of `priors` a parameter; the last is the t's ν.

    `kernel` is a named tuple of constants whose type is registered with `moments`. `blocks` marks,
    one row a block, the parameters that are proposed together; only the last block may change
    the wells' scale. Each reading gains its `loading` times the level of its `series`. The readings
    that are `bounded` stand for a truth above them (`side` 1) or below (−1).
    """

    kernel: Any
    priors: Array
    blocks: np.ndarray
    readings: Array
    site: np.ndarray
    wells_at: Array
    series: np.ndarray
    loading: Array
    series_centres: Array
    series_sd: float
    bounded: np.ndarray
    side: Array


class Workspace(NamedTuple):
    """Lane arrays. The last three summarise each site's wells under their current weights.

    `hidden` holds the series' levels and then how far the truth lies beyond each bound. `readings`
    are the wells as they would be with that truth known, and every series at the average level.
    """

    values: LaneArray
    mean: LaneArray
    covariance: LaneArray
    well_variance: LaneArray
    factor: LaneArray
    site_means: LaneArray
    hidden: LaneArray
    readings: LaneArray
    series_sums: LaneArray
    residuals: LaneArray
    well_weights: LaneArray
    weight: LaneArray
    centre: LaneArray
    scatter: LaneArray


@by_type
def moments(kernel: Any, values: Any, mean: Any, covariance: Any, well_variance: Any) -> None:
    """Fill in the site means' prior mean and covariance (lower triangle), and the t's scale²."""
    raise NotImplementedError("Each kernel registers its own.")


@by_type
def whiten(kernel: Any, work: Workspace) -> Lanes:
    """Factorise the covariance of the sites' centres, with their misfit in the row beneath.

    Returns any part of the deviance that the diagonal and that row do not show.
    """
    sites, matrix = len(work.mean), work.covariance
    for i in range(sites):
        matrix[i, i] += work.well_variance[i] / work.weight[i]
        matrix[sites, i] = work.centre[i] - work.mean[i]
    cholesky(matrix, sites, sites + 1)
    return broadcast(0.0)


@inner
def _ends_product(index: int, count: int) -> bool:
    """Logarithms are dear, so they are taken of products: short ones, which cannot overflow."""
    return index % 8 == 7 or index == count - 1


@inner
def _set_parameters(problem: Problem, work: Workspace, position: LaneArray) -> Lanes:
    """Evaluate the kernel at `position`, and return the log prior."""
    log_prior = 0.0
    for row in range(len(position) - 1):
        work.values[row], density = constrain(problem.priors, row, position[row], work.values[0])
        log_prior += density
    moments(problem.kernel, work.values, work.mean, work.covariance, work.well_variance)
    return log_prior


@inner
def log_density(problem: Problem, work: Workspace, position: LaneArray) -> Lanes:
    """The log posterior given the weights, up to a constant, with the site means integrated out."""
    log_prior = _set_parameters(problem, work, position)
    sites, matrix = len(work.mean), work.covariance
    deviance, variances, reciprocals = whiten(problem.kernel, work), 1.0, 1.0
    for i in range(sites):
        deviance += matrix[sites, i] * matrix[sites, i] + work.scatter[i] / work.well_variance[i]
        variances, reciprocals = variances * work.well_variance[i], reciprocals * matrix[i, i]
        wells = problem.wells_at[i]
        if _ends_product(i, sites) or problem.wells_at[i + 1] != wells:
            deviance += (wells - 1) * log(variances) - 2.0 * log(reciprocals)
            variances, reciprocals = 1.0, 1.0
    return log_prior - 0.5 * deviance


@inner
def draw_site_means(
    problem: Problem, work: Workspace, position: LaneArray, rng: np.random.Generator
) -> None:
    """Draw the site means from their normal conditional."""
    _set_parameters(problem, work, position)
    draw_sites(problem.kernel, work, rng)


@by_type
def draw_sites(kernel: Any, work: Workspace, rng: np.random.Generator) -> None:
    """The same once the moments are known, by Matheron's rule."""
    sites, matrix, factor = len(work.mean), work.covariance, work.factor
    for i in range(sites):
        for j in range(i + 1):
            factor[i, j] = matrix[i, j]
    cholesky(factor, sites, sites)
    for i in range(sites):
        two_draws = normal(rng)
        factor[sites, i] = twice(two_draws, 0)
        prior_draw = work.mean[i] + factor[sites, i] / factor[i, i]
        for j in range(i):
            prior_draw += factor[i, j] * factor[sites, j]
        error_variance = work.well_variance[i] / work.weight[i]
        work.site_means[i] = work.centre[i] + sqrt(error_variance) * twice(two_draws, 1)
        matrix[i, i] += error_variance
        matrix[sites, i] = work.site_means[i] - prior_draw
    solve(matrix, sites)
    for i in range(sites):
        work.site_means[i] -= work.well_variance[i] / work.weight[i] * matrix[sites, i]


@inner
def measure_residuals(problem: Problem, work: Workspace) -> None:
    """Each well's squared distance from its site's mean, in units of the t's scale."""
    for well in range(len(problem.site)):
        i = problem.site[well]
        miss = work.readings[well] - work.site_means[i]
        work.residuals[well] = miss * miss / work.well_variance[i]


@inner
def log_density_of_tails(problem: Problem, work: Workspace, free: Lanes) -> Lanes:
    """The log posterior of log ν given the site means, with the weights integrated out."""
    nu, log_prior = constrain(problem.priors, len(problem.priors) - 1, free, free)
    normaliser = nu
    for index in range(WIDTH):
        half = lane(nu, index) / 2
        normaliser = with_lane(normaliser, index, math.lgamma(half + 0.5) - math.lgamma(half))
    tails, product, reciprocal = 0.0, 1.0, 1.0 / nu
    for well in range(len(work.residuals)):
        product *= 1.0 + work.residuals[well] * reciprocal
        if _ends_product(well, len(work.residuals)):
            tails, product = tails + log(product), 1.0
    return log_prior + len(work.residuals) * (normaliser - 0.5 * free) - 0.5 * (nu + 1.0) * tails


@inner
def draw_weights(problem: Problem, work: Workspace, nu: Lanes, rng: np.random.Generator) -> None:
    """Draw each well's weight given its squared residual, and summarise the sites."""
    two_draws = nu
    for well in range(len(problem.site)):
        if well % 2 == 0:
            two_draws = gamma(rng, 0.5 * (nu + 1.0))
        work.well_weights[well] = 2.0 * twice(two_draws, well % 2) / (nu + work.residuals[well])
    summarise_sites(problem, work)


@inner
def summarise_sites(problem: Problem, work: Workspace) -> None:
    """Each site's total weight, weighted mean and weighted sum of squares."""
    for i in range(len(work.weight)):
        # A trace of weight lets a site with no wells through the same arithmetic.
        work.weight[i], work.centre[i], work.scatter[i] = 1e-12, 0.0, 0.0
    for well, i in enumerate(problem.site):
        weight = work.well_weights[well]
        work.weight[i] += weight
        miss = work.readings[well] - work.centre[i]
        work.centre[i] += weight / work.weight[i] * miss
        work.scatter[i] += weight * miss * (work.readings[well] - work.centre[i])
