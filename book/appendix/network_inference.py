"""Four ways to a two-parameter posterior, and the worth of a further experiment.

Samplers return draws with axes (chain, draw, 2).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from book.appendix.network_models import Reaction, Secretory, ThreeNode
from hookfit.curves import Array
from hookfit.engines.stan import run_program
from hookfit.errors import FitError
from hookfit.fitting.diagnostics import Convergence, check_convergence
from hookfit.information import joint_entropy
from hookfit.settings import CHAINS

Network = Reaction | Secretory | ThreeNode
BATCH = 50_000
POOR_FIT = 8.0
"""Half the squared misfit beyond which a peak holds next to none of the posterior."""
MAX_PROPOSALS = 20_000_000


@dataclass(frozen=True)
class Grid:
    """A posterior on a lattice. `mass` has axes (x, y) and sums to 1."""

    x: Array
    y: Array
    mass: Array
    evidence: float
    """The likelihood averaged over the prior: the share that rejection sampling accepts."""

    @property
    def points(self) -> Array:
        return lattice(self.x, self.y)

    @property
    def mean(self) -> Array:
        return self.mass.ravel() @ self.points

    @property
    def sd(self) -> Array:
        return np.sqrt(self.mass.ravel() @ (self.points - self.mean) ** 2)

    @property
    def entropy(self) -> float:
        """In bits."""
        cell = (self.x[1] - self.x[0]) * (self.y[1] - self.y[0])
        return float(special.entr(self.mass).sum() / np.log(2) + np.log2(cell))

    def level(self, share: float) -> float:
        """The value of `mass` whose contour encloses this share of the posterior."""
        ordered = np.sort(self.mass.ravel())
        return ordered[np.searchsorted(ordered.cumsum(), 1 - share)]


def lattice(x: Array, y: Array) -> Array:
    return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)


def on_grid(model: Network, data: Array, x: Array, y: Array) -> Grid:
    """The posterior at every pair of evenly spaced `x` and `y`, which must span it."""
    points = lattice(x, y)
    log_density = model.log_prior(points) + model.log_likelihood(points, data)
    total = special.logsumexp(log_density)
    mass = np.exp(log_density - total).reshape(len(x), len(y))
    return Grid(x, y, mass, np.exp(total) * (x[1] - x[0]) * (y[1] - y[0]))


def peaks(model: ThreeNode, ratios: Array) -> list[Grid]:
    """A grid around each point that fits the ratios, lowest θ2 first: one would step over them."""
    grids: list[Grid] = []
    starts = np.geomspace(0.03, 3, 5)
    for start in lattice(starts, starts):
        fit = optimize.least_squares(
            lambda theta: model.misfit(theta[None], ratios)[0], start, bounds=(0, 100), max_nfev=60
        )
        known = any(g.x[0] <= fit.x[0] <= g.x[-1] and g.y[0] <= fit.x[1] <= g.y[-1] for g in grids)
        if fit.cost < POOR_FIT and not known:
            reach = 7 * np.sqrt(np.diag(np.linalg.pinv(fit.jac.T @ fit.jac)))
            axes = np.linspace(np.maximum(fit.x - reach, 1e-6), fit.x + reach, 201)
            grids.append(on_grid(model, ratios, *axes.T))
    return sorted(grids, key=lambda grid: grid.mean[1])


def rejection(
    model: Network, data: Array, draws: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """Prior draws kept with probability equal to their likelihood, and the share that was kept."""
    kept, proposals = np.empty((0, 2)), 0
    while len(kept) < draws:
        if proposals >= MAX_PROPOSALS:
            raise FitError(f"rejection sampling kept only {len(kept)} of {proposals:,} proposals")
        theta = model.draw_prior(BATCH, rng)
        accepted = -rng.exponential(size=BATCH) < model.log_likelihood(theta, data)
        kept, proposals = np.vstack([kept, theta[accepted]]), proposals + BATCH
    return kept[None], len(kept) / proposals


def metropolis(
    model: Secretory | ThreeNode, data: Array, starts: Array, draws: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """A random walk on log θ from each of `starts`, and the share of its steps that it took.

    Warm-up, which is discarded, shapes the steps after the posterior's covariance.
    """

    def log_density(logs: Array) -> Array:
        theta = np.exp(logs)
        return model.log_prior(theta) + model.log_likelihood(theta, data) + logs.sum(axis=1)

    position, covariance = np.log(starts), 0.05**2 * np.eye(2)
    density = log_density(position)
    for length in (200, 200, 400, draws):
        steps = rng.multivariate_normal([0, 0], covariance, (length, len(starts)))
        allowances = rng.exponential(size=(length, len(starts)))
        path = np.empty_like(steps)
        for number, (step, allowance) in enumerate(zip(steps, allowances, strict=True)):
            proposed = log_density(position + step)
            accepted = proposed > density - allowance
            position[accepted] += step[accepted]
            density[accepted] = proposed[accepted]
            path[number] = position
        # 2.38²/d times the target's covariance is the best step for a normal target.
        covariance = 2.38**2 / 2 * np.cov(path[length // 2 :].reshape(-1, 2).T) + 1e-10 * np.eye(2)
    return np.exp(path.swapaxes(0, 1)), float(np.diff(path[..., 0], axis=0).astype(bool).mean())


def hamiltonian(
    model: Secretory | ThreeNode, data: Array, starts: Array, draws: int, rng: np.random.Generator
) -> tuple[Array, Convergence]:
    """Stan's Hamiltonian Monte Carlo from each of `starts`, and its diagnostics."""
    sample = run_program(
        model.program,
        model.stan_data(data),
        seed=int(rng.integers(2**31)),
        warmup=800,
        draws=draws,
        chains=len(starts),
        inits=[model.stan_inits(start) for start in starts],
        adapt_delta=0.95,
        metric="dense_e",
    )
    theta = np.dstack([sample.parameters[name] for name in model.variables])
    divergences = int(sample.stats["diverging"].sum())
    return theta, check_convergence([theta[..., 0], theta[..., 1]], divergences)


def scattered(grid: Grid, rng: np.random.Generator) -> Array:
    """A start for each chain, spread more widely than the posterior on `grid`."""
    return grid.mean * np.exp(grid.sd / grid.mean * rng.uniform(-3, 3, (CHAINS, 2)))


def expected_gain(
    model: Secretory, theta: Array, experiment: tuple[str, float], rng: np.random.Generator
) -> float:
    """Bits that an experiment should teach, given independent draws (draw, 2) of the posterior.

    This mutual information is the entropy of the predicted readings, less that of their noise.
    """
    expected = replace(model, experiments=(experiment,)).expected(theta)[:, 0]
    noise = rng.normal(0, model.noise, expected.shape)
    # Estimating both entropies from the same noise cancels most of the estimator's error.
    return joint_entropy(expected + noise) - joint_entropy(noise)
