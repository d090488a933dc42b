"""Readings that are only bounds: `<20`, `>1e6`, and `OVER`, which gives no number."""

import numpy as np
import pandas as pd

from hookfit.assay.wells.grouping import name_plates
from hookfit.errors import InputError

NO_LIMIT = "out of range, with no reading to show the limit"


def number_bounds(wells: pd.DataFrame) -> pd.DataFrame:
    """`OVER` is above its plate's highest reading, and `UNDER` below the lowest."""
    lacks_number = (wells.bound != 0) & wells.signal.isna() & (wells.left_out == "")
    if not lacks_number.any():
        return wells
    plate = wells.signal.where(wells.left_out == "").groupby([wells.run, wells.plate, wells.read])
    limit = np.where(wells.bound > 0, plate.transform("max"), plate.transform("min"))
    signal = wells.signal.mask(lacks_number, limit)
    left_out = wells.left_out.mask(lacks_number & signal.isna(), NO_LIMIT)
    return wells.assign(signal=signal, left_out=left_out)


def check_bounded_controls(wells: pd.DataFrame, by: list[str], notes: list[str]) -> None:
    """A median is unmoved by bounds on under half of the wells. With more, it is itself a bound."""
    used = wells[wells.left_out == ""]
    used = used[used.unit.isin(used.unit[used.role == "sample"]) & (used.role != "sample")]
    is_bound = (used.bound != 0).groupby([used.unit, used.role]).transform("mean") >= 0.5
    if len(vehicle := used[is_bound & (used.role == "vehicle") & (used.bound != 0)]):
        side, cure = ("over", "lower") if vehicle.bound.iloc[0] > 0 else ("under", "higher")
        raise InputError(
            f"{vehicle.source.iloc[0]}: half or more of the vehicle wells of "
            f"{name_plates(vehicle, by)} are {side} the reader's range, so nothing shows what 100% "
            f"is. Read the plate again at a {cure} gain or, if it is one of several, list it in "
            "--exclude."
        )
    for role, name in (("max", "maximal-effect controls"), ("blank", "blanks")):
        if len(controls := used[is_bound & (used.role == role)]):
            notes.append(
                f"The {name} of {name_plates(controls, by)} are out of the reader's range, and "
                "were taken to be at its limit."
            )
