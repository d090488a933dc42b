"""Names and positions of wells on 96, 384 and 1,536-well plates."""

import re
import unicodedata
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.text import Cells, each, quoted
from hookfit.errors import InputError

SHAPES = {96: (8, 12), 384: (16, 24), 1536: (32, 48)}
ROWS = (*ascii_uppercase, "AA", "AB", "AC", "AD", "AE", "AF")
ROW_INDEX = {letters: index for index, letters in enumerate(ROWS)}
COLUMNS = 48

_WELL = re.compile(r"([A-Za-z]{1,2})[ _:-]?0*([1-9][0-9]?)")


def well_name(row: int, column: int) -> str:
    """The name of the well at a 0-based position, such as B02."""
    return f"{ROWS[row]}{column + 1:02d}"


def position(name: str) -> tuple[int, int]:
    """The 0-based row and column of B2, b02 or AA48; (-1, -1) for anything else."""
    found = _WELL.fullmatch(unicodedata.normalize("NFKC", name))
    if not found or found[1].upper() not in ROW_INDEX or int(found[2]) > COLUMNS:
        return -1, -1
    return ROW_INDEX[found[1].upper()], int(found[2]) - 1


def rows_and_columns(wells: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The 0-based rows and columns of many wells; -1 where unknown."""
    positions = each(wells, position, np.dtype((np.intp, 2)))
    return positions[:, 0], positions[:, 1]


def plate_format(last_row: int, last_column: int) -> int:
    """The smallest plate that has this position; 0 if the position is unknown."""
    fits = (n for n, shape in SHAPES.items() if last_row < shape[0] and last_column < shape[1])
    return next(fits) if last_row >= 0 else 0


def well_names(texts: Cells) -> Cells:
    """Wells in one spelling; empty where the text is no well."""
    distinct = set(texts.tolist())
    # BMG readers letter the last six rows of a 1,536-well plate a to f.
    is_bmg = any(16 <= position(text)[0] < 26 and text[0].isupper() for text in distinct)

    def name(text: str) -> str:
        row, column = position(text)
        if is_bmg and 0 <= row < 6 and text[0].islower():
            row += 26
        return well_name(row, column) if row >= 0 else ""

    return each(texts, name)


def expand(text: str, place: str) -> list[str]:
    """The wells in a list of wells (B3), blocks (B2:C11), rows (B) and columns (12)."""
    wells = []
    joined = re.sub(r"\s*(?:[:–-]|\.\.|\bto\b)\s*", ":", text)
    for item in re.findall(r"[^\s,;]+", re.sub(r"(?i)\b(rows?|col(umn)?s?|and)\b", " ", joined)):
        ends = item.upper().split(":")
        corners = [position(end) for end in ends]
        if all(end in ROW_INDEX for end in ends):
            corners = [(ROW_INDEX[ends[0]], 0), (ROW_INDEX[ends[-1]], COLUMNS - 1)]
        elif all(position(f"A{end}")[0] == 0 for end in ends):
            corners = [position(f"A{ends[0]}"), position(f"{ROWS[-1]}{ends[-1]}")]
        rows, columns = zip(*corners, strict=True)
        if min(rows) < 0 or len(ends) > 2:
            raise InputError(
                f"{place}: {quoted(item)} is not a well. Write wells as B3, or as B2:C11 for a "
                "block."
            )
        wells += [
            well_name(row, column)
            for row in range(min(rows), max(rows) + 1)
            for column in range(min(columns), max(columns) + 1)
        ]
    return list(dict.fromkeys(wells))
