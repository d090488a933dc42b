"""Mixtures of Student-t distributions, fitted to where the chains have been, to propose from.

A good mixture lets a chain jump anywhere in one step, along ridges and between modes alike.
"""

from typing import NamedTuple

import numpy as np

from hookfit.curves import Array
from hookfit.engines.fast.priors import SPREAD, START
from hookfit.numerics.compiled import inner
from hookfit.numerics.functions import cholesky, gamma, normal, total, uniform
from hookfit.numerics.lanes import WIDTH, LaneArray, Lanes, broadcast, lane, sqrt, where

COMPONENTS = 6
"""The first is broad and never refitted, so that a region the chains have missed stays in reach."""
_BROAD_SHARE = 0.06
_FREEDOM_PLUS_SIZE = 12
"""Degrees of freedom plus dimension: an even number turns the density into a few products."""
_ROUNDS = 4
_POINTS_A_COMPONENT = 60


class Mixtures(NamedTuple):
    """One mixture a block, with axes (block, component, …) over the block's own `members`.

    `factor` holds Cholesky factors as `cholesky` leaves them, and `height` each component's share
    over its determinant.
    """

    members: np.ndarray
    size: np.ndarray
    share: Array
    height: Array
    centre: Array
    factor: Array
    sums: LaneArray
    vectors: LaneArray


@inner
def start_mixtures(mixtures: Mixtures, blocks: np.ndarray, priors: Array) -> None:
    """Begin with the broad component alone. All arrays are zero on entry."""
    for block in range(len(blocks)):
        mixtures.share[block, 0] = mixtures.height[block, 0] = 1.0
        for row in range(len(priors)):
            if blocks[block, row]:
                i = mixtures.size[block]
                mixtures.size[block] += 1
                mixtures.members[block, i] = row
                mixtures.centre[block, 0, i] = priors[row, START]
                mixtures.factor[block, 0, i, i] = 1 / priors[row, SPREAD]
                mixtures.height[block, 0] /= priors[row, SPREAD]


@inner
def _component_density(mixtures: Mixtures, block: int, part: int, point: LaneArray) -> Lanes:
    size, whitened = mixtures.size[block], mixtures.vectors
    distance = 0.0
    for i in range(size):
        entry = point[mixtures.members[block, i]] - mixtures.centre[block, part, i]
        for j in range(i):
            entry -= mixtures.factor[block, part, i, j] * whitened[0, j]
        entry *= mixtures.factor[block, part, i, i]
        whitened[0, i] = entry
        distance += entry * entry
    freedom = _FREEDOM_PLUS_SIZE - size
    decay = freedom / (freedom + distance)
    cubed = decay * decay * decay
    return mixtures.height[block, part] * cubed * cubed


@inner
def mixture_density(mixtures: Mixtures, block: int, point: LaneArray) -> Lanes:
    """The density, up to a constant, of the block's coordinates of `point`."""
    density = 0.0
    for part in range(COMPONENTS):
        if mixtures.share[block, part] > 0:
            density += _component_density(mixtures, block, part, point)
    return density


@inner
def draw_from_mixture(
    mixtures: Mixtures, block: int, point: LaneArray, rng: np.random.Generator
) -> None:
    """Overwrite the block's coordinates of `point`."""
    size, steps = mixtures.size[block], mixtures.vectors
    freedom = _FREEDOM_PLUS_SIZE - size
    stretch = sqrt(0.5 * freedom / gamma(rng, broadcast(0.5 * freedom)))
    for i in range(size):
        steps[0, i] = stretch * normal(rng)
    # Every component is worked out in every lane, which is quicker than a branch for each lane.
    choice, passed = uniform(rng), -1e-300
    for part in range(COMPONENTS):
        if mixtures.share[block, part] > 0:
            for i in range(size):
                value = steps[0, i] * (1 / mixtures.factor[block, part, i, i])
                for j in range(i):
                    value += mixtures.factor[block, part, i, j] * steps[0, j]
                row = mixtures.members[block, i]
                value += mixtures.centre[block, part, i]
                point[row] = where(passed < choice, value, point[row])
            passed += mixtures.share[block, part]


@inner
def _add_point(mixtures: Mixtures, block: int, part: int, point: LaneArray, weight: Lanes) -> None:
    """Add to a component's sums: products in the triangle, then a row of sums and the count."""
    size, sums = mixtures.size[block], mixtures.sums
    for i in range(size):
        weighted = weight * point[mixtures.members[block, i]]
        sums[part, size, i] += weighted
        for j in range(i + 1):
            sums[part, i, j] += weighted * point[mixtures.members[block, j]]
    sums[part, size, size] += weight


@inner
def _fit_components(mixtures: Mixtures, block: int, parts: int, points: int, priors: Array) -> None:
    """Turn the sums into components, and clear them."""
    size, sums, centre = mixtures.size[block], mixtures.sums, mixtures.centre
    for part in range(1, parts + 1):
        count = total(sums[part, size, size]) + 1e-9
        for i in range(size):
            centre[block, part, i] = total(sums[part, size, i]) / count
            for j in range(i + 1):
                product = centre[block, part, i] * centre[block, part, j]
                sums[part, i, j] = total(sums[part, i, j]) / count - product
            # Few points, many of them repeats, understate the spread.
            least = (0.02 * priors[mixtures.members[block, i], SPREAD]) ** 2
            sums[part, i, i] = sums[part, i, i] * (1 + 3 / (count + 3)) + least * 50 / (count + 5)
        cholesky(sums[part], size, size)
        mixtures.share[block, part] = (1 - _BROAD_SHARE) * (count + 2) / (points + 2 * parts)
        mixtures.height[block, part] = mixtures.share[block, part]
        for i in range(size + 1):
            for j in range(i + 1):
                if i < size:
                    mixtures.factor[block, part, i, j] = lane(sums[part, i, j], 0)
                sums[part, i, j] = 0.0
        for i in range(size):
            mixtures.height[block, part] *= mixtures.factor[block, part, i, i]


@inner
def fit_mixture(mixtures: Mixtures, block: int, history: LaneArray, priors: Array) -> None:
    """A few rounds of expectation-maximisation, from clusters around points of the history."""
    points, densities = len(history) * WIDTH, mixtures.vectors
    parts = min(COMPONENTS - 1, max(1, points // _POINTS_A_COMPONENT))
    mixtures.height[block, 0] *= _BROAD_SHARE / mixtures.share[block, 0]
    mixtures.share[block, 0] = _BROAD_SHARE
    for part in range(parts + 1, COMPONENTS):
        mixtures.share[block, part] = 0.0
    for step in range(len(history)):
        _add_point(mixtures, block, 1, history[step], broadcast(1.0))
    _fit_components(mixtures, block, 1, points, priors)
    if parts == 1:
        return
    for part in range(parts, 0, -1):
        seed = history[(part - 1) * len(history) // parts]
        mixtures.height[block, part] = 1.0
        for i in range(mixtures.size[block]):
            mixtures.centre[block, part, i] = lane(seed[mixtures.members[block, i]], part % WIDTH)
            for j in range(i + 1):
                narrower = 2.0 if i == j else 0.5
                mixtures.factor[block, part, i, j] = mixtures.factor[block, 1, i, j] * narrower
    for _ in range(_ROUNDS):
        for step in range(len(history)):
            point, density = history[step], 0.0
            for part in range(1, parts + 1):
                densities[1, part] = _component_density(mixtures, block, part, point)
                density += densities[1, part]
            reciprocal = 1.0 / density
            for part in range(1, parts + 1):
                _add_point(mixtures, block, part, point, densities[1, part] * reciprocal)
        _fit_components(mixtures, block, parts, points, priors)
