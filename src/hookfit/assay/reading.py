"""The way from files to an `Assay`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay import annotations, grouping, maps, qc
from hookfit.assay.assay import Assay
from hookfit.assay.files import Inputs
from hookfit.assay.grids import find_grids
from hookfit.assay.layouts import read_controls, read_table
from hookfit.assay.limits import check_limit
from hookfit.assay.normalise import normalise, summarise_plates
from hookfit.assay.options import ReadOptions, Source, listed
from hookfit.assay.positions import rows_and_columns
from hookfit.assay.roles import EXTRA
from hookfit.assay.scales import choose_scale
from hookfit.assay.sheets import Sheet
from hookfit.assay.tables import PREAMBLE_ROWS, NoTableError
from hookfit.assay.text import key, quoted, some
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
    return _tidy(_gather(given, inputs), inputs)


def _gather(sources: list[Source], inputs: Inputs) -> pd.DataFrame:
    """Every well as its files describe it."""
    options = inputs.options
    plates = (
        None if options.plates is None else annotations.read_plate_table(options.plates, inputs)
    )
    files, seen = [], {}
    for source in sources:
        sheets = [sheet for sheet in inputs.open(source) if len(sheet.cells)]
        if not sheets:
            raise InputError(f"{list(inputs.hashes)[-1]} is empty. Export it again.")
        if twin := seen.get(inputs.hashes[sheets[0].file]):
            raise InputError(f"{twin} and {sheets[0].file} are the same file. Give it once.")
        seen[inputs.hashes[sheets[0].file]] = sheets[0].file
        files.append(sheets)
    if options.layout:
        parts = [maps.read_mapped(files, [] if plates is None else plates.plate.tolist(), inputs)]
    else:
        parts = _read_tables(files, inputs)
    if options.controls is not None:
        sheets = inputs.open(options.controls, "controls")
        parts += [wells for _, wells in _each_sheet(sheets, inputs, read_controls)]
    check_limit("wells", sum(map(len, parts)), "The input")
    if missing := set(options.columns) - inputs.named_columns_found:
        field = min(missing)
        raise InputError(f"--column {field}={options.columns[field]}: no input has such a column.")

    spelling: dict[str, str] = {}
    for part in parts:
        own = [name for name in part if name.startswith(EXTRA)]
        names = {name: spelling.setdefault(key(name), name) for name in own}
        if len(set(names.values())) == len(own):
            part.rename(columns=names, inplace=True)
    wells = pd.concat(parts, ignore_index=True)
    texts = wells.columns.drop(["log10_conc", "signal"])
    wells = wells.fillna(dict.fromkeys(texts, "")).astype(dict.fromkeys(texts, object))
    wells = (
        wells.assign(described=False)
        if plates is None
        else annotations.describe_plates(wells, plates)
    )
    if options.exclude is not None:
        wells = annotations.exclude_wells(wells, options.exclude, inputs)
    maps.check_all_read(wells)
    return wells


def _each_sheet(
    sheets: list[Sheet], inputs: Inputs, reader: Any
) -> list[tuple[Sheet, pd.DataFrame]]:
    """The wells on each sheet of one file that has any. It is an error if none has."""
    found, problems = [], []
    is_narrowed = any(map(inputs.is_chosen, sheets))
    for sheet in sheets:
        try:
            if is_narrowed and not inputs.is_chosen(sheet):
                raise NoTableError(f"{sheet.label}: --sheet does not name it")
            if sheet.kind == "hidden" and not is_narrowed:
                raise NoTableError(f"{sheet.label}: it is hidden, and --sheet does not name it")
            if not len(sheet.cells):
                raise NoTableError(f"{sheet.label}: it is empty")
            found.append((sheet, reader(sheet, inputs)))
            inputs.notes.append(f"Read {len(found[-1][1]):,} wells from {sheet.label}.")
        except NoTableError as problem:
            problems.append(f"{problem}.")
    if not found:
        raise InputError(" ".join(problems[:5]) or "An input holds no table.")
    inputs.notes += [f"Skipped {problem}" for problem in problems]
    return found


def _read_tables(files: list[list[Sheet]], inputs: Inputs) -> list[pd.DataFrame]:
    options = inputs.options
    names = [sheet.name for sheets in files for sheet in sheets if sheet.name]
    if options.sheet and not any(inputs.is_chosen(sheet) for sheets in files for sheet in sheets):
        raise InputError(
            f"--sheet {some(options.sheet)}: the sheets are {some(names, 12) or 'none'}."
        )
    tables = []
    for sheets in files:
        found = _each_sheet(sheets, inputs, _read_unmapped)
        for sheet, wells in found:
            own = sheet.name if len(found) > 1 else sheet.stem
            name = f"{sheet.stem} {own}" if len(found) > 1 and len(files) > 1 else own
            tables.append((sheet, wells.replace({"compound": {_UNNAMED: own}}), name))
        check_limit("wells", sum(len(wells) for _, wells, _ in tables), "The input")
    by = {key(name) for name in options.by}
    for sheet, wells, name in tables:
        wells["origin"] = name
        # Tables from different places were not measured against the same controls.
        if (len(tables) > 1 or options.plates is not None) and not wells.plate.any():
            wells["plate"] = name
        for label, value in (("sheet", sheet.name), ("table", sheet.name), ("file", sheet.stem)):
            if label in by and label not in map(key, wells):
                wells[EXTRA + label] = value
    return [wells for _, wells, _ in tables]


_UNNAMED = "\tunnamed"  # no cell can hold a tab


def _read_unmapped(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    if len(sheet.cells) < 10 * PREAMBLE_ROWS and not inputs.options.doses:
        for grid in find_grids(sheet):
            rows, columns = (np.unique(axis) for axis in rows_and_columns(grid.wells))
            if len(rows) > 1 and len(columns) > 4 and np.ptp(columns) + 1 == len(columns):
                raise NoTableError(
                    f"{sheet.place(grid.top)}: a plate-reader grid does not say what is in its "
                    "wells. Give a plate map or Echo transfer report with --layout"
                )
    return read_table(sheet, inputs, _UNNAMED)


def _tidy(wells: pd.DataFrame, inputs: Inputs) -> Assay:
    options = inputs.options
    if taken := [name for name in options.by if name in ("compound", *_COLUMNS, *qc.COLUMNS)]:
        raise InputError(
            f"--by {taken[0]}: hookfit uses that name itself. Runs are always fitted apart; to "
            "split by anything else, give it a column with another name."
        )
    by = grouping.find_by_columns(wells, inputs)
    grouping.unify_spellings(wells, [*by, "run", "plate"], inputs)
    grouping.settle_doses(wells, by, inputs)
    if not (wells.role == "sample").any():
        raise InputError(
            f"{wells.source.iloc[0]}: no well has both a compound and a dose above 0. Check the "
            "concentration and role columns."
        )
    grouping.check_curves(wells, by, inputs)
    scale = choose_scale(wells, by, options)
    grouping.check_wells_are_distinct(wells, by, scale == "signal")
    wells = grouping.share_controls(wells, by, scale == "signal")

    wells["unit"] = grouping.group_ids(wells, [*by, "run", "plate"])
    plates = summarise_plates(wells, by)
    wells["response"], sentence = normalise(wells, plates, by, scale, options)
    judged = qc.judge_plates(wells, plates, by, options.direction, scale == "signal")

    reasons = wells.left_out[wells.left_out != ""].value_counts()
    inputs.notes += [f"Wells left out, {quoted(why)}: {n:,}." for why, n in reasons[:10].items()]
    names = dict(zip(by, options.by, strict=True))
    return Assay(
        wells[["compound", *by, *_COLUMNS]].rename(columns=names).infer_objects(),
        tuple(options.by),
        options.direction,
        sentence,
        tuple(dict.fromkeys(inputs.notes)),
        inputs.hashes,
        judged.rename(columns=names).infer_objects(),
    )
