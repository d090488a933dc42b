"""The default model: a changepoint Gaussian process that is a Hill curve until the data object."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.models.base import Draws, Model
from hookfit.models.screen_scales import Scales, measure_scales
lazy from hookfit.models.screen_kernel import SCALARS, ScreenKernel, draw_curves

Pair = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Screen(Model):
    """f(x) = μ + w(x)·(A − μ + B·v(x) + h(x)), in fractions of the vehicle's signal.

    w is a logistic step at θ with slope g, and v a later one, `gap` logs on, with slope g2: a hook
    where B > 0, a second fall where B < 0, and nothing when it lies beyond the top dose.
    h ~ GP(0, η² exp(−(x − x′)²/ρ²)) supplies whatever two steps cannot. The baseline μ sits about τ
    from the controls. Pairs are a prior's two constants, in Stan's order.
    """

    name: ClassVar[str] = "screen"
    stan_program: ClassVar[str] = "screen"
    parameters: ClassVar[tuple[str, ...]] = (
        *("theta", "g", "gap", "g2", "eta", "tau", "noise", "shared", "shrink", "nu"),
        *("mu", "dose_mean"),
    )
    baseline_is_vehicle: ClassVar[bool] = True

    theta_margins: Pair = (1.5, 2.0)
    """θ is uniform from this far below the lowest dose to this far above the highest."""
    g_prior: Pair = (np.log(3.3), 0.45)
    g_limits: Pair = (0.5, 16.0)
    gap_prior: Pair = (np.log(5.0), 0.85)
    g2_prior: Pair = (np.log(2.6), 0.3)
    eta_prior: Pair = (np.log(0.002), 1.7)
    tau_prior: Pair = (np.log(0.04), 0.6)
    shared_prior: Pair = (1.2, 4.5)
    shrink_prior: Pair = (0.8, 1.2)
    nu_prior: Pair = (2.0, 0.25)
    level_prior: Pair = (-0.7, 0.3)
    second_prior: Pair = (0.3, 0.55)
    rho: float = 1.2
    least_noise: float = 0.003

    def scales(self, curve: Curve) -> Scales:
        """What is read from the wells before sampling and then held fixed."""
        return _scales(curve)

    def stan_data(self, curve: Curve) -> dict[str, Any]:
        scales, basis = self.scales(curve), self._basis(curve, curve.doses)
        below, above = self.theta_margins
        priors = {
            name: list(value) for name, value in vars(self).items() if name.endswith("_prior")
        }
        return priors | {
            "n_doses": len(curve.doses),
            "n_wells": len(curve.response),
            "log10_conc": curve.doses,
            "dose_index": curve.dose_index + 1,
            "response": curve.response * curve.orientation / scales.unit,
            "signal": scales.signal,
            "correlation": basis @ basis.T,
            "g_limits": list(self.g_limits),
            "least_noise": self.least_noise,
            "theta_prior": [curve.doses[0] - below, curve.doses[-1] + above],
            "vehicle_prior": list(scales.vehicle_prior),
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
        }

    def kernel(self, data: dict[str, Any]) -> ScreenKernel:
        """The part of `stan_data` that the compiled kernel needs."""
        arrays = (np.array(data[name], dtype=float) for name in ScreenKernel._fields[:-1])
        return ScreenKernel._make((*arrays, float(self.least_noise)))

    def predict(
        self, curve: Curve, draws: Draws, grid: Array, rng: np.random.Generator, *, full: bool
    ) -> Array:
        grid, scales = np.array(grid, dtype=float), self.scales(curve)
        return draw_curves(
            self.kernel(self.stan_data(curve)),
            np.array([draws[name] for name in SCALARS], dtype=float),
            np.array([draws["mu"], *draws["dose_mean"].T], dtype=float),
            self._basis(curve, curve.doses),
            grid,
            self._basis(curve, grid),
            float(full),
            scales.unit,
            scales.floor,
            rng,
        )

    def baseline(self, curve: Curve, draws: Draws) -> Array:
        return draws["mu"] * self.scales(curve).unit

    def _basis(self, curve: Curve, log10_conc: Array) -> Array:
        """Gaussian bumps ρ/2 apart, whose products sum to the correlation within 0.1%."""
        spacing = self.rho / 2
        centres = np.arange(curve.doses[0] - 2 * spacing, curve.doses[-1] + 3 * spacing, spacing)
        return np.exp(-2 * ((log10_conc[:, None] - centres) / self.rho) ** 2) / np.pi**0.25


# A fit asks for its curve's scales many times over.
_scales = lru_cache(maxsize=8)(measure_scales)
