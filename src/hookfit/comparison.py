"""Ways to compare fitting methods: held-out doses, flat data, and ripples."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.stats import beta

from hookfit.curves import Array, Curve
from hookfit.errors import InputError
from hookfit.fitting.fit import MIN_DOSES, CurveFit
from hookfit.models.bells import BellFit
from hookfit.models.least_squares import LeastSquaresFit
from hookfit.models.two_level import TwoLevel

type Fit = CurveFit | LeastSquaresFit | BellFit
Method = Callable[[Curve], Fit]
"""Fits a curve: `partial(fit_curve, settings=…)` or `partial(fit_least_squares, mask=…)`."""

INFLATION = 1.1
"""The SD of the paper's flat wells, as a multiple of the controls'."""
_SCORED_DRAWS = 500


def leave_doses_out(
    curve: Curve, methods: Mapping[str, Method], *, folds: int | None = None
) -> pd.DataFrame:
    """Refit without whole doses and predict them: one row for each method and inner dose.

    Leaving out single wells would flatter a flexible curve, since a well's replicate gives it away.
    The lowest and highest doses always stay, as no estimate extrapolates. Inner doses are dealt in
    turn to `folds` refits, by default one each.

    `error` is the predicted less the observed mean, in percentage points. `log_density` is that of
    all the dose's wells, for models with the paper's noise, and NaN for the others.
    """
    inner = np.arange(1, len(curve.doses) - 1)
    if folds is not None and folds < 2:
        raise InputError(f"folds is {folds}; give at least 2.")
    held_out = [inner[fold :: folds or len(inner)] for fold in range(folds or len(inner))]
    if not held_out or len(curve.doses) - len(held_out[0]) < MIN_DOSES:
        raise InputError(
            f"{curve.compound} has {len(curve.doses)} doses, and every refit needs {MIN_DOSES}. "
            "Use more folds, or a curve with more doses."
        )
    rows = []
    for doses in filter(len, held_out):
        kept = ~np.isin(curve.dose_index, doses)
        rest = curve.select(kept)
        wells = {curve.doses[dose]: curve.response[curve.dose_index == dose] for dose in doses}
        for name, method in methods.items():
            scores = _score(method(rest), wells)
            rows += [{"compound": curve.compound, "method": name} | score for score in scores]
    return pd.DataFrame(rows).sort_values("log10_conc", kind="stable", ignore_index=True)


def _score(fit: Fit, wells: dict[float, Array]) -> list[dict[str, Any]]:
    doses, density = np.array(list(wells)), np.full(len(wells), np.nan)
    if not isinstance(fit, CurveFit):
        predicted, converged = fit.predict(doses), True
    else:
        curves, converged = fit.predict(doses), fit.convergence.converged
        predicted = np.median(curves, axis=0)
        if isinstance(fit.model, TwoLevel):
            some = slice(None, None, max(len(curves) // _SCORED_DRAWS, 1))
            noise = {n: fit.parameters[n].ravel()[some] for n in ("sigma", "sigma_rep", "nu")}
            for column, readings in enumerate(wells.values()):
                levels = curves[some, column]
                density[column] = fit.model.new_dose_density(fit.curve, noise, levels, readings)
    return [
        {
            "log10_conc": dose,
            "error": value - wells[dose].mean(),
            "log_density": log_density,
            "converged": converged,
        }
        for dose, value, log_density in zip(wells, predicted, density, strict=True)
    ]


def compare_predictions(held_out: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each method's mean absolute `error` and summed `log_density`, from `leave_doses_out`.

    `…_gap` is the method's less the reference's, and `…_gap_se` its standard error over doses.
    """
    wide = held_out.assign(error=held_out.error.abs()).pivot(
        index=["compound", "log10_conc"], columns="method", values=["error", "log_density"]
    )
    columns = {}
    for score, multiple in (("error", 1), ("log_density", len(wide))):
        gap = wide[score].sub(wide[score][reference], axis=0)
        columns[score] = multiple * wide[score].mean()
        columns[f"{score}_gap"] = multiple * gap.mean()
        columns[f"{score}_gap_se"] = multiple * gap.sem()
    return pd.DataFrame(columns).loc[held_out.method.unique()]


def simulate_flat(like: Curve, rng: np.random.Generator, *, inflation: float = INFLATION) -> Curve:
    """An inactive compound as the paper simulates one, with the doses and controls of `like`.

    Wells are normal, with the controls' mean and `inflation` times their SD.
    """
    if len(np.unique(like.controls)) < 2:
        raise InputError(
            f"Flat data take their noise from the vehicle controls, and {like.compound} has fewer "
            "than two different ones. Give a file of controls."
        )
    noise = inflation * like.controls.std(ddof=1)
    response = rng.normal(like.controls.mean(), noise, len(like.response))
    return replace(like, compound="simulated flat compound", response=response, flags=())


def fit_flat_curves(
    like: Curve,
    methods: Mapping[str, Method],
    *,
    repeats: int,
    seed: int,
    inflation: float = INFLATION,
) -> pd.DataFrame:
    """Fit `repeats` flat compounds by each method: one row a fit. More repeats keep the first.

    Beside the activity call are two readings that skip it: `uncalled_dc50_nm`, the DC50 by the
    paper's rule (or the least-squares midpoint), and `dmax_above_zero`, for Dmax's interval.
    """
    rows = []
    for repeat in range(repeats):
        curve = simulate_flat(like, np.random.default_rng([seed, repeat]), inflation=inflation)
        for name, method in methods.items():
            fit = method(replace(curve, compound=f"{curve.compound} {repeat + 1}"))
            row = fit.summary()
            rows.append(
                {
                    "method": name,
                    "status": row["status"],
                    "dmax": row["dmax"],
                    "dmax_above_zero": row["dmax_lo"] > 0,
                    "uncalled_dc50_nm": 10 ** (_uncalled_dc50(fit) + 9),
                    "converged": not isinstance(fit, CurveFit) or fit.convergence.converged,
                }
            )
    return pd.DataFrame(rows)


def _uncalled_dc50(fit: Fit) -> float:
    if isinstance(fit, LeastSquaresFit):
        return fit.estimates["midpoint"]
    if isinstance(fit, BellFit):
        return float(np.log10(fit.summary(threshold=-np.inf)["dc50_nm"]) - 9)
    grid = fit.curve.grid(fit.settings.grid_points)
    curves = fit.curve.orientation * fit.predict(grid, at_most=_SCORED_DRAWS)
    return float(np.median(nearest_halfway(grid, curves)))


def nearest_halfway(grid: Array, curves: Array) -> Array:
    """The paper's DC50: the first grid dose nearest halfway from a curve's start to its lowest."""
    halfway = (curves[:, 0] + curves.min(axis=1)) / 2
    return grid[np.argmin(np.abs(curves - halfway[:, None]), axis=1)]


def false_active_rates(fits: pd.DataFrame) -> pd.DataFrame:
    """Percentages for each method, from `fit_flat_curves`; `active_hi` is an exact 95% bound."""
    shares = pd.DataFrame(
        {
            "active": fits.status == "active",
            "inconclusive": fits.status == "inconclusive",
            "dmax_above_zero": fits.dmax_above_zero,
            "dc50_under_100_nm": fits.uncalled_dc50_nm < 100,
            "converged": fits.converged,
        }
    ).groupby(fits.method, sort=False)
    repeats, active = shares.size(), shares.active.sum()
    bound = np.where(active < repeats, beta.ppf(0.95, active + 1, repeats - active), 1)
    return (100 * shares.mean()).assign(active_hi=100 * bound, repeats=repeats)


def ripple(curves: Array) -> Array:
    """How far each row of `curves` doubles back: the lesser of its total rise and total fall."""
    steps = np.diff(curves, axis=-1)
    return (np.abs(steps).sum(axis=-1) - np.abs(steps.sum(axis=-1))) / 2


def high_doses(curve: Curve) -> Array:
    """A fine grid over the upper half of the tested range, where ripples are looked for."""
    return np.linspace(curve.doses[[0, -1]].mean(), curve.doses[-1], 100)
