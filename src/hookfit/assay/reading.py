"""The way from files to an `Assay`."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import quoted
from hookfit.assay.gathering import gather
from hookfit.assay.options import ReadOptions, Source, listed
from hookfit.assay.plates.maps import check_mapped_wells
from hookfit.assay.reads import check_one_time, choose_read
from hookfit.assay.wells import checks, grouping, qc
from hookfit.assay.wells.assay import Assay
from hookfit.assay.wells.normalise import level_series, normalise, summarise_plates
from hookfit.assay.wells.scales import choose_scale
from hookfit.errors import InputError
from hookfit.settings import options_of, takes_options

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
)


@takes_options(options_of(ReadOptions))
def read(*sources: Source | Sequence[Source], **keywords: Any) -> Assay:
    """Read tables, Prism files or plate-reader exports into one table of normalised wells.

    Anything unreadable or in doubt raises `InputError`, whose message names place and remedy.
    Repeatable options take one value or a list; `columns` and `roles` also take a dictionary.

    Args:
        sources: Paths (CSV, TSV, gzipped, Excel, Prism) or DataFrames.
    """
    options = ReadOptions(**keywords)
    given = [source for group in sources for source in listed(group)]
    apart = listed(options.controls) + listed(options.plates) + listed(options.exclude)
    if not given:
        raise InputError("No input was given. Name at least one file.")
    for source in (*given, *options.layout, *apart):
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"An input is a {type(source).__name__}; give a path or a DataFrame.")
    inputs = Inputs(options, [*given, *options.layout, *apart])
    wells = choose_read(gather(given, inputs), inputs)
    check_mapped_wells(wells)
    check_one_time(wells)
    return _tidy(wells, inputs)


def _tidy(wells: pd.DataFrame, inputs: Inputs) -> Assay:
    options = inputs.options
    # The table has its own plate and run columns, so groups by those are headed Plate and Run.
    shown = [name.title() if name in ("plate", "run") else name for name in options.by]
    if taken := [name for name in shown if name in ("compound", *_COLUMNS, *qc.COLUMNS)]:
        raise InputError(f"--by {taken[0]}: hookfit uses that name itself. Rename the column.")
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
    checks.check_wells_are_distinct(wells, by, scale == "signal")
    wells = grouping.share_controls(wells, by, scale == "signal")

    wells["unit"] = grouping.group_ids(wells, [*by, "run", "plate"])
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
