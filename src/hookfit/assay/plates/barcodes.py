"""What the text around a block of readings calls its plate."""

import re
from collections.abc import Sequence

from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import key
from hookfit.assay.plates.grids import Grid

_BARCODE_KEYS = ("barcode", "platebarcode", "plateid", "id1", "platename", "platenumber", "plate")
_KEY_AND_VALUE = re.compile(r"([A-Za-z][A-Za-z ]{1,14}1?)\s*[:=]\s*(.*)")
_NUMBERED_PLATE = re.compile(r"plate[ _#-]*\d+", re.IGNORECASE)
_NO_BARCODE = frozenset(["", "na", "none", "nobarcode", "noread", "unknown", "-"])


def attach_barcodes(sheet: Sheet, grids: list[Grid]) -> None:
    """Give each grid that has none the barcodes of its preamble."""
    tops = sorted({grid.top for grid in grids})
    ends = dict.fromkeys(tops, 0)
    for grid in grids:
        ends[grid.top] = max(ends[grid.top], grid.rows[-1] + 1)
    gaps = zip([0, *ends.values()], [*tops, len(sheet.cells)], strict=True)
    found = [barcodes_in(sheet.cells[start:stop].tolist()) for start, stop in gaps]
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
        own = barcodes_in([grid.captions[:1]])
        is_own = own and (side_by_side or not above[grid.top])
        grid.barcodes = grid.barcodes or (own if is_own else above[grid.top])


def barcodes_in(rows: Sequence[list[str]]) -> list[str]:
    """Plate names given as `ID1: X`, as `Barcode` beside X, or under a `Barcode` column."""
    found = {}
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
