"""The changes to its model that the paper describes or proposes, one a class."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.models.base import Draws
from hookfit.models.changepoint import Changepoint, logistic
from hookfit.models.paper import Paper
from hookfit.models.priors import Gamma, Normal
from hookfit.models.series import AngleSeries, Series


@dataclass(frozen=True, kw_only=True)
class Baselines(Paper):
    """The controls have a mean of their own, `mu_control`; μ is the treated wells' baseline."""

    name: ClassVar[str] = "baselines"
    stan_program: ClassVar[str] = "baselines"
    parameters: ClassVar[tuple[str, ...]] = (*Paper.parameters, "mu_control")

    mu_prior: Normal = Normal(0.0, 0.2)
    mu_control_prior: Normal = Normal(0.0, 0.1)

    def control_mean(self, draws: Draws) -> Array:
        return draws["mu_control"]

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        return super().stan_inits(curve, rng) | {"mu_control": rng.normal(*self.mu_control_prior)}


@dataclass(frozen=True, kw_only=True)
class Step(Changepoint):
    """The weight is 0 below θ and 1 above it (Hatherell et al. 2020), so there is no g."""

    name: ClassVar[str] = "step"
    stan_program: ClassVar[str] = "step"

    def envelope(self, x: Array, draws: Draws) -> Array:
        return draws["eta"][:, None] * np.maximum(x - draws["theta"][:, None], 0) ** 2


@dataclass(frozen=True, kw_only=True)
class ThreePart(Paper):
    """Flat, smooth, flat: f = μ + w₁(1 − w₂) · f₂ + w₂ · plateau, with θ < θ₂."""

    name: ClassVar[str] = "three-part"
    stan_program: ClassVar[str] = "three_part"
    parameters: ClassVar[tuple[str, ...]] = (*Paper.parameters, "theta_2", "plateau")

    plateau_prior: Normal = Normal(0.0, 3.0)

    def envelope(self, x: Array, draws: Draws) -> Array:
        return super().envelope(x, draws) * (1 - self._plateau_weight(x, draws))

    def mean(self, x: Array, draws: Draws) -> Array:
        return super().mean(x, draws) + draws["plateau"][:, None] * self._plateau_weight(x, draws)

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        return super().stan_inits(curve, rng) | {"smooth_share": rng.uniform(0.3, 0.9)}

    def _plateau_weight(self, x: Array, draws: Draws) -> Array:
        return logistic(draws["g"][:, None] * (x - draws["theta_2"][:, None]))

    def _draw_changepoints(self, doses: Array, size: int, rng: np.random.Generator) -> Draws:
        first, second = np.sort(rng.uniform(doses.min(), doses.max(), (2, size)), axis=0)
        return {"theta": first, "theta_2": second}


@dataclass(frozen=True, kw_only=True)
class VaryingScale(Paper):
    """ρ²(1 + d²)(1 + d′²) replaces ρ², so the curve stiffens with distance from θ."""

    name: ClassVar[str] = "varying-scale"
    stan_program: ClassVar[str] = "varying_scale"

    # ρ is now the length scale at θ alone. At the paper's 2.5 the curve could hardly bend.
    rho_prior: Gamma = Gamma(10.0, 16.0)

    def series(self, draws: Draws, low: float, high: float) -> Series:
        return AngleSeries(draws["rho"], draws["theta"])
