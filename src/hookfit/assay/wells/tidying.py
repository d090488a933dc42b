"""From the wells as their files describe them to an `Assay`."""

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import quoted
from hookfit.assay.wells import bounds, checks, grouping, qc
from hookfit.assay.wells.assay import Assay
from hookfit.assay.wells.normalise import level_series, normalise, summarise_plates
from hookfit.assay.wells.scales import choose_scale
from hookfit.assay.wells.series import name_series
from hookfit.errors import InputError

_COLUMNS = (
    "run",
    "plate",
    "well",
    "role",
    "log10_conc",
    "signal",
    "response",
    "left_out",
    "source",
    "bound",
    "dilution_series",
)


def tidy(wells: pd.DataFrame, inputs: Inputs) -> Assay:
    """Group, check and normalise wells that have one reading each."""
    options = inputs.options
    # The table has its own plate and run columns, so groups by those are headed Plate and Run.
    shown = [name.title() if name in ("plate", "run") else name for name in options.by]
    if taken := [name for name in shown if name in ("compound", *_COLUMNS, *qc.COLUMNS)]:
        raise InputError(f"--by {taken[0]}: hookfit uses that name itself. Rename the column.")
    has_number = wells.signal.notna()
    wells = bounds.number_bounds(wells)
    by = grouping.find_by_columns(wells, inputs)
    grouping.unify_spellings(wells, [*by, "run", "plate"], inputs)
    grouping.settle_doses(wells, by, inputs)
    if not (wells.role == "sample").any():
        raise InputError(
            f"{wells.source.iloc[0]}: no well has both a compound and a dose above 0. Check the "
            "concentration and role columns."
        )
    checks.leave_out_repeated_rows(wells, by)
    checks.check_curves(wells, by, inputs)
    scale = choose_scale(wells, by, options)
    if scale == "degradation":
        # OVER may mean too much signal or too much loss, which are opposites on this scale.
        wells.loc[~has_number & (wells.left_out == ""), "left_out"] = bounds.NO_LIMIT
        wells["bound"] = -wells.bound
    checks.check_wells_are_distinct(wells, by, scale == "signal")
    wells = grouping.share_controls(wells, by, scale == "signal")

    wells["unit"] = grouping.group_ids(wells, [*by, "run", "plate"])
    wells["dilution_series"] = name_series(wells, by)
    if scale == "signal":
        bounds.check_bounded_controls(wells, by, inputs.notes)
    level = wells.assign(signal=level_series(wells, inputs.notes)) if scale == "signal" else wells
    plates = summarise_plates(level, by)
    wells["response"], sentence = normalise(level, plates, by, scale, options)
    judged = qc.judge_plates(wells, plates, by, options.direction, scale == "signal")

    reasons = wells.left_out[wells.left_out != ""].value_counts()
    inputs.notes += [f"Wells left out, {quoted(why)}: {n:,}." for why, n in reasons[:10].items()]
    names = dict(zip(by, shown, strict=True))
    return Assay(
        wells[["compound", *by, *_COLUMNS]].rename(columns=names).infer_objects(),
        tuple(shown),
        options.direction,
        sentence,
        tuple(dict.fromkeys(inputs.notes)),
        inputs.hashes,
        judged.rename(columns=names).infer_objects(),
    )
