"""The usual practice, for comparison: a Hill curve by least squares, with or without masking."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from hookfit.curves import Array, Curve
from hookfit.errors import FitError
from hookfit.models.hill import hill_share

PARAMETERS = ("baseline", "plateau", "midpoint", "slope")
# Without limits, a curve with no plateau or a single jump has no best fit at all.
SLOPE_LIMITS = (0.1, 10.0)
MIDPOINT_MARGIN = 3.0


def mask_hook(curve: Curve, rebound: float = 10.0) -> Curve:
    """The curve without the doses, past its deepest, whose mean rebounds by over `rebound` points.

    The four lowest doses always stay, since a Hill curve has four parameters.
    """
    means = curve.orientation * np.bincount(curve.dose_index, curve.response)
    means /= np.bincount(curve.dose_index)
    later = np.arange(len(means)) > max(int(np.argmin(means)), len(PARAMETERS) - 1)
    kept = ~(later & (means > means.min() + rebound))[curve.dose_index]
    return curve.select(kept)


@dataclass(frozen=True, eq=False)
class LeastSquaresFit:
    """Estimates of PARAMETERS, on the axis where an effect is a fall, and their 95% margins.

    `curve` holds the wells that were fitted, and `masked` the log10 doses that were dropped.
    A margin is infinite where the wells do not determine the parameter.
    """

    curve: Curve
    masked: Array
    estimates: dict[str, float]
    margins: dict[str, float]

    def predict(self, grid: Array) -> Array:
        """The fitted curve in percent change from vehicle."""
        return self.curve.orientation * _hill(np.array(list(self.estimates.values())), grid)

    def summary(self, threshold: float = 20.0) -> dict[str, Any]:
        """Columns of `summary.csv`. DC50 is the midpoint and Dmax the plateau, reached or not.

        The curve is active if it has fallen `threshold` points by the highest dose fitted.
        """
        top = self.curve.orientation * self.predict(self.curve.doses[-1:])[0]
        active = self.estimates["baseline"] - top >= threshold
        row: dict[str, Any] = {"status": "active" if active else "inactive"}
        row |= {"dc50_qualifier": "=" if active else "", "dmax_qualifier": "="}
        for suffix, side in (("", 0), ("_lo", -1), ("_hi", 1)):
            midpoint, plateau = (
                side * self.margins[name] if side else 0.0 for name in ("midpoint", "plateau")
            )
            with np.errstate(over="ignore"):
                dc50_nm = float(np.power(10, self.estimates["midpoint"] + midpoint + 9))
            row[f"dc50_nm{suffix}"] = dc50_nm if active else np.nan
            row[f"dmax{suffix}"] = plateau - self.estimates["plateau"]
        return row | {"masked_doses": len(self.masked)}


def fit_least_squares(
    curve: Curve, *, mask: bool = False, use_controls: bool = True
) -> LeastSquaresFit:
    """Fit a four-parameter Hill curve, with Wald intervals from Student's t.

    `mask` first drops the doses of a hook (see `mask_hook`). `use_controls` adds the vehicle wells
    as readings at dose zero.
    """
    if len(curve.doses) < len(PARAMETERS):
        raise FitError(f"too few doses ({len(curve.doses)}) for a four-parameter curve")
    kept = mask_hook(curve) if mask else curve
    x, y = wells_to_fit(kept, use_controls)
    midpoints = (kept.doses[0] - MIDPOINT_MARGIN, kept.doses[-1] + MIDPOINT_MARGIN)
    best = least_squares(
        lambda parameters: _hill(parameters, x) - y,
        _best_on_grid(x, y, kept.doses),
        jac=lambda parameters: _jacobian(parameters, x),
        bounds=np.transpose([(-np.inf, np.inf), (-np.inf, np.inf), midpoints, SLOPE_LIMITS]),
        x_scale="jac",
    )
    return LeastSquaresFit(
        kept,
        np.setdiff1d(curve.doses, kept.doses),
        dict(zip(PARAMETERS, best.x.tolist(), strict=True)),
        dict(zip(PARAMETERS, _margins(best.jac, best.fun).tolist(), strict=True)),
    )


def wells_to_fit(curve: Curve, use_controls: bool) -> tuple[Array, Array]:
    """Log10 doses and responses on the axis where an effect is a fall."""
    controls = curve.controls if use_controls else np.empty(0)
    # So far below the range that the shallowest curve allowed is at its baseline.
    x = np.concatenate([curve.log10_conc, np.full(len(controls), curve.doses[0] - 200)])
    y = curve.orientation * np.concatenate([curve.response, controls])
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise FitError("a dose or reading is not a finite number")
    return x, y


def _hill(parameters: Array, x: Array) -> Array:
    baseline, plateau, midpoint, slope = parameters
    return baseline + (plateau - baseline) * hill_share(x, midpoint, slope)


def _jacobian(parameters: Array, x: Array) -> Array:
    baseline, plateau, midpoint, slope = parameters
    share = hill_share(x, midpoint, slope)
    rate = np.log(10) * (plateau - baseline) * share * (1 - share)
    return np.column_stack([1 - share, share, -slope * rate, (x - midpoint) * rate])


def _best_on_grid(x: Array, y: Array, doses: Array) -> Array:
    """A start near the global optimum: given midpoint and slope, the rest is a straight line."""
    midpoint, slope = (
        axis.reshape(-1, 1)
        for axis in np.meshgrid(np.linspace(doses[0], doses[-1], 41), [0.5, 1, 2, 4])
    )
    share = hill_share(x, midpoint, slope)
    centred = share - share.mean(axis=1, keepdims=True)
    product = centred @ y
    change = product / np.sum(centred**2, axis=1)
    best = np.argmax(change * product)
    baseline = y.mean() - change[best] * share[best].mean()
    return np.array([baseline, baseline + change[best], midpoint[best, 0], slope[best, 0]])


def _margins(jacobian: Array, residuals: Array) -> Array:
    freedom = len(residuals) - len(PARAMETERS)
    _, singular, directions = np.linalg.svd(jacobian, full_matrices=False)
    if freedom == 0 or singular[-1] == 0:
        return np.full(len(PARAMETERS), np.inf)
    with np.errstate(over="ignore"):
        variance = (
            np.sum((directions.T / singular) ** 2, axis=1) * (residuals @ residuals) / freedom
        )
    return stdtrit(freedom, 0.975) * np.sqrt(variance)
