"""Has a fit converged? R-hat, effective sample size and divergences, judged on the estimates.

R-hat and bulk ESS are those of Vehtari et al. (2021), and tests hold them equal to ArviZ's. ArviZ
itself would add a quarter to the cost of a fit, and nearly a second to every start.
"""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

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


@lru_cache(maxsize=8)
def _scores_by_twice_rank(count: int) -> Array:
    shares = (np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4)
    return np.array([NormalDist().inv_cdf(share) for share in shares.tolist()])


def _normal_scores(chains: Array) -> Array:
    """Each draw replaced by the normal quantile of its rank; ties share their mean rank."""
    _, which, counts = np.unique(chains.ravel(), return_inverse=True, return_counts=True)
    scores = _scores_by_twice_rank(chains.size)[2 * counts.cumsum() - counts - 1]
    return scores[which].reshape(chains.shape)


def _variances(chains: Array) -> tuple[Array, float, float]:
    """Centred chains, the variance within them, and the estimate of the whole variance."""
    count, length = chains.shape
    means = chains.sum(axis=1) / length
    centred, offsets = chains - means[:, None], means - means.sum() / count
    biased = np.vdot(centred, centred) / chains.size
    return centred, biased * length / (length - 1), biased + offsets @ offsets / (count - 1)


def _effective_size(centred: Array, within: float, whole: float) -> float:
    """Sums autocorrelations in pairs, for as long as the pairs are positive and falling."""
    length = centred.shape[1]
    spectrum = np.fft.rfft(centred, 2 * length)
    power = (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
    correlation = 1 - (within - np.fft.irfft(power)[:length] / centred.size) / whole
    correlation[0] = 1
    pairs = correlation[:-2:2] + correlation[1:-1:2]
    stop = int(np.argmax(pairs <= 0)) if (pairs <= 0).any() else len(pairs) - 1
    last = correlation[2 * stop] if pairs[stop] >= 0 else max(correlation[2 * stop], 0)
    time = 2 * np.minimum.accumulate(pairs[:stop]).sum() - 1 + last
    return centred.size / max(time, 1 / np.log10(centred.size))


def _diagnose(values: Array) -> tuple[float, float]:
    half = values.shape[1] // 2
    chains = np.concatenate([values[:, :half], values[:, -half:]])
    centred, within, whole = _variances(_normal_scores(chains))
    _, tail_within, tail_whole = _variances(_normal_scores(np.abs(chains - np.median(chains))))
    with np.errstate(invalid="ignore", divide="ignore"):
        r_hat = np.sqrt(np.fmax(whole / within, tail_whole / tail_within))
        return float(r_hat), float(_effective_size(centred, within, whole))


def check_convergence(quantities: list[Array], divergences: int = 0) -> Convergence:
    """Diagnose quantities with axes (chain, draw)."""
    # A quantity censored in every draw is a constant, with nothing to converge to.
    found = np.array([_diagnose(values) for values in quantities if np.ptp(values) != 0])
    if not len(found) or np.isnan(quantities).any():
        return Convergence(np.nan, np.nan, divergences)
    return Convergence(float(found[:, 0].max()), float(found[:, 1].min()), divergences)
