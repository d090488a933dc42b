"""Curves with a hook by least squares, for comparison: gain-loss, and a ternary complex."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import approx_fprime, least_squares
from scipy.special import stdtrit

from hookfit.curves import Array, Curve
from hookfit.errors import FitError, InputError
from hookfit.models.hill import hill_share
from hookfit.models.least_squares import wells_to_fit

_GRID_POINTS = 801
_STARTS = 3


def _gain_loss(x: Array, gain: float, gain_slope: float, width: float, loss_slope: float) -> Array:
    """A Hill curve times a falling one, `width` logs later: the `gnls` model of tcplfit2."""
    return hill_share(x, gain, gain_slope) * (1 - hill_share(x, gain + width, loss_slope))


def _ternary(x: Array, peak: float, log10_breadth: float) -> Array:
    """The loss of a protein that is degraded in proportion to a ternary complex at equilibrium.

    With the degrader c in excess, the complex goes as c / ((c + K₁)(c + K₂)). If it adds r times
    the protein's own turnover, r / (1 + r) is lost, which goes as 1 / (b + c/p + p/c). The peak p
    is √(K₁K₂), and the breadth b, at least 2, holds all that the wells can say of the constants.
    """
    breadth, ratio = 10**log10_breadth, 10 ** (x - peak)
    return (breadth + 2) / (breadth + ratio + 1 / ratio)


class Shape(NamedTuple):
    """The share of its top that an effect has at each dose, given a dose and further parameters.

    The first parameter is that dose. `limits` and `starts` are those of the others.
    """

    share: Callable[..., Array]
    parameters: tuple[str, ...]
    limits: Sequence[tuple[float, float]]
    starts: Sequence[Sequence[float]]


SHAPES = frozendict(
    {
        "gain-loss": Shape(
            _gain_loss,
            ("gain", "gain_slope", "width", "loss_slope"),
            limits=[(0.3, 8), (1.5, 12), (0.3, 8)],
            starts=[(0.7, 1.5, 4), (1.6, 2.3, 3, 4, 6), (1, 3)],
        ),
        "ternary": Shape(
            _ternary,
            ("peak", "log10_breadth"),
            limits=[(np.log10(2), 8)],
            starts=[(0.4, 0.8, 1.3, 2, 3, 4)],
        ),
    }
)


@dataclass(frozen=True, eq=False)
class BellFit:
    """`estimates` are the baseline, the `top` of the effect and the shape's parameters.

    `covariance` is theirs, and `freedom` the residual degrees of freedom.
    """

    curve: Curve
    shape: Shape
    estimates: dict[str, float]
    covariance: Array
    freedom: int

    def predict(self, grid: Array) -> Array:
        """The fitted curve in percent change from vehicle."""
        return self.curve.orientation * _level(self.shape, list(self.estimates.values()), grid)

    def summary(self, threshold: float = 20.0) -> dict[str, Any]:
        """Columns of `summary.csv`, read off the curve at the doses tested, with Wald intervals."""
        best = np.array(list(self.estimates.values()))
        log10_dc50, dmax, effect, hook = self._read(best)
        slopes = approx_fprime(best, lambda values: self._read(values)[:2], 1e-4)
        errors = np.sqrt(np.abs(np.diag(slopes @ self.covariance @ slopes.T)))
        dose_margin, dmax_margin = stdtrit(self.freedom, 0.975) * errors
        active = effect >= threshold
        row: dict[str, Any] = {"status": "active" if active else "inactive"}
        row |= {"dc50_qualifier": "=" if active else "", "dmax_qualifier": "="}
        for suffix, side in (("", 0), ("_lo", -1), ("_hi", 1)):
            with np.errstate(over="ignore"):
                dc50_nm = float(np.power(10, log10_dc50 + side * dose_margin + 9))
            row[f"dc50_nm{suffix}"] = dc50_nm if active else np.nan
            row[f"dmax{suffix}"] = float(dmax + side * dmax_margin)
        return row | {"hook": float(hook)}

    def _read(self, values: Array) -> Array:
        """log10 DC50, Dmax, the fall from the baseline, and the rebound by the top dose."""
        grid = np.linspace(self.curve.doses[0] - 3, self.curve.doses[-1], _GRID_POINTS)
        fall = values[0] - _level(self.shape, values, grid)
        # A peak below the lowest dose could be of any height, so Dmax is read among the doses.
        deepest = int(np.where(grid >= self.curve.doses[0], fall, -np.inf).argmax())
        most, onset = fall[deepest], slice(deepest + 1)
        log10_dc50 = np.interp(most / 2, np.maximum.accumulate(fall[onset]), grid[onset])
        return np.array([log10_dc50, most - values[0], most, most - fall[-1]])


def fit_bell(curve: Curve, shape: str = "gain-loss", *, use_controls: bool = True) -> BellFit:
    """Fit one of SHAPES to every dose. `use_controls` adds the vehicle wells at dose zero."""
    if shape not in SHAPES:
        raise InputError(f"shape is {shape!r}; choose {' or '.join(SHAPES)}.")
    chosen = SHAPES[shape]
    names = ("baseline", "top", *chosen.parameters)
    x, y = wells_to_fit(curve, use_controls)
    if len(np.unique(x)) < len(names) or len(x) == len(names):
        raise FitError(f"too few doses ({len(curve.doses)}) for {len(names)} parameters")
    doses = (curve.doses[0] - 3, curve.doses[-1] + 6)
    limits = np.transpose([(-np.inf, np.inf), (-np.inf, np.inf), doses, *chosen.limits])
    fits = [
        least_squares(lambda values: _level(chosen, values, x) - y, start, bounds=limits)
        for start in _best_on_grid(chosen, x, y, curve.doses)
    ]
    best = min(fits, key=lambda fit: fit.cost)
    # A parameter at its limit, or one that moves no well, is taken as known.
    jacobian, freedom = np.where(best.active_mask, 0, best.jac), len(y) - len(names)
    inverse = np.linalg.pinv(jacobian, rtol=1e-6)
    covariance = inverse @ inverse.T * 2 * best.cost / freedom
    estimates = dict(zip(names, best.x.tolist(), strict=True))
    return BellFit(curve, chosen, estimates, covariance, freedom)


def _level(shape: Shape, values: Array | Sequence[float], x: Array) -> Array:
    baseline, top, *rest = values
    return baseline - top * shape.share(x, *rest)


def _best_on_grid(shape: Shape, x: Array, y: Array, doses: Array) -> Array:
    """Starts near the global optimum: given the shape's parameters, the rest is a straight line."""
    grid = np.array(list(product(np.linspace(doses[0], doses[-1] + 2, 25), *shape.starts)))
    share = shape.share(x, *grid.T[..., None])
    centred = share - share.mean(axis=1, keepdims=True)
    overlap = centred @ y
    change = overlap / np.sum(centred**2, axis=1)
    baseline = y.mean() - change * share.mean(axis=1)
    return np.column_stack([baseline, -change, grid])[np.argsort(-change * overlap)[:_STARTS]]
