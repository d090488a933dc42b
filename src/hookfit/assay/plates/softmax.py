"""SoftMax Pro's text export, whose plates have no row letters: a row is known by its line."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.positions import ROWS, well_names
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import Cells
from hookfit.assay.plates.grids import Grid, grid_at, line_numbers
from hookfit.assay.plates.times import to_hours
from hookfit.errors import InputError

_FORMATS = ("PlateFormat", "TimeFormat")
_ROWS_OF = frozendict({6: 2, 12: 3, 24: 4, 48: 6, 96: 8, 384: 16, 1536: 32})
_ROWS_BY_COLUMNS = frozendict({wells // rows: rows for wells, rows in _ROWS_OF.items()})
# The settings on a "Plate:" line, counted from its "Raw" or "Reduced".
_WAVELENGTHS, _WELLS, _EXCITATIONS = 9, 12, 13
_FIRST_ROW = frozendict({"Absorbance": 13, "Fluorescence": 22, "Luminescence": 22})


@dataclass
class _Frame:
    """The rows of one pass over the plate, and the time or wavelength to their left."""

    label: str = ""
    has_temperature: bool = False
    rows: list[int] = field(default_factory=list)


@dataclass
class _Plate:
    """A block from its "Plate:" line to its "~End"."""

    sheet: Sheet
    lines: NDArray[np.intp]
    top: int
    stop: int

    def __post_init__(self) -> None:
        cells = self.sheet.cells[self.top].tolist()
        self.name, self.mode = cells[1], "".join(cells[5:6])
        at = next((at for at in (6, 7) if cells[at : at + 1] in (["Raw"], ["Reduced"])), len(cells))
        self.settings = dict(enumerate(cells[at:]))

    def number(self, setting: int) -> int:
        text = self.settings.get(setting, "")
        return int(text) if text.isdecimal() else 0

    def read(self, index: int) -> str:
        """The name of the read at the wavelength `index`."""
        emissions = self.settings.get(_WAVELENGTHS, "").split()
        excitations = self.settings.get(_EXCITATIONS, "").split()
        if self.mode != "Absorbance" and len(excitations) == len(emissions):
            emissions = list(map("/".join, zip(excitations, emissions, strict=True)))
        own = emissions[index] if index < len(emissions) else ""
        is_unclear = emissions.count(own) > 1 or (index > 0 and not own)
        parts = (self.mode, "" if own == "0" else own, f"Lm{index + 1}" if is_unclear else "")
        return " ".join(filter(None, parts))


def find_softmax(sheet: Sheet) -> list[Grid] | None:
    """The reads of every plate; `None` if this is no such export. Group tables are not read."""
    cells = sheet.cells
    if cells.shape[1] < 4:
        return None
    tops = np.flatnonzero((cells[:, 0] == "Plate:") & np.isin(cells[:, 3], _FORMATS))
    if not len(tops):
        return None
    ends = np.append(np.flatnonzero(np.isin(cells[:, 0], ("~End", "Plate:"))), len(cells))
    lines, grids = line_numbers(sheet), []
    for top, stop in zip(tops, ends[np.searchsorted(ends, tops, side="right")], strict=True):
        plate = _Plate(sheet, lines, int(top), int(stop))
        for grid in _tables(plate) if stop > top + 1 else ():
            grid.barcodes, grid.captions = [plate.name] if plate.name else [], [grid.read]
            grids.append(grid)
    return grids


def _tables(plate: _Plate) -> Iterator[Grid]:
    """The raw table, and the reduced one that repeats its header without the temperature."""
    cells = plate.sheet.cells
    columns = _spans(cells[plate.top + 1])
    if not columns:
        raise InputError(
            f"{plate.sheet.place(plate.top + 1)}: the plate's row of column numbers is missing. "
            "Export it again from SoftMax Pro."
        )
    body = cells[plate.top + 1 : plate.stop, columns[0]]
    headers = (plate.top + 1 + np.flatnonzero((body == body[0]).all(axis=1))).tolist()
    for header, stop in pairwise([*headers, plate.stop]):
        spans = _spans(cells[header])
        is_raw = cells[header, : spans[0][0]].any() or (
            len(headers) == 1 and plate.settings.get(0) == "Raw"
        )
        frames = _frames(cells, header, stop, spans)
        passes = Counter[str]()
        for number, frame in enumerate(frames):
            for span in spans:
                grid = _grid(plate, header, stop, span, number, frame)
                grid.time_h = to_hours(frame.label)
                grid.read = plate.read(passes[frame.label]) if is_raw else "Reduced"
                if frame.label and math.isnan(grid.time_h):  # a spectrum
                    grid.read = f"{plate.mode} {frame.label}"
                grid.is_aside = not is_raw
                passes[frame.label] += 1
                yield grid


def _spans(header: Cells) -> list[NDArray[np.intp]]:
    """The columns of each wavelength: runs of column numbers or wells, with a gap between."""
    at = np.flatnonzero((well_names(header) != "") | (well_names("A" + header) != ""))
    return np.split(at, np.flatnonzero(np.diff(at) > 1) + 1) if len(at) else []


def _frames(cells: Cells, header: int, stop: int, spans: list[NDArray[np.intp]]) -> list[_Frame]:
    left = spans[0][0]
    is_one_row = not cells[header, left].isdecimal()
    frames = [_Frame()]
    for row in range(header + 1, stop):
        label, temperature = ["", "", *cells[row, :left]][-2:]
        frame = frames[-1]
        if label or (temperature and frame.has_temperature) or (is_one_row and frame.rows):
            frames.append(frame := _Frame(label))
        frame.has_temperature |= bool(temperature)
        if cells[row, left:].any():
            frame.rows.append(row)
    return [frame for frame in frames if frame.rows]


def _grid(
    plate: _Plate, header: int, stop: int, span: NDArray[np.intp], number: int, frame: _Frame
) -> Grid:
    sheet, names = plate.sheet, plate.sheet.cells[header, span]
    if not names[0].isdecimal():
        row = frame.rows[0]
        return Grid(
            sheet, header, well_names(names), sheet.cells[row, span], np.full(len(span), row)
        )
    height = _ROWS_OF.get(plate.number(_WELLS)) or _ROWS_BY_COLUMNS.get(int(names[-1]), 0)
    rows = _plate_rows(plate, header, stop, number, frame, height)
    return grid_at(
        sheet, header, dict(zip(rows, frame.rows, strict=True)), span[0], names.astype(int) - 1
    )


def _plate_rows(
    plate: _Plate, header: int, stop: int, number: int, frame: _Frame, height: int
) -> list[int]:
    """Which rows of the plate a frame holds. Unread rows are blank lines, and one follows each."""
    if len(frame.rows) == height:
        return list(range(height))
    start = plate.lines[header] + 1 + number * (height + 1)
    rows = plate.lines[frame.rows] - start
    has_room = stop < len(plate.lines) and plate.lines[stop] >= start + height
    if has_room and rows[0] >= 0 and rows[-1] < height:
        return list(rows.tolist())
    at = _FIRST_ROW.get(plate.mode, -2)
    first, count = plate.number(at), plate.number(at + 1)
    if count == len(frame.rows) and 0 < first <= len(ROWS) + 1 - count:
        return list(range(first - 1, first - 1 + count))
    raise InputError(
        f"{plate.sheet.place(frame.rows[0])}: nothing says which {len(frame.rows)} rows of the "
        "plate these are. Export it again with its blank lines, or in SoftMax Pro's column format."
    )
