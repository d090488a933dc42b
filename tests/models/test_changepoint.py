"""Curves drawn in Python and densities in Stan, against the paper's formulas written out whole."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit

from hookfit.curves import Curve
from hookfit.engines.stan_compile import compile_program
from hookfit.errors import InputError
from hookfit.fitting import fit_curve
from hookfit.models import Paper, get_model
from hookfit.models.priors import Gamma, as_scipy
from hookfit.settings import Settings

KERNELS = ["paper", "baselines", "step", "three-part", "varying-scale"]
DOSES = np.array([-10.5, -9.7, -9.0, -8.6, -8.0, -7.3, -6.5, -5.4, -4.5])
REPLICATES = [2, 1, 3, 2, 2, 1, 2, 4, 2]


def hooked_curve(controls=6):
    rng, x = np.random.default_rng(3), np.repeat(DOSES, REPLICATES)
    wells = -80 * expit(3 * (x + 8)) + 30 * expit(2 * (x + 5.5)) + rng.normal(0, 4, len(x))
    return Curve("simulated", x, wells, rng.normal(0, 6, controls))


def exact_prior(name, x, p):
    """The curve's mean and covariance at `x`, for one value of each parameter."""
    if name == "4pl":
        share = 1 / (1 + 10 ** (p["slope"] * (p["midpoint"] - x)))
        return p["mu"] + p["change"] * share, np.zeros((len(x), len(x)))
    d, mean = x - p["theta"], np.full(len(x), p["mu"])
    weight = (d > 0) * 1.0 if name == "step" else expit(p["g"] * d)
    if name == "three-part":
        second = expit(p["g"] * (x - p["theta_2"]))
        weight, mean = weight * (1 - second), mean + second * p["plateau"]
    length = p["rho"] ** 2 * (np.outer(1 + d**2, 1 + d**2) if name == "varying-scale" else 1)
    smooth = p["eta"] ** 2 * np.outer(d**2, d**2) * np.exp(-(np.subtract.outer(x, x) ** 2) / length)
    return mean, np.outer(weight, weight) * smooth


def exact_conditional(name, grid, p):
    mean, covariance = exact_prior(name, np.concatenate([DOSES, grid]), p)
    n = len(DOSES)
    gain = np.linalg.solve(covariance[:n, :n] + p["sigma"] ** 2 * np.eye(n), covariance[:n, n:]).T
    return (
        mean[n:] + gain @ (p["dose_mean"] - mean[:n]),
        covariance[n:, n:] - gain @ covariance[:n, n:],
    )


def one(draws, index):
    return {name: values[index] for name, values in draws.items()}


@pytest.mark.parametrize("model", [*map(get_model, KERNELS), Paper(rho_prior=Gamma(3, 3))])
def test_mean_curves_are_the_exact_conditional_mean(model):
    curve, rng, grid = hooked_curve(), np.random.default_rng(1), np.linspace(-11, -4, 37)
    draws = model.draw_prior(DOSES, 620, rng, sigma=0.2)  # more than one batch
    found = model.predict(curve, draws, grid, rng, full=False) / model.scale(curve)
    for index in range(0, 620, 20):
        expected, _ = exact_conditional(model.name, grid, one(draws, index))
        assert found[index] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", KERNELS)
def test_full_draws_have_the_exact_conditional_distribution(name):
    model, curve, rng = get_model(name), hooked_curve(), np.random.default_rng(2)
    fixed = {"theta": -9.5, "sigma": 0.3} | ({"theta_2": -6} if name == "three-part" else {})
    draw, size, grid = model.draw_prior(DOSES, 1, rng, **fixed), 20_000, np.linspace(-9, -4.5, 10)
    draws = {key: np.repeat(values, size, axis=0) for key, values in draw.items()}
    found = model.predict(curve, draws, grid, rng, full=True) / model.scale(curve)
    mean, covariance = exact_conditional(name, grid, one(draw, 0))
    sd = np.sqrt(np.diag(covariance))
    assert np.abs((found.mean(axis=0) - mean) / sd).max() < 4 / np.sqrt(size)
    assert np.abs((np.cov(found.T) - covariance) / np.outer(sd, sd)).max() < 5 * np.sqrt(2 / size)


@pytest.mark.parametrize("name", KERNELS)
def test_prior_dose_means_follow_the_kernel(name):
    model = get_model(name)
    draws, whitened = model.draw_prior(DOSES, 400, np.random.default_rng(4)), []
    assert set(draws) == set(model.parameters)
    for index in range(400):
        p = one(draws, index)
        mean, covariance = exact_prior(name, DOSES, p)
        factor = np.linalg.cholesky(covariance + p["sigma"] ** 2 * np.eye(len(DOSES)))
        whitened.extend(np.linalg.solve(factor, p["dose_mean"] - mean))
    assert stats.kstest(whitened, "norm").pvalue > 0.001


def test_prior_draws_have_the_papers_distributions():
    draws = Paper().draw_prior(DOSES, 5000, np.random.default_rng(5))
    expected = {
        "mu": stats.norm(0, 0.1),
        "sigma": stats.invgamma(1, scale=2),
        "sigma_rep": stats.invgamma(1, scale=0.1),
        "rho": stats.gamma(50, scale=0.05),
        "eta": stats.truncnorm(-1, np.inf, 1, 1),
        "g": stats.gamma(10),
        "theta": stats.uniform(-10.5, 6),
    }
    for name, distribution in expected.items():
        assert stats.kstest(draws[name], distribution.cdf).pvalue > 0.001, name
    assert draws["nu"].min() > 1
    assert draws["nu"].mean() == pytest.approx(20, abs=1)


def test_a_misspelt_model_or_parameter_is_refused():
    with pytest.raises(InputError, match=r"'papre'; choose one of screen, paper, .*4pl"):
        get_model("papre")
    with pytest.raises(TypeError, match="step has no parameter g"):
        get_model("step").draw_prior(DOSES, 1, np.random.default_rng(1), g=3)


def test_a_rising_curve_reaches_stan_as_its_mirror_image():
    falling = hooked_curve()
    rising = replace(
        falling, response=-falling.response, controls=-falling.controls, direction="up"
    )
    for key in ("response", "controls", "dose_centre"):
        mirrored, plain = (np.sort(Paper().stan_data(c)[key]) for c in (rising, falling))
        assert mirrored == pytest.approx(plain)


def test_density_of_a_new_dose_matches_adaptive_quadrature():
    draws = {"sigma": [0.3, 0.2], "sigma_rep": [0.04, 0.3], "nu": [3.0, 40.0]}
    levels, wells = np.array([-50.0, -38.0]), np.array([-47.0, -44.0, -20.0])

    def density(level, sigma, sigma_rep, nu):
        def joint(mean):
            return stats.norm.pdf(mean, level, 25 * sigma) * np.prod(
                stats.t.pdf(wells, nu, mean, 25 * sigma_rep)
            )

        return integrate.quad(joint, -120, 40, points=wells, epsabs=0)[0]

    expected = np.log(np.mean([density(*row) for row in zip(levels, *draws.values(), strict=True)]))
    arrays = {name: np.array(values) for name, values in draws.items()}
    found = Paper(fixed_scale=25).new_dose_density(hooked_curve(), arrays, levels, wells)
    assert found == pytest.approx(expected, abs=1e-3)


LEVELS = {"three-part": "plateau", "4pl": "change"}


def without_level(model, p):
    """Mean and covariance of the dose means, the model's free level integrated out; its weight."""
    level = LEVELS.get(model.name, "none")
    mean, covariance = exact_prior(model.name, DOSES, p | {level: 0})
    weight = exact_prior(model.name, DOSES, p | {level: 1})[0] - mean
    centre, sd = model.priors.get(level, (0, 0))
    covariance = (
        covariance + p["sigma"] ** 2 * np.eye(len(DOSES)) + sd**2 * np.outer(weight, weight)
    )
    return mean + centre * weight, covariance, weight


def exact_log_density(model, curve, p):
    scale = np.std(curve.response, ddof=1)
    mean, covariance, _ = without_level(model, p)
    wells = stats.t(p["nu"], np.repeat(p["dose_mean"], REPLICATES), p["sigma_rep"])
    controls = stats.t(p["nu"], p.get("mu_control", p["mu"]), np.hypot(p["sigma"], p["sigma_rep"]))
    return (
        stats.multivariate_normal(mean, covariance).logpdf(p["dose_mean"])
        + wells.logpdf(curve.response / scale).sum()
        + controls.logpdf(curve.controls / scale).sum()
        + sum(as_scipy(prior).logpdf(p[key]) for key, prior in model.priors.items() if key in p)
    )


@pytest.mark.stan
@pytest.mark.parametrize("controls", [0, 6])
@pytest.mark.parametrize("name", [*KERNELS, "4pl"])
def test_stan_program_has_the_stated_density(name, controls):
    from cmdstanpy import CmdStanModel

    model, curve, rng = get_model(name), hooked_curve(controls), np.random.default_rng(6)
    program, gaps = CmdStanModel(exe_file=compile_program(model.stan_program)), []
    for _ in range(4):
        point = model.stan_inits(curve, rng)
        found = program.log_prob(point, model.stan_data(curve), jacobian=False, sig_figs=14)
        p, jacobian = dict(point), 0.0
        if "log_eta" in p:
            p["eta"], jacobian = np.exp(p["log_eta"]), p["log_eta"]
        if "smooth_share" in p:
            p["theta_2"] = p["theta"] + p["smooth_share"] * (DOSES[-1] - p["theta"])
            jacobian += np.log(DOSES[-1] - p["theta"])
        gaps.append(found["lp__"][0] - jacobian - exact_log_density(model, curve, p))
    assert np.ptp(gaps) < 1e-4  # Stan drops constants


@pytest.mark.stan
@pytest.mark.parametrize("name", [*KERNELS, "4pl"])
def test_every_model_converges_on_a_hook_with_unequal_replicates(name):
    fit = fit_curve(hooked_curve(), Settings(model=name, engine="stan"))
    row = fit.summary()
    assert fit.convergence.converged
    assert row["status"] == "active"
    assert row["dc50_nm_lo"] < 9.2 < row["dc50_nm_hi"]  # the truth, in nM
    if name in LEVELS:
        draws, (centre, sd) = (
            {k: v[0] for k, v in fit.parameters.items()},
            fit.model.priors[LEVELS[name]],
        )
        scores = []
        for p in (one(draws, index) for index in range(500)):
            mean, covariance, weight = without_level(fit.model, p)
            rest = covariance - sd**2 * np.outer(weight, weight)
            precision = weight @ np.linalg.solve(rest, weight) + sd**-2
            shift = weight @ np.linalg.solve(rest, p["dose_mean"] - mean) / precision
            scores.append((p[LEVELS[name]] - centre - shift) * np.sqrt(precision))
        assert stats.kstest(scores, "norm").pvalue > 0.001
