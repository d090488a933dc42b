"""The default model: a changepoint Gaussian process that is a Hill curve until the data object."""

from dataclasses import dataclass
from functools import lru_cache
from math import log
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import OVERSHOOT, Array, Curve
from hookfit.models.base import Draws, Model, bounds_data
from hookfit.models.screen_scales import Pair, Scales, ScalingRules, measure_scales
lazy from hookfit.models.screen_kernel import SCALARS, ScreenKernel, draw_terms, evaluate_curves


@dataclass(frozen=True, kw_only=True)
class Screen(ScalingRules, Model):
    """f(x) = μ + w(x)·(A − μ + B·v(x) + h(x)), in fractions of the vehicle's signal.

    w is a logistic step at θ with slope g, and v a later one, `gap` logs on, with slope g2: a hook
    where B > 0, a second fall where B < 0, and nothing when it lies beyond the top dose.
    h ~ GP(0, η² exp(−(x − x′)²/ρ²)) supplies whatever two steps cannot. The baseline μ sits about τ
    from the controls. Pairs are a prior's two constants, in Stan's order.

    The defaults suit a curve that is fitted alone. `screening.learning` replaces many of them.
    """

    name: ClassVar[str] = "screen"
    stan_program: ClassVar[str] = "screen"
    parameters: ClassVar[tuple[str, ...]] = (
        *("theta", "g", "gap", "g2", "eta", "tau", "noise", "shared", "shrink", "odd", "nu"),
        *("mu", "dose_mean"),
    )
    baseline_is_vehicle: ClassVar[bool] = True

    theta_margins: Pair = (1.5, 2.0)
    """θ is uniform from this far below the lowest dose to this far above the highest."""
    g_prior: Pair = (log(3.3), 0.45)
    g_limits: Pair = (0.5, 80.0)
    gap_prior: Pair = (log(5.0), 0.85)
    g2_prior: Pair = (log(2.6), 0.3)
    eta_prior: Pair = (log(0.002), 1.7)
    shared_prior: Pair = (1.2, 4.5)
    shrink_prior: Pair = (0.8, 1.2)
    nu_prior: Pair = (2.0, 0.25)
    level_prior: Pair = (-0.7, 0.3)
    second_prior: Pair = (0.3, 0.55)
    odd_share: float = 1.0
    """The chance that a curve's steps follow the priors above, rather than the `usual_` ones."""
    usual_g: Pair = g_prior
    usual_gap: Pair = gap_prior
    usual_g2: Pair = g2_prior
    usual_level: Pair = level_prior
    usual_second: Pair = second_prior
    usual_tilt: float = 0.0
    """The slope of B on A. It is −1 where hooks go all the way back to the baseline."""
    series_sd: float = 0.05
    """Of a replicate series' level, about what the vehicle wells of its row predict."""
    dilution_sd: float = 0.017
    """Of one dilution step, in log10. The errors add up from the top dose, in all replicates."""
    full_step: float = 0.3
    """In log10: two-fold. A finer step adds that much less to the variance of the doses."""
    rho: float = 1.2
    least_noise: float = 0.003
    overshoot: float = OVERSHOOT
    """Drawn curves stop at no signal, unless a well lies this many points beyond it."""

    def scales(self, curve: Curve) -> Scales:
        """What is read from the wells before sampling and then held fixed."""
        return _scales(curve, self)

    @property
    def steps_priors(self) -> Array:
        """A's mean and SD, B's mean and SD, and B's slope on A: a usual curve's, then an odd's."""
        usual = (*self.usual_level, *self.usual_second, self.usual_tilt)
        return np.array([usual, (*self.level_prior, *self.second_prior, 0.0)])

    def stan_data(self, curve: Curve) -> dict[str, Any]:
        scales, kernel = self.scales(curve), self.kernel(curve)
        below, above = self.theta_margins
        fixed = ("eta", "shared", "shrink", "nu")
        return {
            **{f"{name}_prior": list(getattr(self, f"{name}_prior")) for name in fixed},
            "g_priors": np.array([self.usual_g, self.g_prior]),
            "gap_priors": np.array([self.usual_gap, self.gap_prior]),
            "g2_priors": np.array([self.usual_g2, self.g2_prior]),
            **kernel._asdict(),
            **bounds_data(curve),
            "n_doses": len(curve.doses),
            "n_wells": len(curve.response),
            "dose_index": curve.dose_index + 1,
            "response": curve.response * curve.orientation / scales.unit,
            "n_series": len(scales.series_centres),
            "series_index": scales.series_index + 1,
            "series_centres": scales.series_centres,
            "series_loading": scales.series_loading,
            "series_sd": self.series_sd,
            "odd_share": self.odd_share,
            "g_limits": list(self.g_limits),
            "theta_prior": [curve.doses[0] - below, curve.doses[-1] + above],
            "tau_prior": list(scales.tau_prior),
            "noise_prior": list(scales.noise_prior),
        }

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        lognormal = {
            name: np.exp(rng.normal(getattr(self, f"{name}_prior")[0], 0.3))
            for name in ("g", "gap", "g2", "eta", "tau")
        }
        return lognormal | {
            "theta": self.scales(curve).midpoint + rng.uniform(-0.5, 0.5),
            "noise": rng.uniform(0.05, 0.15),
            "shared": rng.uniform(0.1, 0.5),
            "shrink": rng.uniform(0.1, 0.6),
            "nu": rng.uniform(5, 15),
            "series_shift": np.zeros(len(self.scales(curve).series_centres)),
        }

    def kernel(self, curve: Curve) -> ScreenKernel:
        """The constants that the compiled mean and covariance need."""
        scales, basis = self.scales(curve), self.basis(curve, curve.doses)
        return ScreenKernel(
            log10_conc=np.array(curve.doses),
            signal=scales.signal,
            correlation=basis @ basis.T,
            vehicle_prior=np.array(scales.vehicle_prior),
            steps_priors=self.steps_priors,
            least_noise=float(self.least_noise),
        )

    def terms(self, curve: Curve, draws: Draws, rng: np.random.Generator, *, full: bool) -> Array:
        """μ, A, B and the weights of h, with axes (term, draw), for draws on one flat axis."""
        site_means = np.vstack([draws["mu"], draws["dose_mean"].T], dtype=float)
        basis = self.basis(curve, curve.doses)
        return draw_terms(
            self.kernel(curve),
            _scalars(draws),
            np.require(site_means, float, "C"),
            basis,
            full,
            rng,
        )

    def predict(
        self, curve: Curve, draws: Draws, grid: Array, rng: np.random.Generator, *, full: bool
    ) -> Array:
        grid, scales = np.array(grid, dtype=float), self.scales(curve)
        terms = self.terms(curve, draws, rng, full=full)
        errors = np.zeros((len(curve.doses), terms.shape[1]))
        if full:
            errors[:-1] = self._dilution_errors(curve, terms.shape[1], rng)
        lowest = float(curve.response.min())
        has_floor = curve.direction == "down" and lowest > -100 - self.overshoot
        return evaluate_curves(
            _scalars(draws),
            terms,
            errors,
            grid,
            np.interp(grid, curve.doses, np.arange(len(curve.doses))),
            self.basis(curve, grid),
            scales.unit,
            min(-100.0, lowest) if has_floor else -np.inf,
        )

    def baseline(self, curve: Curve, draws: Draws) -> Array:
        return draws["mu"] * self.scales(curve).unit

    def _dilution_errors(self, curve: Curve, draws: int, rng: np.random.Generator) -> Array:
        """How far (log10) each dose but the top one is from its label, with axes (dose, draw).

        The wells show the curve against the labelled doses, and cannot tell a shifted dose from a
        shifted curve. So these errors keep their prior, and move the curve after it is fitted.
        """
        sd = self.dilution_sd * np.sqrt(np.minimum(np.diff(curve.doses) / self.full_step, 1))
        steps = sd[:, None] * rng.standard_normal((len(sd), draws))
        return np.cumsum(steps[::-1], axis=0)[::-1]

    def basis(self, curve: Curve, log10_conc: Array) -> Array:
        """Gaussian bumps ρ/2 apart, whose products sum to the correlation within 0.1%."""
        spacing = self.rho / 2
        centres = np.arange(curve.doses[0] - 2 * spacing, curve.doses[-1] + 3 * spacing, spacing)
        return np.exp(-2 * ((log10_conc[:, None] - centres) / self.rho) ** 2) / np.pi**0.25


def _scalars(draws: Draws) -> Array:
    """A row for each of SCALARS. Results of format 1 knew no usual curve, so all theirs are odd."""
    known = {"odd": np.ones(len(draws["mu"]))} | draws
    return np.array([known[name] for name in SCALARS], dtype=float)


# A fit asks for its curve's scales many times over.
_scales = lru_cache(maxsize=8)(measure_scales)
