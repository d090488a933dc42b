"""Every block of readings on one sheet of a reader's export, whatever its layout."""

import re

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.positions import position
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import each, key
from hookfit.assay.plates.barcodes import attach_barcodes
from hookfit.assay.plates.bare import find_bare
from hookfit.assay.plates.grids import Grid, labelled_grids
from hookfit.assay.plates.preambles import name_reads
from hookfit.assay.plates.softmax import find_softmax
from hookfit.assay.plates.well_lists import find_lists
from hookfit.assay.plates.well_rows import find_well_rows
from hookfit.assay.tables.finding import NoTableError
from hookfit.assay.tables.headers import field_of
from hookfit.errors import InputError

_INSTRUMENT_SHEET = re.compile(
    r"(microplate|table)?endpoint|(microplate|table)(all)?(cycle|interval).*"
    r"|resultsheet|magellansheet\d+"
)
"""Sheets that BMG MARS and Tecan software write."""
_MAP_FIELDS = (("concentration", True), ("compound", True))


def find_readings(sheet: Sheet, inputs: Inputs) -> list[Grid]:
    """A grid for each plate, read and time on the sheet."""
    if (grids := find_softmax(sheet)) is not None:
        return [grid for grid in grids if _has_readings(grid)]
    grids, used = labelled_grids(sheet)
    is_well = each(sheet.cells.ravel(), _is_well, bool).reshape(used.shape)
    grids += find_well_rows(sheet, is_well, used)
    grids += find_lists(sheet, is_well, used, inputs)
    try:
        grids += find_bare(sheet, used, inputs)
    except NoTableError as left_over:
        if any(map(_has_readings, grids)):  # so the sheet cannot just be skipped
            raise InputError(f"{left_over}.") from None
        raise
    grids.sort(key=lambda grid: grid.top)
    attach_barcodes(sheet, grids)
    name_reads(sheet, grids)
    if _is_skanit(sheet):
        for grid in grids:
            grid.read = f"{sheet.name}: {grid.read}"
            grid.is_aside |= key(sheet.cells[0, 0]) != "measurementresults"
    return [g for g in grids if _has_readings(g) and not _is_map(g.title)]


def is_instruments(sheet: Sheet) -> bool:
    """Whether a reader's software wrote the sheet, as opposed to someone adding it."""
    return bool(_INSTRUMENT_SHEET.fullmatch(key(sheet.name))) or _is_skanit(sheet)


def _is_skanit(sheet: Sheet) -> bool:
    """SkanIt gives each step of a session a sheet, under the name of the session's file."""
    return bool(sheet.name) and any(text.endswith(".skax") for text in sheet.cells[:3, 0])


def _is_well(text: str) -> bool:
    return 1 < len(text) < 7 and text[0].isalpha() and position(text)[0] >= 0


def _is_map(title: str) -> bool:
    # "450 nm" is a wavelength, though it would pass for a dose.
    return field_of(title) in _MAP_FIELDS and not re.search(r"\d ?nm", title)


def _has_readings(grid: Grid) -> bool:
    return any(map(is_number, grid.texts))
