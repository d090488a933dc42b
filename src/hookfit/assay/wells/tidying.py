"""From the wells as their files describe them to an `Assay`."""

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import quoted, some
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.traces import reduction
from hookfit.assay.wells import bounds, checks, columns, grouping, qc
from hookfit.assay.wells.assay import Assay
from hookfit.assay.wells.baselines import level_series
from hookfit.assay.wells.compounds import describe_compounds, name_batches
from hookfit.assay.wells.levels import against_inert_doses, inert_levels
from hookfit.assay.wells.normalise import normalise, summarise_plates
from hookfit.assay.wells.rescaling import fractions_to_percent
from hookfit.assay.wells.scales import choose_scale
from hookfit.assay.wells.series import name_series
from hookfit.assay.wells.viability import correct_for_cells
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
    "baseline",
)


def tidy(wells: pd.DataFrame, reads: pd.DataFrame | None, inputs: Inputs) -> Assay:
    """Group, check and normalise wells, which have one reading each or a time course of `reads`."""
    options = inputs.options
    # The table has its own plate and run columns, so groups by those are headed Plate and Run.
    shown = [name.title() if name in ("plate", "run") else name for name in options.by]
    kept = [*_COLUMNS, *(reduction.COLUMNS if reads is not None else ())]
    kept += ["viability"] if options.viability else []
    reserved = ("compound", *kept, *qc.COLUMNS, *(["time_h"] if reads is not None else []))
    if taken := [name for name in shown if name in reserved]:
        raise InputError(f"--by {taken[0]}: hookfit uses that name itself. Rename the column.")
    wells, by = _group(wells, inputs)
    is_divisible = reads is not None and reduction.is_divisible(wells, reads)
    wells, scale = (wells, "signal") if is_divisible else _settle_scale(wells, by, inputs)
    is_raw = scale == "signal"
    checks.check_wells_are_distinct(wells, by, is_raw)
    wells = grouping.share_controls(wells, by, is_raw)
    wells["unit"] = grouping.group_ids(wells, [*by, "run", "plate"])
    traces = pd.DataFrame()
    if reads is not None:
        wells, traces = reduction.reduce_traces(wells, reads, by, scale, inputs)
        scale, is_raw = "remaining", False
    as_read = wells.signal
    wells = correct_for_cells(wells, by, scale, inputs)

    if is_raw:
        bounds.check_bounded_controls(wells, by, inputs.notes)
        wells = level_series(wells, by, options.direction, inputs.notes)
    else:
        wells = wells.assign(baseline="", gain=1.0)
    level = wells.assign(signal=wells.signal / wells.gain)
    plates = summarise_plates(level, by)
    wells["response"], sentence = normalise(level, plates, by, scale, options)
    columns.check_behaviour(wells, by, inputs)
    plates["inert"] = inert_levels(wells)
    wells["response"] = against_inert_doses(wells, plates.inert)
    wells["dilution_series"] = name_series(wells, by)
    judged = qc.judge_plates(wells, plates, by, options.direction, scale)

    compounds = describe_compounds(wells, by, inputs)
    used = {*by, *compounds}
    if unused := [n.removeprefix(EXTRA) for n in wells if n.startswith(EXTRA) and n not in used]:
        inputs.notes.append(f"Columns not used: {some(unused, 20)}.")
    reasons = wells.left_out[wells.left_out != ""].value_counts()
    inputs.notes += [f"Wells left out, {quoted(why)}: {n:,}." for why, n in reasons[:10].items()]
    names = dict(zip(by, shown, strict=True))
    return Assay(
        wells[["compound", *by, *kept]]
        .assign(signal=as_read)
        .rename(columns=names)
        .infer_objects(),
        tuple(shown),
        options.direction,
        reduction.describe(traces, options.direction) if len(traces) else sentence,
        tuple(dict.fromkeys(inputs.notes)),
        inputs.hashes,
        judged.rename(columns=names).infer_objects(),
        traces=traces,
        compounds=compounds.infer_objects(),
    )


def _group(wells: pd.DataFrame, inputs: Inputs) -> tuple[pd.DataFrame, list[str]]:
    """The wells under one spelling of each label and dose, and the `--by` columns."""
    by = grouping.find_by_columns(wells, inputs)
    wells = columns.adopt_plate_column(wells, by, inputs)
    grouping.unify_spellings(wells, [*by, "run", "plate"], inputs)
    grouping.settle_doses(wells, by, inputs)
    wells = name_batches(wells, by, inputs)
    if not (wells.role == "sample").any():
        raise InputError(
            f"{wells.source.iloc[0]}: no well has both a compound and a dose above 0. Check the "
            "concentration and role columns."
        )
    checks.leave_out_repeated_rows(wells, by)
    columns.check_names(wells, by, inputs)
    checks.check_curves(wells, by, inputs)
    return wells, by


def _settle_scale(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> tuple[pd.DataFrame, str]:
    """The scale, and the wells with a number for each bound and its side in terms of response."""
    has_number = wells.signal.notna()
    wells = fractions_to_percent(bounds.number_bounds(wells), by, inputs)
    scale = choose_scale(wells, by, inputs.options)
    if scale == "degradation":
        # OVER may mean too much signal or too much loss, which are opposites on this scale.
        left_out = wells.left_out.mask(~has_number & (wells.left_out == ""), bounds.NO_LIMIT)
        wells = wells.assign(bound=-wells.bound, left_out=left_out)
    return wells, scale
