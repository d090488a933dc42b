"""The two models of the fast engine, restated as problems for its sampler from their Stan data."""

from math import log, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.engines.fast import priors as family
from hookfit.engines.fast.many_doses import ManyDoses, is_quicker
from hookfit.engines.fast.posterior import Problem, moments
from hookfit.engines.fast.priors import Prior
from hookfit.models.base import Model
from hookfit.models.screen import Screen
from hookfit.models.screen_kernel import ScreenKernel, screen_moments
from hookfit.models.two_level import LOWER_BOUNDS
from hookfit.numerics.functions import exp, logistic
from hookfit.numerics.lanes import LaneArray


class PaperKernel(NamedTuple):
    log10_conc: Array
    mu_prior: Array


moments.register(ScreenKernel, screen_moments)


@moments.register(PaperKernel)
def _paper_moments(
    kernel: PaperKernel,
    values: LaneArray,
    mean: LaneArray,
    covariance: LaneArray,
    well_variance: LaneArray,
) -> None:
    theta, eta, rho, g = values[0], values[1], values[2], values[3]
    dose_variance, replicate_variance = values[4] * values[4], values[5] * values[5]
    x, mu_variance, decay = kernel.log10_conc, kernel.mu_prior[1] ** 2, -1.0 / (rho * rho)
    envelope = mean  # until the covariance is done with it
    for i in range(len(x)):
        past = x[i] - theta
        envelope[i] = eta * past * past * logistic(g * past)
        for j in range(i):
            smooth = envelope[i] * envelope[j] * exp(decay * (x[i] - x[j]) ** 2)
            covariance[i + 1, j + 1] = mu_variance + smooth
        covariance[i + 1, i + 1] = mu_variance + envelope[i] * envelope[i] + dose_variance
    for site in range(len(mean)):
        mean[site], covariance[site, 0] = kernel.mu_prior[0], mu_variance
        well_variance[site] = replicate_variance
    well_variance[0] += dose_variance


def _problem(
    kernel: Any, data: dict[str, Any], priors: dict[str, Prior], blocks: list[str]
) -> tuple[Problem, tuple[str, ...]]:
    controls = data.get("controls", np.empty(0))
    site = np.concatenate([np.zeros(len(controls), np.intp), data["dose_index"]])
    # The paper's model knows no series, which is to say that all its wells are of one.
    has_series = data.get("series_sd", 0) > 0
    problem = Problem(
        kernel=kernel,
        priors=np.array(list(priors.values()), dtype=float),
        blocks=np.array([[name in block.split() for name in priors] for block in blocks]),
        readings=np.concatenate([controls, data["response"]]),
        site=site,
        wells_at=np.bincount(site).astype(float),
        series=data["series_index"] - 1 if has_series else np.zeros_like(site),
        loading=data["series_loading"][site - 1] if has_series else np.zeros(len(site)),
        series_centres=data["series_centres"] if has_series else np.zeros(1),
        series_sd=float(data.get("series_sd", 0)),
        bounded=len(controls) + data["bounded"] - 1,
        side=data["side"],
    )
    return problem, tuple(priors)


def _normal_threshold(share: float) -> float:
    """What a standard normal exceeds with this probability, which may be 0 or 1."""
    return NormalDist().inv_cdf(min(max(1 - share, 1e-15), 1 - 1e-15))


def _screen(model: Screen, curve: Curve) -> tuple[Problem, tuple[str, ...]]:
    data = model.stan_data(curve)

    def lognormal(name: str) -> Prior:
        centre, spread = data[f"{name}_prior"]
        return Prior(family.LOGNORMAL, centre, spread, centre, spread)

    def by_kind(name: str, kind: int, *limits: float) -> Prior:
        (usual_centre, usual_spread), (centre, spread) = data[f"{name}_priors"]
        between = sqrt(spread * usual_spread)  # so that the first proposals reach both kinds
        return Prior(kind, centre, spread, usual_centre, between, *limits)._replace(
            off_first=usual_centre, off_second=usual_spread, off_gain=log(spread / usual_spread)
        )

    def beta(name: str) -> Prior:
        first, second = data[f"{name}_prior"]
        return Prior(family.BETA, first, second, log(first / second), 1.7)

    low, high = data["theta_prior"]
    midpoint = model.scales(curve).midpoint
    (log_noise, noise_spread), (shape, rate) = data["noise_prior"], data["nu_prior"]
    priors = {
        "odd": Prior(family.SWITCH, _normal_threshold(model.odd_share), 0.0, 0.0, 1.0),
        "theta": Prior(family.UNIFORM, low, high, log((midpoint - low) / (high - midpoint)), 1.5),
        "g": by_kind("g", family.LOG_STUDENT, *data["g_limits"]),
        **{name: by_kind(name, family.LOGNORMAL) for name in ("gap", "g2")},
        **{name: lognormal(name) for name in ("eta", "tau")},
        "noise": Prior(family.LOG_STUDENT, log_noise, noise_spread, log_noise, 0.6),
        "shared": beta("shared"),
        "shrink": beta("shrink"),
        "nu": Prior(family.GAMMA, shape, rate, log(shape / rate), 0.3, least=2.0),
    }
    blocks = ["theta g gap tau", "theta g gap g2", "noise shared shrink eta"]
    if 0 < model.odd_share < 1:
        blocks[1] += " odd"
    kernel, basis = model.kernel(curve), model.basis(curve, curve.doses)
    return _problem(ManyDoses(kernel, basis) if is_quicker(basis) else kernel, data, priors, blocks)


def _paper(model: Model, curve: Curve) -> tuple[Problem, tuple[str, ...]]:
    data = model.stan_data(curve)

    def prior(name: str, kind: int, start: float, spread: float) -> Prior:
        first, second = data[f"{name}_prior"]
        return Prior(kind, first, second, log(start), spread, LOWER_BOUNDS.get(name, 0.0))

    def gamma(name: str) -> Prior:
        shape, rate = data[f"{name}_prior"]
        return prior(name, family.GAMMA, shape / rate, shape**-0.5)

    # Chains that start far above the replicates' scatter can mistake it for heavy tails, and stay.
    response = data["response"]
    steps = np.abs(np.diff(response))[np.diff(data["dose_index"]) == 0]
    scatter = max(0.05, float(np.median(steps))) if len(steps) else 0.25
    priors = {
        "theta": Prior(family.UNIFORM, curve.doses[0], curve.doses[-1], -0.5, 2.0),
        "eta": prior("eta", family.POSITIVE_NORMAL, 0.5, 1.2),
        "rho": gamma("rho"),
        "g": gamma("g"),
        "sigma": prior("sigma", family.INVERSE_GAMMA, 0.4 * max(1, response.std()), 0.5),
        "sigma_rep": prior("sigma_rep", family.INVERSE_GAMMA, scatter, 0.8),
        "nu": gamma("nu"),
    }
    kernel = PaperKernel(np.array(curve.doses), np.array(data["mu_prior"], dtype=float))
    return _problem(kernel, data, priors, ["theta eta rho g", "theta eta", "sigma sigma_rep"])


def state_problem(model: Model, curve: Curve) -> tuple[Problem, tuple[str, ...]]:
    """The problem, and its parameters' names in order."""
    return _screen(model, curve) if isinstance(model, Screen) else _paper(model, curve)
