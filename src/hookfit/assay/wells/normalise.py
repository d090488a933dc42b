"""Percent change from vehicle, plate by plate, from the medians of the controls.

With maximal-effect controls:  100 · (x − vehicle) / (vehicle − max)
Otherwise, and when rising:    100 · (x − vehicle) / (vehicle − blank), where blank may be 0
"""

import numpy as np
import pandas as pd

from hookfit.assay.cells.text import quoted
from hookfit.assay.options import SCALES, ReadOptions
from hookfit.assay.wells.grouping import name_plates
from hookfit.assay.wells.scales import to_change
from hookfit.curves import Array
from hookfit.errors import InputError

CONTROLS = ("vehicle", "max", "blank")
_AGAINST_MAX = "against vehicle and maximal-effect controls"
_LESS_BLANKS = "against vehicle, less blanks"
_VEHICLE_ALONE = "against vehicle alone"


def summarise_plates(wells: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Counts, and the controls' medians and robust SDs, for each `unit`: a group's plate."""
    plates = wells.groupby("unit")[[*by, "run", "plate", "source"]].first()
    used = wells[wells.left_out == ""]
    for role in ("sample", *CONTROLS):
        same = used[used.role == role]
        signal = same.signal.groupby(same.unit)
        plates[f"n_{role}"] = signal.size().reindex(plates.index, fill_value=0)
        if role in CONTROLS:
            plates[f"{role}_median"] = signal.median()
            deviation = (same.signal - signal.transform("median")).abs()
            plates[f"{role}_sd"] = 1.4826 * deviation.groupby(same.unit).median()
    plates["n_left_out"] = (
        ((wells.left_out != "") & (wells.role != "ignore")).groupby(wells.unit).sum()
    )
    return plates


def normalise(
    wells: pd.DataFrame, plates: pd.DataFrame, by: list[str], scale: str, options: ReadOptions
) -> tuple[Array, str]:
    """Each well's response and a sentence on how. Adds `normalisation` and `fault` to `plates`."""
    how = "as stated" if options.response in SCALES else "inferred from the data"
    sentence = f"Readings are {SCALES[scale]}, {how}"
    if options.divide_by:
        sentence = f"Readings are raw signal divided by {quoted(options.divide_by)}"
    plates["normalisation"], plates["fault"] = "as given", ""
    signal, unit = wells.signal.to_numpy(), wells.unit.to_numpy()
    if scale != "signal":
        return to_change(signal, scale).round(9), f"{sentence}; they were not normalised again."

    vehicle = plates.vehicle_median.fillna(wells.groupby("unit").stand_in.first())
    is_needed = plates.n_sample > 0

    def refuse(wrong: pd.Series, problem: str) -> None:
        if len(bad := plates[wrong & is_needed]):
            raise InputError(f"{bad.source.iloc[0]}: {name_plates(bad, by)} {problem}")

    refuse(
        vehicle.isna(),
        "has raw signal but no vehicle wells to normalise it by, and no curve starts level. Add "
        "them (dose 0, the role vehicle, --controls or --role NAME=vehicle) or exclude the plate. "
        "If the readings are already normalised, state their scale with --response.",
    )
    sign = 1 if options.direction == "down" else -1
    max_is_wrong = sign * (vehicle - plates.max_median) <= 0
    blank_is_wrong = vehicle <= plates.blank_median
    for wrong, role, problem in (
        (max_is_wrong, "max", "maximal-effect controls do not move from vehicle as expected"),
        (blank_is_wrong, "blank", "blanks read as high as vehicle"),
    ):
        plates.loc[wrong, "fault"] = f"its {problem}"
        # On one plate of many this is a failed plate; on all, a mistake in the description.
        if wrong[is_needed & (plates[f"n_{role}"] > 0)].all():
            remedy = f"Check the roles and --direction, or drop them with --role {role}=ignore."
            refuse(wrong, f"cannot be normalised: its {problem}. {remedy}")

    # Dmax means something else against each floor, so the plates of a group all use the same.
    has_max = (plates.n_max > 0) | ~is_needed
    all_have_max = has_max.groupby([plates[name] for name in by] or has_max * 0).transform("all")
    uses_max = all_have_max & (plates.n_max > 0) & ~max_is_wrong & (sign == 1)
    uses_blank = ~uses_max & (plates.n_blank > 0) & ~blank_is_wrong
    floor = np.select([uses_max, uses_blank], [plates.max_median, plates.blank_median], 0.0)
    refuse(
        vehicle <= floor,
        "has a vehicle signal of zero or less, so it is not raw signal. Check --response.",
    )
    methods = np.select([uses_max, uses_blank], [_AGAINST_MAX, _LESS_BLANKS], _VEHICLE_ALONE)
    methods = pd.Series(methods, plates.index)
    methods = methods.mask(plates.n_vehicle == 0, methods.str.replace("vehicle", "low doses"))
    plates["normalisation"] = methods.where(vehicle > floor, "none")
    window = (vehicle - floor).where(vehicle > floor).to_numpy()
    with np.errstate(over="ignore"):
        response = (100 * (signal - vehicle.to_numpy()[unit]) / window[unit]).round(9)

    counts = plates.normalisation[is_needed].value_counts().sort_index()
    said = [
        m + (f" ({n} of {counts.sum()} plates)" if len(counts) > 1 else "")
        for m, n in counts.items()
    ]
    sentence += f"; each plate was normalised by medians {' or '.join(said) or _VEHICLE_ALONE}."
    if sign == -1:
        sentence += " Responses are percent above vehicle."
    elif ((plates.n_max > 0) & ~all_have_max).any():
        sentence += " Maximal-effect controls were not used, because some plates have none."
    return response, sentence
