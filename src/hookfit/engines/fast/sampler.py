"""Four chains in step: Metropolis moves on the parameters, then Gibbs draws of all the rest.

Each chain fills a lane in both halves of the register, so that it can weigh two proposals at once.
"""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.engines.fast.hidden import correct_readings, draw_excesses, draw_series_levels
from hookfit.engines.fast.posterior import (
    Problem,
    Workspace,
    draw_site_means,
    draw_weights,
    log_density,
    log_density_of_tails,
    measure_residuals,
    summarise_sites,
)
from hookfit.engines.fast.priors import IMPOSSIBLE
from hookfit.engines.fast.proposals import (
    COMPONENTS,
    Mixtures,
    draw_from_mixture,
    fit_mixture,
    mixture_density,
    start_mixtures,
)
from hookfit.numerics.compiled import cached, inner
from hookfit.numerics.functions import exp, log, normal, uniform, zeros
from hookfit.numerics.lanes import (
    HALF,
    WIDTH,
    LaneArray,
    Lanes,
    join,
    lane,
    twice,
    view,
    where,
    with_lane,
)


class Chains(NamedTuple):
    """Unconstrained positions, and the earlier ones that proposals are built from.

    A row of `history` holds two steps: their positions, their wells' squared residuals, and what is
    hidden in them.
    """

    position: LaneArray
    proposal: LaneArray
    history: LaneArray
    spare: LaneArray


@inner
def _accept(chains: Chains, accepted: Lanes, half: int) -> None:
    for row in range(len(chains.position)):
        proposed = twice(chains.proposal[row], half)
        chains.position[row] = where(accepted, proposed, chains.position[row])


@inner
def _clear_proposal(chains: Chains) -> None:
    for row in range(len(chains.position)):
        chains.proposal[row] = chains.position[row]


@inner
def _step(chains: Chains, densities: Lanes, rng: np.random.Generator) -> Lanes:
    """Take or refuse a symmetric step, given the log densities here (first half) and there."""
    accepted = log(twice(uniform(rng), 0)) < twice(densities, 1) - twice(densities, 0)
    _accept(chains, accepted, 1)
    _clear_proposal(chains)
    return accepted


@inner
def _propose_difference(
    chains: Chains, mixtures: Mixtures, block: int, rng: np.random.Generator
) -> None:
    """Step by part of the difference between two earlier positions (ter Braak and Vrugt, 2008).

    Such steps are symmetric, take the posterior's own scale, and reach where the mixture is thin.
    """
    points = len(chains.history) * WIDTH
    for index in range(HALF, WIDTH):
        one, other = int(rng.random() * points), int(rng.random() * points)
        length = 0.1 + 0.9 * rng.random()
        for i in range(mixtures.size[block]):
            row = mixtures.members[block, i]
            step = lane(chains.history[one // WIDTH, row], one % WIDTH)
            step -= lane(chains.history[other // WIDTH, row], other % WIDTH)
            value = lane(chains.position[row], index) + length * step
            chains.proposal[row] = with_lane(chains.proposal[row], index, value)


@inner
def _leap(problem: Problem, work: Workspace, chains: Chains, rng: np.random.Generator) -> None:
    """Change one's mind about which wells are outliers, which the weights are slow to allow.

    Move by the difference between two earlier states, and draw site means with the weights expected
    in the second. The way back uses those of the first. The weights are integrated out meanwhile.
    """
    parameters, earlier = len(chains.position), chains.spare
    for index in range(WIDTH):
        point = int(rng.random() * len(chains.history) * WIDTH)
        for row in range(len(earlier)):
            value = lane(chains.history[point // WIDTH, row], point % WIDTH)
            earlier[row] = with_lane(earlier[row], index, value)
    for row in range(parameters):
        chains.proposal[row] += earlier[row] - twice(earlier[row], 0)
    nu = exp(earlier[parameters - 1])
    for well in range(len(work.residuals)):
        work.well_weights[well] = (nu + 1.0) / (nu + earlier[parameters + well])
        earlier[parameters + well] = work.residuals[well]
    summarise_sites(problem, work)

    importance = log_density(problem, work, chains.proposal)
    for site in range(len(work.weight)):
        importance -= 0.5 * log(work.weight[site])  # which `log_density` takes to be constant
    draw_site_means(problem, work, chains.proposal, rng)
    measure_residuals(problem, work)
    for well in range(len(work.residuals)):
        work.residuals[well] = join(earlier[parameters + well], work.residuals[well])
        importance += 0.5 * work.well_weights[well] * work.residuals[well]
    importance += log_density_of_tails(problem, work, chains.proposal[-1])
    accepted = _step(chains, importance, rng)
    for well in range(len(work.residuals)):
        both = work.residuals[well]
        work.residuals[well] = where(accepted, twice(both, 1), twice(both, 0))
    draw_weights(problem, work, exp(chains.position[-1]), rng)


@inner
def _carry_bounds(
    problem: Problem,
    work: Workspace,
    chains: Chains,
    mixtures: Mixtures,
    rng: np.random.Generator,
) -> None:
    """Jump to another curve, and carry the truth behind each bound along with its site's mean.

    A plateau of bounds and its imputed truths otherwise hold each other still. With their distance
    fixed, those wells say only that they must stay beyond their bounds, so the new site means are
    drawn from the other wells alone.
    """
    first, saved = len(problem.series_centres), chains.spare
    for bound in range(len(problem.bounded)):
        well = problem.bounded[bound]
        saved[2 * bound] = work.well_weights[well]
        saved[2 * bound + 1] = work.site_means[problem.site[well]]
        work.well_weights[well] = 0.0
    summarise_sites(problem, work)
    block = int(rng.random() * (len(problem.blocks) - 1))
    draw_from_mixture(mixtures, block, chains.proposal, rng)
    for row in range(len(chains.position)):
        chains.proposal[row] = join(chains.position[row], chains.proposal[row])
    importance = log_density(problem, work, chains.proposal)
    importance -= log(mixture_density(mixtures, block, chains.proposal))
    draw_site_means(problem, work, chains.proposal, rng)
    for bound in range(len(problem.bounded)):
        well = problem.bounded[bound]
        moved = twice(work.site_means[problem.site[well]], 1) - saved[2 * bound + 1]
        excess = work.hidden[first + bound] + problem.side[bound] * moved
        importance += join(0.0, where(excess < 0.0, IMPOSSIBLE, 0.0))
        work.well_weights[well], saved[2 * bound] = saved[2 * bound], excess
    accepted = _step(chains, importance, rng)
    for bound in range(len(problem.bounded)):
        work.hidden[first + bound] = where(accepted, saved[2 * bound], work.hidden[first + bound])
    correct_readings(problem, work)
    summarise_sites(problem, work)


@inner
def _sweep(
    problem: Problem,
    work: Workspace,
    chains: Chains,
    mixtures: Mixtures,
    rng: np.random.Generator,
) -> None:
    """A local step in one block; in every block, two jumps to draws from its mixture."""
    _propose_difference(chains, mixtures, int(rng.random() * len(problem.blocks)), rng)
    both = log_density(problem, work, chains.proposal)
    current = where(_step(chains, both, rng), twice(both, 1), twice(both, 0))
    for block in range(len(problem.blocks)):
        # A jump does not depend on where it starts, so the second need not wait for the first.
        draw_from_mixture(mixtures, block, chains.proposal, rng)
        here = mixture_density(mixtures, block, chains.position)
        there = mixture_density(mixtures, block, chains.proposal)
        excess = log(there / here)
        hurdle = log(uniform(rng)) + excess
        proposed, held = log_density(problem, work, chains.proposal), current
        for half in range(2):
            accepted = held < twice(proposed - hurdle, half)
            _accept(chains, accepted, half)
            held = where(accepted, twice(proposed - excess, half), held)
            current = where(accepted, twice(proposed, half), current)
        _clear_proposal(chains)

    draw_site_means(problem, work, chains.position, rng)
    if len(problem.series_centres) > 1:
        draw_series_levels(problem, work, rng)
    measure_residuals(problem, work)
    chains.proposal[-1] += join(0.0, 1.4 * normal(rng))
    _step(chains, log_density_of_tails(problem, work, chains.proposal[-1]), rng)
    work.values[-1] = exp(chains.position[-1])
    draw_weights(problem, work, work.values[-1], rng)


@cached
def run_chains(
    problem: Problem,
    history: Array,
    stages: np.ndarray,
    carries: int | None,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Go on from the end of `history`, one stage after another.

    A stage is (steps recorded, sweeps a step, leaps a sweep). Its proposals are fitted to the stage
    before and then fixed, so each stage is a valid Markov chain. Returns the last stage's history,
    and its parameter values, site means and series levels, with axes (quantity, chain, step).
    `carries` a sweep are tried where there are bounds; `None` spares compiling all that they need.
    """
    parameters, sites, blocks = len(problem.priors), len(problem.wells_at), len(problem.blocks)
    series, wells = len(problem.series_centres), len(problem.readings)
    vectors, by_well = zeros(5, sites), zeros(2, wells)
    # Whatever a step records lies in one row: `state` for the history, and `shown` for the draws.
    state, spare = zeros(1, history.shape[1])[0], zeros(1, history.shape[1])[0]
    shown, proposal = zeros(1, parameters + sites + series)[0], zeros(1, parameters)[0]
    work = Workspace(
        values=shown[:parameters],
        mean=vectors[0],
        covariance=zeros(sites + 1, sites),
        well_variance=vectors[1],
        factor=zeros(sites + 1, sites),
        site_means=shown[parameters : parameters + sites],
        hidden=state[parameters + wells :],
        readings=by_well[0],
        series_sums=zeros(2, series),
        residuals=state[parameters : parameters + wells],
        well_weights=by_well[1],
        weight=vectors[2],
        centre=vectors[3],
        scatter=vectors[4],
    )
    mixtures = Mixtures(
        members=np.zeros((blocks, parameters), np.intp),
        size=np.zeros(blocks, np.intp),
        share=np.zeros((blocks, COMPONENTS)),
        height=np.zeros((blocks, COMPONENTS)),
        centre=np.zeros((blocks, COMPONENTS, parameters)),
        factor=np.zeros((blocks, COMPONENTS, parameters, parameters)),
        sums=view(np.zeros((COMPONENTS, parameters + 1, parameters + 1, WIDTH))),
        vectors=zeros(2, max(parameters, COMPONENTS)),
    )
    start_mixtures(mixtures, problem.blocks, problem.priors)
    for row in range(len(state)):
        state[row] = twice(view(history)[-1, row], 1)
    correct_readings(problem, work)
    draw_weights(problem, work, exp(state[parameters - 1]), rng)

    draws = history
    for stage in range(len(stages)):
        steps, sweeps, leaps = stages[stage, 0], stages[stage, 1], stages[stage, 2]
        chains = Chains(state[:parameters], proposal, view(history), spare)
        _clear_proposal(chains)
        for block in range(blocks):
            fit_mixture(mixtures, block, chains.history, problem.priors)
        history = np.zeros(((steps + 1) // 2, len(state), WIDTH))
        recorded, draws = view(history), np.empty((len(shown), HALF, steps))
        for step in range(steps):
            for _ in range(sweeps):
                for _ in range(leaps):
                    _leap(problem, work, chains, rng)
                if carries is not None:
                    for carry in range(carries + 1):
                        draw_site_means(problem, work, chains.position, rng)
                        if carry < carries:
                            _carry_bounds(problem, work, chains, mixtures, rng)
                    draw_excesses(problem, work, rng)
                    summarise_sites(problem, work)
                _sweep(problem, work, chains, mixtures, rng)
            for row in range(len(state)):
                earlier = recorded[step // 2, row] if step % 2 else state[row]
                recorded[step // 2, row] = join(earlier, state[row])
            for number in range(series):
                shown[parameters + sites + number] = work.hidden[number]
            for row in range(len(shown)):
                for chain in range(HALF):
                    draws[row, chain, step] = lane(shown[row], chain)
    return history, draws
