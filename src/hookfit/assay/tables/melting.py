"""Turn a table's columns of readings into one row a well."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.marks import STRUCK_OUT, marks_of
from hookfit.assay.cells.readings import read_readings
from hookfit.assay.cells.text import Cells, each, filled, quoted, some, span
from hookfit.assay.tables.finding import HEADING, Table
from hookfit.assay.tables.headers import field_of
from hookfit.assay.tables.roles import EXTRA, UNNAMED, describe_wells
from hookfit.assay.tables.units import is_unit, unit_in, unit_mentioned
from hookfit.errors import InputError

MEANS_ONLY = "means without their wells, whose scatter the model needs. Give each well's reading"
PART_LINE = 100_000
"""A well's `part` is this times the line on which its part of the sheet starts, plus the column."""

_MEANS = frozenset(["mean", "average", "avg", "median"])
_SPREADS = frozenset(["sd", "stdev", "std", "sem", "se", "cv", "%cv", "n"])
_LEAST_ROWS = 3


class MeansOnlyError(InputError):
    """A table of means; beside a table of wells it is skipped."""


def melt(
    table: Table,
    down: dict[str, Cells],
    values: list[int],
    across: dict[str, list[str]],
    dose_header: str,
    inputs: Inputs,
) -> pd.DataFrame:
    """One row for each cell of the `values` columns, labelled by its row and by its column."""
    sheet, count = table.sheet, len(values)
    check_limit("wells", len(table.rows) * count, sheet.label)
    is_well = ~_summary_rows(table, down, inputs)
    rows = table.rows[is_well]

    def by_row(labels: Cells) -> Cells:
        return np.repeat(labels[is_well], count)

    def by_column(labels: list[str]) -> Cells:
        return np.tile(np.array(labels, dtype=object), len(rows))

    cells = {field: by_row(texts) for field, texts in down.items()}
    cells |= {field: by_column(labels) for field, labels in across.items()}
    places, lanes = sheet.places(rows), filled(len(rows))
    if count > 1:
        cells = {f: texts for f, texts in cells.items() if f not in ("well", "row", "column")}
        columns = [f", column {table.number(index)}" for index in values]
        lanes = (
            np.repeat(places, count)
            if "concentration" in across
            else by_column([table.where + column for column in columns])
        )
        places = np.repeat(places, count) + by_column(columns)
    titles = by_row(table.titles)
    if "compound" in cells and (unnamed := cells["compound"] == UNNAMED).any():
        cells["compound"][unnamed] += each(titles[unnamed], lambda title: title.rpartition("\n")[2])
    cells["unit"] = _units(table, cells, by_row(table.parts), titles, dose_header, places, inputs)

    texts = sheet.cells[np.ix_(rows, values)].ravel()
    signal, bound, unread = read_readings(sheet, texts, places)
    unread[by_column(_header_marks(table, values)) == STRUCK_OUT] = STRUCK_OUT
    wells = describe_wells(sheet, cells, dose_header, places, inputs.options, unread)
    inputs.notes.append(_account(table, values, across))
    return wells.assign(
        signal=signal,
        bound=bound,
        reading=table.headers[values[0]],
        lane=lanes,
        title=titles,
        part=by_row(sheet.lines[_parts(table, down)] * PART_LINE + sheet.first_column),
    )


def _account(table: Table, values: list[int], across: dict[str, list[str]]) -> str:
    """Which cells were used, and as what."""
    readings = f"readings from {span('column', [table.number(index) for index in values])}"
    if "concentration" not in across:
        readings += f" ({some(filter(None, (table.headers[index] for index in values)))})"
    uses = [readings, *(f"{field} from the header" for field in across if field.isalpha())]
    for field, (index, *_) in table.fields.items():
        header = table.headers[index]
        uses.append(f"{field} from {quoted(header) if header else f'column {table.number(index)}'}")
    return f"{table.sheet.label}, {span('row', table.sheet.lines[table.rows])}: {'; '.join(uses)}."


def _header_marks(table: Table, values: list[int]) -> list[str]:
    """A header that is struck out speaks for its column, and for unheaded ones to its right."""
    headers = table.sheet.cells[table.top]
    headed = np.maximum.accumulate(np.where(headers != "", np.arange(len(headers)), 0))
    return list(marks_of(headers[headed[values]]))


def _parts(table: Table, down: dict[str, Cells]) -> NDArray[np.intp]:
    """Rows with no labels may not be more of the same after an empty row."""
    if set(down) != {"concentration"}:
        return table.parts
    starts = np.flatnonzero(np.diff(table.sheet.lines[table.rows]) > 1) + 1
    starts = starts[np.diff(starts, append=len(table.rows)) >= _LEAST_ROWS]
    parts = table.parts.copy()
    starts = starts[parts[starts] == parts[starts - 1]]
    parts[starts] = table.rows[starts]
    return np.maximum.accumulate(parts)


def _units(
    table: Table,
    cells: dict[str, Cells],
    parts: NDArray[np.intp],
    titles: Cells,
    header: str,
    places: Cells,
    inputs: Inputs,
) -> Cells:
    """Each well's unit, where its row, a title above it or its compound's name gives one."""
    own, option = unit_in(header), unit_in(inputs.options.unit or "")
    in_title, is_above_header = each(titles, _unit_in_title), parts == table.top
    if own.power is not None:
        in_title[is_above_header] = ""
    in_name = each(
        cells.get("compound", filled(len(titles))),
        lambda name: unit_mentioned(name) if name.isprintable() else "",
    )
    # A title among the rows changes the unit. Anything else has to agree with what is stated.
    claimed = np.where(in_name != "", in_name, np.where(is_above_header, in_title, ""))
    stated = option.power if own.power is None else own.power
    wrong = each(
        claimed, lambda unit: bool(unit) and stated not in (None, unit_in(unit).power), bool
    )
    if wrong.any():
        first = np.argmax(wrong)
        label = cells["compound"][first] if in_name[first] else titles[first]
        raise InputError(
            f"{places[first]}: {quoted(label)} gives another unit than "
            + ("--unit. Drop --unit, and give" if own.power is None else f"{quoted(header)}. Give")
            + " each table's unit in the header of its doses, and nowhere else."
        )
    latest = np.maximum.accumulate(np.where(in_title != "", np.arange(len(titles)), 0))
    units = np.where(in_name != "", in_name, in_title[latest])
    if own.is_log or option.is_log:
        units = each(units, lambda unit: unit and f"log {unit}")
    return np.where(cells["unit"] != "", cells["unit"], units) if "unit" in cells else units


def _unit_in_title(title: str) -> str:
    for line in title.split("\n")[::-1]:
        if field_of(line) == ("concentration", True) and unit_in(line).power is not None:
            return next(filter(is_unit, re.findall(r"[^\s(),\[\]_]+", line)), "")
        if unit := unit_mentioned(line):
            return unit
    return ""


def _summary_rows(table: Table, down: dict[str, Cells], inputs: Inputs) -> NDArray[np.bool_]:
    """Rows labelled as the mean or spread of others, which must not count as wells again."""
    found = np.zeros(len(table.rows), bool)
    for field, texts in down.items():
        if field != EXTRA + HEADING and _MEANS & set(map(str.casefold, set(texts.tolist()))):
            found |= each(texts, lambda text: text.casefold() in _MEANS | _SPREADS, bool)
    if found.all():
        raise MeansOnlyError(f"{table.where}: the rows below are {MEANS_ONLY}.")
    if found.any():
        inputs.notes.append(
            f"{table.sheet.label}: skipped {found.sum()} rows of means and spreads."
        )
    return found
