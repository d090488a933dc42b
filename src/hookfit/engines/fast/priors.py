"""Priors as rows of a table, evaluated on the unconstrained scale where the chains move."""

import math
from typing import NamedTuple

from hookfit.curves import Array
from hookfit.numerics.compiled import inner
from hookfit.numerics.functions import exp, log, logistic
from hookfit.numerics.lanes import Lanes, broadcast, where

UNIFORM, BETA, GAMMA, INVERSE_GAMMA, POSITIVE_NORMAL, LOGNORMAL, LOG_STUDENT, SWITCH = range(8)
IMPOSSIBLE = -1e30


class Prior(NamedTuple):
    """A family with its two constants in Stan's order, cut off outside `least` to `most`.

    `start` and `spread` say roughly where to look, on the unconstrained scale: the logit for
    UNIFORM and BETA, and the log for the rest. LOG_STUDENT has four degrees of freedom.

    A SWITCH, which must be the first parameter, is 1 where a standard normal coordinate exceeds its
    first constant, and otherwise 0. While it is off, a LOGNORMAL or LOG_STUDENT that has `off_`
    constants takes those, and `off_gain` is the log of the ratio of its two normalising constants.
    """

    family: int
    first: float
    second: float
    start: float
    spread: float
    least: float = -math.inf
    most: float = math.inf
    off_first: float = 0.0
    off_second: float = 0.0
    off_gain: float = 0.0


START, SPREAD, LEAST, MOST = map(Prior._fields.index, ("start", "spread", "least", "most"))
_OFF_FIRST, _OFF_SECOND, _OFF_GAIN = range(MOST + 1, len(Prior._fields))


@inner
def constrain(priors: Array, row: int, free: Lanes, switch: Lanes) -> tuple[Lanes, Lanes]:
    """A parameter's value, and the log prior density of its unconstrained coordinate."""
    family, first, second = priors[row, 0], priors[row, 1], priors[row, 2]
    if family == SWITCH:
        return where(first < free, 1.0, 0.0), -0.5 * free * free
    if family <= BETA:
        share = logistic(free)
        if family == UNIFORM:
            return first + (second - first) * share, 2.0 * log(share) - free
        return share, (first + second) * log(share) - second * free
    value = exp(free)
    if family == GAMMA:
        density = first * free - second * value
    elif family == INVERSE_GAMMA:
        density = -first * free - second / value
    elif family == POSITIVE_NORMAL:
        density = free - (value - first) * (value - first) * (0.5 / second**2)
    else:
        distance, density = (free - first) * (1 / second), broadcast(0.0)
        if priors[row, _OFF_SECOND] > 0:
            off_distance = (free - priors[row, _OFF_FIRST]) * (1 / priors[row, _OFF_SECOND])
            distance = where(switch < 0.5, off_distance, distance)
            density = where(switch < 0.5, priors[row, _OFF_GAIN], 0.0)
        square = distance * distance
        density -= 0.5 * square if family == LOGNORMAL else 2.5 * log(1.0 + 0.25 * square)
    density = where(value < priors[row, LEAST], IMPOSSIBLE, density)
    return value, where(priors[row, MOST] < value, IMPOSSIBLE, density)
