"""Priors as rows of a table, evaluated on the unconstrained scale where the chains move."""

import math
from typing import NamedTuple

from hookfit.curves import Array
from hookfit.numerics.compiled import inner
from hookfit.numerics.functions import exp, log, logistic
from hookfit.numerics.lanes import Lanes, where

UNIFORM, BETA, GAMMA, INVERSE_GAMMA, POSITIVE_NORMAL, LOGNORMAL, LOG_STUDENT, SWITCH = range(8)
IMPOSSIBLE = -1e30


class Prior(NamedTuple):
    """A family with its two constants in Stan's order, cut off outside `least` to `most`.

    `start` and `spread` say roughly where to look, on the unconstrained scale: the logit for
    UNIFORM and BETA, and the log for the rest. LOG_STUDENT has four degrees of freedom.
    A SWITCH is 1 where a standard normal coordinate exceeds its first constant, and otherwise 0.
    """

    family: int
    first: float
    second: float
    start: float
    spread: float
    least: float = -math.inf
    most: float = math.inf


START, SPREAD, LEAST, MOST = map(Prior._fields.index, ("start", "spread", "least", "most"))


@inner
def constrain(priors: Array, row: int, free: Lanes) -> tuple[Lanes, Lanes]:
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
    elif family == LOGNORMAL:
        density = (free - first) * (free - first) * (-0.5 / second**2)
    else:
        density = -2.5 * log(1.0 + (free - first) * (free - first) * (0.25 / second**2))
    density = where(value < priors[row, LEAST], IMPOSSIBLE, density)
    return value, where(priors[row, MOST] < value, IMPOSSIBLE, density)
