"""From a sample of curves to the screen model's priors for their run: empirical Bayes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import log
from typing import Any, NamedTuple

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.errors import FitError
from hookfit.models.base import Draws
from hookfit.models.screen import Screen
from hookfit.models.screen_scales import measure_vehicle
from hookfit.screening import reweighting as family
from hookfit.screening.reweighting import DEFAULT_CURVES, Candidates, choose_priors
lazy from hookfit.engines.fast import sample_all
lazy from hookfit.fitting.fit import check_fittable

LEAST_CURVES = 8
ROUNDS = 2
WARMUP, DRAWS = 60, 80
"""A chain's. Errors of Monte Carlo average out over the curves, so these are short."""
LEAST_EFFECT = 20.0
"""In points. A curve that moves less says nothing about shapes."""
LEAST_ACTIVE = 6
LEAST_ODD_SHARE = 0.1
LEAST_LEVEL_SD, LEAST_SECOND_SD = 0.1, 0.05
LEAST_SERIES_SD = 0.01
STEP_ITERATIONS = 12
STEP_CURVES = 0.5
"""What the default spread of A and B counts for. Odd curves have all of it already."""
LEAST_VEHICLE_SD = 0.005
_STREAM = 2
"""Of a curve's random numbers: its own fit has 0 and 1."""


def _logs(least: float, most: float, count: int) -> Array:
    return np.linspace(log(least), log(most), count)


_BETA = {"firsts": np.geomspace(0.6, 30, 16), "seconds": np.geomspace(0.6, 30, 16)}
SHAPE = {
    "g": Candidates(family.log_student, _logs(1.2, 9, 60), np.geomspace(0.07, 0.7, 10), (0.5, 80)),
    "gap": Candidates(family.lognormal, _logs(0.8, 12, 30), np.geomspace(0.3, 1, 6), (0.1, 200)),
    "g2": Candidates(family.lognormal, _logs(1.5, 5, 24), np.geomspace(0.09, 0.4, 6), (0.5, 15)),
    "eta": Candidates(family.lognormal, _logs(5e-4, 0.03, 16), np.array([1.7]), (1e-7, 10)),
}
NOISE = {
    "shrink": Candidates(family.beta, **_BETA, span=(1e-5, 1 - 1e-5)),
    "noise": Candidates(
        family.log_student, _logs(0.002, 0.5, 90), np.geomspace(0.15, 1, 7), (2e-4, 5)
    ),
    "shared": Candidates(family.beta, **_BETA, span=(1e-5, 1 - 1e-5)),
    "nu": Candidates(family.gamma, np.array([2.0]), np.geomspace(0.125, 1, 10), (2, 200)),
    "tau": Candidates(
        family.lognormal, _logs(0.005, 0.2, 30), np.geomspace(0.6, 1.2, 4), (1e-4, 10)
    ),
}


class Evidence(NamedTuple):
    """What one curve says. Noise, τ and levels are fractions of the vehicle's signal.

    `levels` (draw, series) are measured from the vehicle, as `row_offsets` are.
    """

    draws: Draws
    drawn_under: dict[str, Any]
    is_active: bool
    levels: Array
    row_offsets: Array


def learn_priors(curves: Sequence[Curve], seed: int) -> Screen:
    """The screen model with the priors that these curves suggest, if enough can be fitted."""
    model = Screen(no_controls_sd=LEAST_VEHICLE_SD)
    for number in range(ROUNDS):
        evidence = []
        for curve in curves:
            with suppress(FitError):  # its own fit will say why
                evidence.append(_examine(curve, model, seed, number))
        if len(evidence) < LEAST_CURVES:
            return Screen()
        learnt = _choose(NOISE, evidence) | _learn_rows(evidence)
        if len(active := [found for found in evidence if found.is_active]) >= LEAST_ACTIVE:
            learnt |= _choose(SHAPE, active) | _learn_steps(active, model)
        model = Screen(learnt_from=len(evidence), no_controls_sd=LEAST_VEHICLE_SD, **learnt)
        model = replace(
            model, usual_g=model.g_prior, usual_gap=model.gap_prior, usual_g2=model.g2_prior
        )
    # Reweighting wanted one prior for all draws. From here on, an odd curve has the defaults again.
    return replace(
        model, g_prior=Screen.g_prior, gap_prior=Screen.gap_prior, g2_prior=Screen.g2_prior
    )


def _examine(curve: Curve, model: Screen, seed: int, number: int) -> Evidence:
    check_fittable(curve)
    rng = np.random.default_rng(curve.seed_sequence(seed, _STREAM, number))
    chains = next(sample_all(model, curve, rng, WARMUP, DRAWS))
    draws = {name: values.reshape(-1, *values.shape[2:]) for name, values in chains.items()}
    _, draws["level"], draws["second"], *_ = model.terms(curve, draws, rng, full=True)
    scales, vehicle = model.scales(curve), measure_vehicle(curve)
    drawn_under = {name: getattr(model, f"{name}_prior") for name in SHAPE | NOISE}
    to_fractions = scales.unit / 100
    for name in ("noise", "tau"):
        draws[name] = draws[name] * to_fractions
        centre, spread = getattr(scales, f"{name}_prior")
        drawn_under[name] = (centre + log(to_fractions), spread)
    effect = scales.unit * float(draws["mu"].mean() - draws["dose_mean"].mean(axis=0).min())
    baseline = curve.orientation * to_fractions * draws["mu"] - vehicle.mean
    levels = baseline[:, None] + draws["series_level"]
    return Evidence(draws, drawn_under, effect >= LEAST_EFFECT, levels, vehicle.row_offsets)


def _stack(evidence: Sequence[Evidence], name: str) -> Array:
    return np.array([found.draws[name] for found in evidence])


def _choose(candidates: dict[str, Candidates], evidence: Sequence[Evidence]) -> dict[str, Any]:
    chosen = choose_priors(
        candidates,
        {name: _stack(evidence, name) for name in candidates},
        {name: np.array([found.drawn_under[name] for found in evidence]) for name in candidates},
        {name: getattr(Screen, f"{name}_prior") for name in candidates},
    )
    return {f"{name}_prior": pair for name, pair in chosen.items()}


def _learn_rows(evidence: Sequence[Evidence]) -> dict[str, Any]:
    """How well a row's vehicle wells predict its level, and how much series still differ."""
    offsets = np.concatenate([found.row_offsets for found in evidence])
    levels = np.concatenate([np.median(found.levels, axis=0) for found in evidence])
    default = DEFAULT_CURVES * Screen.series_sd**2
    slope = (offsets @ levels + default * Screen.row_weight) / (offsets @ offsets + default)
    row_weight = float(np.clip(slope, 0, 1))
    squares, freedom = default, DEFAULT_CURVES
    for found in evidence:
        series = len(found.row_offsets)
        squares += series * (found.levels - row_weight * found.row_offsets).var(axis=1).mean()
        freedom += series - 1
    series_sd = max(float(np.sqrt(squares / freedom)), LEAST_SERIES_SD)
    return {"row_weight": row_weight, "series_sd": series_sd}


def _steps_densities(model: Screen, level: Array, second: Array) -> Array:
    """The prior density of A and B as a usual curve's and as an odd one's, times their shares."""
    mean, sd, second_mean, second_sd, tilt = model.steps_priors.T[..., None, None]
    miss = second - second_mean - tilt * (level - mean)
    density = np.exp(-0.5 * (((level - mean) / sd) ** 2 + (miss / second_sd) ** 2)) + 1e-200
    return (
        np.array([1 - model.odd_share, model.odd_share])[:, None, None] * density / (sd * second_sd)
    )


def _learn_steps(evidence: Sequence[Evidence], drawn_under: Screen) -> dict[str, Any]:
    """The usual depth and second step, and the share of odd curves, by expectation-maximisation."""
    level, second = _stack(evidence, "level"), _stack(evidence, "second")
    old = _steps_densities(drawn_under, level, second).sum(axis=0)
    both = np.array([level.ravel(), second.ravel()])
    default = np.diag([Screen.level_prior[1], Screen.second_prior[1]]) ** 2
    model = replace(drawn_under, odd_share=LEAST_ODD_SHARE)
    for _ in range(STEP_ITERATIONS):
        weights = _steps_densities(model, level, second) / old
        usual = (weights[0] / weights.sum(axis=(0, 2))[:, None]).ravel()
        count = usual.sum()
        mean = both @ usual / count
        centred = both - mean[:, None]
        covariance = ((centred * usual) @ centred.T + STEP_CURVES * default) / (count + STEP_CURVES)
        tilt = covariance[0, 1] / covariance[0, 0]
        second_sd = np.sqrt(covariance[1, 1] - tilt * covariance[0, 1])
        learnt: dict[str, Any] = {
            "usual_level": (float(mean[0]), max(float(covariance[0, 0] ** 0.5), LEAST_LEVEL_SD)),
            "usual_second": (float(mean[1]), max(float(second_sd), LEAST_SECOND_SD)),
            "usual_tilt": float(tilt),
            "odd_share": max(float(1 - count / (len(level) + DEFAULT_CURVES)), LEAST_ODD_SHARE),
        }
        model = replace(model, **learnt)
    return learnt
