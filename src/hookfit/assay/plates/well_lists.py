"""Reader exports that list one well a row."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import well_names
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import Cells, each, filled, key, words
from hookfit.assay.plates.grids import Grid, Mask
from hookfit.assay.plates.series import Line, name_series
from hookfit.assay.plates.times import is_time_header, to_hours
from hookfit.assay.tables.finding import is_mostly
from hookfit.assay.tables.headers import find_fields, is_bystander, only_column
from hookfit.assay.tables.roles import read_wells
from hookfit.errors import InputError

type Rows = NDArray[np.intp]
type Fields = dict[str, list[int]]

_MAY_NAME_WELLS = re.compile(r"(?i)well|row|position")
_NAMES_READ = re.compile(r"(read(out)?|label|channel|filter|wavelengths?|step)(name|nm)?")
_COUNTS_CYCLES = re.compile(r"(plate|well)?(repeat|cycle|reading|loop)(no|nr|number)?")
_CONDITIONS = frozenset(["temp", "temperature", "humidity", "timestamp", "flashes", "height"])
_FEWEST_UNHEADED_WELLS = 6
_HEADER_ROWS = 4


@dataclass
class _List:
    """Some `rows` of wells, under the header `top` and the lines of labels that continue it."""

    sheet: Sheet
    top: int
    labels: Rows
    fields: Fields
    rows: Rows

    def header(self, column: int) -> str:
        return str(self.sheet.cells[self.labels[0], column]) if len(self.labels) else ""

    def column(self, column: int) -> Cells:
        return self.sheet.cells[self.rows, column]

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        columns = range(self.sheet.cells.shape[1])
        return [column for column in columns if pattern.fullmatch(key(self.header(column)))]


def find_lists(sheet: Sheet, is_well: Mask, used: Mask, inputs: Inputs) -> list[Grid]:
    """A grid for each plate, read and time of the sheet's lists. Marks their cells `used`."""
    headers = _headers(sheet, used, inputs)
    wells = _wells(sheet, headers, is_well & ~used, used)
    grids = []
    for block in _lists(sheet, wells, headers, inputs):
        grids += _grids(block, wells, inputs)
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
        at = {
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
) -> Iterator[_List]:
    """Each run of rows that name wells. A run with no header of its own has that of the last."""
    listed = np.flatnonzero(wells != "")
    fields: Fields = {}
    labels, free = np.array([], np.intp), 0
    for rows in np.split(listed, np.flatnonzero(np.diff(listed) > 1) + 1) if len(listed) else []:
        tops = [row for row in range(free, rows[0]) if row in headers]
        top = tops[-1] if tops else rows[0]
        if not headers:
            # Labels fill most of the columns that the wells' rows do, and a title does not.
            wide = sheet.cells[rows[0]] != ""
            while top > max(free, rows[0] - _HEADER_ROWS) and (
                2 * (sheet.cells[top - 1, wide] != "").sum() > wide.sum()
            ):
                top -= 1
        if top < rows[0]:
            labels = np.arange(top, rows[0])
            fields = headers.get(top) or find_fields(sheet.cells[top].tolist(), inputs)
        yield _List(sheet, int(top), labels, fields, rows)
        free = rows[-1] + 1


def _grids(block: _List, wells: Cells, inputs: Inputs) -> list[Grid]:
    sheet = block.sheet
    measured, aside = _columns_of_numbers(block, inputs)
    columns = sorted(measured + aside)
    series = name_series(_label_lines(block, columns), len(columns))
    grids = []
    for plate, part_name, part_time, rows in _parts(block, wells, measured):
        for column, (name, time_h) in zip(columns, series, strict=True):
            is_only = part_name and measured == [column]
            read = part_name if is_only else " ".join(filter(None, (part_name, name)))
            grid = Grid(sheet, block.top, wells[rows], sheet.cells[rows, column], rows, [read])
            grid.barcodes, grid.read = [plate] if plate else [], read
            grid.time_h = time_h if math.isnan(part_time) else part_time
            grid.is_aside = column in aside
            grids.append(grid)
    return grids


def _columns_of_numbers(block: _List, inputs: Inputs) -> tuple[list[int], list[int]]:
    """The columns of readings, and the other numbers, which are read only if they are asked for."""
    fields, options = block.fields, inputs.options
    responses = fields.get("response", [])
    if {"compound", "concentration"} <= set(fields):  # a plate map, perhaps with its readings
        return responses, []
    ignored = {key(name) for name in options.ignore_columns}
    labels = {
        column for field in ("plate", "well", "row", "column") for column in fields.get(field, [])
    }
    labels.update(block.headed(_NAMES_READ))
    measured, aside = [], []
    for column in range(block.sheet.cells.shape[1]):
        header, texts = block.header(column), block.column(column)
        if column in labels or key(header) in ignored or not is_mostly(texts, is_reading):
            continue
        if "response" in options.columns and responses:
            is_measured = column in responses
        elif column in responses:
            is_measured = not (_COUNTS_CYCLES.fullmatch(key(header)) and not _varies(texts))
        else:
            is_label = is_bystander(header) or _CONDITIONS & set(words(header))
            is_measured = not (is_label or _is_clock(header)) and (not responses or _varies(texts))
        (measured if is_measured else aside).append(column)
    if varying := [column for column in measured if _varies(block.column(column))]:
        is_timed = len(block.labels) > 1 or any(
            math.isfinite(to_hours(block.header(c))) for c in measured
        )
        steady = (
            [] if is_timed else [c for c in measured if c not in varying and c not in responses]
        )
        return [column for column in measured if column not in steady], aside + steady
    return measured, aside if measured else []


def _is_clock(header: str) -> bool:
    """Whether the header is "Time [s]", and not one time of many such as "Time 2 h"."""
    return is_time_header(header) and not any(map(str.isdigit, header))


def _varies(texts: Cells) -> bool:
    """Whether the numbers are as irregular as measurements, and no count or setting."""
    numbers = each(texts[texts != ""][:200], to_number, float)
    steps = np.unique(np.diff(numbers[np.isfinite(numbers)]).round(9))
    return len(steps) > max(2, len(numbers) / 5)


def _label_lines(block: _List, columns: list[int]) -> list[Line]:
    lines = []
    for cells in block.sheet.cells[block.labels]:
        others = [text for text in np.delete(cells, columns).tolist() if text]
        axis = next(filter(is_time_header, others), others[0] if len(others) == 1 else "")
        lines.append((axis, cells[columns].tolist()))
    return lines


def _parts(
    block: _List, wells: Cells, measured: list[int]
) -> Iterator[tuple[str, str, float, Rows]]:
    """The plate, read, hours and rows of each part of a list within which no well recurs."""
    table = pd.DataFrame({"row": block.rows, "well": wells[block.rows], "plate": "", "read": ""})
    if plates := [column for column in block.fields.get("plate", []) if block.column(column).any()]:
        # EnVision gives a counter and a barcode, and Magellan may name only a plate's first wells.
        barcodes = [column for column in plates if "barcode" in key(block.header(column))]
        headers = block.sheet.cells[block.labels[0]].tolist()
        column = only_column("plate", barcodes or plates, headers, block.sheet.place(block.top))
        table["plate"] = pd.Series(block.column(column)).replace("", None).ffill().fillna("")
    for column in block.headed(_NAMES_READ):
        if table.duplicated(["plate", "well", "read"]).any() or len(set(block.column(column))) == 1:
            table["read"] = (table.read + " " + block.column(column)).str.strip()
    table["time_h"] = math.nan
    if table.duplicated(["plate", "well", "read"]).any():
        table = _by_cycle(block, table, measured)
    if (again := table.duplicated(["plate", "well", "read", "time_h"])).any():
        first = table[again].iloc[0]
        raise InputError(
            f"{block.sheet.place(first.row)}: well {first.well} is listed again. Add a column "
            "headed plate, read or time (h), or name yours with --column plate=HEADER."
        )
    for _, part in table.groupby(["plate", "read", "time_h"], sort=False, dropna=False):
        yield part.plate.iloc[0], part.read.iloc[0], part.time_h.iloc[0], part.row.to_numpy()


def _by_cycle(block: _List, table: pd.DataFrame, measured: list[int]) -> pd.DataFrame:
    """Tell a well's readings apart by a column of times, or else of cycles."""
    counters = [column for column in block.headed(_COUNTS_CYCLES) if column not in measured]
    counters = [column for column in counters if len(set(block.column(column))) > 1]
    for column in range(block.sheet.cells.shape[1]):
        if _is_clock(header := block.header(column)):
            hours = each(block.column(column), lambda text, h=header: to_hours(text, h), float)
            timed = table.assign(time_h=hours)
            if counters:  # each well has its own moment within a cycle
                cycles = [table.plate, block.column(counters[0])]
                timed["time_h"] = timed.time_h.groupby(cycles).transform("min")
            if timed.time_h.notna().all() and 2 * timed.time_h.nunique() <= len(timed):
                return timed
    for column in counters:
        table["read"] = (
            table.read + f" {block.header(column)} " + block.column(column)
        ).str.strip()
    return table
