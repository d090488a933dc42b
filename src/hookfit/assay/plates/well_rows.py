"""Reader exports with a column for each well, and a row for each time or read."""

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import each, quoted
from hookfit.assay.plates.grids import Grid, Mask
from hookfit.assay.plates.series import name_series
from hookfit.assay.plates.times import to_hours
from hookfit.errors import InputError

_FEWEST_WELLS = 3


def find_well_rows(sheet: Sheet, is_well: Mask, used: Mask) -> list[Grid]:
    """A grid for each row of readings under a row of well names. Marks its cells `used`."""
    free = is_well & ~used
    is_header = free.sum(axis=1) >= np.maximum(_FEWEST_WELLS, (sheet.cells != "").sum(axis=1) / 2)
    tops = np.flatnonzero(is_header).tolist()
    grids = []
    for top, stop in zip(tops, [*tops[1:], len(sheet.cells)], strict=False):
        columns = np.flatnonzero(free[top])
        rows, headers = _body(sheet, top, stop, columns, used)
        if not rows:
            continue
        wells = well_names(sheet.cells[top, columns])
        if len(set(wells)) < len(wells):
            again = next(well for well in wells if (wells == well).sum() > 1)
            raise InputError(
                f"{sheet.place(top)}: well {quoted(again)} heads two columns. Put each plate or "
                "read under a row of wells of its own."
            )
        lines = [
            (" ".join(sheet.cells[headers, column]).strip(), sheet.cells[rows, column].tolist())
            for column in range(columns[0])
        ]
        for row, (read, time_h) in zip(rows, name_series(lines, len(rows)), strict=True):
            texts, places = sheet.cells[row, columns], np.full(len(wells), row)
            grids.append(Grid(sheet, top, wells, texts, places, [read], read=read, time_h=time_h))
        used[top : rows[-1] + 1, : columns[-1] + 1] = True
    return grids


def _body(
    sheet: Sheet, top: int, stop: int, columns: NDArray[np.intp], used: Mask
) -> tuple[list[int], list[int]]:
    """The rows of readings under a header, and the rows of text that continue the header."""
    rows, headers = [], [top]
    for row in range(top + 1, stop):
        texts = sheet.cells[row, columns]
        texts = texts[texts != ""]
        if used[row, columns].any():
            break
        if len(texts) and each(texts[:24], is_reading, bool).any():
            rows.append(row)
        elif not rows:
            headers.append(row)
        # Gen5 lists the times of the cycles that it never reached.
        elif not len(texts) and np.isnan(to_hours(sheet.cells[row, 0])):
            break
    return rows, headers
