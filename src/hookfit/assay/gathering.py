"""Collect the wells of every input, as their files describe them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.positions import rows_and_columns
from hookfit.assay.cells.readings import check_hidden_wells
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import key, some
from hookfit.assay.options import Source
from hookfit.assay.plates import maps
from hookfit.assay.plates.annotations import describe_plates, read_plate_table
from hookfit.assay.plates.exclusions import exclude_wells
from hookfit.assay.plates.grids import find_grids
from hookfit.assay.reads import name_reads, read_columns
from hookfit.assay.tables.digits import check_digits
from hookfit.assay.tables.finding import PREAMBLE_ROWS, NoTableError
from hookfit.assay.tables.layouts import read_controls
from hookfit.assay.tables.roles import EXTRA, UNNAMED
from hookfit.assay.tables.sheets import read_sheet
from hookfit.errors import InputError

_NOT_NAMED = ": --sheet does not name it"


def gather(sources: list[Source], inputs: Inputs) -> pd.DataFrame:
    """Every well as its files describe it, with a row for each `read` and `time_h`."""
    options = inputs.options
    plates = None if options.plates is None else read_plate_table(options.plates, inputs)
    files = []
    seen: dict[str, str] = {}
    for source in sources:
        # Excel keeps such a file beside each open workbook, and *.xlsx matches it.
        if not isinstance(source, pd.DataFrame) and Path(source).name.startswith("~$"):
            inputs.notes.append(f"Skipped {Path(source).name}: it is Excel's lock file.")
            continue
        sheets = [sheet for sheet in inputs.open(source) if len(sheet.cells)]
        if not sheets:
            raise InputError(f"{list(inputs.hashes)[-1]} is empty. Export it again.")
        if twin := seen.get(inputs.hashes[sheets[0].file]):
            raise InputError(f"{twin} and {sheets[0].file} are the same file. Give it once.")
        seen[inputs.hashes[sheets[0].file]] = sheets[0].file
        files.append(sheets)
    if not files:
        raise InputError("Only Excel's lock files were given. Name the workbooks themselves.")
    if options.layout and options.doses:
        raise InputError("With --layout the doses come from the plate map. Drop --doses.")
    if options.layout:
        parts = [maps.read_mapped(files, plates, inputs)]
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
    for index, part in enumerate(parts):
        own = [name for name in part if name.startswith(EXTRA)]
        names = {name: spelling.setdefault(key(name), name) for name in own}
        if len(set(names.values())) == len(own):
            parts[index] = part.rename(columns=names)
    wells = pd.concat(parts, ignore_index=True)
    wells["bound"] = wells.reindex(columns=["bound"]).bound.fillna(0).astype(np.int8)
    wells = wells.reindex(columns=list(dict.fromkeys([*wells, "read", "time_h"])))
    wells["read"] = wells.read.astype(object)
    texts = wells.columns.drop(["log10_conc", "signal", "bound", "time_h"])
    wells = wells.fillna(dict.fromkeys(texts, "")).astype(dict.fromkeys(texts, object))
    wells = wells.assign(described=False) if plates is None else describe_plates(wells, plates)
    if options.exclude is not None:
        wells = exclude_wells(wells, options.exclude, inputs)
    check_hidden_wells(wells, options)
    check_digits(wells)
    return name_reads(wells.drop(columns="typed_dose"), inputs)


def _each_sheet(
    sheets: list[Sheet], inputs: Inputs, reader: Callable[[Sheet, Inputs], pd.DataFrame]
) -> list[tuple[Sheet, pd.DataFrame]]:
    """The wells on each sheet of one file that has any. It is an error if none has."""
    found, problems = [], []
    is_narrowed = any(map(inputs.is_chosen, sheets))
    for sheet in sheets:
        try:
            if is_narrowed and not inputs.is_chosen(sheet):
                raise NoTableError(f"{sheet.label}{_NOT_NAMED}")
            if sheet.kind == "hidden" and not is_narrowed:
                raise NoTableError(f"{sheet.label}: it is hidden, and --sheet does not name it")
            if not len(sheet.cells):
                raise NoTableError(f"{sheet.label}: it is empty")
            found.append((sheet, reader(sheet, inputs)))
            inputs.notes.append(f"Read {len(found[-1][1]):,} wells from {sheet.label}.")
        except NoTableError as problem:
            problems.append(f"{problem}.")
    if not found:
        causes = [problem for problem in problems if not problem.endswith(f"{_NOT_NAMED}.")]
        raise InputError(" ".join(causes[:5]) or "An input holds no table.")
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
            tables.append((sheet, wells.replace({"compound": {UNNAMED: own}}), name))
        check_limit("wells", sum(len(wells) for _, wells, _ in tables), "The input")
    by = {key(name) for name in options.by}
    for sheet, wells, name in tables:
        wells["origin"] = name
        prefix = f"{name} " if len(tables) > 1 else ""
        wells["plate"] = wells.plate.str.replace(UNNAMED, prefix).astype(object)
        # Tables from different places were not measured against the same controls.
        if (len(tables) > 1 or options.plates is not None) and not wells.plate.any():
            wells["plate"] = name
        for label, value in (("sheet", sheet.name), ("table", sheet.name), ("file", sheet.stem)):
            if label in by and label not in map(key, wells):
                wells[EXTRA + label] = value
    return [wells for _, wells, _ in tables]


def _read_unmapped(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    if len(sheet.cells) < 10 * PREAMBLE_ROWS and not inputs.options.doses:
        for grid in find_grids(sheet):
            rows, columns = (np.unique(axis) for axis in rows_and_columns(grid.wells))
            if len(rows) > 1 and len(columns) > 4 and np.ptp(columns) + 1 == len(columns):
                raise NoTableError(
                    f"{sheet.place(grid.top)}: a plate-reader grid does not say what is in its "
                    "wells. Give a plate map or Echo transfer report with --layout"
                )
    return read_columns(sheet, inputs, read_sheet)
