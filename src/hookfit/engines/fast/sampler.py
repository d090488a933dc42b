"""Four chains in step: Metropolis moves on the parameters, then Gibbs draws of all the rest."""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.engines.fast.posterior import (
    Problem,
    Workspace,
    draw_site_means,
    draw_weights,
    log_density,
    log_density_of_tails,
)
from hookfit.engines.fast.proposals import (
    COMPONENTS,
    Mixtures,
    draw_from_mixture,
    fit_mixture,
    mixture_density,
    start_mixtures,
)
from hookfit.numerics.compiled import cached, inner
from hookfit.numerics.functions import exp, log, normal
from hookfit.numerics.lanes import WIDTH, LaneArray, Lanes, broadcast, lane, view, where, with_lane

_JUMPS = 2


class Chains(NamedTuple):
    """Unconstrained positions, and the earlier positions that proposals are built from."""

    position: LaneArray
    proposal: LaneArray
    history: LaneArray


@inner
def _log_uniform(rng: np.random.Generator) -> Lanes:
    x = broadcast(0.0)
    for chain in range(WIDTH):
        x = with_lane(x, chain, -rng.standard_exponential())
    return x


@inner
def _settle(chains: Chains, accepted: Lanes) -> None:
    for row in range(len(chains.position)):
        chains.position[row] = where(accepted, chains.proposal[row], chains.position[row])
        chains.proposal[row] = chains.position[row]


@inner
def _propose_difference(
    chains: Chains, mixtures: Mixtures, block: int, rng: np.random.Generator
) -> None:
    """Step by part of the difference between two earlier positions (ter Braak and Vrugt, 2008).

    Such steps are symmetric, take the posterior's own scale, and reach where the mixture is thin.
    """
    points = len(chains.history) * WIDTH
    for chain in range(WIDTH):
        one, other = int(rng.random() * points), int(rng.random() * points)
        length = 0.1 + 0.9 * rng.random()
        for i in range(mixtures.size[block]):
            row = mixtures.members[block, i]
            step = lane(chains.history[one // WIDTH, row], one % WIDTH)
            step -= lane(chains.history[other // WIDTH, row], other % WIDTH)
            value = lane(chains.position[row], chain) + length * step
            chains.proposal[row] = with_lane(chains.proposal[row], chain, value)


@inner
def _sweep(
    problem: Problem,
    work: Workspace,
    chains: Chains,
    mixtures: Mixtures,
    rng: np.random.Generator,
) -> None:
    """In each block, jumps to draws from its mixture; in one block, a local step as well."""
    stepping = int(rng.random() * len(problem.blocks))
    current = log_density(problem, work, chains.position)
    for block in range(len(problem.blocks)):
        here = mixture_density(mixtures, block, chains.position)
        for move in range(_JUMPS + (block == stepping)):
            if move < _JUMPS:
                draw_from_mixture(mixtures, block, chains.proposal, rng)
                there = mixture_density(mixtures, block, chains.proposal)
            else:
                _propose_difference(chains, mixtures, block, rng)
                there = here
            proposed = log_density(problem, work, chains.proposal)
            accepted = _log_uniform(rng) < proposed - current + log(here / there)
            _settle(chains, accepted)
            current, here = where(accepted, proposed, current), where(accepted, there, here)

    draw_site_means(problem, work, chains.position, rng)
    tails = chains.position[-1]
    chains.proposal[-1] = tails + 1.4 * normal(rng)
    gain = log_density_of_tails(problem, work, chains.proposal[-1])
    _settle(chains, _log_uniform(rng) < gain - log_density_of_tails(problem, work, tails))
    work.values[-1] = exp(chains.position[-1])
    draw_weights(problem, work, work.values[-1], rng)


@cached
def run_chains(
    problem: Problem, history: Array, stages: np.ndarray, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Go on from the last of `history` (step, parameter, chain), one stage after another.

    A stage is (steps recorded, sweeps a step). Its proposals are fitted to the stage before and
    then fixed, so each stage is a valid Markov chain. Returns the last stage's positions, parameter
    values and site means.
    """
    parameters, sites, blocks = len(problem.priors), len(problem.wells_at), len(problem.blocks)
    vectors = view(np.zeros((6, sites, WIDTH)))
    matrices = view(np.zeros((2, sites + 1, sites, WIDTH)))
    points = view(np.zeros((3, parameters, WIDTH)))
    residuals = view(np.zeros((1, len(problem.readings), WIDTH)))[0]
    work = Workspace(
        values=points[0],
        mean=vectors[0],
        covariance=matrices[0],
        well_variance=vectors[1],
        factor=matrices[1],
        site_means=vectors[2],
        residuals=residuals,
        weight=vectors[3],
        centre=vectors[4],
        scatter=vectors[5],
    )
    side = max(parameters, COMPONENTS) + 1
    mixtures = Mixtures(
        members=np.zeros((blocks, parameters), np.intp),
        size=np.zeros(blocks, np.intp),
        share=np.zeros((blocks, COMPONENTS)),
        height=np.zeros((blocks, COMPONENTS)),
        centre=np.zeros((blocks, COMPONENTS, parameters)),
        factor=np.zeros((blocks, COMPONENTS, parameters, parameters)),
        scratch=view(np.zeros((COMPONENTS, side, side, WIDTH))),
    )
    start_mixtures(mixtures, problem.blocks, problem.priors)
    for row in range(parameters):
        points[1, row] = points[2, row] = view(history)[-1, row]
    draw_weights(problem, work, broadcast(30.0), rng)

    values = site_means = history
    for stage in range(len(stages)):
        steps, sweeps = stages[stage, 0], stages[stage, 1]
        chains = Chains(points[1], points[2], view(history))
        for block in range(blocks):
            fit_mixture(mixtures, block, chains.history, problem.priors)
        history = np.zeros((steps, parameters, WIDTH))
        values, site_means = np.zeros((steps, parameters, WIDTH)), np.zeros((steps, sites, WIDTH))
        for step in range(steps):
            for _ in range(sweeps):
                _sweep(problem, work, chains, mixtures, rng)
            for row in range(parameters):
                view(history)[step, row] = chains.position[row]
                view(values)[step, row] = work.values[row]
            for site in range(sites):
                view(site_means)[step, site] = work.site_means[site]
    return history, values, site_means
