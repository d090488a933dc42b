"""What makes one compound better than another: a score for each draw, lowest first."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hookfit.curves import Array, Direction
from hookfit.errors import InputError
from hookfit.models.base import Draws
from hookfit.wording import ESTIMATES

Scale = Literal["fixed", "minmax"]

DEFAULT_ALPHA = 0.5
DOSE_SPAN = 4.0
"""Log10 units of dose that weigh as much as `DMAX_SPAN`, at equal weights on fixed scales."""
DMAX_SPAN = 100.0

_WEIGHTED = frozendict({name: ESTIMATES[name].draws for name in ("dc50", "dmax", "pod")})
_DESIRED = frozendict({estimate.column: estimate for estimate in ESTIMATES.values()})


@dataclass(frozen=True, kw_only=True)
class Desirability:
    """How welcome a value is: 0 at `worst` and beyond, 1 at `best` and beyond.

    In between it is the share of the way from one to the other (on a log scale for doses), to the
    power `shape`. `weight` is its importance in the geometric mean over estimates.
    """

    worst: float
    best: float
    shape: float = 1.0
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not math.isfinite(self.best - self.worst) or self.best == self.worst:
            raise InputError(
                f"worst is {self.worst} and best is {self.best}; give two different numbers."
            )
        if not (0 < self.shape < math.inf and 0 < self.weight < math.inf):
            raise InputError(
                f"shape is {self.shape} and weight is {self.weight}; give numbers above 0."
            )


@dataclass(frozen=True)
class WeightedScore:
    """Σ weight × estimate / span, with Dmax negated so that lower is better throughout."""

    weights: Mapping[str, float]
    scale: Scale
    direction: Direction

    def __post_init__(self) -> None:
        _check_names("weights", self.weights, _WEIGHTED)
        values = self.weights.values()
        if not all(0 <= weight < math.inf for weight in values) or not any(values):
            raise InputError(
                f"weights are {dict(self.weights)}; give numbers of 0 or more, not all 0."
            )
        if self.scale not in get_args(Scale):
            raise InputError(f"scale is {self.scale!r}; choose fixed or minmax.")

    @property
    def shares(self) -> dict[str, float]:
        total = sum(self.weights.values())
        return {name: weight / total for name, weight in self.weights.items() if weight}

    @property
    def estimates(self) -> list[str]:
        return [_WEIGHTED[name] for name in self.shares]

    def __str__(self) -> str:
        labels = {ESTIMATES[n].heading(self.direction): share for n, share in self.shares.items()}
        if len(labels) == 1:
            return next(iter(labels))
        terms = " + ".join(f"{share:.2g} × {label}" for label, share in labels.items())
        return f"{terms}, on {'fixed' if self.scale == 'fixed' else 'min-max'} scales"

    def __call__(self, draws: Draws, scored: NDArray[np.bool_]) -> Array:
        score = np.zeros(scored.shape, np.float32)
        for name, share in self.shares.items():
            values, span = draws[_WEIGHTED[name]], DOSE_SPAN
            if name == "dmax":
                values, span = -values, DMAX_SPAN
                if self.direction == "up" and self.scale == "fixed":
                    # A rise has no ceiling, so a doubling is scored as a halving would be.
                    values = 100 * values / (100 + np.abs(values))
            if self.scale == "minmax" and scored.any():
                span = float(np.ptp(values[scored])) or 1.0
            score += values * (share / span)
        return score


@dataclass(frozen=True)
class DesirabilityScore:
    """Minus the weighted geometric mean of desirabilities: one unacceptable value spoils all."""

    functions: Mapping[str, Desirability]

    def __post_init__(self) -> None:
        _check_names("desirability", self.functions, _DESIRED)
        for name, function in self.functions.items():
            if (unit := _DESIRED[name].unit) in ("nM", "fold") and min(
                function.worst, function.best
            ) <= 0:
                raise InputError(f"The desirability of {name} needs values above 0, in {unit}.")

    @property
    def estimates(self) -> list[str]:
        return [_DESIRED[name].draws for name in self.functions]

    def __str__(self) -> str:
        return f"desirability of {', '.join(self.functions)}"

    def __call__(self, draws: Draws, scored: NDArray[np.bool_]) -> Array:
        total = sum(function.weight for function in self.functions.values())
        overall = np.ones(scored.shape, np.float32)
        for name, function in self.functions.items():
            estimate = _DESIRED[name]
            worst, best = estimate.to_draws(function.worst), estimate.to_draws(function.best)
            share = np.clip((draws[estimate.draws] - worst) / (best - worst), 0, 1)
            overall *= share ** (function.shape * function.weight / total)
        return -overall


Score = WeightedScore | DesirabilityScore


def choose_score(
    alpha: float | None,
    weights: Mapping[str, float] | None,
    desirability: Mapping[str, Desirability] | None,
    scale: Scale,
    direction: Direction,
) -> Score:
    """The one criterion that the options ask for."""
    if sum(option is not None for option in (alpha, weights, desirability)) > 1:
        raise InputError("Give only one of alpha, weights and desirability.")
    if desirability is not None:
        return DesirabilityScore(desirability)
    if weights is None:
        alpha = DEFAULT_ALPHA if alpha is None else alpha
        if not 0 <= alpha <= 1:
            raise InputError(f"alpha is {alpha}; give a number from 0 (Dmax) to 1 (DC50).")
        weights = {"dc50": alpha, "dmax": 1 - alpha}
    return WeightedScore(weights, scale, direction)


def _check_names(option: str, given: Mapping[str, object], known: Mapping[str, object]) -> None:
    if not isinstance(given, Mapping) or not given or given.keys() - known.keys():
        raise InputError(
            f"{option} is {given!r}; give a dictionary with one or more of the keys "
            f"{', '.join(known)}."
        )
