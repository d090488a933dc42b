"""Plate-reader files: which plate each grid or list is, and which of them to believe."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import key, name_key, some
from hookfit.assay.plates.exports import find_readings, is_instruments
from hookfit.assay.plates.grids import Grid
from hookfit.assay.plates.reconciling import reconcile
from hookfit.assay.plates.reuse import Reuse
from hookfit.assay.tables.finding import NoTableError
from hookfit.errors import InputError

_NOT_INSTRUMENTS = "it is not the instrument's own sheet"


def read_plates(
    files: Sequence[list[Sheet]], known: Sequence[str], reuse: Reuse, inputs: Inputs
) -> pd.DataFrame:
    """A row for each reading, by `plate` (and its `barcode`), `well`, `read` and `time_h`.

    `known` are the plate names in the layout and the `--plates` table.
    """
    names = {name_key(name): name for name in known if name}
    plates: dict[str, list[Grid]] = defaultdict(list)
    spelling: dict[str, str] = {}
    barcodes: dict[str, str] = {}
    for sheets in files:
        grids = _chosen_grids(sheets, names, inputs)
        for grid in grids:
            name = _plate_of(grid, grids, names, len(files) == 1)
            barcode = spelling.setdefault(name_key(name), name)
            plate = reuse.plate(barcode, grid.sheet.file)
            barcodes[plate] = barcode
            plates[plate].append(grid)
    check_limit(
        "wells", sum(max(len(g.wells) for g in same) for same in plates.values()), "The run"
    )
    exports = {sheet.file for sheets in files for sheet in sheets if is_instruments(sheet)}
    readings = {
        plate: reconcile(plate, _without_workings(grids, exports, inputs), inputs)
        for plate, grids in plates.items()
    }
    seen: dict[bytes, str] = {}
    for plate, wells in readings.items():
        in_order = wells.sort_values(["well", "signal"]).signal
        twin = seen.setdefault(in_order.to_numpy().tobytes(), plate)
        if twin != plate and wells.signal.nunique() > 10:
            raise InputError(
                f"{plates[plate][0].sheet.label}: plates {some([twin, plate])} have the very same "
                "readings, so one is a copy. Leave it out, or choose the original with --sheet."
            )
    table = pd.concat(readings.values(), ignore_index=True)
    return table.assign(barcode=table.plate.map(barcodes))


def _chosen_grids(sheets: list[Sheet], known: dict[str, str], inputs: Inputs) -> list[Grid]:
    """The grids and lists of numbers in one file, narrowed by `--sheet`."""
    grids, is_export = [], any(map(is_instruments, sheets))
    problems: list[str] = []
    for sheet in sheets:
        if sheet.kind == "hidden" and not inputs.is_chosen(sheet):
            inputs.notes.append(f"Skipped {sheet.label}: it is hidden.")
            continue
        is_extra = is_export and not is_instruments(sheet) and not inputs.is_chosen(sheet)
        try:
            found = find_readings(sheet, inputs)
        except NoTableError as problem:
            problems.append(f"{problem}.")
            continue
        except InputError:
            if not is_extra:
                raise
            found = []
        # Beside an export, a sheet that names no plate is someone's working, not another plate.
        is_plate = any(grid.barcodes for grid in found) or _named_in(sheet.name, known)
        if found and is_extra and not is_plate:
            inputs.notes.append(f"Skipped {sheet.label}: {_NOT_INSTRUMENTS}.")
            continue
        if not found:
            inputs.notes.append(f"Skipped {sheet.label}: it has no readings by well.")
        grids += found
    inputs.notes += [f"Skipped {problem}" for problem in problems]
    if not grids:
        raise InputError(
            " ".join(problems[:3])
            or f"{sheets[0].file}: no readings by well were found. With --layout, each file needs "
            "a grid with columns 1, 2, … and rows A, B, …, or a row or column of well names."
        )
    if not inputs.options.sheet:
        return grids
    wanted = [name_key(name) for name in inputs.options.sheet]
    on_sheets = [grid for grid in grids if inputs.is_chosen(grid.sheet)]
    wanted = [name for name in wanted if all(name != name_key(g.sheet.name) for g in on_sheets)]
    pool = on_sheets or grids
    chosen = (
        [grid for grid in pool if {name_key(grid.title), name_key(grid.read)} & set(wanted)]
        or [grid for grid in pool if any(name in name_key(grid.title) for name in wanted)]
        or on_sheets
    )
    if not chosen and len(grids) > 1:
        raise InputError(
            f"{sheets[0].file} has no sheet or grid called {some(inputs.options.sheet)}. It has "
            f"{some((n for grid in grids for n in (grid.sheet.name, grid.title) if n), 12)}."
        )
    for grid in grids:
        if chosen and grid not in chosen:
            inputs.notes.append(f"Skipped {grid.description}: --sheet does not name it.")
    return chosen or grids


def _plate_of(grid: Grid, neighbours: list[Grid], known: dict[str, str], is_only_file: bool) -> str:
    """By barcode or title, sheet name or file name, which must not name different known plates."""
    sheet = grid.sheet
    # EnVision's plate counter would match a plate called 1 in every file.
    barcodes = [code for i, code in enumerate(grid.barcodes) if i == 0 or not code.isdecimal()]
    is_alone = len({tuple(other.barcodes[:1]) for other in neighbours}) == 1
    numbers = [key(code).removeprefix("plate") for code in barcodes if not is_alone]
    inside = [known[k] for k in map(name_key, barcodes + grid.captions + numbers) if k in known][:1]
    by_sheet, by_file = _named_in(sheet.name, known), _named_in(sheet.stem, known)
    claims = inside + by_sheet + (by_file if is_alone and not by_sheet else [])
    if len(set(claims)) > 1:
        raise InputError(
            f"{grid.description}: the barcode, sheet name and file name point to different plates "
            f"({some(claims)}). Correct the one that is wrong."
        )
    if claims:
        return claims[0]
    if barcodes:
        is_counter = barcodes[0].isdecimal() and len(barcodes[0]) < 3
        is_counter |= bool(re.fullmatch(r"plate\d{1,2}", key(barcodes[0])))
        if not is_counter:
            return barcodes[0]
    sheet_names = {other.sheet.name for other in neighbours}
    is_export = any(is_instruments(other.sheet) for other in neighbours)
    parts = [sheet.name] * (len(sheet_names) > 1 and not is_export) + barcodes[:1] * (not is_alone)
    name = " ".join(parts if parts and is_only_file else [sheet.stem, *parts])
    return known.get(name_key(name), name)


def _named_in(text: str, known: dict[str, str]) -> list[str]:
    """The known plates that a file or sheet name is, or holds as whole words."""
    text = name_key(text)
    if text in known:
        return [known[text]]
    edges = [found.span() for found in re.finditer(r"[^\W_]+", text)]
    parts = {text[start:stop] for start, _ in edges for _, stop in edges}
    # A short number in a file name is more often a date than a plate.
    found = [p for p in parts if p in known and (len(p) > 4 or not p.isdecimal())]
    return sorted(known[p] for p in found if not any(p != other and p in other for other in found))


def _without_workings(grids: list[Grid], exports: set[str], inputs: Inputs) -> list[Grid]:
    """Drop the sheets that someone added to an export, if the instrument's own has the plate."""
    if not any(is_instruments(grid.sheet) for grid in grids):
        return grids
    added = [g for g in grids if g.sheet.file in exports and not is_instruments(g.sheet)]
    inputs.notes += [f"Skipped {grid.description}: {_NOT_INSTRUMENTS}." for grid in added]
    return [grid for grid in grids if grid not in added]
