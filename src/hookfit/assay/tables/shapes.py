"""Tell which way a table runs, where its headers do not say."""

from collections.abc import Sequence

import numpy as np

from hookfit.assay.cells.sheets import Sheet, is_number, to_number
from hookfit.assay.tables.doses import dose_in, is_dose, split_dose
from hookfit.assay.tables.finding import (
    PREAMBLE_ROWS,
    Table,
)
from hookfit.assay.tables.headers import field_of


def text_header(sheet: Sheet) -> int:
    """The last of the widest rows of words above the first row of numbers."""
    rows = sheet.cells[:PREAMBLE_ROWS].tolist()
    widths = [0 if any(map(is_number, row)) else len(set(row) - {""}) for row in rows]
    numbers_below = [any(map(is_number, row)) for row in rows[1:]] + [False]
    return max(range(len(rows)), key=lambda row: (widths[row] * numbers_below[row], -row))


def is_series(texts: Sequence[str]) -> bool:
    """Whether cells read as a dilution series, once or repeated."""
    if sum(bool(split_dose(text)[1]) for text in texts) >= 3:
        return True
    values = np.array(list(dict.fromkeys(to_number(split_dose(text)[0]) for text in texts)))
    values = values[(values != 0) & np.isfinite(values)]
    if len(values) < 3 or not ((np.diff(values) > 0).all() or (np.diff(values) < 0).all()):
        return False
    return bool(-15 < values.min() < 0 or 0 < 8 * values.min() <= values.max())


def dilutes(texts: Sequence[str]) -> bool:
    """Whether the numbers do more than count rows."""
    return not {"1", "2", "3"} <= set(texts)


def has_dilutions(table: Table) -> bool:
    doses = table.column(table.fields["concentration"][0])
    return "response" in table.fields or is_series(list(filter(is_dose, doses[:PREAMBLE_ROWS])))


def dose_row(sheet: Sheet) -> int | None:
    """The first row of several numbers, if they are doses that head columns."""
    for row, cells in enumerate(sheet.cells[: min(PREAMBLE_ROWS, len(sheet.cells) - 1)].tolist()):
        cells = list(map(dose_in, cells))
        at = [index for index, cell in enumerate(cells) if is_dose(cell)]
        if len(at) < 3:
            continue
        is_labelled = any(field_of(cell)[0] in ("compound", "concentration") for cell in cells)
        above = set(sheet.cells[row - 1, at]) - {""} if row else set()
        is_header = is_labelled or len(above) < 3 or all(split_dose(cells[i])[1] for i in at)
        # Doses in any order will do where the row is plainly a header.
        is_plain = row == 0 and is_labelled
        return row if is_plain or (is_header and is_series([cells[i] for i in at])) else None
    return None
