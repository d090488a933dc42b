"""A smooth trace through each well's reads: an approach to a plateau, until the reads object.

    y(t) = start + w(t) · (change + h(t))        w(t) = 1 − exp(−λ · (t − τ · (1 − exp(−t/τ))))

Time runs from dosing, so `start` stands for the well's cells even if it was first read later. w
rises at the speed λ after a lag τ. h is a Gaussian process that begins at 0 and supplies recovery,
drift and all else. Given λ, τ and the size of h, the rest is linear and integrates out, so these
three are weighed on a grid: there is no optimiser to fail.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from hookfit.assay.traces.correction import Shares
from hookfit.curves import Array

RATE_WINDOW_H = 0.25
"""A rate is the mean over this long, or over the time between two reads if that is shorter."""
_FLOOR = 0.1
_SPEED_STEP = 1.6
_LAGS = (0.0, 0.1, 0.25, 0.6, 1.5)
"""τ · λ."""
_LAG_PRIOR = (0.7, 0.075, 0.075, 0.075, 0.075)
_REMAINDERS = np.geomspace(0.004, 4, 7)
"""The size of h, as a share of the well's own change."""
_SPEED_SD = 0.35
_WAVES = 10
_KEPT = 12
_POINTS = 240


@dataclass(frozen=True, eq=False)
class Smooth:
    """Fitted traces, on the scale of the reads.

    Attributes:
        hours: Times from dosing to the last read, closest together at first.
        traces: The posterior mean (well, time) at `hours`. Its first column is `start`.
        at_reads: The same at the times of the reads.
        rate: Each well's greatest change of log signal an hour, in the direction of the effect.
        rate_sd: How much that differs between the shapes that its reads allow.
    """

    hours: Array
    traces: Array
    at_reads: Array
    rate: Array
    rate_sd: Array


def _approach(hours: Array, speed: float, lag: float) -> Array:
    elapsed = speed * hours
    return -np.expm1(-(elapsed + lag * np.expm1(-elapsed / lag) if lag else elapsed))


def _terms(hours: Array, last: float, speed: float, lag: float) -> Array:
    """Columns for `start`, `change`, the gaps in the grid of λ and τ, and the waves of h."""
    hours = hours.clip(0)
    approach = _approach(hours, speed, lag)
    # The first and second differences of w in log λ, and its first in τ, reach between the nodes.
    faster, slower = (_approach(hours, speed * _SPEED_STEP**step, lag) for step in (0.4, -0.4))
    later = _approach(hours, speed, lag * 1.3) - approach
    gaps = [(faster - slower) / 2, (faster + slower) / 2 - approach, later]
    # Sines whose size falls with the square of their order add up to a cubic spline's prior.
    order = np.arange(_WAVES) + 0.5
    place = np.log1p(3 * hours / last) / np.log(4) / 1.25
    waves = np.sin(np.pi * np.outer(place, order)) / (2 * order) ** 2
    return np.column_stack([np.ones(len(hours)), approach, *gaps, approach[:, None] * waves])


def smooth_traces(shares: Shares, families: np.ndarray, cells: float, sign: int) -> Smooth:
    """Fit every well of a plate, whose `hours` run from dosing.

    Wells of one compound have the same number in `families`, and `cells` is the SD of `start`.
    `sign` is 1 where the effect is a fall.
    """
    hours, last = shares.hours, shares.hours[-1]
    fastest = min(4 / np.diff(hours).min(), 2000 / last)
    speeds = np.exp(np.arange(np.log(0.3 / last), np.log(fastest), np.log(_SPEED_STEP)))
    shapes = list(product(speeds, _LAGS))
    size = np.ptp(shares.level, axis=1) + 0.001
    if hours[0] > 0:
        size = np.maximum(size, np.abs(shares.level - 1).max(axis=1) - 2 * cells)

    # Prior SDs (well, remainder, term). Scaled by them, every coefficient is a standard normal.
    spread = np.ones((len(size), len(_REMAINDERS), 5 + _WAVES)) * size[:, None, None]
    spread[..., -_WAVES:] *= _REMAINDERS[:, None]
    evidence: Array = np.empty((len(size), len(shapes), len(_REMAINDERS)))
    coefficients = np.empty((*evidence.shape, spread.shape[-1]))
    changes = np.nan_to_num(shares.reads - 1)
    for index, shape in enumerate(shapes):
        terms = _terms(hours, last, *shape)
        # A slow approach is cut short by the last read, so its plateau lies further off.
        priors = spread / terms[-1, 1]
        priors[..., 0] = cells
        evidence[:, index], coefficients[:, index] = _regress(
            terms, changes, shares.weights, priors
        )
    evidence = evidence.reshape(len(size), len(speeds), len(_LAGS), len(_REMAINDERS))
    evidence += np.log(_LAG_PRIOR)[:, None]
    for family in np.unique(families):
        members = families == family
        is_strong = members & (size >= 0.7 * np.quantile(size[members], 0.9))
        evidence[members] += _speed_prior(evidence[is_strong], np.log(speeds))[:, None, None]
    chosen = _representatives(evidence.reshape(len(size), -1))

    fine = last * np.linspace(0, 1, _POINTS) ** 2
    window = min(np.median(np.diff(hours)), RATE_WINDOW_H)
    times = np.concatenate([fine, fine + window, hours])
    coefficients = coefficients.reshape(len(size), -1, spread.shape[-1])
    curves = np.empty((len(size), _KEPT, len(times)))
    for index in np.unique(chosen // len(_REMAINDERS)):
        well, slot = np.nonzero(chosen // len(_REMAINDERS) == index)
        terms = _terms(times, last, *shapes[index])
        curves[well, slot] = 1 + coefficients[well, chosen[well, slot]] @ terms.T
    traces, later, at_reads = np.split(curves, [_POINTS, 2 * _POINTS], axis=-1)
    # Near the floor a wobble is a large share of what is left, and no real rate.
    floor = _FLOOR * traces[..., :1].clip(0.01)
    falls = np.log(traces.clip(floor) / later.clip(floor))[..., fine + window <= last] / window
    rate = (sign * falls).max(axis=-1)
    return Smooth(
        fine, traces.mean(axis=1), at_reads.mean(axis=1), rate.mean(axis=1), rate.std(axis=1)
    )


def _speed_prior(strong: Array, log_speeds: Array) -> Array:
    """A compound's log prior on speed, from the evidence of its wells that move most.

    Its weak doses are hardly faster than its strong ones, whatever one noisy read may say.
    """
    weights = np.exp(strong - strong.max(axis=(1, 2, 3), keepdims=True)).sum(axis=(2, 3))
    limit = np.quantile(weights @ log_speeds / weights.sum(axis=1), 0.75) + np.log(_SPEED_STEP)
    return -(((log_speeds - limit).clip(0) / _SPEED_SD) ** 2) / 2


def _regress(terms: Array, values: Array, weights: Array, spread: Array) -> tuple[Array, Array]:
    """Bayesian linear regression: the log evidence, up to a constant, and the mean coefficients."""
    count = terms.shape[1]
    products = (terms[:, :, None] * terms[:, None]).reshape(len(terms), -1)
    information = (weights @ products).reshape(-1, 1, count, count)
    precision = information * spread[..., None] * spread[..., None, :] + np.eye(count)
    pull = spread * ((weights * values) @ terms)[:, None]
    mean = np.linalg.solve(precision, pull[..., None])[..., 0]
    half_log_determinant = np.log(np.linalg.cholesky(precision).diagonal(0, -2, -1)).sum(axis=-1)
    return (pull * mean).sum(axis=-1) / 2 - half_log_determinant, mean * spread


def _representatives(log_weights: Array) -> np.ndarray:
    """For each row, the candidates at evenly spaced quantiles of its weights."""
    total = np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).cumsum(axis=1)
    quantiles = (np.arange(_KEPT) + 0.5) / _KEPT
    return (total[:, None] < quantiles[:, None] * total[:, None, -1:]).sum(axis=-1)
