"""The paper's measurement model, which its variants and its 4PL share.

    dose mean ~ N(curve, σ)    well ~ t(ν, dose mean, σ_rep)    control ~ t(ν, μ, √(σ² + σ_rep²))

A well that is a bound counts with the probability that such a well lies beyond it.
Parameters and priors are on a scaled axis: responses divided by the SD of the treated wells.
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
lazy from scipy import special, stats

from hookfit.curves import Array, Curve
from hookfit.errors import FitError
from hookfit.models.base import Draws, Model, bounds_data
from hookfit.models.priors import Gamma, InverseGamma, Normal, Prior

LOWER_BOUNDS = {"eta": 0.0, "nu": 1.0, "g": 0.1}
"""Where the Stan programs cut a prior off."""


@dataclass(frozen=True, kw_only=True)
class TwoLevel(Model):
    """A curve seen through two levels of noise. A field `x_prior` is the prior of parameter `x`.

    `fixed_scale`, in percentage points, replaces the wells' own SD, so that the prior does not
    depend on the data, as simulation from the prior requires.
    """

    parameters: ClassVar[tuple[str, ...]] = ("mu", "sigma", "sigma_rep", "nu", "dose_mean")

    mu_prior: Normal = Normal(0.0, 0.1)
    sigma_prior: InverseGamma = InverseGamma(1.0, 2.0)
    sigma_rep_prior: InverseGamma = InverseGamma(1.0, 0.1)
    nu_prior: Gamma = Gamma(2.0, 0.1)
    fixed_scale: float | None = None

    @property
    def priors(self) -> dict[str, Prior]:
        """Each prior by its parameter's name. Positions on the dose axis are uniform."""
        return {
            field.name.removesuffix("_prior"): getattr(self, field.name)
            for field in fields(self)
            if field.name.endswith("_prior")
        }

    def scale(self, curve: Curve) -> float:
        """Percentage points in one unit of the scaled axis."""
        return self.fixed_scale or float(np.std(curve.response, ddof=1))

    def stan_data(self, curve: Curve) -> dict[str, Any]:
        if curve.bound[curve.dose_index == len(curve.doses) - 1].all():
            raise FitError(
                f"every reading at the top dose is a bound, and nothing in the model {self.name} "
                "limits how far beyond it the curve goes; use the model screen"
            )
        factor = curve.orientation / self.scale(curve)
        response, counts = curve.response * factor, np.bincount(curve.dose_index)
        return {
            "n_doses": len(curve.doses),
            "n_wells": len(response),
            "n_controls": len(curve.controls),
            "log10_conc": curve.doses,
            "dose_index": curve.dose_index + 1,
            "response": response,
            "controls": curve.controls * factor,
            "dose_centre": np.bincount(curve.dose_index, response) / counts,
            "dose_spread": counts**-0.5,
            **bounds_data(curve),
            "measured": np.flatnonzero(curve.bound == 0) + 1,
        } | {f"{name}_prior": list(prior) for name, prior in self.priors.items()}

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        centre = self.stan_data(curve)["dose_centre"]
        return {
            "mu": rng.normal(*self.mu_prior),
            "sigma": rng.uniform(0.2, 0.6),
            "sigma_rep": rng.uniform(0.1, 0.4),
            "nu": rng.uniform(5, 30),
            "dose_mean": rng.normal(centre, 0.1),
        }

    def baseline(self, curve: Curve, draws: Draws) -> Array:
        return draws["mu"] * self.scale(curve)

    def control_mean(self, draws: Draws) -> Array:
        """What the controls scatter about, on the scaled axis."""
        return draws["mu"]

    def draw_wells(
        self, draws: Draws, dose_index: np.ndarray, n_controls: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Wells (draw, well) and controls (draw, control) on the scaled axis, from flat draws."""
        nu, sigma, sigma_rep = (draws[name][:, None] for name in ("nu", "sigma", "sigma_rep"))
        means = draws["dose_mean"][:, dose_index]
        control_noise = np.hypot(sigma, sigma_rep) * rng.standard_t(nu, (len(nu), n_controls))
        return (
            means + sigma_rep * rng.standard_t(nu, means.shape),
            self.control_mean(draws)[:, None] + control_noise,
        )

    def new_dose_density(self, curve: Curve, draws: Draws, levels: Array, wells: Array) -> float:
        """The log predictive density, in percentage points, of `wells` at a dose not yet seen.

        `levels` holds the curve's value there in each of the flat `draws`. The dose's own mean is
        integrated out on a grid that spans both the curve and the wells.
        """
        scale = self.scale(curve)
        sigma, sigma_rep = scale * draws["sigma"], scale * draws["sigma_rep"]
        low, high = np.minimum(levels, wells.min()), np.maximum(levels, wells.max())
        means, step = np.linspace(low - 5 * sigma, high + 5 * sigma, 300, retstep=True)
        joint = stats.norm.logpdf(means, levels, sigma) + np.log(step)
        # Student's t by hand: SciPy would work out its constant afresh at every point of the grid.
        nu = draws["nu"]
        joint += len(wells) * stats.t.logpdf(0, nu, scale=sigma_rep)
        for well in wells:
            joint -= (nu + 1) / 2 * np.log1p(((well - means) / sigma_rep) ** 2 / nu)
        return float(special.logsumexp(joint) - np.log(len(levels)))
