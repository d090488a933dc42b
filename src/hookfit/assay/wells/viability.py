"""Signal for each living cell, from a viability read of the same wells."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import quoted
from hookfit.assay.second_reads import BACKGROUND, LIKE_VEHICLE
from hookfit.assay.wells.grouping import name_plates
from hookfit.assay.wells.scales import reading_of_no_signal
from hookfit.errors import InputError

LEAST_VIABILITY = 0.25
"""Below this share of the cells, background and noise swamp the signal for each cell."""
TOO_FEW_CELLS = "too few cells to tell"
_OFF_PLATE = 0.2


def correct_for_cells(
    wells: pd.DataFrame, by: list[str], scale: str, inputs: Inputs
) -> pd.DataFrame:
    """The wells with `viability` (percent of vehicle), and `signal` as if none had lost cells."""
    options = inputs.options
    if not options.viability:
        return wells
    cells = _share_of_cells(wells, by, options.viability)
    is_open = (wells.left_out == "") & (wells.role != "blank")
    reasons = np.select(
        [cells.isna(), cells < LEAST_VIABILITY], ["no viability reading", TOO_FEW_CELLS], ""
    )
    wells = wells.assign(
        viability=(100 * cells).round(9), left_out=wells.left_out.mask(is_open, reasons)
    )
    # A ratio to a donor or a loading control already is the signal for each cell.
    if options.divide_by:
        return wells
    inputs.notes.append(
        f"Each signal was divided by its share of living cells ({quoted(options.viability)})."
    )
    is_blank = (wells.role == "blank") & (wells.left_out == "") & (scale == "signal")
    floor = _median(wells.signal, is_blank, wells.unit).fillna(reading_of_no_signal(scale))
    is_corrected = is_open & (wells.left_out == "")
    return wells.assign(
        signal=wells.signal.mask(is_corrected, floor + (wells.signal - floor) / cells)
    )


def _share_of_cells(wells: pd.DataFrame, by: list[str], name: str) -> pd.Series:
    """Each well's viability reading over that of its vehicle, or else of the lowest doses."""
    is_read = (wells.viability_left_out == "") & wells.left_out.isin(["", BACKGROUND])
    reading, unit = wells.viability_signal.where(is_read), wells.unit
    is_vehicle, series = wells.role == "vehicle", [unit, wells.compound]
    is_lowest = wells.log10_conc == wells.log10_conc.groupby(series).transform("min")
    has_vehicle = (is_vehicle & is_read).groupby(unit).transform("any")
    is_reference = is_vehicle.where(has_vehicle, is_lowest)
    full = _median(reading, is_reference, unit)
    scatter = 1.4826 * _median((reading - full).abs(), is_reference, unit)
    is_empty = (wells.role == "blank") & (reading < LIKE_VEHICLE * full)
    background = _median(reading, is_empty, unit).fillna(0)

    is_needed = (wells.role == "sample") & is_read
    if not (is_sound := full - background > 2 * scatter)[is_needed].all():
        wrong = wells[is_needed & ~is_sound]
        raise InputError(
            f"{wrong.source.iloc[0]}: --viability {quoted(name)} reads "
            f"{full[wrong.index[0]]:.3g} ± {scatter[wrong.index[0]]:.2g} in the untreated wells of "
            f"{name_plates(wrong, by)}, so it does not count living cells. Name a read that falls "
            "to zero as cells die, or list the plate in --exclude."
        )
    # As for the signal, a compound whose own dose-0 wells are off the plate's is judged by them.
    own = reading.where(is_vehicle).groupby(series)
    is_off = (own.transform("min") > full * (1 + _OFF_PLATE)) | (
        own.transform("max") < full * (1 - _OFF_PLATE)
    )
    full = full.mask(is_off, own.transform("median"))
    return (reading - background) / (full - background)


def _median(values: pd.Series, chosen: pd.Series, unit: pd.Series) -> pd.Series:
    return values.where(chosen).groupby(unit).transform("median")
