"""Find plate-shaped grids on a sheet, and what the text around them calls them."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from hookfit.assay.cells.positions import COLUMNS, ROW_INDEX, SHAPES, well_name
from hookfit.assay.cells.sheets import Sheet, is_number, to_number
from hookfit.assay.cells.text import Cells, each, key, quoted
from hookfit.assay.plates.captions import is_derived, names_a_cycle, split_time

_BARCODE_KEYS = ("barcode", "platebarcode", "plateid", "id1", "platename", "platenumber", "plate")
_KEY_AND_VALUE = re.compile(r"([A-Za-z][A-Za-z ]{1,14}1?)\s*[:=]\s*(.*)")
_NUMBERED_PLATE = re.compile(r"plate[ _#-]*\d+", re.IGNORECASE)
_NO_BARCODE = frozenset(["", "na", "none", "nobarcode", "noread", "unknown", "-"])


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
        is_derived: Whether it was worked out from other reads.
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

    @property
    def description(self) -> str:
        """Its place and title, for messages."""
        return self.sheet.place(self.top) + (f" ({quoted(self.title)})" if self.title else "")

    @property
    def title(self) -> str:
        """The nearest caption."""
        return next(iter(self.captions), "")


def find_grids(sheet: Sheet) -> list[Grid]:
    """Every grid on the sheet, whole or partial, stacked or side by side."""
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
        for layer in layers:
            taken[top : max(layer.values()) + 1, left:right] = True
            grid = _grid(sheet, top, layer, left, columns)
            # Gen5 names each reading to the right of its rows.
            beside = cells[grid.rows[0], right : right + 1].tolist() if len(layers) > 1 else []
            nearby = [
                cells[row, max(left - 1, 0) : right] for row in (top - 1, top - 2) if row >= 0
            ]
            corner = cells[top, max(left - 1, 0) : left].tolist()
            above = [c for row in nearby[: _free_rows(taken, top, left)] for c in row]
            grid.captions = [c for c in dict.fromkeys(beside + corner + above) if key(c).isalnum()]
            grids.append(grid)
    if not grids and cells.shape in SHAPES.values() and all(map(is_number, cells[:, 0])):
        rows, columns = (np.arange(size) for size in cells.shape)
        grids = [_grid(sheet, 0, dict(zip(rows, rows, strict=True)), 0, columns)]
    _attach_barcodes(sheet, grids)
    for grid in grids:
        grid.read, grid.time_h = split_time(grid.title)
        if not names_a_cycle(grid.title):
            grid.read, grid.time_h = grid.title, math.nan
        grid.is_derived = is_derived(grid.read)
    return grids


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
    """Rows with no letters, as SoftMax Pro writes them, count only if they make a whole plate."""
    for height, width in SHAPES.values():
        if len(columns) == width == columns[-1] + 1:
            block = sheet.cells[top + 1 : top + height + 2, left : left + width].tolist()
            is_read = [2 * sum(map(is_number, row)) > width for row in block] + [False]
            is_apart = is_read[height : height + 1] == [False] or (
                len(block) > height and np.diff(sheet.lines[top + height : top + height + 2]) > 1
            )
            if all(is_read[:height]) and is_apart:
                return [{index: top + 1 + index for index in range(height)}]
    return []


def _grid(sheet: Sheet, top: int, rows: dict[int, int], left: int, columns: np.ndarray) -> Grid:
    wells = np.array([well_name(r, c) for r in rows for c in columns.tolist()], dtype=object)
    lines = np.array(list(rows.values()))
    texts = sheet.cells[lines, left : left + len(columns)].ravel()
    return Grid(sheet, top, wells, texts, np.repeat(lines, len(columns)))


def _attach_barcodes(sheet: Sheet, grids: list[Grid]) -> None:
    tops = sorted({grid.top for grid in grids})
    ends = dict.fromkeys(tops, 0)
    for grid in grids:
        ends[grid.top] = max(ends[grid.top], grid.rows[-1] + 1)
    gaps = zip([0, *ends.values()], [*tops, len(sheet.cells)], strict=True)
    found = [barcodes_in(sheet.cells[start:stop]) for start, stop in gaps]
    # Some exports describe each plate after its grid.
    if not found[0] and found[-1]:
        for index in range(len(found) - 2, 0, -1):
            found[index] = found[index] or found[index + 1]
        found = found[1:]
    for index in range(1, len(found)):
        found[index] = found[index] or found[index - 1]
    above = dict(zip(tops, found, strict=False))
    side_by_side = len(tops) < len(grids)
    for grid in grids:
        own = barcodes_in(np.array([grid.captions[:1] or [""]], dtype=object))
        grid.barcodes = own if own and (side_by_side or not above[grid.top]) else above[grid.top]


def barcodes_in(preamble: Cells) -> list[str]:
    """Plate names given as `ID1: X`, as `Barcode` beside X, or under a `Barcode` column."""
    found = {}
    rows = preamble.tolist()
    for number, row in enumerate(rows):
        texts = list(dict.fromkeys(filter(None, row)))
        for text in texts:
            label, value = text, ""
            if pair := _KEY_AND_VALUE.fullmatch(text):
                label, value = pair[1], pair[2]
            elif _NUMBERED_PLATE.fullmatch(text):
                label, value = "plate", text
            if key(label) not in _BARCODE_KEYS:
                continue
            after = texts[texts.index(text) + 1 :]
            is_header = len(texts) > 2 and not pair and not re.search(r"\d", "".join(after[:1]))
            if not value and is_header and number + 1 < len(rows):
                value = rows[number + 1][row.index(text)]
            elif not value and after and not _KEY_AND_VALUE.fullmatch(after[0]):
                value = after[0]
            is_plate_type = key(label) == "plate" and re.search(
                r"\b(96|384|1536) ?[A-Za-z-]", value
            )
            if key(value) not in _NO_BARCODE and not is_plate_type:
                found[key(label)] = value
    return [found[label] for label in _BARCODE_KEYS if label in found]
