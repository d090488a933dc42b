"""A table with a row for each well and a column for each time."""

from dataclasses import replace

import numpy as np

from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.plates.times import to_hours
from hookfit.assay.tables.finding import PREAMBLE_ROWS
from hookfit.assay.tables.headers import field_of


def melt_times(sheet: Sheet) -> Sheet:
    """Such a table with a row for each read. Any other sheet is returned as it is.

    It must name its wells, or its columns might as well be different wells harvested in turn.
    """
    for top, headers in enumerate(sheet.cells[:PREAMBLE_ROWS].tolist()):
        fields = {field_of(header)[0] for header in headers}
        if "well" in fields or {"row", "column"} <= fields:
            is_time = np.isfinite([to_hours(header) for header in headers])
            if is_time.sum() > 1:
                return _melted(sheet, top, is_time)
    return sheet


def _melted(sheet: Sheet, top: int, is_time: np.ndarray) -> Sheet:
    table, times = sheet.cells[top:], is_time.sum()
    rows = np.append(0, np.arange(1, len(table)).repeat(times))
    hours = np.append("Time", np.tile(table[0, is_time], len(table) - 1))
    values = np.append("Value", table[1:, is_time])
    # First, so that any cells beyond the headers are still beyond them.
    cells = np.column_stack([hours, values, table[:, ~is_time][rows]])
    widths = sheet.widths[top + rows] - times + 2
    return replace(sheet, cells=cells, lines=sheet.lines[top + rows], widths=widths)
