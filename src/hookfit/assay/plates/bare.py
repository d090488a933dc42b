"""Blocks of numbers that name no wells: placed by their shape, or by `--wells`, or refused."""

import math

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import ROW_INDEX, SHAPES, expand, rows_and_columns
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import Cells, each
from hookfit.assay.plates.grids import Grid, Mask, grid_at, line_numbers
from hookfit.assay.plates.times import to_hours
from hookfit.assay.tables.finding import NoTableError

type Rows = NDArray[np.intp]

_SMALLEST_BLOCK = (3, 6)
"""Fewer rows or columns of numbers are someone's averages, not a plate."""
_INCUBATOR_C = (4, 70)


def find_bare(sheet: Sheet, used: Mask, inputs: Inputs) -> list[Grid]:
    """The grids among the cells that are not yet `used`. Any other block of numbers is an error."""
    cells = np.where(used, "", sheet.cells)
    is_filled = cells != ""
    is_value = np.zeros(cells.shape, bool)
    is_value[is_filled] = each(cells[is_filled], is_reading, bool)
    is_text = is_filled & ~is_value
    has_values = is_value.any(axis=1)
    label = cells[np.arange(len(cells)), is_text.argmax(axis=1)]
    is_labelled = has_values & (is_text.sum(axis=1) == 1)
    is_timed = is_labelled & is_text[:, 0] & np.isfinite(each(label, to_hours, float))
    is_lettered = is_labelled & each(label, ROW_INDEX.__contains__, bool)
    starts_with_value = is_value[np.arange(len(cells)), is_filled.argmax(axis=1)]
    is_bare = starts_with_value & (5 * is_text.sum(axis=1) < is_value.sum(axis=1))

    lines, grids = line_numbers(sheet), []
    is_envision = bool((sheet.cells[:, 0] == "Plate information").any())
    for rows in _runs(np.flatnonzero(is_timed)):
        if _is_block(is_value[rows]):
            grids += _time_course(sheet, rows, np.flatnonzero(is_value[rows].any(axis=0)), inputs)
    for rows in _runs(np.flatnonzero(is_bare | is_lettered), None if is_envision else lines):
        columns = np.flatnonzero(is_value[rows].any(axis=0))
        grid = _by_line(sheet, rows, columns, lines) if is_envision else None
        if grid is None and _is_block(is_value[rows]):
            grid = _by_shape(sheet, rows, columns, is_lettered[rows].any(), inputs)
        if grid is not None:
            grid.is_derived = bool(used.any()) and not is_envision
            grids.append(grid)
    return grids


def _runs(rows: Rows, lines: Rows | None = None) -> list[Rows]:
    """The rows in unbroken runs; blank lines break them only if `lines` is given."""
    steps = np.diff(rows if lines is None else lines[rows])
    return np.split(rows, np.flatnonzero(steps > 1) + 1) if len(rows) else []


def _is_block(is_value: Mask) -> bool:
    return bool((is_value.sum(axis=1) >= _SMALLEST_BLOCK[1]).sum() >= _SMALLEST_BLOCK[0])


def _by_line(sheet: Sheet, rows: Rows, columns: Rows, lines: Rows) -> Grid | None:
    """EnVision writes a blank line, then a line for every row of the plate, read or not."""
    if rows[0] == 0 or (sheet.cells[rows[0] - 1] != "").sum() < 2:
        return None
    start = lines[rows[0] - 1] + 2
    plate_rows = lines[rows] - start
    room = lines[rows[-1] + 1] - start if rows[-1] + 1 < len(lines) else None
    for height, width in SHAPES.values():
        fits = plate_rows[0] >= 0 and plate_rows[-1] < height and columns[-1] < width
        if room is None and columns[-1] < width and not fits:
            break  # with no line after the plate, nothing vouches for a larger one
        if fits and (room is None or height <= room <= height + 3):
            placed = dict(zip(plate_rows.tolist(), rows.tolist(), strict=True))
            return grid_at(sheet, int(rows[0]), placed, 0, np.arange(columns[-1] + 1))
    return None


def _by_shape(sheet: Sheet, rows: Rows, columns: Rows, is_lettered: bool, inputs: Inputs) -> Grid:
    shape = (len(rows), int(np.ptp(columns)) + 1)
    wells = _given_wells(inputs)
    plate_rows, plate_columns = (np.unique(axis) for axis in rows_and_columns(wells))
    if (len(plate_rows), len(plate_columns)) != shape:
        plate_rows, plate_columns = map(np.arange, shape)
        if shape not in SHAPES.values() or is_lettered:
            raise NoTableError(
                f"{sheet.place(rows[0])}: nothing says which wells these {shape[0]} rows of "
                f"{shape[1]} numbers are. Put column numbers above them and row letters to their "
                "left, or name the block, as in --wells B2:G11; delete them if they are no readings"
            )
    placed = dict(zip(plate_rows.tolist(), rows.tolist(), strict=True))
    return grid_at(sheet, int(rows[0]), placed, columns[0], plate_columns)


def _time_course(sheet: Sheet, rows: Rows, columns: Rows, inputs: Inputs) -> list[Grid]:
    """Lines of a time, perhaps a temperature, and then the wells that `--wells` names."""
    wells = _given_wells(inputs)
    columns = np.arange(columns[0], columns[-1] + 1)
    first = each(sheet.cells[rows, columns[0]], to_number, float)
    is_temperature = _INCUBATOR_C[0] <= first.min() <= first.max() <= _INCUBATOR_C[1]
    if is_temperature and (len(columns) != len(wells) or first.std() < 0.5):
        columns = columns[1:]
    if len(columns) != len(wells):
        has = f"--wells names {len(wells)}" if len(wells) else "nothing says which wells they are"
        raise NoTableError(
            f"{sheet.place(rows[0])}: each time has {len(columns)} readings, but {has}. Name their "
            f"wells, which are taken row by row, as in --wells {_example(len(columns))}"
        )
    return [
        Grid(
            sheet,
            int(rows[0]),
            wells,
            sheet.cells[row, columns],
            np.full(len(wells), row),
            time_h=to_hours(sheet.cells[row, 0]),
        )
        for row in rows
    ]


def _given_wells(inputs: Inputs) -> Cells:
    return np.array(expand(inputs.options.wells or "", "--wells"), dtype=object)


def _example(count: int) -> str:
    """A block of that many wells."""
    height = max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)
    return f"A1:{list(ROW_INDEX)[min(height, len(ROW_INDEX)) - 1]}{count // height}"
