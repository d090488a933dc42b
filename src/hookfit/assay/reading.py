"""The way from files to an `Assay`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import quoted
from hookfit.assay.gathering import gather
from hookfit.assay.options import ReadOptions, Source, listed
from hookfit.assay.wells import checks, grouping, qc
from hookfit.assay.wells.assay import Assay
from hookfit.assay.wells.normalise import level_series, normalise, summarise_plates
from hookfit.assay.wells.scales import choose_scale
from hookfit.curves import Direction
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
)


def read(
    *sources: Source | Sequence[Source],
    unit: str | None = None,
    response: str | None = None,
    direction: Direction = "down",
    controls: Source | None = None,
    layout: Source | Sequence[Source] | None = None,
    plates: Source | None = None,
    exclude: Source | None = None,
    by: str | Sequence[str] | None = None,
    sheet: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | Sequence[str] | None = None,
    roles: Mapping[str, str] | Sequence[str] | None = None,
    doses: str | Iterable[float | str] | None = None,
    ignore_columns: str | Sequence[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    plates_template: str | os.PathLike[str] | None = None,
) -> Assay:
    """Read tables, Prism files or plate-reader exports into one table of normalised wells.

    Args:
        sources: Paths (CSV, TSV, gzipped, Excel, .pzfx) or DataFrames.
        unit: `M`, `mM`, `uM`, `nM`, `pM` or `log10M`, where the file does not state it.
        response: `change` (0 to −100), `degradation` (0 to 100), `remaining` (100 to 0),
            `fraction` (1 to 0) or `signal` (raw). Inferred only where the data leave no doubt.
        direction: `up` for ternary-complex and other rising assays.
        controls: A table of control wells kept apart; vehicle unless it has a role column.
        layout: Plate maps or Echo transfer reports. With it, `sources` are plate-reader files.
        plates: One row a plate: its barcode, and its run, target, cell line and so on.
        exclude: Wells to leave out: plate, wells and reason.
        by: Columns within which curves are fitted and ranked; also `sheet` or `file`.
        sheet: The sheets, Prism tables or grid titles to read.
        columns: The header of each field that is not recognised, as `{"compound": "spid"}`.
        roles: The role that a spelling or a compound's name stands for, as `{"n": "vehicle"}`.
        doses: The doses of a table that lacks them, in the order of its columns or rows.
        ignore_columns: Columns to disregard, even if they look like a cell line or time point.
        decimal: `.` or `,`, where nothing tells what 1,234 means.
        encoding: That of text files, if not UTF-8.
        plates_template: Where to write a `plates` table to fill in, if one turns out to be
            needed; `plates-to-fill.csv` by default. No file is overwritten.

    Raises:
        InputError: If anything is unreadable or in doubt. The message names place and remedy.
    """
    keywords: dict[str, Any] = {
        name: value for name, value in locals().items() if name != "sources"
    }
    options = ReadOptions(**keywords)
    given = [source for group in sources for source in listed(group)]
    apart = listed(options.controls) + listed(options.plates) + listed(options.exclude)
    if not given:
        raise InputError("No input was given. Name at least one file.")
    for source in (*given, *options.layout, *apart):
        if not isinstance(source, str | os.PathLike | pd.DataFrame):
            raise InputError(f"An input is a {type(source).__name__}; give a path or a DataFrame.")
    inputs = Inputs(options, [*given, *options.layout, *apart])
    return _tidy(gather(given, inputs), inputs)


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
