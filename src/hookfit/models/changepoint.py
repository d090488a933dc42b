"""What the paper's model and its variants share: f(x) = mean(x) + envelope(x) · h(x).

h is a smooth process of unit variance. The envelope vanishes below the changepoint θ.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.models.base import Draws
from hookfit.models.priors import Gamma, Normal, draw_above
from hookfit.models.series import Series, SineSeries
from hookfit.models.two_level import LOWER_BOUNDS, TwoLevel

# Draws handled at once: enough to hide Python's overhead, few enough to stay in the CPU's cache.
BATCH = 500
# How far a dose must move, on the scaled axis, to mark the onset that Stan's coordinates lean on.
ONSET = 1.0


def logistic(values: Array) -> Array:
    """1 / (1 + exp(−values)), without overflow."""
    return 1 / (1 + np.exp(-np.maximum(values, -700)))


def _pull(design: Array, misfit: Array, variance: Array) -> Array:
    """Matheron's rule, Bᵀ (B Bᵀ + variance · I)⁻¹ misfit, for each draw.

    Added to zero weights this gives the conditional mean. Added to standard normal ones, with a
    draw of the noise in the misfit, it gives a draw from the conditional distribution.
    """
    covariance = design @ design.mT + variance[:, None, None] * np.eye(design.shape[1])
    return (design.mT @ np.linalg.solve(covariance, misfit[..., None]))[..., 0]


@dataclass(frozen=True, kw_only=True)
class Changepoint(TwoLevel):
    """A changepoint Gaussian process. Methods take draws on one flat axis."""

    parameters: ClassVar[tuple[str, ...]] = (*TwoLevel.parameters, "rho", "eta", "theta")
    departure: ClassVar[str | None] = "theta"

    rho_prior: Gamma = Gamma(50.0, 20.0)
    eta_prior: Normal = Normal(1.0, 1.0)

    @abstractmethod
    def envelope(self, x: Array, draws: Draws) -> Array:
        """The prior SD of the curve about its mean, with axes (draw, x)."""

    def mean(self, x: Array, draws: Draws) -> Array:
        """The prior mean of the curve; broadcasts to (draw, x)."""
        return draws["mu"][:, None]

    def series(self, draws: Draws, low: float, high: float) -> Series:
        """h between two log10 doses."""
        return SineSeries(draws["rho"], low, high)

    def stan_data(self, curve: Curve) -> dict[str, Any]:
        data = super().stan_data(curve)
        moved = np.abs(data["dose_centre"])
        onset = np.argmax(moved >= max(moved.max() / 2, ONSET))
        return data | {"onset": curve.doses[onset if moved.max() >= ONSET else -1]}

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        # A changepoint that starts above the response has no gradient to lead it back.
        share = rng.uniform(0.02, 0.3)
        return super().stan_inits(curve, rng) | {
            "rho": rng.gamma(self.rho_prior.shape, 1 / self.rho_prior.rate),
            "log_eta": np.log(rng.uniform(0.3, 1.5)),
            "theta": curve.doses[0] + share * np.ptp(curve.doses),
        }

    def predict(
        self, curve: Curve, draws: Draws, grid: Array, rng: np.random.Generator, *, full: bool
    ) -> Array:
        doses, scale = curve.doses, self.scale(curve)
        low, high = float(min(doses[0], grid.min())), float(max(doses[-1], grid.max()))
        curves = np.empty((len(draws["mu"]), len(grid)))
        for start in range(0, len(curves), BATCH):
            batch = {name: values[start : start + BATCH] for name, values in draws.items()}
            series, sigma = self.series(batch, low, high), batch["sigma"]
            residual = batch["dose_mean"] - self.mean(doses, batch)
            weights = np.zeros((len(sigma), series.size))
            if full:
                rng.standard_normal(out=weights)
                residual += sigma[:, None] * rng.standard_normal(residual.shape)
            design = series.design(doses)
            design *= self.envelope(doses, batch)[..., None]
            weights += _pull(design, residual - np.matvec(design, weights), sigma**2)
            curves[start : start + BATCH] = scale * self._curves(grid, batch, series, weights)
        return curves

    def draw_prior(
        self, doses: Array, size: int, rng: np.random.Generator, **fixed: float
    ) -> Draws:
        """`size` draws of every parameter from the prior, but for those `fixed` by name."""
        if unknown := set(fixed) - set(self.parameters):
            raise TypeError(f"{self.name} has no parameter {', '.join(sorted(unknown))}")
        draws = {
            name: draw_above(prior, LOWER_BOUNDS.get(name, -np.inf), size, rng)
            for name, prior in self.priors.items()
        }
        draws |= self._draw_changepoints(doses, size, rng)
        draws |= {name: np.full(size, float(value)) for name, value in fixed.items()}
        means = rng.normal(self.prior_curves(draws, doses, rng), draws["sigma"][:, None])
        return draws | {"dose_mean": means}

    def prior_curves(self, draws: Draws, grid: Array, rng: np.random.Generator) -> Array:
        """New curves (draw, grid) on the scaled axis, from the kernel alone."""
        series = self.series(draws, float(grid.min()), float(grid.max()))
        weights = rng.standard_normal((len(draws["mu"]), series.size))
        return self._curves(grid, draws, series, weights)

    def _draw_changepoints(self, doses: Array, size: int, rng: np.random.Generator) -> Draws:
        return {"theta": rng.uniform(doses.min(), doses.max(), size)}

    def _curves(self, x: Array, draws: Draws, series: Series, weights: Array) -> Array:
        return self.mean(x, draws) + self.envelope(x, draws) * series.evaluate(x, weights)
