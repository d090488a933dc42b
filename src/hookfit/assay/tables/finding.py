"""Find the table on a sheet: its header, its rows, and which column is which."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells, each, filled, key, quoted
from hookfit.assay.tables.captions import (
    TITLE_LINES,
    caption,
    is_estimate,
    may_start_caption,
    title_above,
)
from hookfit.assay.tables.doses import is_dose
from hookfit.assay.tables.headers import find_fields, only_column
from hookfit.assay.tables.roles import EXTRA, is_role
from hookfit.assay.tables.units import is_unit
from hookfit.errors import InputError

PREAMBLE_ROWS = 200
"""How far down a sheet its header may be."""

HEADING = "heading"
"""The name under which titles between or above parts of a table act as a column."""

_TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "mean", "average", "sd", "stdev"])
Fields = dict[str, list[int]]


class NoTableError(InputError):
    """A sheet that holds no table of the kind sought; in a workbook it is skipped."""


@dataclasses.dataclass
class Table:
    """The `rows` of a sheet under the header on row `top`.

    Each has the title above it, and in `parts` the row of that title, or else of the header.
    """

    sheet: Sheet
    top: int
    headers: list[str]
    fields: Fields
    rows: NDArray[np.intp]
    titles: Cells
    parts: NDArray[np.intp] = dataclasses.field(default_factory=lambda: np.zeros(0, np.intp))
    subheaders: list[str] | None = None

    @property
    def where(self) -> str:
        """The header's place, for messages."""
        return self.sheet.place(self.top)

    def number(self, index: int) -> int:
        """A column's number as the user sees it."""
        return self.sheet.first_column + index

    def column(self, index: int) -> Cells:
        """One column's cells."""
        return self.sheet.cells[self.rows, index]

    def header(self, field: str) -> str:
        """A field's header; empty if the table lacks the field."""
        return self.headers[self.fields[field][0]] if field in self.fields else ""

    def others(self) -> list[int]:
        """The columns that hold something and are no field."""
        taken = {index for indices in self.fields.values() for index in indices}
        return [i for i in range(len(self.headers)) if i not in taken and self.column(i).any()]

    def labels(self, values: frozenset[int]) -> dict[str, Cells]:
        """Each field's cells, and those of the user's own columns other than `values`."""
        cells = {
            field: self.column(only_column(field, indices, self.headers, self.where))
            for field, indices in self.fields.items()
        }
        for index in self.others():
            if index not in values:
                name = self.headers[index] or f"column {self.number(index)}"
                cells[EXTRA + name + "'" * (EXTRA + name in cells)] = self.column(index)
        return cells

    def cells(self, values: frozenset[int] = frozenset()) -> dict[str, Cells]:
        """The labels and, if they differ, the titles as one more column of the user's own."""
        headings = {EXTRA + HEADING: self.titles} if len(set(self.titles)) > 1 else {}
        return self.labels(values) | headings


def find_header(sheet: Sheet, inputs: Inputs, fits: Callable[[int, Fields], bool]) -> int | None:
    """The row that names most fields among those that fit; title rows name fewer."""
    best, most, data_rows = None, 0.0, 0
    for row, cells in enumerate(sheet.cells[:PREAMBLE_ROWS].tolist()):
        # Rows of data under a header make it a table, never the preamble of a later one.
        data_rows += best is not None and sum(map(is_dose, cells)) > 1
        if data_rows > 2:
            break
        fields = find_fields(cells, inputs)
        # Of two adjacent rows, the lower is the header and the upper groups its columns.
        score = len(fields) + 0.5 * (best == row - 1 and sum(map(bool, cells)) > 1)
        if fields and score > most and fits(row, fields):
            best, most, data_rows = row, len(fields), 0
    return best


def is_mostly(cells: Cells, test: Callable[[str], bool]) -> bool:
    """Whether at least half of the cells that hold anything pass, judged on the first few."""
    sample = cells[cells != ""][:200]
    return len(sample) > 0 and 2 * sum(map(test, sample)) >= len(sample)


def _hold_results(body: Cells, first: Cells) -> NDArray[np.bool_]:
    """Which rows give an earlier fit's results. A compound "R2" has as many numbers as others."""
    is_result = each(first, is_estimate, bool)
    if not is_result.any() or is_result.all() or is_mostly(first[~is_result], is_dose):
        return is_result
    numbers = np.vectorize(is_reading, [bool])(body).sum(axis=1)
    return is_result & (numbers < 0.75 * np.median(numbers[~is_result]))


def table_at(
    sheet: Sheet,
    top: int,
    inputs: Inputs,
    headers: list[str] | None = None,
    skip: int = 0,
    *,
    every_row: bool = False,
) -> Table:
    """The table under row `top` and `skip` more header rows, less titles, footnotes and totals."""
    is_across = headers is not None
    headers = headers or sheet.cells[top].tolist()
    rows = np.arange(top + 1 + skip, len(sheet.cells))
    body = sheet.cells[rows]
    is_filled = body != ""
    first = body[np.arange(len(rows)), is_filled.argmax(axis=1)]
    captions, is_note = filled(len(rows)), each(first, lambda text: text.startswith("```"), bool)
    if sum(map(bool, sheet.cells[top])) > 1 and not every_row:
        is_one_text = ((body == first[:, None]) | ~is_filled).all(axis=1)
        may_be_caption = is_one_text | each(first, may_start_caption, bool)
        for row in np.flatnonzero(may_be_caption & ~is_note):
            captions[row] = caption(body[row].tolist())
        is_note |= (captions != "") | _hold_results(body, first)
    for index in range(len(rows) - 1, 0, -1):
        is_total = key(first[index]) in _TOTALS and (first == first[index]).sum() == 1
        if not (is_note[index] or is_total):
            break
        is_note[index] = True
    if is_note.any():
        more = f", and {is_note.sum() - 1} more rows" if is_note.sum() > 1 else ""
        inputs.notes.append(
            f"{sheet.place(rows[is_note][0])}: skipped {quoted(first[is_note][0])} as a title, "
            f"note or result{more}."
        )
    is_data = ~is_note & ~(body == sheet.cells[top]).all(axis=1)
    titles, parts = _titles(sheet, top, rows, captions)
    if not is_data.any():
        raise NoTableError(f"{sheet.place(top)}: there are no rows under the header")
    if (spills := is_data & is_filled[:, sheet.widths[top : top + skip + 1].max() :].any(1)).any():
        raise InputError(
            f"{sheet.place(rows[spills][0])} has more cells than the header. Put quotes around "
            "cells that hold the separator (such as a decimal comma), or name every column."
        )
    fields = find_fields(headers, inputs)
    table = Table(sheet, top, headers, fields, rows[is_data], titles[is_data], parts[is_data])
    for field in ("concentration", "compound") if is_across else ("concentration",):
        for index in table.fields.get(field, ()):
            if (again := table.column(index) == sheet.cells[top, index]).any():
                raise InputError(
                    f"{sheet.place(table.rows[again][0])}: a second table starts here, under other "
                    "headers. Put each table on a sheet or in a file of its own."
                )
    for index in table.others():
        is_vague = key(headers[index]) in ("type", "content", "control", "class", "category")
        if is_vague and "role" not in table.fields and any(map(is_role, set(table.column(index)))):
            table.fields["role"] = [index]
    return table


def _titles(
    sheet: Sheet, top: int, rows: NDArray[np.intp], captions: Cells
) -> tuple[Cells, NDArray[np.intp]]:
    """The run of captions above each row, and the row on which it ends."""
    titles = {top: title_above(sheet, top)}
    for row, text in zip(rows[captions != ""].tolist(), captions[captions != ""], strict=True):
        goes_on = row - 1 != top and sheet.lines[row] == sheet.lines[row - 1] + 1
        above = titles.get(row - 1, "").split("\n")[-TITLE_LINES:] if goes_on else []
        titles[row] = "\n".join(filter(None, [*above, text]))
    parts = np.maximum.accumulate(np.where(captions != "", rows, top))
    return each(parts, titles.__getitem__), parts


def plain_table(sheet: Sheet, top: int, first: int, headers: list[str], fields: Fields) -> Table:
    """A table whose rows, from `first` on, all hold wells."""
    rows = np.arange(first, len(sheet.cells))
    return Table(sheet, top, headers, fields, rows, filled(len(rows)), np.full(len(rows), top))


def dose_table(sheet: Sheet, inputs: Inputs, also: str = "concentration") -> Table | None:
    """The table that has a column of doses (and the field `also`), if there is one."""
    top = dose_header(sheet, inputs, also)
    return None if top is None else table_under(sheet, top, inputs)


def dose_header(sheet: Sheet, inputs: Inputs, also: str = "concentration") -> int | None:
    """The header row that names a column of doses (and the field `also`), if there is one."""

    def fits(row: int, fields: Fields) -> bool:
        if not {"concentration", also} <= set(fields):
            return False
        below = sheet.cells[row + 1 : row + 2 * PREAMBLE_ROWS, fields["concentration"]]
        holds_doses = is_mostly(below.ravel(), lambda text: is_dose(text) or is_role(text))
        # "Concentration (nM)" may also stand above or beside a row of doses.
        beside = sum(
            is_dose(cell) and not re.fullmatch(r"0\d+|\d{5,}", cell) for cell in sheet.cells[row]
        )
        is_plain = len(fields) > 1 and "response" in fields and not beside
        return (holds_doses or is_plain) and len(set(sheet.cells[row]) - {""}) > 1

    return find_header(sheet, inputs, fits)


def table_under(sheet: Sheet, top: int, inputs: Inputs) -> Table:
    """The table under a header that names its doses, and may go on for a second row."""
    headers, below = sheet.cells[top].tolist(), sheet.cells[top + 1 : top + 2].ravel().tolist()
    fields = find_fields(headers, inputs)
    if not below or not _continues_header(headers, below, fields):
        return table_at(sheet, top, inputs)
    table, dose = table_at(sheet, top, inputs, skip=1), fields["concentration"][0]
    table.headers[dose] += f" ({below[dose]})" if below[dose] not in ("", headers[dose]) else ""
    table.subheaders = below
    return table


def _continues_header(headers: list[str], below: list[str], fields: Fields) -> bool:
    """Whether the row under the header holds units, or replicates under compounds' names."""
    own = ["" if low == high else low for low, high in zip(below, headers, strict=True)]
    dose = own[fields["concentration"][0]]
    if is_unit(dose):
        return True
    names_a_well = any(own[fields[f][0]] for f in ("compound", "well", "role") if f in fields)
    numbers = {cell for cell in own if is_number(cell)}
    is_count = not numbers or (not dose and numbers == set(map(str, range(1, len(numbers) + 1))))
    is_title = bool(below[0] and caption(below)) and not any(map(is_dose, below))
    return is_count and not (names_a_well or is_title or is_dose(dose) or is_role(dose))
