"""Reader exports that list one well a row."""

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import filled
from hookfit.assay.plates.captions import split_time
from hookfit.assay.plates.grids import Grid, barcodes_in
from hookfit.assay.tables.finding import NoTableError, find_header, is_mostly, table_at
from hookfit.assay.tables.headers import is_bystander, is_factor, only_column
from hookfit.assay.tables.roles import read_wells
from hookfit.errors import InputError


def find_lists(sheet: Sheet, inputs: Inputs) -> list[Grid]:
    """A table of one well a row, as one grid for each plate and column of readings."""

    def fits(row: int, fields: dict[str, list[int]]) -> bool:
        below = sheet.cells[row + 1 : row + 4]
        return "row" in fields or bool(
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
        if not (is_bystander(name := split_time(table.headers[index])[0]) or is_factor(name))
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
                f"{sheet.place(rows[again][0])}: well {names[again][0]} is listed again. Add a "
                "plate column, or keep one reading for each well."
            )
        for i in values:
            header = table.headers[i]
            grids.append(
                Grid(
                    sheet,
                    start,
                    names,
                    sheet.cells[rows, i],
                    rows,
                    [header],
                    barcodes,
                    *split_time(header),
                )
            )
    return grids
