"""What a sample of draws knows, in bits, and what it cost in steps."""

import os
import time
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from scipy import special, stats
from scipy.spatial import KDTree

from hookfit.curves import Array
from hookfit.errors import InputError

MIN_DRAWS = 50
NEIGHBOURS = 8


def entropy(draws: Array) -> float:
    """H = −E[log₂ p] of one quantity, from the spacings of its sorted draws (any shape).

    One bit less is a distribution half as wide. It depends on the quantity's unit, and is −∞ when
    many draws share one value, as censored ones do.
    """
    values = _checked(draws).ravel()
    with np.errstate(divide="ignore"):
        return float(stats.differential_entropy(values, base=2, method="ebrahimi"))


def joint_entropy(draws: Array) -> float:
    """Entropy in bits of a few quantities together, from nearly independent draws (draw, quantity).

    This is Kozachenko and Leonenko's estimate, from each draw's distance to its neighbours.
    """
    points = _checked(draws)
    count, dimensions = points.shape
    # Whitened, a thin ridge has round neighbourhoods, which the estimate assumes.
    factor = np.linalg.cholesky(np.atleast_2d(np.cov(points.T)))
    points = np.linalg.solve(factor, points.T).T
    distances, _ = KDTree(points).query(points, k=[NEIGHBOURS + 1], p=np.inf)
    nats = special.digamma(count) - special.digamma(NEIGHBOURS)
    nats += dimensions * np.log(2 * distances).mean() + np.log(np.diag(factor)).sum()
    return float(nats / np.log(2))


def divergence(draws: Array, prior: Any, *, lower: float = -np.inf) -> float:
    """KL(posterior ‖ prior) in bits: what the data taught about one parameter, on any scale.

    `prior` is a frozen SciPy distribution, cut off below `lower`. A posterior equal to its prior
    gives 0, within a sampling error of a few hundredths.
    """
    values = _checked(draws).ravel()
    low, high = prior.support()
    if values.min() < max(low, lower) or values.max() > high:
        raise InputError("Some draws lie outside the prior's support, so it is not their prior.")
    # Where the prior is standard normal, neither its tails nor its bounds trouble the estimate.
    mass, tiny = prior.sf(lower), np.finfo(float).tiny
    below = np.maximum((prior.cdf(values) - prior.cdf(lower)) / mass, tiny)
    above = np.maximum(prior.sf(values) / mass, tiny)
    scores = np.where(below < above, special.ndtri(below), -special.ndtri(above))
    return max(0.0, -entropy(scores) - float(stats.norm.logpdf(scores).mean() / np.log(2)))


def independent_draws(chains: Array) -> float:
    """How many independent draws would estimate the mean as well as these (chain, draw)."""
    return float(array_stats.ess(np.atleast_2d(_checked(chains)), method="mean"))


def autocorrelation_time(chains: Array) -> float:
    """τ = ½ + Σₜ ρₜ in draws, so that N draws are worth N / 2τ. Independent draws have τ = ½."""
    return np.size(chains) / (2 * independent_draws(chains))


def cpu_seconds() -> float:
    """The CPU time of this process and its finished children, such as Stan's chains."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _checked(draws: Array) -> Array:
    values = np.asarray(draws, dtype=float)
    if values.size < MIN_DRAWS or not np.isfinite(values).all():
        raise InputError(f"Give at least {MIN_DRAWS} draws, all of them finite.")
    return values
