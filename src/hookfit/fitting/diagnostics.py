"""Has a fit converged? R-hat, effective sample size and divergences, judged on the estimates."""

from dataclasses import dataclass

import numpy as np

from hookfit.curves import Array
from hookfit.flags import Flag
lazy from hookfit.fitting.mixing import r_hat_and_ess

MAX_R_HAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True)
class Convergence:
    """The worst rank-normalised R-hat and bulk ESS of the quantities checked."""

    r_hat: float
    ess: float
    divergences: int = 0

    @property
    def problems(self) -> tuple[Flag, ...]:
        """What is wrong, if anything."""
        found = []
        if not (self.r_hat <= MAX_R_HAT and self.ess >= MIN_ESS):
            found.append(Flag("not_converged", r_hat=self.r_hat, ess=self.ess))
        if self.divergences:
            found.append(Flag("divergences", count=self.divergences))
        return tuple(found)

    @property
    def converged(self) -> bool:
        return not self.problems


def check_convergence(quantities: list[Array], divergences: int = 0) -> Convergence:
    """Diagnose quantities with axes (chain, draw)."""
    # A quantity censored in every draw is a constant, with nothing to converge to.
    found = np.array([r_hat_and_ess(values) for values in quantities if np.ptp(values) != 0])
    if not len(found) or np.isnan(quantities).any():
        return Convergence(np.nan, np.nan, divergences)
    return Convergence(float(found[:, 0].max()), float(found[:, 1].min()), divergences)
