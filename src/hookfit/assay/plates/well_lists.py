"""Reader exports that list one well a row."""

import re
from collections.abc import Iterator

import numpy as np

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import Cells, each, filled, key
from hookfit.assay.plates.grids import Grid, Mask
from hookfit.assay.plates.list_columns import Fields, WellList, list_grids
from hookfit.assay.tables.headers import find_fields, only_column
from hookfit.assay.tables.roles import read_wells

_MAY_NAME_WELLS = re.compile(r"(?i)well|row|position")
_CORNER = re.compile(r"(?i)<>|cycle|well")
_FEWEST_UNHEADED_WELLS = 6
_HEADER_ROWS = 4


def find_lists(sheet: Sheet, is_well: Mask, used: Mask, inputs: Inputs) -> list[Grid]:
    """A grid for each plate, read and time of the sheet's lists. Marks their cells `used`."""
    headers = _headers(sheet, used, inputs)
    wells = _wells(sheet, headers, is_well & ~used, used)
    grids = []
    for block in _lists(sheet, wells, headers, inputs):
        grids += list_grids(block, wells, inputs)
        used[block.top : block.rows[-1] + 1] |= sheet.cells[block.top : block.rows[-1] + 1] != ""
    return grids


def _headers(sheet: Sheet, used: Mask, inputs: Inputs) -> dict[int, Fields]:
    """The fields of each row that heads a column of wells."""
    named = {key(name) for name in inputs.options.columns.values()}

    def may_name_wells(text: str) -> bool:
        return bool(_MAY_NAME_WELLS.search(text)) or bool(named and key(text) in named)

    is_candidate = each(sheet.cells.ravel(), may_name_wells, bool).reshape(used.shape) & ~used
    rows = np.flatnonzero(is_candidate.any(axis=1)).tolist()
    found = {row: find_fields(sheet.cells[row].tolist(), inputs) for row in rows}
    return {row: fields for row, fields in found.items() if {"well", "row"} & set(fields)}


def _wells(sheet: Sheet, headers: dict[int, Fields], is_well: Mask, used: Mask) -> Cells:
    """Each row's well: in the column headed so, or else in the column that lists most wells."""
    wells = filled(len(sheet.cells))
    for (top, fields), stop in zip(headers.items(), [*list(headers)[1:], len(wells)], strict=False):
        # Gen5 has a "Well ID" of sample names beside its "Well".
        if holding := [c for c in fields.get("well", []) if is_well[top + 1 : stop, c].any()]:
            fields["well"] = holding
        at: dict[str, int] = {
            field: only_column(field, fields[field], sheet.cells[top].tolist(), sheet.place(top))
            for field in ("well", "row", "column")
            if field in fields
        }
        cells = {field: sheet.cells[top + 1 : stop, column] for field, column in at.items()}
        names = well_names(read_wells(cells, stop - top - 1))
        wells[top + 1 : stop] = np.where(used[top + 1 : stop, min(at.values())], "", names)
    if not wells.any():
        headers.clear()
        column = int(np.argmax(is_well.sum(axis=0)))
        if len(set(sheet.cells[is_well[:, column], column])) >= _FEWEST_UNHEADED_WELLS:
            wells = np.where(is_well[:, column], well_names(sheet.cells[:, column]), "")
    return wells


def _lists(
    sheet: Sheet, wells: Cells, headers: dict[int, Fields], inputs: Inputs
) -> Iterator[WellList]:
    """Each run of rows that name wells. A run with no header of its own has that of the last."""
    listed = np.flatnonzero(wells != "")
    fields: Fields = {}
    labels, free = np.array([], np.intp), 0
    for rows in np.split(listed, np.flatnonzero(np.diff(listed) > 1) + 1) if len(listed) else []:
        tops = [row for row in range(free, rows[0]) if row in headers]
        top = tops[-1] if tops else rows[0]
        if not headers:
            top = _top_of_labels(sheet, free, rows[0], wells[rows[0]])
        if top < rows[0]:
            labels = np.arange(top, rows[0])
            fields = headers.get(top) or find_fields(sheet.cells[top].tolist(), inputs)
        yield WellList(sheet, int(top), labels, fields, rows)
        free = rows[-1] + 1


def _top_of_labels(sheet: Sheet, free: int, first: int, well: str) -> int:
    """Where the labels begin above a list whose column of wells has no header that we know."""
    is_value = (sheet.cells[first] != "") & (well_names(sheet.cells[first]) != well)
    for row in range(first - 1, max(free, first - _HEADER_ROWS) - 1, -1):
        if any(map(_CORNER.match, sheet.cells[row])):
            return row
        if not (sheet.cells[row, is_value] != "").all():
            return row + 1
    return max(free, first - _HEADER_ROWS)
