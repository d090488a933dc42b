"""Gibbs draws of what the wells hide: each series' level, and the truth behind each bound."""

import math

import numpy as np

from hookfit.engines.fast.posterior import Problem, Workspace
from hookfit.numerics.compiled import inner
from hookfit.numerics.functions import normal
from hookfit.numerics.lanes import HALF, lane, sqrt, twice, with_lane


@inner
def correct_readings(problem: Problem, work: Workspace) -> None:
    """Bring `work.readings` up to date with `work.hidden`."""
    for well in range(len(problem.readings)):
        level = work.hidden[problem.series[well]]
        work.readings[well] = problem.readings[well] - problem.loading[well] * level
    for bound in range(len(problem.bounded)):
        excess = work.hidden[len(problem.series_centres) + bound]
        work.readings[problem.bounded[bound]] += problem.side[bound] * excess


@inner
def draw_series_levels(problem: Problem, work: Workspace, rng: np.random.Generator) -> None:
    """Draw the levels, which sum to zero, given the site means and the wells' weights.

    Independent normals are conditioned on their sum by taking it from each in proportion to its
    variance.
    """
    count, sums = len(problem.series_centres), work.series_sums
    for series in range(count):
        sums[0, series] = problem.series_sd**-2
        sums[1, series] = problem.series_centres[series] * problem.series_sd**-2
    for well in range(len(problem.site)):
        site, series, loading = problem.site[well], problem.series[well], problem.loading[well]
        pull = loading * work.well_weights[well] / work.well_variance[site]
        miss = work.readings[well] + loading * work.hidden[series] - work.site_means[site]
        sums[0, series] += pull * loading
        sums[1, series] += pull * miss
    total, total_variance = 0.0, 0.0
    for series in range(count):
        variance = 1.0 / sums[0, series]
        work.hidden[series] = variance * sums[1, series] + sqrt(variance) * twice(normal(rng), 0)
        total, total_variance = total + work.hidden[series], total_variance + variance
    for series in range(count):
        work.hidden[series] -= total / (total_variance * sums[0, series])
    correct_readings(problem, work)


@inner
def _normal_excess(least: float, rng: np.random.Generator) -> float:
    """By how much a standard normal exceeds `least`, given that it does (Robert, 1995)."""
    rate = (least + math.sqrt(least * least + 4)) / 2
    while True:
        if least < 0:
            excess = rng.standard_normal() - least
            is_accepted = excess > 0
        else:
            excess = -math.log1p(-rng.random()) / rate
            is_accepted = rng.random() < math.exp(-0.5 * (least + excess - rate) ** 2)
        if is_accepted or not math.isfinite(rate):
            return excess


@inner
def draw_excesses(problem: Problem, work: Workspace, rng: np.random.Generator) -> None:
    """Draw how far each bounded well's truth lies beyond its bound."""
    for bound in range(len(problem.bounded)):
        well, row = problem.bounded[bound], len(problem.series_centres) + bound
        site, excess = problem.site[well], work.hidden[row]
        sd = sqrt(work.well_variance[site] / work.well_weights[well])
        least = (problem.side[bound] * (work.readings[well] - work.site_means[site]) - excess) / sd
        for chain in range(HALF):
            excess = with_lane(excess, chain, _normal_excess(lane(least, chain), rng))
        work.hidden[row] = sd * twice(excess, 0)
    correct_readings(problem, work)
