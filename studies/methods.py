"""The ways of fitting the curves of one run that the accuracy and replicate studies compare."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from benchmarks.peers import run_drc
from hookfit.curves import Curve
from hookfit.fitting import CurveFit, fit_curve
from hookfit.fitting.estimates import read_estimates
from hookfit.models import Screen
from hookfit.models.bells import BellFit, fit_bell
from hookfit.models.least_squares import LeastSquaresFit, fit_least_squares
from hookfit.screening.learning import choose_sample
from hookfit.screening.priors import learn_priors
from hookfit.settings import Settings
from hookfit.store import migration

Fit = CurveFit | LeastSquaresFit | BellFit
Method = Callable[[Sequence[Curve]], Sequence[Fit]]


def learn(curves: Sequence[Curve]) -> Screen:
    """The model that `hookfit.fit` gives the curves of this run."""
    return learn_priors(choose_sample(curves), Settings.seed)


def _learning(curves: Sequence[Curve]) -> list[CurveFit]:
    model = learn(curves)
    return [fit_curve(curve, model=model) for curve in curves]


def _each(fit: Callable[..., Fit], **options: Any) -> Method:
    return lambda curves: list(map(partial(fit, **options), curves))


METHODS: frozendict[str, Method] = frozendict(
    {
        "paper as published": _each(fit_curve, settings=Settings(model="paper", curve="mean")),
        "paper, full draws": _each(fit_curve, settings=Settings(model="paper")),
        "screen": _learning,
        "screen, alone": _each(fit_curve),
        "screen of 0.1.0": _each(fit_curve, model=Screen(**migration.MODELS["screen"])),
        "4PL": _each(fit_least_squares),
        "4PL, masked": _each(fit_least_squares, mask=True),
        "gain-loss": _each(fit_bell, shape="gain-loss"),
        "ternary": _each(fit_bell, shape="ternary"),
    }
)


def as_row(fit: Fit) -> dict[str, Any]:
    """A fit in the columns of `summary.csv`."""
    if isinstance(fit, CurveFit):
        # A `>` is shown as a cautious bound, but errors are those of the best estimate.
        log10_dc50, dmax = (np.median(fit.estimates[name]) for name in ("log10_dc50", "dmax"))
        best = {"dc50_nm": 10 ** (log10_dc50 + 9), "dmax": dmax}
        return fit.summary() | best | {"converged": fit.convergence.converged}
    if isinstance(fit, BellFit):
        return fit.summary()
    # An unreached plateau can be anywhere, so a 4PL's errors are those of its curve at the doses.
    grid = fit.curve.grid(200)
    read = read_estimates(grid, fit.predict(grid)[None], np.array([fit.estimates["baseline"]]))
    row, dc50_nm = fit.summary(), 10 ** (read["log10_dc50"][0] + 9)
    return row | {"midpoint_nm": row["dc50_nm"], "dc50_nm": dc50_nm, "dmax": read["dmax"][0]}


def drc_rows(curves: Sequence[Curve], *, controls: bool) -> list[dict[str, Any]]:
    """drc with masking, also read within the tested range. `midpoint_nm` is its own parameter."""
    fits, _ = run_drc(curves, masked=True, controls=controls)
    fits = fits.assign(midpoint_nm=fits.dc50_nm, dc50_nm=fits.dc50_nm_tested, dmax=fits.dmax_tested)
    return fits.to_dict("records")
