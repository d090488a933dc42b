"""Where a fit's band and estimates lie, whatever then draws them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from hookfit.curves import Array
from hookfit.wording import Row, describe, interval, qualifier, terms
lazy from hookfit.fitting.fit import CurveFit

ESTIMATES = ("dc50", "dmax", "pod")


class Band(NamedTuple):
    """A curve's median and 95% band. `full_signal` is the level from which Dmax is counted."""

    grid: Array
    low: Array
    median: Array
    high: Array
    run: str = ""
    full_signal: float = 0.0

    @classmethod
    def of_curves(cls, grid: Array, curves: Array) -> Band:
        low, median, high = np.quantile(curves, [0.025, 0.5, 0.975], axis=0)
        return cls(grid, low, median, high)


def band_of(fit: CurveFit, points: int, draws: int) -> Band:
    """The band of at most `draws` of a fit's curves, at `points` doses."""
    grid, full_signal = fit.curve.grid(points), 0.0
    if fit.model.baseline_is_vehicle and fit.curve.direction == "down":
        chain = {name: values[0].astype(float) for name, values in fit.parameters.items()}
        full_signal = float(np.median(fit.model.baseline(fit.curve, chain)))
    band = Band.of_curves(grid, fit.predict(grid, at_most=draws))
    return band._replace(run=fit.curve.run, full_signal=full_signal)


class Viability(NamedTuple):
    """A viability read on the response's scale: each well's change, and the median at each dose."""

    log10_conc: Array
    change: Array
    doses: Array
    medians: Array

    @classmethod
    def of(cls, wells: pd.DataFrame) -> Viability:
        """From what `Results.viability` gives."""
        change = wells["viability"] - 100
        medians = change.groupby(wells["log10_conc"]).median()
        return cls(
            *(np.asarray(v, float) for v in (wells["log10_conc"], change, medians.index, medians))
        )


def jitter(count: int) -> Array:
    """Offsets from −0.5 to 0.5. The golden ratio spreads them evenly, with no seed."""
    return np.arange(count) * 0.618 % 1 - 0.5


class Mark(NamedTuple):
    """An estimate's place on a curve: `x` and `y` hold its median, then its interval's ends.

    `marker` is in matplotlib's notation; a bound's is the triangle that points beyond it.
    """

    x: Array
    y: Array
    marker: str
    is_bound: bool
    label: str


def place_estimate(name: str, row: Row, direction: str, bands: Sequence[Band]) -> Mark:
    """Where `dc50`, `dmax` or `pod` lies on a compound's curves, one a run."""
    bound, ends = qualifier(row, name), np.array(interval(row, name), float)
    if name == "dmax":
        full = np.mean([band.full_signal for band in bands])
        y, deeper = (full - ends * (100 + full) / 100, "v") if direction == "down" else (ends, "^")
        x = np.full(3, np.log10(row["conc_at_dmax_nm"]) - 9)
        marker = deeper if bound else "s"
    else:
        x = np.log10(ends) - 9
        y = np.full(3, np.mean([np.interp(x[0], band.grid, band.median) for band in bands]))
        marker = bound or ("o" if name == "dc50" else "D")
    word = dict(zip(ESTIMATES, (*terms(direction), "PoD"), strict=True))[name]
    value, span = describe(row, name)
    return Mark(x, y, marker, bool(bound), f"{word} {value}" + (f" ({span})" if span else ""))
