"""One list of wells as grids: which of its columns are readings, and of what."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import Cells, each, key, words
from hookfit.assay.plates.captions import is_aside
from hookfit.assay.plates.grids import Grid
from hookfit.assay.plates.series import Line, name_series
from hookfit.assay.plates.times import is_time_header, to_hours
from hookfit.assay.tables.finding import is_mostly
from hookfit.assay.tables.headers import is_bystander, only_column
from hookfit.errors import InputError

type Rows = NDArray[np.intp]
type Fields = dict[str, list[int]]

_NAMES_READ = re.compile(r"(read(out)?|label|channel|filter|wavelengths?|step)(name|nm)?")
_COUNTS_CYCLES = re.compile(r"(plate|well)?(repeat|cycle|reading|loop)(no|nr|number)?")
_CONDITIONS = frozenset(["temp", "temperature", "humidity", "timestamp", "flashes", "height"])


@dataclass
class WellList:
    """Some `rows` of wells, under the header `top` and the lines of labels that continue it."""

    sheet: Sheet
    top: int
    labels: Rows
    fields: Fields
    rows: Rows

    def header(self, column: int) -> str:
        """The first label of a column."""
        return str(self.sheet.cells[self.labels[0], column]) if len(self.labels) else ""

    def column(self, column: int) -> Cells:
        """A column's cells."""
        return self.sheet.cells[self.rows, column]

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns whose header, as a `key`, fits the pattern."""
        columns = range(self.sheet.cells.shape[1])
        return [column for column in columns if pattern.fullmatch(key(self.header(column)))]


def list_grids(block: WellList, wells: Cells, inputs: Inputs) -> list[Grid]:
    """A grid for each plate, read and time of the list. `wells` has the well of each row."""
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


def _columns_of_numbers(block: WellList, inputs: Inputs) -> tuple[list[int], list[int]]:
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
    measured: list[int] = []
    aside: list[int] = []
    for column in range(block.sheet.cells.shape[1]):
        header, texts = block.header(column), block.column(column)
        if column in labels or key(header) in ignored or not is_mostly(texts, is_reading):
            continue
        if "response" in options.columns and responses:
            is_measured = column in responses
        elif column in responses:
            is_measured = not (_COUNTS_CYCLES.fullmatch(key(header)) and not _varies(texts))
        else:
            is_label = is_bystander(header) or _CONDITIONS & set(words(header)) or is_aside(header)
            is_measured = not (is_label or _is_clock(header)) and (not responses or _varies(texts))
        (measured if is_measured else aside).append(column)
    return measured, aside if measured else []


def _is_clock(header: str) -> bool:
    """Whether the header is "Time [s]", and not one time of many such as "Time 2 h"."""
    return is_time_header(header) and not any(map(str.isdigit, header))


def _varies(texts: Cells) -> bool:
    """Whether the numbers are as irregular as measurements, and no count or setting."""
    numbers = each(texts[texts != ""][:200], to_number, float)
    numbers = numbers[np.isfinite(numbers)]
    return 3 * len(np.unique(numbers)) > len(numbers) and not (np.diff(numbers) >= 0).all()


def _label_lines(block: WellList, columns: list[int]) -> list[Line]:
    lines = []
    for cells in block.sheet.cells[block.labels]:
        others = [text for text in np.delete(cells, columns).tolist() if text]
        axis = next(filter(is_time_header, others), others[0] if len(others) == 1 else "")
        lines.append((axis, cells[columns].tolist()))
    return lines


def _parts(
    block: WellList, wells: Cells, measured: list[int]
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


def _by_cycle(block: WellList, table: pd.DataFrame, measured: list[int]) -> pd.DataFrame:
    """Tell a well's readings apart by a column of times, or else of cycles."""
    counters = [column for column in block.headed(_COUNTS_CYCLES) if column not in measured]
    counters = [column for column in counters if len(set(block.column(column))) > 1]
    for column in range(block.sheet.cells.shape[1]):
        if _is_clock(header := block.header(column)):
            hours = each(block.column(column), partial(to_hours, header=header), float)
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
