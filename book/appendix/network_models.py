"""The appendix's networks: steady states, simulated experiments and posteriors.

Each class states in Python what its program in stan/ states in Stan, so that grids, the other
samplers and the tests have a posterior of their own. `theta` has axes (point, 2).
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numba import njit
from scipy import special, stats

from hookfit.curves import Array

TOLERANCE = 1e-10
NODES = ("PKD", "PI(4)KIIIβ", "PI(4)P", "CERT", "ceramide", "DAG")


@dataclass(frozen=True, kw_only=True)
class ThreeNode:
    """Three nodes, measured at nodes 1 and 3 with the input switched from 1 to `u`."""

    program: ClassVar[str] = "network_three"
    variables: ClassVar[tuple[str, ...]] = ("theta",)
    a: ClassVar[tuple[float, ...]] = (1.0, 1.5, 0.5)
    b: ClassVar[tuple[float, ...]] = (0.5, 2.0, 1.0)
    c: ClassVar[float] = 0.7
    measured: ClassVar[list[int]] = [0, 2]

    u: float = 0.0
    alpha: float = 0.1
    relative_noise: float = 0.01

    def steady_state(self, theta: Array, u: float) -> Array:
        (a1, a2, a3), (b1, b2, b3), c = self.a, self.b, self.c
        flow, theta2 = u * theta[:, 0], theta[:, 1]
        share, x2, step = flow / (flow + b1), np.zeros(len(theta)), np.ones(1)
        while np.abs(step).max() > TOLERANCE:
            rate = a2 + share * (a1 - theta2 * x2) - c * x2**2 / (1 + x2**2) - b2 * x2
            step = rate / (share * theta2 + 2 * c * x2 / (1 + x2**2) ** 2 + b2)
            x2 += step
        x1 = (a1 - theta2 * x2) / (flow + b1)
        return np.column_stack([x1, x2, (a3 - theta2 * x1 + c * x2**2 / (1 + x2**2)) / b3])

    def expected(self, theta: Array) -> Array:
        return (self.steady_state(theta, self.u) / self.steady_state(theta, 1))[:, self.measured]

    def simulate(self, truth: list[float], rng: np.random.Generator) -> Array:
        return self.expected(np.array([truth], float))[0] * rng.normal(1, self.relative_noise, 2)

    def misfit(self, theta: Array, ratios: Array) -> Array:
        return (self.expected(theta) / ratios - 1) / self.relative_noise

    def log_likelihood(self, theta: Array, ratios: Array) -> Array:
        """At most 0, which a perfect fit reaches."""
        return -0.5 * (self.misfit(theta, ratios) ** 2).sum(axis=1)

    def log_prior(self, theta: Array) -> Array:
        return (np.log(self.alpha**2 / 2) - self.alpha * np.sqrt(theta)).sum(axis=1)

    def draw_prior(self, size: int, rng: np.random.Generator) -> Array:
        return rng.gamma(2, 1 / self.alpha, (size, 2)) ** 2

    def stan_data(self, ratios: Array) -> dict[str, Any]:
        return {name: np.array(getattr(self, name)) for name in ("a", "b", "c", "u", "alpha")} | {
            "measured": np.add(self.measured, 1),
            "ratios": ratios,
            "noise": self.relative_noise * np.abs(ratios),
        }

    def stan_inits(self, theta: Array) -> dict[str, Any]:
        return {"theta": theta}


@njit(error_model="numpy")
def _secretory_state(theta: Array, u: Array) -> tuple[float, ...]:
    """As `steady_state` in network_secretory.stan, which explains it."""
    t1, t2, t3, t4, t5, t6, t7, t8, t9 = theta
    dag_gain, transfer = u[5] * t9 / t7, u[4] * t5
    supply, decay = u[1] * u[2] * u[3] * t2 * t3 * t4, 1 / (transfer * u[0] * t1 * dag_gain)
    x4, x5, step = 0.0, 0.0, 1.0 if supply > decay * (t6 + t9) else 0.0
    while step > TOLERANCE * (1 + x5):
        rate = supply - decay * (t6 * (1 + x5) + t9) - t8 * x4 / (1 + x4)
        step = rate / (decay * t6 + t8 * (t6 + t9 / (1 + x5) ** 2) / transfer / (1 + x4) ** 2)
        x5 += step
        x4 = (t6 * x5 + t9 * x5 / (1 + x5)) / transfer
    x6 = dag_gain * x5 / (1 + x5)
    x1 = u[0] * t1 * x6
    x2 = u[1] * t2 * x1
    return x1, x2, u[2] * t3 * x2, x4, x5, x6


@njit
def _secretory_states(constants: Array, theta: Array, perturbations: Array) -> Array:
    states, rates = np.empty((len(theta), len(perturbations), 6)), constants.copy()
    for point in range(len(theta)):
        rates[1], rates[7] = theta[point, 0], theta[point, 1]
        for experiment in range(len(perturbations)):
            for node, level in enumerate(_secretory_state(rates, perturbations[experiment])):
                states[point, experiment, node] = level
    return states


@dataclass(frozen=True, kw_only=True)
class Secretory:
    """Six nodes with θ2 and θ8 unknown. An experiment multiplies one node's production."""

    program: ClassVar[str] = "network_secretory"
    variables: ClassVar[tuple[str, ...]] = ("theta2", "theta8")
    constants: ClassVar[Array] = np.array([1, 0, 1, 1, 1, 0.5, 0.2, 0, 1])
    measured: ClassVar[list[int]] = [0, 3]

    experiments: tuple[tuple[str, float], ...] = (("PKD", 0.5), ("CERT", 0.5))
    noise: float = 0.03
    shape: float = 4.0
    rate: float = 2.0

    @property
    def perturbations(self) -> Array:
        factors = np.ones((len(self.experiments), len(NODES)))
        for row, (node, factor) in zip(factors, self.experiments, strict=True):
            row[NODES.index(node)] = factor
        return factors

    def steady_states(self, theta: Array) -> Array:
        """Axes (point, experiment, node), the unperturbed network first; zeros if it dies out."""
        factors = np.vstack([np.ones(len(NODES)), self.perturbations])
        return _secretory_states(self.constants, np.ascontiguousarray(theta, float), factors)

    def expected(self, theta: Array) -> Array:
        """Ratios (point, experiment, measured node); NaN where there is nothing to divide by."""
        states = self.steady_states(theta)[..., self.measured]
        return states[:, 1:] / np.where(states[:, :1] > 0, states[:, :1], np.nan)

    def simulate(self, truth: list[float], rng: np.random.Generator) -> Array:
        return rng.normal(self.expected(np.array([truth]))[0], self.noise)

    def log_likelihood(self, theta: Array, ratios: Array) -> Array:
        """At most 0, which a perfect fit reaches."""
        misfit = (((self.expected(theta) - ratios) / self.noise) ** 2).sum(axis=(1, 2))
        return np.where(np.isnan(misfit), -np.inf, -0.5 * misfit)

    @property
    def prior(self) -> Any:
        """The prior of either parameter."""
        return stats.gamma(self.shape, scale=1 / self.rate)

    def log_prior(self, theta: Array) -> Array:
        # Written out, because a call into scipy.stats would cost more than a Metropolis step.
        constant = self.shape * np.log(self.rate) - special.gammaln(self.shape)
        return (constant + (self.shape - 1) * np.log(theta) - self.rate * theta).sum(axis=1)

    def draw_prior(self, size: int, rng: np.random.Generator) -> Array:
        return self.prior.rvs((size, 2), rng)

    def stan_data(self, ratios: Array) -> dict[str, Any]:
        return {
            "constants": self.constants,
            "n_experiments": len(self.experiments),
            "perturbations": self.perturbations,
            "measured": np.add(self.measured, 1),
            "ratios": ratios,
            "noise": self.noise,
            "prior": [self.shape, self.rate],
        }

    def stan_inits(self, theta: Array) -> dict[str, Any]:
        return dict(zip(self.variables, theta, strict=True))


@dataclass(frozen=True, kw_only=True)
class Reaction:
    """A ⇌ B. `theta` holds log k₁ and log k₋₁; the data are readings of [A]/[B] = k₋₁/k₁."""

    noise: float = 1.0
    penalty: float = 0.5
    """Tikhonov's α, on the logs: the prior is exp(−α‖θ‖²)."""

    def log_likelihood(self, theta: Array, readings: Array) -> Array:
        ratio = np.exp(theta[:, 1] - theta[:, 0])
        return -0.5 * len(readings) * ((ratio - readings.mean()) / self.noise) ** 2

    def fisher_information(self, theta: Array, readings: int) -> Array:
        """At one point: readings × g gᵀ / σ², with g the ratio's gradient, so of rank 1."""
        gradient = np.exp(theta[1] - theta[0]) * np.array([-1, 1])
        return readings * np.outer(gradient, gradient) / self.noise**2

    def log_prior(self, theta: Array) -> Array:
        return (np.log(self.penalty / np.pi) / 2 - self.penalty * theta**2).sum(axis=1)

    def draw_prior(self, size: int, rng: np.random.Generator) -> Array:
        return rng.normal(0, (2 * self.penalty) ** -0.5, (size, 2))
