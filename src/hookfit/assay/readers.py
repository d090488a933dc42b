"""Plate-reader files: which plate each grid or list is, and which of them to believe."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hookfit.assay.files import Inputs
from hookfit.assay.grids import Grid, barcodes_in, find_grids
from hookfit.assay.headers import field_of, is_bystander, is_factor, only_column
from hookfit.assay.limits import check_limit
from hookfit.assay.positions import well_names
from hookfit.assay.roles import read_wells
from hookfit.assay.sheets import Sheet, is_number
from hookfit.assay.tables import NoTableError, find_header, is_mostly, table_at
from hookfit.assay.text import filled, key, name_key, quoted, some
from hookfit.errors import InputError

_INSTRUMENT_SHEET = re.compile(r"(microplate|table)?endpoint|resultsheet|magellansheet1")
"""Sheets that BMG MARS and Tecan software write."""


def read_plates(files: Sequence[list[Sheet]], known: Sequence[str], inputs: Inputs) -> pd.DataFrame:
    """`plate`, `well`, `signal`, `unread` and `source` of every reading.

    `known` are the plate names in the layout and the `--plates` table.
    """
    names = {name_key(name): name for name in known if name}
    plates: dict[str, list[Grid]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for sheets in files:
        grids = _chosen_grids(sheets, inputs)
        for grid in grids:
            name = _plate_of(grid, grids, names)
            plates[spelling.setdefault(name_key(name), name)].append(grid)
    check_limit(
        "wells", sum(max(len(g.wells) for g in same) for same in plates.values()), "The run"
    )
    readings = {plate: _reconcile(plate, grids, inputs) for plate, grids in plates.items()}
    seen: dict[bytes, str] = {}
    for plate, wells in readings.items():
        twin = seen.setdefault(wells.signal.to_numpy().tobytes(), plate)
        if twin != plate and wells.signal.nunique() > 10:
            raise InputError(
                f"{plates[plate][0].sheet.label}: plates {some([twin, plate])} have the very same "
                "readings, so one is a copy. Leave it out, or choose the original with --sheet."
            )
    return pd.concat(readings.values(), ignore_index=True)


def _chosen_grids(sheets: list[Sheet], inputs: Inputs) -> list[Grid]:
    """The grids and lists of numbers in one file, narrowed by `--sheet`."""
    grids = []
    for sheet in sheets:
        if sheet.kind == "hidden" and not inputs.is_chosen(sheet):
            inputs.notes.append(f"Skipped {sheet.label}: it is hidden.")
            continue
        found = _well_lists(sheet, inputs) or find_grids(sheet)
        found = [grid for grid in found if any(map(is_number, grid.texts))]
        found = [g for g in found if field_of(g.title) not in _MAP_FIELDS]
        if not found:
            inputs.notes.append(f"Skipped {sheet.label}: it has no readings by well.")
        grids += found
    if not grids:
        raise InputError(
            f"{sheets[0].file}: no readings by well were found. With --layout, each file needs a grid "
            "with columns 1, 2, … and rows A, B, …, or a list with a Well column."
        )
    if not inputs.options.sheet:
        return grids
    wanted = [name_key(name) for name in inputs.options.sheet]
    on_sheets = [grid for grid in grids if inputs.is_chosen(grid.sheet)]
    wanted = [name for name in wanted if all(name != name_key(g.sheet.name) for g in on_sheets)]
    pool = on_sheets or grids
    chosen = (
        [grid for grid in pool if name_key(grid.title) in wanted]
        or [grid for grid in pool if any(name in name_key(grid.title) for name in wanted)]
        or on_sheets
    )
    if not chosen and len(grids) > 1:
        raise InputError(
            f"{sheets[0].file} has no sheet or grid called {some(inputs.options.sheet)}. It has "
            f"{some((n for grid in grids for n in (grid.sheet.name, grid.title) if n), 12)}."
        )
    for grid in grids:
        if chosen and not any(grid is other for other in chosen):
            inputs.notes.append(f"Skipped {_describe(grid)}: --sheet does not name it.")
    return chosen or grids


_MAP_FIELDS = (("concentration", True), ("compound", True))


def _well_lists(sheet: Sheet, inputs: Inputs) -> list[Grid]:
    """A table of one well a row, as one grid for each plate and column of readings."""

    def fits(row: int, fields: dict[str, list[int]]) -> bool:
        below = sheet.cells[row + 1 : row + 4]
        return "row" in fields or (
            "well" in fields and well_names(below[:, fields["well"][0]]).any()
        )

    if (top := find_header(sheet, inputs, fits)) is None:
        return []
    try:
        table = table_at(sheet, top, inputs)
    except NoTableError:
        return []
    cells = {
        field: table.column(only_column(field, at, table.headers, table.where))
        for field, at in table.fields.items()
        if field in ("plate", "well", "row", "column")
    }
    wells = well_names(read_wells(cells, len(table.rows)))
    values = table.fields.get("response") or [
        index
        for index in table.others()
        if not (is_bystander(table.headers[index]) or is_factor(table.headers[index]))
        and "concentration" not in table.fields
        and is_mostly(table.column(index), is_number)
    ]
    # A header that recurs starts the list of another plate, with a preamble of its own.
    tops = np.flatnonzero((sheet.cells == sheet.cells[top]).all(axis=1))
    listed = pd.DataFrame({"plate": cells.get("plate", filled(len(wells))), "row": table.rows})
    listed = listed.assign(top=tops[np.searchsorted(tops, table.rows) - 1])[wells != ""]
    grids, well_rows = [], listed.row.to_numpy()
    for (start, plate), part in listed.groupby(["top", "plate"], sort=False):
        before = np.searchsorted(well_rows, start)
        preamble = sheet.cells[well_rows[before - 1] + 1 if before else 0 : start]
        barcodes, rows = [plate] if plate else barcodes_in(preamble), part.row.to_numpy()
        names = wells[part.index]
        if (again := pd.Series(names).duplicated().to_numpy()).any():
            raise InputError(
                f"{sheet.place(rows[again][0])}: well {names[again][0]} is listed again. Add a plate "
                "column, or keep one reading for each well."
            )
        grids += [
            Grid(sheet, start, names, sheet.cells[rows, i], rows, [table.headers[i]], barcodes)
            for i in values
        ]
    return grids


def _plate_of(grid: Grid, neighbours: list[Grid], known: dict[str, str]) -> str:
    """By barcode or title, sheet name or file name, which must not name different known plates."""
    sheet = grid.sheet
    # EnVision's plate counter would match a plate called 1 in every file.
    barcodes = [code for i, code in enumerate(grid.barcodes) if i == 0 or not code.isdecimal()]
    inside = [known[k] for k in map(name_key, barcodes + grid.captions) if k in known][:1]
    by_sheet, by_file = _named_in(sheet.name, known), _named_in(sheet.stem, known)
    is_alone = len({tuple(other.barcodes[:1]) for other in neighbours}) == 1
    claims = inside + by_sheet + (by_file if is_alone and not by_sheet else [])
    if len(set(claims)) > 1:
        raise InputError(
            f"{_describe(grid)}: the barcode, sheet name and file name point to different plates "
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
    is_export = any(_INSTRUMENT_SHEET.fullmatch(key(name)) for name in sheet_names)
    parts = [sheet.stem] + [sheet.name] * (len(sheet_names) > 1 and not is_export)
    name = " ".join(parts + barcodes[:1] * (not is_alone))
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


def _describe(grid: Grid) -> str:
    return grid.sheet.place(grid.top) + (f" ({quoted(grid.title)})" if grid.title else "")


def _readings(grid: Grid) -> pd.DataFrame:
    places = grid.sheet.places(grid.rows) + ", well " + grid.wells
    signal, unread = grid.sheet.readings(grid.texts, places)
    wells = pd.DataFrame({"well": grid.wells, "unread": unread, "source": places}, dtype=object)
    return wells.assign(signal=signal)[grid.texts != ""]


def _reconcile(plate: str, grids: list[Grid], inputs: Inputs) -> pd.DataFrame:
    """One reading a well. Grids may repeat or complete each other, but not disagree."""
    own = [grid for grid in grids if _INSTRUMENT_SHEET.fullmatch(key(grid.sheet.name))]
    exports = {grid.sheet.file for grid in own}
    skipped = [g for g in grids if g.sheet.file in exports and not any(g is one for one in own)]
    grids = [grid for grid in grids if not any(grid is other for other in skipped)]
    wells = _readings(grids[0])
    inputs.notes.append(f"Read plate {quoted(plate)} from {_describe(grids[0])}.")
    for grid in grids[1:]:
        more = _readings(grid)
        both = wells.merge(more, on="well")
        differs = ~np.isclose(both.signal_x, both.signal_y, rtol=1e-9, atol=0, equal_nan=True)
        if differs.any():
            raise InputError(
                f"Plate {quoted(plate)} has readings that disagree, first at well "
                f"{both.well[differs].iloc[0]}: {_describe(grids[0])} and {_describe(grid)}. Choose "
                "with --sheet, by sheet name or grid title. If they are different plates, give each "
                "its own barcode, or list their titles or file names in --plates."
            )
        wells = pd.concat([wells, more[~more.well.isin(wells.well)]])
        inputs.notes.append(
            f"Skipped {_describe(grid)}: it repeats the readings of plate {quoted(plate)}."
            if len(both) == len(more)
            else f"Read more of plate {quoted(plate)} from {_describe(grid)}."
        )
    inputs.notes += [
        f"Skipped {_describe(g)}: it is not the instrument's own sheet." for g in skipped
    ]
    return wells.assign(plate=plate)
