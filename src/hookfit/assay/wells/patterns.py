"""Patterns across a whole plate: stripes from a dispenser, and a gradient from side to side."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.positions import rows_and_columns

MOST_STRIPE_PERCENT = 12.0
MOST_GRADIENT_PERCENT = 9.0
MOST_OFFSET_PERCENT = 4.5
_LEAST_SIGNAL = 25.0
"""Percent of vehicle under which a ratio of two wells is mostly noise."""
_LEAST_LINES = 3
_LEAST_FREEDOM = 3
_INERT_STEPS = 3
_LEVEL, _NEAR_VEHICLE = 0.15, 0.45
"""Natural logs of ratios: of the last inert dose to the first, and of the first to vehicle."""
_ERRORS = 3.5
_ACROSS = frozendict(row="column", column="row")


def placed_wells(wells: pd.DataFrame) -> pd.DataFrame:
    """Used wells that have a place and some signal, with its `log`, and whether they are `inert`.

    `step` counts a compound's doses from the lowest, and is 0 for vehicle. The first few are inert
    if they are level, and near vehicle.
    """
    rows, columns = rows_and_columns(wells.well)
    wells = wells.assign(row=rows, column=columns)
    used = wells[(wells.row >= 0) & (wells.left_out == "") & wells.role.isin(["sample", "vehicle"])]
    is_vehicle = used.role == "vehicle"
    dose = used.log10_conc.where(~is_vehicle)
    name = pd.Series(pd.factorize(used.compound.where(~is_vehicle, ""))[0], used.index)
    log = np.log((100 + used.response).where(used.response > _LEAST_SIGNAL - 100) / 100)
    series = [used.unit, name]
    step = dose.groupby(series).rank(method="dense").fillna(0)
    first, last = (
        log.where(step == n).groupby(series).transform("mean") for n in (1, _INERT_STEPS)
    )
    is_level = ((last - first).abs() < _LEVEL) & (first.abs() < _NEAR_VEHICLE)
    placed = used[["unit", "row", "column"]].assign(
        log=log,
        name=name,
        dose=dose,
        step=step,
        inert=is_vehicle | (is_level & (step <= _INERT_STEPS)),
    )
    return placed.dropna(subset="log").sort_values(["unit", "row", "column", "log"])


def stripes(wells: pd.DataFrame, line: str) -> pd.Series:
    """By `unit`, the percent by which alternate rows (or columns) read low, where that is clear."""
    wells = wells.sort_values(["unit", _ACROSS[line], line], kind="stable")
    lanes = wells.groupby(["unit", _ACROSS[line]])
    before, after = lanes.shift(1), lanes.shift(-1)
    # A well should read as a like neighbour does, or between its neighbours in a dilution series.
    is_like = (after.name == wells.name) & (after.dose == wells.dose)
    is_like |= (wells.inert & after.inert.eq(True)) | (wells.step.eq(1) & after.step.eq(1))
    is_between = (
        (before.name == wells.name)
        & (after.name == wells.name)
        & ((wells.dose - before.dose) * (after.dose - wells.dose) > 0)
        & (wells[line] - before[line] == 1)
    )
    expected = ((before.log + after.log) / 2).where(is_between, after.log.where(is_like))
    gaps = (wells.log - expected).where(after[line] - wells[line] == 1).clip(-0.7, 0.7)
    gaps = (gaps * np.where(wells[line] % 2, -1, 1)).dropna()

    # A blocked tip may clear part of the way across, so each half is judged too.
    lane = wells[_ACROSS[line]]
    is_first_half = lane <= lane.groupby(wells.unit).transform("median")
    parts = (gaps, gaps[is_first_half[gaps.index]], gaps[~is_first_half[gaps.index]])
    found = [
        _clear_stripes(part, wells.unit[part.index], wells[line][part.index]) for part in parts
    ]
    return pd.concat(found).groupby(level=0).max()


def _clear_stripes(gaps: pd.Series, units: pd.Series, lines: pd.Series) -> pd.Series:
    # The wells of one line share its level, so lines are what is counted.
    by_line = gaps.groupby([units, lines]).mean().groupby("unit")
    size, count = by_line.median().abs(), by_line.size()
    error = np.maximum(by_line.sem(), gaps.groupby(units).sem())
    percent = 100 * (1 - np.exp(-size))
    # The error is itself uncertain where lines are few.
    is_clear = size > _ERRORS * error * (1 + 4 / count)
    return percent[(count >= _LEAST_LINES) & (percent > MOST_STRIPE_PERCENT) & is_clear]


def gradients(wells: pd.DataFrame, line: str) -> pd.Series:
    """By `unit`, the percent by which signal changes from the first row (or column) to the last.

    It is the slope among like wells of one lane, so that the lane's own level cancels. Vehicle
    wells are alike; so are a compound's at one dose, and the inert ones at one step of any series.
    """
    units, lane = wells.unit, wells[_ACROSS[line]]
    alike = wells.groupby([units, lane, wells.step, wells.name.where(~wells.inert, -1)]).ngroup()
    x, y = (wells[name] - wells[name].groupby(alike).transform("mean") for name in (line, "log"))
    tells = x.abs().groupby(alike).transform("max") > 0
    x, y, units, alike = (values[tells] for values in (x, y, units, alike))
    reach = 4 * y.abs().groupby(units).transform("median")
    y = y.clip(-reach, reach)
    xx, xy, yy = ((a * b).groupby(units).sum() for a, b in ((x, x), (x, y), (y, y)))
    slope = xy / xx
    freedom = alike.groupby(units).size() - alike.groupby(units).nunique() - 1
    freedom = freedom.where(freedom >= _LEAST_FREEDOM)
    error = np.sqrt((yy - slope * xy).clip(lower=0) / freedom / xx)
    # The wells of one line share its level, which can make the error larger.
    pulls = (x * (y - x * units.map(slope))).groupby([units, wells[line][tells]]).sum()
    lines = pulls.groupby("unit").size()
    by_line = np.sqrt((pulls**2).groupby("unit").sum()) / xx * (1 + 6 / lines)
    error = np.maximum(error, by_line)
    # The slope is carried across the plate only from wells that span about half of it.
    places = wells.groupby("unit")[line]
    span = (4.4 * x.abs().groupby(units).max()).clip(upper=(places.max() - places.min())[xx.index])
    is_clear = slope.abs() > _ERRORS * error * (1 + 2.5 / freedom)
    return _telling(100 * np.expm1(slope * span), is_clear, wells, MOST_GRADIENT_PERCENT)


def inert_offsets(wells: pd.DataFrame, line: str) -> pd.Series:
    """By `unit`, the percent by which the lowest doses differ from vehicle in their own `line`.

    Where no like wells lie at both ends of the doses, this is all that shows of a gradient.
    """
    inert = wells[wells.inert]
    level = inert.log.groupby([inert.unit, inert[line]]).transform("median")
    log = inert.log.clip(level - 2 * _LEVEL, level + 2 * _LEVEL)
    steps = log.groupby([inert.unit, inert[line], inert.step]).mean().unstack()
    vehicle, first, second, third = (steps.reindex(columns=[n])[n] for n in range(4))
    # A small effect goes as the dose, 1 : 3 : 9, so the first two hold a quarter of its growth.
    doses = (first + second) / 2 - (third - first) / 4
    gaps = (doses - vehicle).dropna().groupby("unit")
    percent, lines = 100 * np.expm1(gaps.mean()), gaps.size()
    is_clear = gaps.mean().abs() > _ERRORS * gaps.sem() * (1 + 2.5 / lines)
    return _telling(percent.where(lines > _LEAST_LINES), is_clear, wells, MOST_OFFSET_PERCENT)


def _telling(
    percent: pd.Series, is_clear: pd.Series, wells: pd.DataFrame, most: float
) -> pd.Series:
    """The effects over `most` that are clear on one plate, or that a run's plates share.

    Wells of one group and run have the same `experiment`.
    """
    runs = percent.groupby(wells.groupby("unit").experiment.first()[percent.index])
    mean, error, plates = (runs.transform(name) for name in ("mean", "sem", "count"))
    is_shared = (mean.abs() > most) & (mean.abs() > _ERRORS * error * (1 + 3 / plates))
    is_shared &= (plates >= _LEAST_LINES) & (percent / mean > 1 / 3)
    return percent[(is_clear & (percent.abs() > most)) | is_shared]
