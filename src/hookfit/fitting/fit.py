"""Fit one curve: sample, draw curves, read the estimates, and go on until they have converged."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
lazy from arviz_base import from_dict
lazy from xarray import DataTree

from hookfit.curves import Array, Curve
from hookfit.engines import choose_engine, load_engine
from hookfit.errors import FitError
from hookfit.fitting.calls import call_activity, summarise
from hookfit.fitting.diagnostics import Convergence, check_convergence
from hookfit.fitting.estimates import read_estimates
from hookfit.fitting.review import Review
from hookfit.flags import Flag, as_flag
from hookfit.models import get_model
from hookfit.models.base import Draws, Model
from hookfit.settings import Settings

MIN_DOSES = 4
_SAMPLING, _DRAWING = range(2)


@dataclass(frozen=True, eq=False)
class CurveFit:
    """One curve's posterior: `parameters`, `estimates` and `stats` have axes (chain, draw, …).

    `findings` are the flags from holding its curves against its wells.
    """

    curve: Curve
    settings: Settings
    model: Model
    parameters: Draws
    estimates: Draws
    convergence: Convergence
    iterations: int
    stats: dict[str, np.ndarray] = field(default_factory=dict)
    findings: tuple[Flag, ...] = ()

    @property
    def flags(self) -> tuple[Flag, ...]:
        """What a reader should know about the wells and the fit, in words."""
        return (*map(as_flag, self.curve.flags), *self.findings, *self.convergence.problems)

    def summary(self) -> dict[str, Any]:
        """The activity call, estimates with 95% intervals, and diagnostics."""
        row = summarise(self.estimates, self.settings.threshold)
        return row | {"r_hat": self.convergence.r_hat, "ess": self.convergence.ess}

    def predict(self, grid: Array | None = None, *, at_most: int | None = None) -> Array:
        """Curves (draw, grid) in percent change from vehicle, from all draws or `at_most`."""
        if grid is None:
            grid = self.curve.grid(self.settings.grid_points)
        draws = _flatten(self.parameters)
        if at_most is not None:
            step = -(-self.estimates["dmax"].size // at_most)
            draws = {name: values[::step] for name, values in draws.items()}
        rng = _generator(self.curve, self.settings, _DRAWING)
        curves = self.model.predict(
            self.curve, draws, grid, rng, full=self.settings.curve == "full"
        )
        return curves * self.curve.orientation

    def to_arviz(self) -> DataTree:
        """Parameters and estimates as ArviZ data."""
        groups: dict[str, Any] = {
            "posterior": self.parameters | self.estimates,
            "observed_data": {"response": self.curve.response},
            "constant_data": {"log10_conc": self.curve.log10_conc},
        }
        if self.stats:
            groups["sample_stats"] = self.stats
        dims = {name: ["dose"] for name, values in self.parameters.items() if values.ndim == 3}
        dims |= {"response": ["well"], "log10_conc": ["well"]}
        return from_dict(groups, coords={"dose": self.curve.doses}, dims=dims)


def fit_curve(
    curve: Curve, settings: Settings | None = None, *, model: Model | None = None
) -> CurveFit:
    """Fit one curve, or raise `FitError` with the reason. `model` allows other priors."""
    settings = settings or Settings()
    model = model or get_model(settings.model)
    engine = choose_engine(model.name, settings.engine)
    settings = replace(settings, model=model.name, engine=engine)
    check_fittable(curve)
    sampling = _generator(curve, settings, _SAMPLING)
    for sample in load_engine(engine)(
        model, curve, sampling, warmup=settings.warmup, draws=settings.draws
    ):
        estimates, findings = _estimate(curve, settings, model, sample.parameters)
        status, _ = call_activity(estimates, settings.threshold)
        checked = ["dmax"] if status == "inactive" else ["dmax", "log10_dc50"]
        convergence = check_convergence(
            [estimates[name] for name in checked], int(np.sum(sample.stats.get("diverging", 0)))
        )
        if convergence.converged:
            break
    return CurveFit(
        curve,
        settings,
        model,
        sample.parameters,
        estimates,
        convergence,
        sample.iterations,
        sample.stats,
        findings,
    )


def check_fittable(curve: Curve) -> None:
    """Raise `FitError` with the reason if no model can be fitted to these wells."""
    if not all(np.isfinite(v).all() for v in (curve.log10_conc, curve.response, curve.controls)):
        raise FitError("a dose or reading is not a finite number")
    if len(curve.doses) < MIN_DOSES:
        raise FitError(f"too few doses ({len(curve.doses)}; at least {MIN_DOSES} are needed)")
    if np.ptp(curve.response) == 0:
        raise FitError("constant readings (every well has the same value)")


def _generator(curve: Curve, settings: Settings, stream: int) -> np.random.Generator:
    """The sampler has one stream and drawing curves another, so they can be drawn again."""
    return np.random.default_rng(curve.seed_sequence(settings.seed, stream))


def _flatten(draws: Draws) -> Draws:
    return {
        name: values.reshape(-1, *values.shape[2:]).astype(float, copy=False)
        for name, values in draws.items()
    }


def _estimate(
    curve: Curve, settings: Settings, model: Model, parameters: Draws
) -> tuple[Draws, tuple[Flag, ...]]:
    draws, grid = _flatten(parameters), curve.grid(settings.grid_points)
    rng = _generator(curve, settings, _DRAWING)
    curves = model.predict(curve, draws, grid, rng, full=settings.curve == "full")
    if not np.isfinite(curves).all():
        raise FitError("the sampler failed (a drawn curve is not finite)")
    read = partial(
        read_estimates,
        bounded=curve.direction == "down",
        baseline_is_vehicle=model.baseline_is_vehicle and curve.direction == "down",
    )
    drawn = grid, curves, model.baseline(curve, draws)
    review = Review(curve, drawn, read, settings.threshold, rng)
    estimates = review.estimates
    if model.departure:
        estimates["log10_pod"] = draws[model.departure]
        estimates["pod_censor"] = np.zeros(len(curves))
    chains = len(next(iter(parameters.values())))
    by_chain = {name: values.reshape(chains, -1) for name, values in estimates.items()}
    return by_chain, tuple(review.flags)
