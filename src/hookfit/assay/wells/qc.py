"""Plate quality: separation and scatter of the controls, and effects of position."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hookfit.assay.cells.positions import ROWS, SHAPES, plate_format, rows_and_columns
from hookfit.assay.wells.grouping import group_ids
from hookfit.assay.wells.levels import floors
from hookfit.assay.wells.patterns import gradients, inert_offsets, placed_wells, stripes
from hookfit.curves import Direction

LEAST_Z_PRIME = 0.4
MOST_CV_PERCENT = 20.0
MOST_POSITION_POINTS = 15.0
MOST_LINE_POINTS = 20.0
"""For a single row or column: the worst of a sound plate's rows can be 15 points off."""
LEAST_CONTROLS = 4
_POSITION_ERRORS = 4.0
"""Standard errors that an effect must exceed too: a plate has dozens of rows and columns."""

COLUMNS = (
    *("format", "n_sample", "n_vehicle", "n_max", "n_blank", "n_left_out"),
    *("vehicle_median", "max_median", "blank_median", "vehicle_cv", "z_prime"),
    *("row_effect", "column_effect", "edge_effect", "inert_offset", "uneven"),
    *("normalisation", "no_signal", "status", "problems"),
)

Problems = Iterator[tuple[int, str]]
"""Each plate's `unit`, with something that is wrong with it."""


def judge_plates(
    wells: pd.DataFrame, plates: pd.DataFrame, by: list[str], direction: Direction, scale: str
) -> pd.DataFrame:
    """The QC table, from the normalised wells and `summarise_plates`, with its `inert` levels."""
    rows, columns = rows_and_columns(wells.well)
    wells = wells.assign(row=rows, column=columns)
    extent = wells.groupby("plate")[["row", "column"]].max().loc[plates.plate]
    plates = plates.assign(
        format=[plate_format(*last) for last in extent.to_numpy().tolist()],
        no_signal=floors(wells, plates, scale),
    )
    is_enough = (plates.n_vehicle >= LEAST_CONTROLS) & (plates.vehicle_sd > 0)
    plates["vehicle_cv"] = _vehicle_cv(wells, plates, scale == "signal").where(is_enough)
    plates["z_prime"] = _z_prime(plates, direction).where(is_enough)

    placed = placed_wells(wells)
    placed["experiment"] = placed.unit.map(pd.Series(group_ids(plates, [*by, "run"]), plates.index))
    plates["inert_offset"] = plates.inert
    for line in ("row", "column") if len(placed) else ():
        plates["inert_offset"] = plates.inert_offset.fillna(inert_offsets(placed, line).round(6))

    failures: dict[int, list[str]] = {unit: [] for unit in plates.index}
    for unit, problem in (*_control_problems(plates), *_pattern_problems(placed)):
        failures[unit].append(problem)
    uneven: dict[int, dict[str, float]] = {unit: {} for unit in plates.index}
    comparable = _comparable_wells(wells, plates)
    plates[["row_effect", "column_effect", "edge_effect"]] = np.nan
    for line in ("row", "column", "edge") if len(comparable) else ():
        effects = _position_effects(comparable, line)
        largest = effects.iloc[np.argsort(effects.effect.abs().to_numpy(), kind="stable")]
        plates[f"{line}_effect"] = largest.groupby("unit").effect.last()
        for unit, at, effect, _ in effects[effects.is_clear].itertuples(index=False):
            if line == "edge":
                failures[unit].append(f"edge wells differ by {effect:+.0f} points")
            else:
                uneven[unit][line_name(line, at)] = effect
    plates["uneven"] = [", ".join(uneven[unit]) for unit in plates.index]
    plates["status"] = np.select(
        [np.array([bool(found) for found in failures.values()]), is_enough],
        ["fail", "pass"],
        "not judged",
    )
    for unit, offset in plates.inert_offset[plates.inert.isna()].dropna().items():
        uneven[unit]["the inert doses' level"] = offset
    plates["problems"] = [
        ", ".join(
            failures[unit] + [f"{at} differs by {n:+.0f} points" for at, n in uneven[unit].items()]
        )
        for unit in plates.index
    ]
    is_plate = plates[["n_sample", "n_vehicle", "n_max", "n_blank", "n_left_out"]].any(axis=1)
    return plates.loc[is_plate, [*by, "run", "plate", *COLUMNS]].reset_index(drop=True)


def _vehicle_cv(wells: pd.DataFrame, plates: pd.DataFrame, is_raw: bool) -> pd.Series:
    if is_raw:
        return 100 * plates.vehicle_sd / plates.vehicle_median.abs()
    vehicle = wells[(wells.role == "vehicle") & (wells.left_out == "")]
    level = vehicle.response.groupby(vehicle.unit).transform("median")
    relative = ((vehicle.response - level).abs() / (1 + level / 100)).groupby(vehicle.unit).median()
    return 1.4826 * relative.reindex(plates.index)


def _z_prime(plates: pd.DataFrame, direction: Direction) -> pd.Series:
    found = pd.Series(np.nan, plates.index)
    for role in ("max", "blank") if direction == "down" else ("max",):
        window = (plates.vehicle_median - plates[f"{role}_median"]).abs()
        z_prime = 1 - 3 * (plates.vehicle_sd + plates[f"{role}_sd"]) / window.where(window > 0)
        found = found.fillna(z_prime.where(plates[f"n_{role}"] >= LEAST_CONTROLS))
    return found


def _control_problems(plates: pd.DataFrame) -> Problems:
    yield from plates.fault[plates.fault != ""].items()
    for unit, level in plates.inert.dropna().items():
        side = "below" if level < 0 else "above"
        yield (
            unit,
            f"inert doses read {abs(level):.0f}% {side} vehicle and are taken as the baseline",
        )
    for unit, value in plates.z_prime[plates.z_prime < LEAST_Z_PRIME].items():
        yield unit, f"Z′ {value:.2f} is under {LEAST_Z_PRIME}"
    for unit, value in plates.vehicle_cv[plates.vehicle_cv > MOST_CV_PERCENT].items():
        yield unit, f"vehicle CV {value:.0f}% is over {MOST_CV_PERCENT:.0f}%"


def _pattern_problems(placed: pd.DataFrame) -> Problems:
    for line in ("row", "column") if len(placed) else ():
        striped = stripes(placed, line)
        for unit, percent in striped.items():
            yield unit, f"striped: alternate {line}s read {percent:.0f}% low"
        for unit, percent in gradients(placed, line).drop(striped.index, errors="ignore").items():
            yield unit, f"gradient: signal changes by {percent:+.0f}% across the {line}s"


def line_name(line: str, index: int) -> str:
    """`row B` or `column 3`."""
    return f"row {ROWS[index]}" if line == "row" else f"column {index + 1}"


def _comparable_wells(wells: pd.DataFrame, plates: pd.DataFrame) -> pd.DataFrame:
    """Wells with signal to lose, numbered by `alike`: vehicle, or one compound at one dose."""
    used = wells[(wells.row >= 0) & (wells.left_out == "") & wells.role.isin(["sample", "vehicle"])]
    names = used.compound.where(used.role == "sample", "")
    alike = used.groupby([used.unit, names, used.log10_conc.fillna(0)]).ngroup()
    shapes = np.array([SHAPES.get(n, (0, 0)) for n in plates.format])[used.unit.to_numpy()]
    on_edge = (used.row % (shapes[:, 0] - 1) == 0) | (used.column % (shapes[:, 1] - 1) == 0)
    used = used[["unit", "row", "column", "response"]].assign(alike=alike, edge=on_edge.astype(int))
    return used[used.groupby("alike").response.transform("median") > -50]


def _position_effects(wells: pd.DataFrame, line: str) -> pd.DataFrame:
    """For each row, column or edge: the median gap between its wells and like wells elsewhere."""
    everywhere, here = wells.groupby("alike").response, wells.groupby(["alike", line]).response
    elsewhere = everywhere.transform("size") - here.transform("size")
    expected = (everywhere.transform("sum") - here.transform("sum")) / elsewhere.where(
        elsewhere > 0
    )
    # Above vehicle, noise grows with the signal.
    gap = (wells.response - expected) / np.maximum(1, 1 + expected / 100)
    gaps = wells.assign(gap=gap).dropna(subset="gap")
    gaps = gaps[gaps.edge == 1] if line == "edge" else gaps
    by_line = gaps.groupby(["unit", line]).gap
    effects = by_line.agg(effect="median", wells="size")
    low, high = (by_line.quantile(q, interpolation="nearest") for q in (0.25, 0.75))
    # One row among many hardly moves the median gap, but the edge is all there is.
    scatter = gaps.gap - (by_line.transform("median") if line == "edge" else 0)
    by_unit = scatter.abs().groupby(gaps.unit)
    # The noise is widened where it is itself estimated from few wells.
    noise = 1.4826 * by_unit.median() * (1 + 8 / by_unit.size())
    error = 1.25 * noise.reindex(effects.index, level="unit") / np.sqrt(effects.wells)
    most = MOST_POSITION_POINTS if line == "edge" else MOST_LINE_POINTS
    is_clear = effects.effect.abs() > np.maximum(most, _POSITION_ERRORS * error)
    # One outlier is not an effect.
    is_clear &= np.maximum(low, -high) > MOST_POSITION_POINTS / 2
    effects = effects.assign(effect=effects.effect.round(6), is_clear=is_clear)
    return effects.loc[effects.wells >= 2, ["effect", "is_clear"]].reset_index()
