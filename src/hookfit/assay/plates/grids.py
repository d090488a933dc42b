"""Find plate-shaped grids on a sheet, and what the text around them calls them."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.positions import COLUMNS, ROW_INDEX, SHAPES, well_name
from hookfit.assay.cells.sheets import Sheet, is_number, to_number
from hookfit.assay.cells.text import Cells, each, key, quoted
from hookfit.assay.plates.captions import is_gen5_read

type Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Grid:
    """One value for each of some wells.

    Attributes:
        sheet: Where it stands.
        top: Its header row.
        wells: The wells' names.
        texts: Their cells.
        rows: The sheet's row for each.
        captions: Texts that may name it, nearest first.
        barcodes: What the preamble calls its plate, most telling first.
        read: The name of its channel, wavelength or repeat.
        time_h: Its time in a kinetic run; NaN for an end point.
        is_derived: Whether it seems to have been worked out from other reads.
        is_aside: Whether it is known to be no raw reading.
    """

    sheet: Sheet
    top: int
    wells: Cells
    texts: Cells
    rows: np.ndarray
    captions: list[str] = field(default_factory=list)
    barcodes: list[str] = field(default_factory=list)
    read: str = ""
    time_h: float = math.nan
    is_derived: bool = False
    is_aside: bool = False

    @property
    def description(self) -> str:
        """Its place and title, for messages."""
        return self.sheet.place(self.top) + (f" ({quoted(self.title)})" if self.title else "")

    @property
    def title(self) -> str:
        """The nearest caption."""
        return next(iter(self.captions), "")


def find_grids(sheet: Sheet) -> list[Grid]:
    """The labelled grids on a sheet, or the sheet itself if it is a whole plate of numbers."""
    grids, _ = labelled_grids(sheet)
    if (
        not grids
        and sheet.cells.shape in SHAPES.values()
        and all(map(is_number, sheet.cells[:, 0]))
    ):
        rows, columns = (np.arange(size) for size in sheet.cells.shape)
        return [grid_at(sheet, 0, dict(zip(rows, rows, strict=True)), 0, columns)]
    return grids


def labelled_grids(sheet: Sheet) -> tuple[list[Grid], Mask]:
    """Every grid under column numbers, whole or partial, and the cells that they take up."""
    cells = sheet.cells
    numbers = each(cells.ravel(), _column_number, int).reshape(cells.shape)
    follows = np.pad((numbers[:, :-1] > 0) & (numbers[:, 1:] > numbers[:, :-1]), ((0, 0), (1, 0)))
    taken = np.zeros(cells.shape, bool)
    grids = []
    for top, left in np.argwhere((numbers > 0) & ~follows).tolist():
        if taken[top, left] or top + 1 == len(cells):
            continue
        right = left + 1
        while right < cells.shape[1] and follows[top, right]:
            right += 1
        columns = numbers[top, left:right] - 1
        layers = _lettered_rows(cells, top, left, right) or _bare_rows(sheet, top, left, columns)
        names = _names_beside(cells, layers, right)
        for layer, name in zip(layers, names, strict=True):
            taken[top : max(layer.values()) + 1, max(left - 1, 0) : right] = True
            grid = grid_at(sheet, top, layer, left, columns)
            grid.read, beside = name, [name] if len(layers) > 1 else []
            grid.is_derived = any(map(is_gen5_read, names)) and not is_gen5_read(name)
            nearby = [
                cells[row, max(left - 1, 0) : right] for row in (top - 1, top - 2) if row >= 0
            ]
            corner = cells[top, max(left - 1, 0) : left].tolist()
            above = [c for row in nearby[: _free_rows(taken, top, left)] for c in row]
            grid.captions = [c for c in dict.fromkeys(beside + corner + above) if key(c).isalnum()]
            grids.append(grid)
    return grids, taken


def line_numbers(sheet: Sheet) -> NDArray[np.intp]:
    """Each row's line, not counting the blank line that some exports put after every line."""
    return sheet.lines // np.diff(sheet.lines).min(initial=2)


def _names_beside(cells: Cells, layers: list[dict[int, int]], right: int) -> list[str]:
    """Gen5 names each read to the right of every one of its rows."""
    names = []
    for layer in layers:
        beside = set(cells[list(layer.values()), right : right + 1].ravel())
        names.append(beside.pop() if len(beside) == 1 and len(layer) + len(layers) > 2 else "")
    return names


def _column_number(text: str) -> int:
    number = to_number(text) if len(text) < 6 else 0.0
    return int(number) if 1 <= number <= COLUMNS and number.is_integer() else 0


def _free_rows(taken: np.ndarray, top: int, left: int) -> int:
    """How many of the two rows above belong to no other grid."""
    return next((n for n in (0, 1) if top - n < 1 or taken[top - n - 1, left]), 2)


def _lettered_rows(cells: Cells, top: int, left: int, right: int) -> list[dict[int, int]]:
    """The sheet's row for each plate row; several such, where each letter heads several lines."""
    if left == 0 or cells[top, left - 1].upper() in ROW_INDEX:
        return []
    lines: dict[int, list[int]] = {}
    last, has_capitals = -1, False
    for row in range(top + 1, len(cells)):
        label = cells[row, left - 1]
        index = ROW_INDEX.get(label.upper(), -1)
        # BMG readers letter the last six rows of a 1,536-well plate a to f.
        if has_capitals and label in tuple("abcdef") and (last >= 16 or right - left > 24):
            index += 26
        has_capitals |= label.isupper()
        if index > last:
            last, lines[index] = index, [row]
        elif lines and label in ("", cells[lines[last][0], left - 1]) and len(lines[last]) < 12:
            lines[last].append(row)
        else:
            break
    if not lines or (len(lines) == 1 and right - left < 3):
        return []
    depth = min(map(len, lines.values())) if len(lines) > 1 else 1
    return [{index: rows[layer] for index, rows in lines.items()} for layer in range(depth)]


def _bare_rows(sheet: Sheet, top: int, left: int, columns: np.ndarray) -> list[dict[int, int]]:
    """Rows with no letters count only if they make a whole plate."""
    for height, width in SHAPES.values():
        if len(columns) == width == columns[-1] + 1:
            block = sheet.cells[top + 1 : top + height + 2, left : left + width].tolist()
            is_read = [2 * sum(map(is_number, row)) > width for row in block] + [False]
            is_apart = is_read[height : height + 1] == [False] or (
                len(block) > height and np.diff(sheet.lines[top + height : top + height + 2]) > 1
            )
            # A blank line among them is a row that was not read, and the last is something else.
            is_unbroken = len(set(np.diff(sheet.lines[top + 1 : top + height + 1]))) == 1
            if all(is_read[:height]) and is_apart and is_unbroken:
                return [{index: top + 1 + index for index in range(height)}]
    return []


def grid_at(sheet: Sheet, top: int, rows: dict[int, int], left: int, columns: np.ndarray) -> Grid:
    """The grid whose plate `rows` are on the given rows of the sheet, from its column `left`."""
    wells = np.array([well_name(r, c) for r in rows for c in columns.tolist()], dtype=object)
    lines = np.array(list(rows.values()))
    texts = sheet.cells[lines, left : left + len(columns)].ravel()
    return Grid(sheet, top, wells, texts, np.repeat(lines, len(columns)))
