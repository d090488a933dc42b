"""The sheets of an Excel workbook, as Excel shows them."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

import numpy as np
lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hookfit.assay.cells.formats import Formats, column_number, read_formats
from hookfit.assay.cells.grid import as_cells, cell_text, check_size
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.marks import HIDDEN, MERGED, STRUCK_OUT, Exact, Percent, marked
from hookfit.assay.cells.text import Cells, quoted
from hookfit.assay.options import ReadOptions
from hookfit.errors import InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How an .xlsx and an .xls file begin."""

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")


def workbook_sheets(
    data: bytes, name: str, options: ReadOptions
) -> Iterator[tuple[str, Cells, bool]]:
    """Each sheet's name, its cells, and whether it is visible."""
    try:
        formats = _checked_formats(data, name) if data.startswith(b"PK") else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            cells = as_cells(rows, name)
            _apply(formats.get(about.name, Formats()), sheet.merged_cell_ranges, cells, options)
            yield about.name, cells, about.visible == SheetVisibleEnum.Visible
    except InputError, KeyboardInterrupt, GeneratorExit, SystemExit:
        raise
    except BaseException as error:  # a damaged workbook can make calamine panic
        raise InputError(
            f"{name} cannot be opened as an Excel workbook ({quoted(str(error))}). Save it again "
            "as .xlsx, with no password."
        ) from None


def _apply(
    formats: Formats,
    merged: list[tuple[tuple[int, int], tuple[int, int]]],
    cells: Cells,
    options: ReadOptions,
) -> None:
    def within(places: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(r, c) for r, c in places if r < cells.shape[0] and c < cells.shape[1]]

    # --response fraction speaks of the numbers that Excel stores.
    for place in [] if options.response == "fraction" else within(formats.percent):
        if isinstance(cells[place], Exact):
            cells[place] = Percent(f"{100 * float(cells[place]):.14g}")
    for place in within(formats.struck):
        cells[place] = marked(cells[place], STRUCK_OUT)
    for (top, left), (bottom, right) in merged:
        if within([(top, left)]):
            first = cells[top, left]
            cells[top : bottom + 1, left : right + 1].fill(marked(first, MERGED))
            cells[top, left] = first
    if options.hidden != "read" and (formats.hidden_rows or formats.hidden_columns):
        is_hidden = np.zeros(cells.shape, bool)
        is_hidden[[row for row in formats.hidden_rows if row < len(cells)]] = True
        for columns in formats.hidden_columns:
            is_hidden[:, columns] = True
        for place in zip(*np.nonzero(is_hidden & (cells != "")), strict=True):
            cells[place] = marked(cells[place], HIDDEN)


def _checked_formats(data: bytes, name: str) -> dict[str, Formats]:
    """Refuses a workbook that is small only until it is unpacked, or its empty cells filled in."""
    with ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        check_limit("bytes", sum(m.file_size for m in members), f"{name}, once unpacked,")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name} is not an .xlsx workbook. Save it as .xlsx, .csv or .pzfx.")
        cells = 0
        for member in members:
            height, letters = 0, set()
            with archive.open(member) as part:
                for found in _FILLED_CELL.finditer(part.read(member.file_size)):
                    letters.add(found[1])
                    height = max(height, int(found[2]))
            width = max((column_number(text.decode()) for text in letters), default=0)
            check_size(height, width, name)
            cells += height * width
            check_limit("cells", cells, name)
        return read_formats(archive)
