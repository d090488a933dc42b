"""Tell where a table's header is, and which way its doses run."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import Sheet, is_number, to_number
from hookfit.assay.tables.doses import dose_in, is_dose, split_dose
from hookfit.assay.tables.finding import PREAMBLE_ROWS, dose_header
from hookfit.assay.tables.headers import field_of, find_fields
from hookfit.assay.tables.replicates import is_unheaded
from hookfit.curves import Array


class Shape(NamedTuple):
    """A table's header row, and its column of doses: `None` if the doses are in the header."""

    top: int
    dose_column: int | None = None
    is_headed: bool = True


def find_shape(sheet: Sheet, inputs: Inputs) -> Shape | None:
    """The shape of the first table on a sheet, if it has doses. Only the top is looked at."""
    if not len(sheet.cells):
        return None
    across = _dose_row(sheet)
    if (top := dose_header(sheet, inputs)) is not None:
        fields = find_fields(sheet.cells[top].tolist(), inputs)
        column = fields["concentration"][0]
        is_plain = across is None or top < across or "response" in fields
        # Under the corner of a row of doses come names, whatever table may follow those.
        has_names = top == across and not any(map(is_dose, sheet.cells[top + 1 : top + 3, column]))
        if is_plain or (not has_names and is_series(doses_under(sheet, top, column))):
            return Shape(top, column)
    if across is not None:
        return Shape(across)
    top = text_header(sheet)
    for column, header in enumerate(sheet.cells[top].tolist()):
        # With no telling header, doses are known by their units, or by standing in the corner.
        doses = doses_under(sheet, top, column)
        is_corner = column == 0 and is_unheaded(header) and not {"1", "2", "3"} <= set(doses)
        if (is_corner and is_series(doses)) or have_units(doses):
            return Shape(top, column, is_headed=False)
    return None


def doses_under(sheet: Sheet, top: int, column: int) -> list[str]:
    """The first cells under a header that could be doses."""
    return list(filter(is_dose, sheet.cells[top + 1 : top + PREAMBLE_ROWS, column]))


def text_header(sheet: Sheet) -> int:
    """The last of the widest rows of words above the first row of numbers."""
    rows = sheet.cells[:PREAMBLE_ROWS].tolist()
    has_numbers = [any(map(is_number, row)) for row in rows]

    def width(row: int) -> int:
        is_header = not has_numbers[row] and any(has_numbers[row + 1 : row + 2])
        return len(set(rows[row]) - {""}) if is_header else 0

    return max(range(len(rows)), key=width)


def have_units(texts: Sequence[str]) -> bool:
    """Whether several of these doses carry their own units."""
    return sum(bool(split_dose(text)[1]) for text in texts) >= 3


def is_series(texts: Sequence[str]) -> bool:
    """Whether cells could be a dilution series, once or repeated."""
    if have_units(texts):
        return True
    if len(values := _in_order(texts)) < 3:
        return False
    return bool(-15 < values.min() < 0 or 0 < 8 * values.min() <= values.max())


def is_dilution(texts: Sequence[str]) -> bool:
    """Whether cells are a dilution series too regular and too wide to be readings."""
    if have_units(texts):
        return True
    values = np.sort(_in_order(texts))
    if len(values) < 4 or values[0] < 0 or values[-1] < 99 * values[0]:
        return False
    steps = np.diff(np.log10(values))
    is_even = np.abs(steps / np.median(steps) - 1).max() < 0.12
    is_round = all(float(f"{value:.0e}") == value for value in values)  # 1, 2, 5, 10
    return bool(
        (is_even and (len(values) > 4 or steps.sum() > 2.9)) or (is_round and len(values) > 4)
    )


def _in_order(texts: Sequence[str]) -> Array:
    """The distinct numbers other than 0, if they only rise or only fall; else none."""
    values = np.array(list(dict.fromkeys(to_number(split_dose(text)[0]) for text in texts)))
    values = values[(values != 0) & np.isfinite(values)]
    return values if (np.diff(values) > 0).all() or (np.diff(values) < 0).all() else values[:0]


def _dose_row(sheet: Sheet) -> int | None:
    """The first row of several numbers if they are doses, or else a later one that plainly is."""
    is_first = True
    for row in range(min(PREAMBLE_ROWS, len(sheet.cells) - 1)):
        cells = list(map(dose_in, sheet.cells[row]))
        at = [index for index, cell in enumerate(cells) if is_dose(cell)]
        if len(at) < 3:
            continue
        is_labelled = any(field_of(cell)[0] in ("compound", "concentration") for cell in cells)
        above = set(sheet.cells[row - 1, at]) - {""} if row else set()
        is_header = is_labelled or len(above) < 3 or all(split_dose(cells[i])[1] for i in at)
        # Doses in any order will do where the row is plainly a header.
        is_plain = row == 0 and is_labelled
        doses = [cells[index] for index in at]
        if is_first and (is_plain or (is_header and is_series(doses))):
            return row
        # Another table may follow on the same row.
        if is_labelled and is_dilution(list(takewhile(is_dose, cells[at[0] :]))):
            return row
        is_first = False
    return None
