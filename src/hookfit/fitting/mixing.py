"""R-hat and bulk ESS, as Vehtari et al. (2021) define them. Tests hold them equal to ArviZ's.

ArviZ itself would add a third to the cost of a fit, and nearly a second to every start.
"""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from hookfit.curves import Array
from hookfit.numerics.compiled import cached


@lru_cache(maxsize=8)
def _scores_by_twice_rank(count: int) -> Array:
    shares = (np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4)
    return np.array([NormalDist().inv_cdf(share) for share in shares.tolist()])


@cached
def _normal_scores(chains: Array, order: np.ndarray, scores: Array) -> Array:
    """Each draw replaced by the normal quantile of its rank; ties share their mean rank."""
    values, found, first = chains.ravel(), np.empty(chains.size), 0
    for after in range(1, len(order) + 1):
        if after == len(order) or values[order[after]] != values[order[first]]:
            for tied in range(first, after):
                found[order[tied]] = scores[first + after - 1]
            first = after
    return found.reshape(chains.shape)


@cached(fastmath={"reassoc"})
def _autocovariance(centred: Array, lag: int) -> float:
    total = 0.0
    for chain in centred:
        later = chain[lag:]
        for step in range(len(later)):
            total += chain[step] * later[step]
    return total / centred.size


@cached
def _mixing(chains: Array) -> tuple[float, float]:
    """R-hat, and the effective size. Centres `chains` in place."""
    count, length = chains.shape
    means = np.empty(count)
    for number, chain in enumerate(chains):
        means[number] = chain.mean()
        for step in range(length):
            chain[step] -= means[number]
    biased = _autocovariance(chains, 0)
    within, whole = biased * length / (length - 1), biased + means.var() * count / (count - 1)

    # Sum autocorrelations in pairs, for as long as the pairs are positive, and keep them falling.
    time, least = -1.0, np.inf
    for lag in range(0, length - 2, 2):
        even = 1 - (within - _autocovariance(chains, lag)) / whole if lag else 1.0
        pair = even + 1 - (within - _autocovariance(chains, lag + 1)) / whole
        if pair <= 0 or lag + 2 >= length - 2:
            time += even if pair >= 0 else max(even, 0.0)
            break
        least = min(least, pair)
        time += 2 * least
    return np.sqrt(whole / within), chains.size / max(time, 1 / np.log10(chains.size))


def r_hat_and_ess(values: Array) -> tuple[float, float]:
    """Both, rank-normalised, of one quantity with axes (chain, draw)."""
    half = values.shape[1] // 2
    chains = np.concatenate([values[:, :half], values[:, -half:]], dtype=float)
    scores, order = _scores_by_twice_rank(chains.size), chains.argsort(axis=None)
    r_hat, ess = _mixing(_normal_scores(chains, order, scores))
    median = (chains.flat[order[chains.size // 2 - 1]] + chains.flat[order[chains.size // 2]]) / 2
    folded = np.abs(chains - median)
    tail_r_hat, _ = _mixing(_normal_scores(folded, folded.argsort(axis=None), scores))
    return float(np.fmax(r_hat, tail_r_hat)), ess
