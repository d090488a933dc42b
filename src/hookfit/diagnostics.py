"""Has a fit converged? R-hat, effective sample size and divergences, judged on the estimates."""

from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats

from hookfit.curves import Array

MAX_R_HAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True)
class Convergence:
    """The worst rank-normalised R-hat and bulk ESS of the quantities checked."""

    r_hat: float
    ess: float
    divergences: int = 0

    @property
    def problems(self) -> tuple[str, ...]:
        """What is wrong, in words."""
        found = []
        if not (self.r_hat <= MAX_R_HAT and self.ess >= MIN_ESS):
            found.append(f"not converged (R-hat {self.r_hat:.3f}, ESS {self.ess:.0f})")
        if self.divergences:
            found.append(f"divergent transitions ({self.divergences})")
        return tuple(found)

    @property
    def converged(self) -> bool:
        return not self.problems


def check_convergence(quantities: list[Array], divergences: int = 0) -> Convergence:
    """Diagnose quantities with axes (chain, draw)."""
    # A quantity censored in every draw is a constant, with nothing to converge to.
    varying = np.array([values for values in quantities if np.ptp(values) != 0])
    if not len(varying):
        return Convergence(np.nan, np.nan, divergences)
    with np.errstate(invalid="ignore", divide="ignore"):
        r_hat = array_stats.rhat(varying)
        ess = array_stats.ess(varying)
    return Convergence(float(np.max(r_hat)), float(np.min(ess)), divergences)
