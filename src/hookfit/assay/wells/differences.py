"""Whether wells that should be replicates differ by the value of a column.

Each function takes wells with a `response`, a `label` (their value in the column), a `block` (a
curve, or a plate's vehicle) and, on a curve, a `cell` (one of its doses, numbered in their order).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import special

_ERRORS = 4.0
"""Standard errors that a gap must exceed: a curve offers many stretches of doses to try."""
_CHANCE = 1e-3
_STRETCH = 3
"""Adjacent doses over which a gap must hold, so that no wild well can make one."""
_MOVING_POINTS = 25.0
_LEAST_SHARE = 0.2


class Tolerance(NamedTuple):
    """How far sound replicates may differ: in `points`, after a `gain` such as a dim row's."""

    points: float
    gain: float = 1.0
    least_doses: int = 1


def split_blocks(wells: pd.DataFrame) -> pd.DataFrame:
    """The blocks in which some cell has several labels, and a label is more than one well's own."""
    is_split = wells.groupby("cell").label.transform("nunique") > 1
    wells = wells[is_split.groupby(wells.block).transform("any")]
    blocks = wells.groupby("block").label
    return wells[2 * blocks.transform("nunique") <= blocks.transform("size")]


def curves_set_apart(wells: pd.DataFrame, tolerance: Tolerance) -> pd.DataFrame:
    """The `block`, `label`, `doses` and `gap` of each label that leaves the rest of its curve.

    Empty unless that is so for a fair share of the curves: a large screen has some bad rows.
    """
    gaps = _gaps(wells, tolerance.gain)
    series = gaps.groupby(["block", "label"])
    near = pd.Series(np.median([series.gap.shift(step) for step in (-1, 0, 1)], axis=0))
    doses, count = series.gap.transform("size"), series.wells.transform("sum")
    # A label with a dose or two has no stretch: each of its wells must stand off on one side.
    nearest = np.maximum(series.low.transform("min"), -series.high.transform("max")).clip(lower=0)
    is_short = doses < _STRETCH
    gap = near.abs().mask(is_short, nearest.where(count > 1))
    error = _noise(wells, gaps) * np.sqrt(gaps.variance / doses.clip(upper=_STRETCH))
    is_apart = (gap > np.maximum(tolerance.points, _ERRORS * error)) & (
        doses >= tolerance.least_doses
    )
    apart = gaps.assign(gap=gap, doses=doses)[is_apart]
    # A curve on which nothing happens cannot tell two cell lines apart.
    medians = wells.groupby(["block", "cell"]).response.median().groupby("block")
    moving = set(medians.size().index[medians.max() - medians.min() > _MOVING_POINTS])
    if apart.block.nunique() < _LEAST_SHARE * len(moving | set(apart.block)):
        apart = apart[:0]
    return apart.sort_values("gap", ascending=False)[["block", "label", "doses", "gap"]]


def _gaps(wells: pd.DataFrame, most_gain: float) -> pd.DataFrame:
    """For each label at each dose: how far its wells lie from the mean of the others there."""
    cell, own = wells.groupby("cell").response, wells.groupby(["cell", "label"]).response
    others = cell.transform("size") - own.transform("size")
    expected = 100 + (cell.transform("sum") - own.transform("sum")) / others.where(others > 0)
    found = (100 + wells.response).where(others > 0)
    series = [wells.block, wells.label]
    gain = (found * expected).groupby(series).transform("sum") / (
        (expected**2).groupby(series).transform("sum")
    )
    # Above vehicle, a gap is counted in percent of the signal there.
    size = np.maximum(expected / 100, 1)
    gap = (found - gain.clip(1 / most_gain, most_gain) * expected) / size
    spread = _spread(cell.transform("mean")) / size
    gaps = wells.assign(gap=gap, others=others, spread=spread).dropna(subset="gap")
    gaps = gaps.groupby(["block", "label", "cell"], as_index=False).agg(
        gap=("gap", "median"),
        low=("gap", "min"),
        high=("gap", "max"),
        wells=("gap", "size"),
        others=("others", "first"),
        spread=("spread", "first"),
    )
    return gaps.assign(variance=(1 / gaps.wells + 1 / gaps.others) * gaps.spread**2)


def _spread(response: pd.Series) -> pd.Series:
    """Noise as a share of the vehicle's: it follows the signal, down to a floor."""
    return (1 + response / 100).clip(lower=0.5)


def _noise(wells: pd.DataFrame, gaps: pd.DataFrame) -> float:
    """A well's SD, from like wells and from how a gap changes between adjacent doses."""
    like = wells.groupby(["cell", "label"]).response
    twins = like.diff() / _spread(like.transform("mean")) / np.sqrt(2)
    steps = gaps.groupby(["block", "label"]).gap.diff() / np.sqrt(2 * gaps.variance)
    sizes = (twins if twins.count() >= steps.count() / 2 else steps).dropna().abs()
    # The upper quartile of |z| is 1.15. Unlike the median, it heeds the noisier half of a curve.
    # It is widened where it rests on few wells.
    return float(sizes.quantile(0.75) / 1.15 * (1 + 3 / len(sizes))) if len(sizes) else np.inf


def controls_set_apart(wells: pd.DataFrame, points: float) -> pd.DataFrame:
    """The vehicle wells of plates whose labels differ with an SD of over `points`, beyond doubt.

    The other `wells`, for which `is_vehicle` is false, are lowest doses. They second a lone vehicle
    well, which could otherwise be a wild one.
    """
    count = wells.groupby(["block", "label"]).is_vehicle.transform("sum")
    wells = wells[wells.is_vehicle | (count == 1)]
    labels = wells.groupby(["block", "label"]).response.agg(["mean", "var", "size"])
    labels = labels[labels["size"] > 1]
    vehicle = wells[wells.is_vehicle]
    medians = vehicle.groupby(["block", "label"]).response.median()[labels.index]
    is_apart = _chance_of_labels(labels) < _CHANCE / max(wells.block.nunique(), 1)
    is_apart &= medians.groupby("block").std() > points
    return vehicle[vehicle.block.isin(is_apart.index[is_apart])]


def _chance_of_labels(labels: pd.DataFrame) -> pd.Series:
    """For each block, the p-value of a one-way analysis of variance of its labels."""
    size = labels["size"]

    def total(values: pd.Series) -> pd.Series:
        return values.groupby("block").sum()

    centre = (total(size * labels["mean"]) / total(size)).reindex(labels.index, level="block")
    between, within = size.groupby("block").size() - 1, total(size - 1)
    ratio = (total(size * (labels["mean"] - centre) ** 2) / between) / (
        total((size - 1) * labels["var"]) / within
    )
    return special.fdtrc(between, within, ratio)
