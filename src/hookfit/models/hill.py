"""The four-parameter logistic (Hill) curve, under the paper's two levels of noise."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.models.base import Draws
from hookfit.models.changepoint import logistic
from hookfit.models.priors import Gamma, Normal
from hookfit.models.two_level import TwoLevel


def hill_share(log10_conc: Array, midpoint: Array | float, slope: Array | float) -> Array:
    """How much of its whole change a Hill curve has made at each dose, from 0 to 1."""
    return logistic(np.log(10) * slope * (log10_conc - midpoint))


@dataclass(frozen=True, kw_only=True)
class Hill(TwoLevel):
    """f(x) = μ + change / (1 + 10^(slope · (midpoint − x))).

    The midpoint is uniform over the tested range and `midpoint_margin` log10 units either side.
    """

    name: ClassVar[str] = "4pl"
    stan_program: ClassVar[str] = "hill"
    parameters: ClassVar[tuple[str, ...]] = (*TwoLevel.parameters, "change", "midpoint", "slope")

    change_prior: Normal = Normal(0.0, 5.0)
    slope_prior: Gamma = Gamma(4.0, 3.0)
    midpoint_margin: float = 1.0

    def stan_data(self, curve: Curve) -> dict[str, Any]:
        return super().stan_data(curve) | {"midpoint_margin": self.midpoint_margin}

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        return super().stan_inits(curve, rng) | {
            "midpoint": np.quantile(curve.doses, rng.uniform(0.25, 0.75)),
            "slope": rng.uniform(0.5, 2),
        }

    def predict(
        self, curve: Curve, draws: Draws, grid: Array, rng: np.random.Generator, *, full: bool
    ) -> Array:
        mu, change, midpoint, slope = (
            draws[name][:, None] for name in ("mu", "change", "midpoint", "slope")
        )
        return self.scale(curve) * (mu + change * hill_share(grid, midpoint, slope))
