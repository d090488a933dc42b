"""The model of Semenova et al. (2021), with their priors."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.models.base import Draws
from hookfit.models.changepoint import Changepoint, logistic
from hookfit.models.priors import Gamma


@dataclass(frozen=True, kw_only=True)
class Paper(Changepoint):
    """k(x, x′) = η² · d² w · d′² w′ · exp(−(x − x′)²/ρ²), with d = x − θ and w = logistic(g d)."""

    name: ClassVar[str] = "paper"
    stan_program: ClassVar[str] = "paper"
    parameters: ClassVar[tuple[str, ...]] = (*Changepoint.parameters, "g")

    g_prior: Gamma = Gamma(10.0, 1.0)

    def envelope(self, x: Array, draws: Draws) -> Array:
        past_theta = x - draws["theta"][:, None]
        return draws["eta"][:, None] * past_theta**2 * logistic(draws["g"][:, None] * past_theta)

    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        return super().stan_inits(curve, rng) | {"g": rng.uniform(5, 15)}
