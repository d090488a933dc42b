"""The screen model's Gaussian algebra in time proportional to the number of doses, not its cube.

The site means are mean + U z + own errors, with z standard normal and U only a few columns wide.
With D the diagonal of all that is independent, the centres' covariance is U Uᵀ + D, and Woodbury's
identity reduces it to z's precision, P = I + Uᵀ D⁻¹ U.
"""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.engines.fast.posterior import Workspace, draw_sites, moments, whiten
from hookfit.models.screen_kernel import STEP_TERMS, ScreenKernel, screen_loadings
from hookfit.numerics.compiled import inner
from hookfit.numerics.functions import back_substitute, cholesky, log, normal
from hookfit.numerics.lanes import LaneArray, Lanes, sqrt, twice


class ManyDoses(NamedTuple):
    """With this kernel, a row of `Workspace.covariance` holds U's, then the site's own variance."""

    screen: ScreenKernel
    basis: Array


def is_quicker(basis: Array) -> bool:
    """Is this the quicker way, given the basis (dose, function) of the smooth remainder?"""
    return len(basis) > 2 * (STEP_TERMS + basis.shape[1])


@moments.register(ManyDoses)
def _moments(
    kernel: ManyDoses, values: LaneArray, mean: LaneArray, rows: LaneArray, variance: LaneArray
) -> None:
    screen_loadings(kernel.screen, kernel.basis, values, mean, rows, variance)


@inner
def _factorise(work: Workspace, rank: int) -> None:
    """Leave P's Cholesky factor L in `work.factor`, with L⁻¹ Uᵀ D⁻¹ (centre − mean) beneath it."""
    rows, system = work.covariance, work.factor
    for j in range(rank + 1):
        for k in range(rank):
            system[j, k] = 1.0 if j == k else 0.0
    for i in range(len(work.mean)):
        precision = 1.0 / (rows[i, rank] + work.well_variance[i] / work.weight[i])
        for j in range(rank):
            weighted = precision * rows[i, j]
            system[rank, j] += weighted * (work.centre[i] - work.mean[i])
            for k in range(j + 1):
                system[j, k] += weighted * rows[i, k]
    cholesky(system, rank, rank + 1)


@whiten.register(ManyDoses)
def _whiten(kernel: ManyDoses, work: Workspace) -> Lanes:
    """Whiten by D alone, and return what U changes of the deviance."""
    sites, rank, rows = len(work.mean), STEP_TERMS + kernel.basis.shape[1], work.covariance
    _factorise(work, rank)
    for i in range(sites):
        rows[i, i] = 1.0 / sqrt(rows[i, rank] + work.well_variance[i] / work.weight[i])
        rows[sites, i] = rows[i, i] * (work.centre[i] - work.mean[i])
    change = 0.0
    for j in range(rank):
        change -= work.factor[rank, j] * work.factor[rank, j] + 2.0 * log(work.factor[j, j])
    return change


@draw_sites.register(ManyDoses)
def _draw_sites(kernel: ManyDoses, work: Workspace, rng: np.random.Generator) -> None:
    """Draw z, and then each site between the curve that z makes and its own wells."""
    rank, rows, system = STEP_TERMS + kernel.basis.shape[1], work.covariance, work.factor
    _factorise(work, rank)
    for j in range(rank):
        system[rank, j] += twice(normal(rng), 0)
    back_substitute(system, rank)
    for i in range(len(work.mean)):
        curve = work.mean[i]
        for j in range(rank):
            curve += rows[i, j] * system[rank, j]
        error_variance = work.well_variance[i] / work.weight[i]
        gain = rows[i, rank] / (rows[i, rank] + error_variance)
        scatter = sqrt(gain * error_variance) * twice(normal(rng), 0)
        work.site_means[i] = curve + gain * (work.centre[i] - curve) + scatter
