"""What counts as 100% for each series of raw signal, where its plate's vehicle will not do."""

import numpy as np
import pandas as pd
lazy from scipy import special

from hookfit.assay.cells.text import some
from hookfit.assay.wells.grouping import name_plates
from hookfit.curves import Direction
from hookfit.errors import InputError

OWN_VEHICLE, LOW_DOSES = "own vehicle", "low doses"
NO_BASELINE = "no vehicle wells, and its lowest doses cannot stand in for them"

_SERIES = ["unit", "compound"]
_OFF_PLATE = 0.2
_LOW_DOSES = 3
_FLAT = 0.07
"""The share of the signal by which the lowest doses may differ, beyond their noise."""
_MOVED = 0.7
_USUAL_NOISE = 0.05
_FAR = 2.0
"""A ratio between two baselines that no pipette or plate position explains."""


def level_series(
    wells: pd.DataFrame, by: list[str], direction: Direction, notes: list[str]
) -> pd.DataFrame:
    """The wells, with `baseline` saying what each series rests on, and two columns to apply it.

    `gain` is that baseline over the plate's, and `stand_in` the plate's where it has no vehicle.
    """
    used = wells[(wells.left_out == "") & wells.role.isin(["sample", "vehicle"])]
    vehicle, series = (
        used[used.role == "vehicle"],
        _describe_series(used[used.role == "sample"], direction),
    )
    units = series.index.get_level_values("unit")

    def of_unit(values: pd.Series) -> pd.Series:
        return pd.Series(values.reindex(units).array, series.index)

    plate = of_unit(vehicle.groupby("unit").signal.median())
    own = (
        vehicle.groupby(_SERIES).signal.agg(["min", "median", "max", "size"]).reindex(series.index)
    )
    is_off = _is_off_plate(own, plate, series.lowest)
    has_own = own["min"] > 0
    # Series that differ so much were not read together, and none can lend another its vehicle.
    is_patchwork = is_off.where(has_own).astype(float).groupby("unit").transform("mean") >= 0.25
    differ = is_patchwork | units.isin(_units_whose_vehicles_differ(used))
    uses_own = has_own & (is_off | (differ & (plate > 0)))
    is_shared = ~pd.MultiIndex.from_frame(vehicle[_SERIES]).isin(series.index)
    has_shared = units.isin(vehicle.unit[is_shared])
    side = _side_of_vehicle(series, plate, direction)
    lacks = plate.isna() | ((is_patchwork | (side != "")) & ~has_own & ~has_shared)

    typical = series.start.where(series.is_flat).groupby("unit").transform("median")
    reference = plate.fillna(typical)
    # A curve that lies level, far from the rest, may as well be at its full effect throughout.
    effect = (reference / series.start) ** (1 if direction == "down" else -1)
    uses_low = lacks & series.is_flat & (series.moves | (effect < _FAR))
    _check_vehicle_belongs(series.assign(side=side)[~lacks & ~uses_own], vehicle, by)

    if uses_own.any():
        notes.append(
            f"The dose-0 wells of {some(series.index[uses_own].get_level_values('compound'))} "
            "differ from others on the plate, so each was normalised against its own."
        )
    if uses_low.any():
        notes.append(
            f"{some(series.index[uses_low].get_level_values('compound'))} had no vehicle wells, "
            f"so each was normalised against its {_LOW_DOSES} lowest doses, which are level."
        )
    chosen = pd.DataFrame(
        {
            "baseline": np.select([uses_own, uses_low], [OWN_VEHICLE, LOW_DOSES], ""),
            "gain": np.select([uses_own, uses_low], [own["median"], series.start], np.nan)
            / reference,
            "is_lost": lacks & ~uses_low & reference.notna(),
        },
        series.index,
    )
    chosen = chosen.reindex(pd.MultiIndex.from_frame(wells[_SERIES])).set_index(wells.index)
    chosen = chosen.where(wells.role.isin(["sample", "vehicle"]))
    return wells.assign(
        baseline=chosen.baseline.fillna("").astype(object),
        gain=chosen.gain.fillna(1.0),
        stand_in=wells.unit.map(typical.groupby("unit").first()),
        left_out=wells.left_out.mask(chosen.is_lost.eq(True) & (wells.left_out == ""), NO_BASELINE),
    )


def _describe_series(samples: pd.DataFrame, direction: Direction) -> pd.DataFrame:
    """Each series' signal at its `lowest` dose and at its `start`, over the few lowest.

    It `is_flat` if those are level and not the plateau before a hook, and it `moves` if the top
    doses show an effect.
    """
    doses = samples.groupby([*_SERIES, "log10_conc"]).agg(
        signal=("signal", "median"), sd=("signal", "std"), wells=("signal", "size")
    )
    low = doses[doses.groupby(_SERIES).cumcount() < _LOW_DOSES]
    every, first = doses.groupby(_SERIES).signal, low.groupby(_SERIES).signal
    start = first.median().where(lambda level: level > 0)
    noise = (low.sd / low.signal).groupby("unit").transform("median").fillna(_USUAL_NOISE)
    error = (noise * np.sqrt(2 / low.wells)).groupby(_SERIES).mean().clip(upper=_FLAT)
    is_flat = (first.last() - first.first()).abs() / start < _FLAT + 2 * error
    top = every.tail(_LOW_DOSES).groupby(_SERIES).median().clip(lower=0)
    left = top / start if direction == "down" else start / top
    return pd.DataFrame(
        {
            "lowest": first.first(),
            "start": start,
            "is_flat": is_flat & (every.size() > _LOW_DOSES + 1) & (left < 1 / _MOVED),
            "moves": left < _MOVED - 2 * error,
        }
    )


def _is_off_plate(own: pd.DataFrame, plate: pd.Series, lowest: pd.Series) -> pd.Series:
    """One odd dose-0 well is not enough: a second, or the lowest dose, must agree."""
    is_off = (own["min"] > plate * (1 + _OFF_PLATE)) | (own["max"] < plate * (1 - _OFF_PLATE))
    is_seconded = (own["size"] > 1) | ((lowest / own["median"] - 1).abs() < _OFF_PLATE / 2)
    return is_off & is_seconded & (plate > 0) & (own["min"] > 0)


def _units_whose_vehicles_differ(used: pd.DataFrame) -> pd.Index:
    """An analysis of variance of log signal, between the dose-0 wells of a plate's compounds."""
    used = used[used.signal > 0]
    cells = np.log(used.signal).groupby([used.unit, used.compound, used.log10_conc.fillna(1)])
    cells = cells.agg(["mean", "var", "size"]).query("size > 1")
    is_vehicle = cells.index.get_level_values("log10_conc") == 1
    samples = cells[~is_vehicle].groupby(_SERIES).head(_LOW_DOSES)
    own = cells[is_vehicle].droplevel("log10_conc")
    own = own[own.index.isin(samples.index.droplevel("log10_conc"))]
    plates = own.groupby("unit")
    # The lowest doses add to what is known of the noise, but cannot explain away an odd well.
    noise = np.fmax(plates["var"].mean(), samples["var"].groupby("unit").mean())
    freedom = (pd.concat([own["size"], samples["size"].droplevel("log10_conc")]) - 1).groupby(
        "unit"
    )
    spread = plates["mean"].std()
    ratio = spread**2 * plates["size"].mean() / noise.reindex(spread.index)
    chance = special.fdtrc(plates.size() - 1, freedom.sum().reindex(spread.index), ratio)
    return spread.index[(chance < 1e-3) & (spread > 0.03)]


def _side_of_vehicle(series: pd.DataFrame, plate: pd.Series, direction: Direction) -> pd.Series:
    """Where a level start contradicts the vehicle: `beyond` it, or `short` of it; else empty.

    A start beyond the vehicle is impossible. One that is short of it may be a full effect, so it
    is only odd if the curve then moves again.
    """
    effect = (plate / series.start) ** (1 if direction == "down" else -1)
    is_beyond = series.is_flat & (effect < 1 / _FAR) & (effect > 0)
    is_short = series.is_flat & (effect > _FAR) & series.moves
    return pd.Series(np.select([is_beyond, is_short], ["beyond", "short"], ""), series.index)


def _check_vehicle_belongs(series: pd.DataFrame, vehicle: pd.DataFrame, by: list[str]) -> None:
    """Refuse a vehicle that most curves contradict on every plate.

    On one plate among many, that is a failed plate, which QC reports.
    """
    beyond, short = ((series.side == side).groupby("unit") for side in ("beyond", "short"))
    is_alien = (beyond.mean() > 0.5) | ((short.mean() > 0.5) & (short.size() > 1))
    if len(is_alien) and is_alien.all():
        unit = is_alien.index[0]
        own = vehicle[vehicle.unit == unit]
        raise InputError(
            f"{own.source.iloc[0]}: the vehicle wells of {name_plates(own, by)} read about "
            f"{own.signal.median():.4g}, but the curves start level at about "
            f"{series.start[unit].median():.4g}, so the vehicle seems to be another plate's. Give "
            "each plate its own, or use each curve's lowest doses with --role vehicle=ignore."
        )
