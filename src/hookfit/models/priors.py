"""Prior distributions as pairs of constants, in the order that Stan takes them."""

from typing import Any, NamedTuple

import numpy as np
lazy from scipy import stats

from hookfit.curves import Array


class Normal(NamedTuple):
    mean: float
    sd: float


class Gamma(NamedTuple):
    shape: float
    rate: float


class InverseGamma(NamedTuple):
    shape: float
    scale: float


Prior = Normal | Gamma | InverseGamma


def as_scipy(prior: Prior) -> Any:
    """The same distribution as a frozen SciPy one."""
    match prior:
        case Normal(mean, sd):
            return stats.norm(mean, sd)
        case Gamma(shape, rate):
            return stats.gamma(shape, scale=1 / rate)
        case InverseGamma(shape, scale):
            return stats.invgamma(shape, scale=scale)


def draw_above(prior: Prior, lower: float, size: int, rng: np.random.Generator) -> Array:
    """Draws from `prior` cut off below `lower`."""
    distribution = as_scipy(prior)
    return distribution.ppf(rng.uniform(distribution.cdf(lower), 1, size))
