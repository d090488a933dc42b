"""Rows of values from any source, as one rectangle of trimmed text."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.marks import Exact
from hookfit.assay.cells.text import Cells, each

_INVISIBLE = frozendict.fromkeys(map(ord, "\0\u200b\ufeff"))


def as_cells(rows: Sequence[Sequence[str]], name: str) -> Cells:
    """The rows, padded to one width."""
    widths = np.fromiter(map(len, rows), np.intp, len(rows))
    width = int(widths.max(initial=1))
    check_size(len(rows), width, name)
    cells = np.full((len(rows), width), "", dtype=object)
    cells[np.arange(width) < widths[:, None]] = each([c for row in rows for c in row], trim)
    return cells


def check_size(rows: int, columns: int, name: str) -> None:
    """Refuse a sheet that is too large."""
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count, name, "Split it up, or clear any stray cells far from the data.")


def trim(text: str) -> str:
    """The text without stray spaces and invisible characters."""
    if isinstance(text, Exact):
        return text
    if not (text.isascii() and text.isprintable()):
        text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    text = text.strip()
    # ="007" is how exports keep a spreadsheet from turning text into a number.
    return text[2:-1].replace('""', '"') if text.startswith('="') and text.endswith('"') else text


def cell_text(value: Any) -> str:
    """The text of a value in a workbook or DataFrame."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else Exact(str(value).removesuffix(".0"))
    if type(value) is int:
        return Exact(value)
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)
