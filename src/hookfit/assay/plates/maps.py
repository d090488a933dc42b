"""Plate maps and transfer reports, joined to the readings of their plates."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.positions import expand, well_names
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import each, filled, key, name_key, quoted, some
from hookfit.assay.plates.barcodes import attach_barcodes
from hookfit.assay.plates.echo import check_dosed_wells, dosed_wells
from hookfit.assay.plates.echo_reports import read_transfers
from hookfit.assay.plates.grids import Grid, find_grids
from hookfit.assay.plates.readers import read_plates
from hookfit.assay.plates.reuse import Reuse
from hookfit.assay.tables.finding import dose_table
from hookfit.assay.tables.headers import field_of, find_fields
from hookfit.assay.tables.roles import EXTRA, describe_wells, read_wells
from hookfit.errors import InputError

UNREAD = "the map has this well, but the reader's file does not"


def read_mapped(
    files: list[list[Sheet]], plates: pd.DataFrame | None, inputs: Inputs
) -> pd.DataFrame:
    """Every well of the reader `files`. `plates` is the `--plates` table."""
    described = [] if plates is None else plates.barcode.tolist()
    reports: list[tuple[Sheet, pd.DataFrame]] = []
    lists: list[tuple[Sheet, pd.DataFrame]] = []
    grids: list[Grid] = []
    for source in inputs.options.layout:
        found = len(reports) + len(lists) + len(grids)
        sheets = inputs.open(source, "layout")
        for sheet in sheets:
            if sheet.kind == "hidden":
                inputs.notes.append(f"Skipped {sheet.label}: it is hidden.")
            elif (transfers := read_transfers(sheet, inputs)) is not None:
                reports.append((sheet, transfers))
            elif (listed := _map_list(sheet, inputs)) is not None:
                lists.append((sheet, listed))
            elif on_sheet := find_grids(sheet):
                attach_barcodes(sheet, on_sheet)
                grids += on_sheet
            else:
                inputs.notes.append(f"Skipped {sheet.label}: it holds no plate map.")
        if found == len(reports) + len(lists) + len(grids):
            raise InputError(
                f"{sheets[0].file} is no plate map. Give an Echo transfer report, a list with "
                "well, compound and concentration columns, or one labelled grid for each of those."
            )
    maps = [
        wells.assign(plate=sheet.name or sheet.stem)
        if len(lists) > 1 and not wells.plate.any()
        else wells
        for sheet, wells in lists
    ] + _map_grids(grids, inputs)
    mapped = [name for wells in maps for name in wells.plate.unique()]
    dosed = [name for _, transfers in reports for name in transfers.plate.unique()]
    readings = read_plates(files, [*described, *mapped, *dosed], Reuse(plates), inputs)

    read = set(map(name_key, readings.barcode.unique()))
    # A report also covers intermediate plates, so only --plates can say that one is missing.
    wanted = read | set(map(name_key, described))
    maps += [dosed_wells(reports, wanted, inputs)] if reports else []
    if unread := [name for name in dosed if name and name_key(name) not in wanted]:
        inputs.notes.append(f"Skipped the transfers to {some(unread)}: no readings were given.")
    unused = "nothing was transferred to it" if reports else "not in the plate map"
    return _join(pd.concat(maps, ignore_index=True), readings, [*mapped, *dosed], unused)


def _map_list(sheet: Sheet, inputs: Inputs) -> pd.DataFrame | None:
    table = dose_table(sheet, inputs, "well") or dose_table(sheet, inputs, "row")
    if table is None:
        return None
    table.fields.pop("response", None)
    cells, places = table.cells(), sheet.places(table.rows)
    cells.setdefault("compound", filled(len(places), sheet.stem))
    typed = read_wells(cells, len(places))
    wells, count = [], 0
    for name, text, place in zip(well_names(typed), typed, places, strict=True):
        wells.append([name] if name else expand(text or "(empty)", place))
        count += len(wells[-1])
        check_limit("wells", count, sheet.label)
    rows = np.repeat(np.arange(len(wells)), list(map(len, wells)))
    cells = {field: texts[rows] for field, texts in cells.items() if field not in ("row", "column")}
    cells["well"] = np.array([well for block in wells for well in block], dtype=object)
    inputs.notes.append(f"Read a plate map from {sheet.label}.")
    return describe_wells(sheet, cells, table.header("concentration"), places[rows], inputs.options)


def _label(grid: Grid, inputs: Inputs) -> tuple[str, str]:
    """A map grid's field and the label that says so: a caption, or its sheet's or file's name."""
    labels = [*grid.captions, grid.sheet.name, grid.sheet.stem]
    by = {key(name) for name in inputs.options.by}
    for label in filter(None, labels):
        if key(label) in by:
            return EXTRA + label, label
        fields = set(find_fields([label], inputs)) - {"plate", "well", "response"}
        if fields and (field_of(label)[1] or label in (grid.title, grid.sheet.name)):
            return fields.pop(), label
        if label == grid.title and label not in grid.barcodes and len(grid.captions) == 1:
            break
    for label in (grid.sheet.name, grid.sheet.stem):
        if field_of(label) in (("compound", True), ("concentration", True), ("role", True)):
            return field_of(label)[0], label
    label = next(filter(None, labels))
    return EXTRA + label, label


def _map_grids(grids: list[Grid], inputs: Inputs) -> list[pd.DataFrame]:
    """A field drawn once holds for every plate; one drawn again is named after its plate."""
    labelled = [(*_label(grid, inputs), grid) for grid in grids]
    drawn = Counter(field for field, _, _ in labelled)
    if grids and not {"compound", "concentration"} <= set(drawn):
        raise InputError(
            f"{grids[0].sheet.label}: a plate map needs a grid labelled compound and one labelled "
            f"concentration, but the labels are {some(label for _, label, _ in labelled)}. Put "
            "each label in its grid's corner or just above it."
        )
    plates: dict[str, dict[str, tuple[str, Grid]]] = defaultdict(dict)
    for field, label, grid in labelled:
        plate = next(iter(grid.barcodes), "") if max(drawn.values()) == 1 else ""
        if drawn[field] > 1:
            plate = next(iter(grid.barcodes), grid.sheet.name or grid.sheet.stem)
        if field in plates[plate]:
            raise InputError(
                f"{grid.sheet.place(grid.top)}: a second grid for the {field.lstrip(EXTRA)}. Put "
                '"Plate: NAME" above the grids of each plate, or each plate on a sheet of its name.'
            )
        plates[plate][field] = label, grid
        inputs.notes.append(f"Read the map of {quoted(label)} from {grid.sheet.place(grid.top)}.")
    shared = plates.pop("", {}) if len(plates) > 1 else {}
    maps = []
    for plate, own in plates.items():
        fields = shared | own
        if not {"compound", "concentration"} <= set(fields):
            raise InputError(f"The map of plate {quoted(plate)} lacks compounds or concentrations.")
        columns = {f: pd.Series(g.texts, g.wells, dtype=object) for f, (_, g) in fields.items()}
        table = pd.DataFrame(columns).fillna("").replace("-", "")
        label, grid = fields["concentration"]
        cells = {field: table[field].to_numpy(dtype=object) for field in table}
        cells |= {"well": table.index.to_numpy(dtype=object), "plate": filled(len(table), plate)}
        places = f"{grid.sheet.label}, well " + cells["well"]
        maps.append(describe_wells(grid.sheet, cells, label, places, inputs.options))
    return maps


def _join(
    layout: pd.DataFrame, readings: pd.DataFrame, named: list[str], unused: str
) -> pd.DataFrame:
    layout = layout[layout.left_out != "no compound and no dose"]
    layout = layout.assign(key=each(layout.plate, name_key)).rename(columns={"source": "mapped"})
    readings = readings.assign(key=each(readings.barcode, name_key)).drop(columns="barcode")
    plates = readings[["key", "plate"]].drop_duplicates("key")
    others = plates[~plates.key.isin(layout.key)]
    reusable = layout[layout.key == ""].drop(columns=["key", "plate"])
    if len(others) and reusable.empty:
        raise InputError(
            f"{readings.source[others.index[0]]}: the layout has no wells for plate "
            f"{some(others.plate)}; it has {some(filter(None, named)) or 'none at all'}. Match a "
            "barcode, sheet name or file name to the layout, or leave the file out."
        )
    check_limit("wells", len(others) * len(reusable), "The run")
    layout = pd.concat([layout[layout.key != ""], others.merge(reusable, how="cross")])
    if (again := layout.duplicated(["key", "well"])).any():
        first = layout[again].iloc[0]
        raise InputError(
            f"{first.mapped}: well {first.well} is mapped twice. Keep one row for each well, or "
            "add a plate column."
        )
    # Every read of a plate owes a reading to every mapped well.
    reads = readings[["key", "plate", "read"]].drop_duplicates()
    layout = layout.rename(columns={"plate": "barcode"}).merge(reads, on="key", how="left")
    layout = layout.fillna({"read": "", "plate": layout.barcode})
    wells = layout.merge(readings, on=["key", "plate", "well", "read"], how="outer")
    is_unmapped, is_unread = wells.mapped.isna(), wells.source.isna()
    wells.loc[is_unmapped, ["role", "left_out"]] = "ignore", unused
    wells.loc[is_unread, "unread"] = UNREAD
    wells["left_out"] = wells.left_out.where(wells.left_out != "", wells.unread)
    wells["source"] = wells.source.fillna(wells.mapped)
    wells = wells.drop(columns=["key", "mapped", "unread", "barcode"])
    return wells.assign(origin=wells.plate, reading="raw signal")


def check_mapped_wells(wells: pd.DataFrame) -> None:
    """Refuse a map whose wells lack readings, or one dose, unless the user has excluded them."""
    check_dosed_wells(wells)
    if len(unread := wells[wells.left_out == UNREAD]):
        same = unread[unread.plate == unread.plate.iloc[0]]
        raise InputError(
            f"{same.source.iloc[0]}: {len(same)} of the wells mapped on plate {some(same.plate)} "
            f"have no reading ({some(same.well)}). Check that the map belongs to this plate and "
            "that its whole reader file was given. Wells or plates that were never read go in "
            "--exclude."
        )
