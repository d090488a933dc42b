"""What the plates have to say about each curve."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pandas as pd

from hookfit.assay.cells.positions import rows_and_columns
from hookfit.assay.wells.qc import line_name
from hookfit.flags import Flag

DISAGREEMENT_POINTS = 20.0
_DISAGREEMENT_ERRORS = 3.5
_USUAL_NOISE_POINTS = 7.0
_MOST_PLATES_NAMED = 3


def curve_flags(samples: pd.DataFrame, qc: pd.DataFrame) -> dict[int, list[Flag]]:
    """Flags by `curve`, for used sample wells whose `unit` is their row in `qc`."""
    flags: dict[int, list[Flag]] = defaultdict(list)
    names = [f"plate {name}" if name else "the plate" for name in qc.plate]
    failing = samples[(qc.status == "fail").to_numpy()[samples.unit]]
    for curve, units in _units_by_curve(failing).items():
        flags[curve] += [
            Flag("plate_failed", plate=names[unit], problems=qc.problems.iloc[unit])
            for unit in units[:_MOST_PLATES_NAMED]
        ]
        if len(units) > _MOST_PLATES_NAMED:
            flags[curve].append(Flag("more_plates_failed", plates=len(units) - _MOST_PLATES_NAMED))

    offsets = qc.reindex(columns=["inert_offset"]).inert_offset.where(qc.status != "fail")
    for curve, units in _units_by_curve(samples[offsets.notna().to_numpy()[samples.unit]]).items():
        flags[curve] += [
            Flag("inert_offset", plate=names[unit], percent=float(offsets.iloc[unit]))
            for unit in units[:_MOST_PLATES_NAMED]
        ]

    uneven = samples[((qc.uneven != "") & (qc.status != "fail")).to_numpy()[samples.unit]]
    lines = [set(text.split(", ")) for text in qc.uneven]
    found = {
        (curve, Flag("uneven_line", line=line, plate=names[unit]))
        for curve, unit, row, column in zip(
            uneven.curve, uneven.unit, *rows_and_columns(uneven.well), strict=True
        )
        if row >= 0
        for line in {line_name("row", row), line_name("column", column)} & lines[unit]
    }
    for curve, same in groupby(sorted(found), key=lambda pair: pair[0]):
        flags[curve] += [flag for _, flag in same][:_MOST_PLATES_NAMED]

    gaps = _disagreements(samples, qc)
    for curve, units in _units_by_curve(samples[samples.curve.isin(gaps.index)]).items():
        plates = qc.plate.iloc[units].tolist()
        named = (
            ", ".join(plates) if len(plates) <= _MOST_PLATES_NAMED else f"({len(plates)} in all)"
        )
        flags[curve].append(Flag("plates_disagree", plates=named, points=float(gaps[curve])))
    return flags


def _units_by_curve(samples: pd.DataFrame) -> dict[int, list[int]]:
    units = defaultdict(list)
    for curve, unit in sorted(set(zip(samples.curve, samples.unit, strict=True))):
        units[curve].append(unit)
    return units


def _disagreements(samples: pd.DataFrame, qc: pd.DataFrame) -> pd.Series:
    """The widest gap between plates, for curves where two adjacent doses are beyond the noise."""
    shared = samples[samples.groupby("curve").unit.transform("nunique") > 1]
    levels = shared.groupby(["curve", "log10_conc", "unit"]).response.agg(["median", "size"])
    noise = qc.vehicle_cv.fillna(_USUAL_NOISE_POINTS).to_numpy()
    levels["variance"] = noise[levels.index.get_level_values("unit")] ** 2 / levels["size"]
    doses = levels.groupby(["curve", "log10_conc"]).agg(
        low=("median", "min"), high=("median", "max"), variance=("variance", "mean")
    )
    gap = doses.high - doses.low
    allowed = np.maximum(DISAGREEMENT_POINTS, _DISAGREEMENT_ERRORS * np.sqrt(2 * doses.variance))
    # Above vehicle, noise grows with the signal.
    is_wide = gap > allowed * np.maximum(1, 1 + (doses.high + doses.low) / 200)
    # Two outliers are unlikely to be neighbours.
    is_wide &= is_wide.groupby("curve").shift(fill_value=False)
    return gap.groupby("curve").max()[is_wide.groupby("curve").any()]
