"""Simulation-based calibration of the fast engine (Talts et al., 2018).

Draw parameters from the prior, simulate wells (some of them only bounds), and fit them.
If the sampler is right, the rank of each true value among its posterior draws is uniform.
"""

from collections.abc import Callable
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import special, stats

from hookfit.curves import Array, Curve
from hookfit.engines import fast
from hookfit.engines.fast import priors as family
from hookfit.engines.fast.posterior import Problem
from hookfit.errors import FitError
from hookfit.fitting import CurveFit, fit_curve
from hookfit.fitting.estimates import read_estimates
from hookfit.models import Paper, Screen
from hookfit.models.base import Draws
from hookfit.models.screen_scales import Scales
from hookfit.settings import Settings
from studies.record import write_table

SEED = 3301
DOSES = np.linspace(-10, -5, 9)
REPLICATES = (2, 2, 1, 2, 3, 2, 2, 1, 2)
DOSE_INDEX = np.repeat(np.arange(len(DOSES)), REPLICATES)
SERIES, SERIES_INDEX = np.array(["A", "B", "C"]), np.concatenate([range(n) for n in REPLICATES])
GRID_POINTS = 16 * (len(DOSES) - 1) + 1
BINS = 10
LEVEL = 0.001
"""A sampler fails if any quantity's p-value, times the number of quantities, is below this."""

Simulated = tuple[Curve, dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class _FixedScreen(Screen):
    """Calibration needs a prior that does not look at the wells."""

    def scales(self, curve: Curve) -> Scales:
        signal = np.linspace(1, 0.3, len(DOSES))
        return Scales(
            unit=100.0,
            signal=signal,
            midpoint=-7.5,
            vehicle_prior=(0.0, 0.02),
            noise_prior=(np.log(0.06), 0.3),
            tau_prior=self.tau_prior,
            series_index=np.searchsorted(SERIES, curve.series),
            series_centres=np.array([0.03, -0.01, -0.02]),
            series_loading=signal,
        )


def _within(draw: Callable[[], float], least: float, most: float = np.inf) -> float:
    while not least < (value := draw()) < most:
        pass
    return value


def _read_within(limits: tuple[float, float], wells: Array, **details: Array) -> Curve:
    """A curve whose wells beyond the limits are only bounds."""
    readings = np.clip(wells, *limits)
    return Curve(
        "simulated", DOSES[DOSE_INDEX], readings, bound=np.sign(wells - readings), **details
    )


def _draw_screen_prior(model: Screen, scales: Scales, rng: np.random.Generator) -> dict[str, float]:
    below, above = model.theta_margins

    def log_student(centre: float, scale: float) -> float:
        return np.exp(centre + scale * rng.standard_t(4))

    g = 0.0
    while not model.g_limits[0] < g < model.g_limits[1]:
        odd = rng.random() < model.odd_share
        g = log_student(*(model.g_prior if odd else model.usual_g))
    return {
        "odd": float(odd),
        "theta": rng.uniform(DOSES[0] - below, DOSES[-1] + above),
        "g": g,
        "gap": rng.lognormal(*(model.gap_prior if odd else model.usual_gap)),
        "g2": rng.lognormal(*(model.g2_prior if odd else model.usual_g2)),
        "eta": rng.lognormal(*model.eta_prior),
        "tau": (tau := rng.lognormal(*model.tau_prior)),
        "noise": log_student(*scales.noise_prior),
        "shared": rng.beta(*model.shared_prior),
        "shrink": rng.beta(*model.shrink_prior),
        "nu": _within(lambda: rng.gamma(model.nu_prior[0], 1 / model.nu_prior[1]), 2),
        "mu": rng.normal(*scales.vehicle_prior) + rng.normal(0, tau),
    }


def _simulate_screen(model: Screen, rng: np.random.Generator) -> Simulated:
    scales = model.scales(Curve("", DOSES, DOSES))
    true = _draw_screen_prior(model, scales, rng)
    if true["odd"]:
        level, second = rng.normal(*model.level_prior), rng.normal(*model.second_prior)
    else:
        level = rng.normal(*model.usual_level)
        second = rng.normal(*model.usual_second) + model.usual_tilt * (level - model.usual_level[0])
    grid = np.linspace(DOSES[0], DOSES[-1], GRID_POINTS)
    correlation = np.exp(-(np.subtract.outer(grid, grid) ** 2) / model.rho**2)
    factor = np.linalg.cholesky(correlation + 1e-10 * np.eye(len(grid)))
    level += true["eta"] * factor @ rng.normal(size=len(grid))

    def at(log10_conc: Array) -> Array:
        past = log10_conc - true["theta"]
        after = level + second * special.expit(true["g2"] * (past - true["gap"]))
        return true["mu"] + special.expit(true["g"] * past) * (after - true["mu"])

    sd = model.least_noise + true["noise"] * (1 + true["shrink"] * (scales.signal - 1))
    means = rng.normal(at(grid)[::16], np.sqrt(true["shared"]) * sd)
    shifts = rng.normal(0, model.series_sd, len(SERIES))
    levels = scales.series_centres + shifts - shifts.mean()
    scatter = np.sqrt(1 - true["shared"]) * rng.standard_t(true["nu"], len(DOSE_INDEX))
    wells = means[DOSE_INDEX] + sd[DOSE_INDEX] * scatter
    wells += levels[SERIES_INDEX] * scales.series_loading[DOSE_INDEX]

    errors = np.cumsum([0, *rng.normal(0, model.dilution_sd, len(DOSES) - 1)])[::-1]
    curve = at(grid - np.interp(grid, DOSES, errors))
    measured = _read_within((-60, 8), 100 * wells, series=SERIES[SERIES_INDEX])
    curve = np.maximum(100 * curve, -100)  # as drawn curves are
    baseline = np.array([100 * true["mu"]])
    estimates = read_estimates(grid, curve[None], baseline, baseline_is_vehicle=True)
    true |= {name: estimates[name][0] for name in ("log10_dc50", "dmax", "hook")}
    return measured, true | {"dose_mean": means[-1]}


def _simulate_paper(model: Paper, rng: np.random.Generator) -> Simulated:
    prior = model.draw_prior(DOSES, 1, rng)
    wells, controls = model.draw_wells(prior, DOSE_INDEX, 8, rng)
    true = {name: values.ravel()[-1] for name, values in prior.items()}
    return _read_within((-4, 4), wells[0], controls=controls[0]), true


def _count_wells_twice(problem: Problem) -> Problem:
    return problem._replace(
        readings=np.tile(problem.readings, 2),
        site=np.tile(problem.site, 2),
        wells_at=2 * problem.wells_at,
        series=np.tile(problem.series, 2),
        loading=np.tile(problem.loading, 2),
        bounded=np.concatenate([problem.bounded, problem.bounded + len(problem.site)]),
        side=np.tile(problem.side, 2),
    )


def _forget_jacobian(problem: Problem) -> Problem:
    """As if the lognormal and gamma priors had been moved to the log scale without one."""
    priors = problem.priors.copy()
    kind, _, second = priors.T[:3]
    priors[:, 1] -= (kind == family.LOGNORMAL) * second**2 + (kind == family.GAMMA)
    return problem._replace(priors=priors)


def _take_bounds_as_readings(problem: Problem) -> Problem:
    return problem._replace(bounded=problem.bounded[:0], side=problem.side[:0])


SAMPLERS: dict[str, Callable[[Problem], Problem]] = {
    "as shipped": lambda problem: problem,
    "broken: counts wells twice": _count_wells_twice,
    "broken: forgets a Jacobian": _forget_jacobian,
    "broken: takes bounds as readings": _take_bounds_as_readings,
}
_AS_LEARNT = _FixedScreen(
    odd_share=0.2,
    usual_g=(np.log(2.6), 0.12),
    usual_gap=(np.log(2.5), 0.35),
    usual_g2=(np.log(2.6), 0.15),
    usual_level=(-0.75, 0.15),
    usual_second=(0.7, 0.1),
    usual_tilt=-0.9,
    dilution_sd=0.05,
)
MODELS = {
    "screen": (_AS_LEARNT, _simulate_screen),
    "paper": (Paper(fixed_scale=1.0), _simulate_paper),
}


def calibrate(model_name: str, sampler: str, *, repeats: int, seed: int) -> pd.DataFrame:
    """One row a quantity: its ranks counted in BINS bins, and the p-value of their uniformity."""
    model, simulate = MODELS[model_name]
    state_problem, rng = fast.state_problem, np.random.default_rng(seed)

    def restated(*arguments: object) -> tuple[Problem, tuple[str, ...]]:
        problem, names = state_problem(*arguments)
        return SAMPLERS[sampler](problem), names

    ranks = []
    with patch.object(fast, "state_problem", restated):
        while len(ranks) < repeats:
            curve, true = simulate(model, rng)
            settings = Settings(seed=seed + len(ranks), grid_points=GRID_POINTS)
            try:
                fit = fit_curve(curve, settings, model=model)
            except FitError:  # refused for its wells alone, which leaves the other ranks uniform
                if not curve.bound.any():
                    raise
                continue
            draws = _as_sampled(fit)
            ranks.append({name: _rank(draws[name], value, rng) for name, value in true.items()})

    rows = []
    for quantity, values in pd.DataFrame(ranks).items():
        counts, _ = np.histogram(values, BINS, (0, 1))
        row = {"model": model_name, "sampler": sampler, "quantity": quantity}
        row |= {f"bin_{number + 1}": count for number, count in enumerate(counts)}
        rows.append(row | {"p_value": stats.chisquare(counts).pvalue})
    return pd.DataFrame(rows)


def _as_sampled(fit: CurveFit) -> Draws:
    """The draws before review, which turns some into cautious bounds on purpose."""
    flat = {name: np.concatenate(chains) for name, chains in fit.parameters.items()}
    curves = fit.curve.grid(GRID_POINTS), fit.predict(), fit.model.baseline(fit.curve, flat)
    estimates = read_estimates(*curves, baseline_is_vehicle=True)
    return estimates | flat | {"dose_mean": flat["dose_mean"][:, -1]}


def _rank(draws: Array, truth: float, rng: np.random.Generator) -> float:
    """The share of draws below the truth, with ties (censored values) broken at random."""
    ties = np.sum(draws == truth) + 1
    return (np.sum(draws < truth) + rng.random() * ties) / (draws.size + 1)


def passes(table: pd.DataFrame) -> bool:
    return bool(table.p_value.min() * len(table) >= LEVEL)


def main() -> None:
    tables = [
        calibrate(model, sampler, repeats=1000 if sampler == "as shipped" else 300, seed=SEED)
        for model in MODELS
        for sampler in SAMPLERS
    ]
    write_table("calibration", pd.concat(tables), seed=SEED)
