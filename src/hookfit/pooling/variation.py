"""How much a quantity varies from run to run, learnt from all compounds seen in several runs.

    y[compound, run] = m[compound] + a[run] + b[compound, run] + e[compound, run]
    a ~ N(0, sd_run²)    b ~ N(0, sd_compound²)    e ~ N(0, the fit's own variance)

Both SDs have half-normal priors and m a flat one. Given the SDs all is Gaussian, so m and a are
integrated out exactly and the SDs are drawn from a grid: there is no chain to converge.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hookfit.curves import Array

DRAWS = 1000
_CELLS = 80
_PRIOR_SDS = 5


@dataclass(frozen=True, eq=False)
class Variation:
    """Posterior draws of the two SDs, and of each run's shift, with axes (run, draw).

    `compounds` counts those they were learnt from, and `noise` is their median variance of e.
    """

    sd_run: Array
    sd_compound: Array
    shifts: Array
    compounds: int
    noise: float


def mirrored_normals(rng: np.random.Generator, rows: int) -> Array:
    """Standard normals (row, draw) in opposite pairs, which leave a bound's median where it is."""
    half = rng.standard_normal((rows, DRAWS // 2))
    return np.hstack([half, -half])


def learn_variation(
    values: Array, variances: Array, prior_sd: float, rng: np.random.Generator
) -> Variation:
    """From estimates and their variances (compound, run), NaN where nothing was measured."""
    usable = np.isfinite(values).sum(axis=1) > 1
    values, variances = values[usable], variances[usable]
    usable = ~_is_wild(values, variances, prior_sd)
    values, variances = values[usable], variances[usable]
    seen = np.isfinite(values)
    noise = float(np.median(variances[seen])) if seen.any() else 0.0
    values, variances = np.where(seen, values, 0), np.where(seen, variances, np.inf)

    step = _PRIOR_SDS * prior_sd / _CELLS
    sds = (np.arange(_CELLS) + 0.5) * step
    log_prior = -0.5 * (sds / prior_sd) ** 2
    log_density, conditionals = np.add.outer(log_prior, log_prior), []
    for cell, sd_compound in enumerate(sds):
        weights = 1 / (sd_compound**2 + variances)
        totals = weights.sum(axis=1, keepdims=True)
        residuals = values - (weights * values).sum(axis=1, keepdims=True) / totals
        # What the data say of a: a precision matrix, and a pull along each of its axes.
        precision = np.diag(weights.sum(axis=0)) - weights.T @ (weights / totals)
        strengths, axes = np.linalg.eigh(precision)
        pulls = (weights * residuals).sum(axis=0) @ axes
        spread = 1 / (strengths.clip(0) + 1 / sds[:, None] ** 2)
        log_density[cell] += 0.5 * (
            np.log(weights[seen]).sum()
            - np.log(totals).sum()
            - (weights * residuals**2).sum()
            + (np.log(spread / sds[:, None] ** 2) + pulls**2 * spread).sum(axis=1)
        )
        conditionals.append((axes, pulls, spread))

    density = np.exp(log_density - log_density.max()).ravel()
    chosen = np.tile(rng.choice(density.size, DRAWS // 2, p=density / density.sum()), 2)
    compound_cells, run_cells = np.divmod(chosen, _CELLS)
    shifts = mirrored_normals(rng, values.shape[1])
    for cell in np.unique(compound_cells):
        axes, pulls, spread = conditionals[cell]
        here = compound_cells == cell
        spread = spread[run_cells[here]].T
        # The symmetric square root does not depend on the signs that LAPACK gives the axes.
        along = axes.T @ shifts[:, here]
        shifts[:, here] = axes @ (pulls[:, None] * spread + np.sqrt(spread) * along)
    within = np.tile(rng.uniform(-0.5, 0.5, (2, DRAWS // 2)), 2) * step
    return Variation(
        sds[run_cells] + within[0], sds[compound_cells] + within[1], shifts, len(values), noise
    )


def _is_wild(values: Array, variances: Array, prior_sd: float) -> np.ndarray:
    """Compounds whose runs differ far more than the others' do: a mix-up, not run variation."""
    table = pd.DataFrame(values)
    centred = table.sub(table.mean(axis=1), axis=0)
    spread = (centred - centred.median()).std(axis=1)
    typical = max(spread.median(), prior_sd / 2)
    return (spread > 5 * np.sqrt(typical**2 + pd.DataFrame(variances).mean(axis=1))).to_numpy()
