"""A sheet of cells, whatever kind of file it came from, and the numbers in it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.marks import Exact
from hookfit.assay.cells.text import Cells, each, quoted, span
from hookfit.curves import Array
from hookfit.errors import InputError

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_POINT = re.compile(rf"[+-]?(?:\d+\.?\d*|\.\d+|[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d*)?){_EXPONENT}")
_COMMA = re.compile(rf"[+-]?(?:\d+,?\d*|,\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d*)?){_EXPONENT}")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS_GAP = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_LONGEST_NUMBER = 60
_ENOUGH_EVIDENCE = 1000


def _plain(text: str) -> str:
    if text.isascii() and " " not in text and "'" not in text:
        return text
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return _THOUSANDS_GAP.sub("", text).strip()


def to_number(text: str, decimal: str = ".") -> float:
    """The number in a cell, or NaN. `decimal` only decides forms such as 1,234."""
    if isinstance(text, Exact):
        return float(text)
    if len(text) > _LONGEST_NUMBER:
        return math.nan
    if decimal == "." and text[-1:].isdigit() and "_" not in text:
        try:
            return float(text)
        except ValueError:
            pass
    text = _plain(text)
    if (decimal == "," or not _POINT.fullmatch(text)) and _COMMA.fullmatch(text):
        return float(text.replace(".", "").replace(",", "."))
    return float(text.replace(",", "")) if _POINT.fullmatch(text) else math.nan


def is_number(text: str) -> bool:
    """Whether the cell holds a number, with or without a percent sign."""
    return not math.isnan(to_number(text.removesuffix("%").rstrip()))


def _decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark of the cells that can be read only one way, if they agree."""
    marks: list[str] = []
    for text in texts:
        if ("." in text or "," in text) and not isinstance(text, Exact):
            text = _plain(text[:_LONGEST_NUMBER])
            point, comma = _POINT.fullmatch(text), _COMMA.fullmatch(text)
            if bool(point) != bool(comma):
                marks.append("." if point else ",")
            if len(marks) == _ENOUGH_EVIDENCE:
                break
    return marks[0] if len(set(marks)) == 1 else None


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows that hold anything, as trimmed text.

    Attributes:
        file: The name under which the input is reported.
        stem: That name without its extension.
        name: The sheet's name in a workbook; empty otherwise.
        cells: Text by row and column.
        lines: Each row's number as the user sees it.
        widths: The fields on each row of a text file.
        decimal: The decimal mark, if the user stated it.
        separator: What parts the fields of a text file.
        kind: `table`, `hidden` or `prism`.
        first_column: The number of its first column as the user sees it.
        whole: The sheet that this one is a part of.
    """

    file: str
    stem: str
    name: str
    cells: Cells
    lines: NDArray[np.intp]
    widths: NDArray[np.intp]
    decimal: str | None = None
    separator: str = ""
    kind: str = "table"
    first_column: int = 1
    whole: Sheet | None = None

    @cached_property
    def label(self) -> str:
        """The file and sheet, for messages."""
        return f"{self.file}, sheet {quoted(self.name)}" if self.name else self.file

    @property
    def extent(self) -> str:
        """The rows and columns that hold anything, for messages."""
        used = np.flatnonzero((self.cells != "").any(axis=0)) + self.first_column
        return f"{self.label}, {span('row', self.lines)}, {span('column', used)}"

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark on which the whole sheet's numbers agree, if they show one."""
        return self.whole.decimal_mark if self.whole else _decimal_mark(self.cells.flat)

    def part(self, rows: slice = slice(None), columns: slice = slice(None)) -> Sheet:
        """A rectangle of this sheet, less its empty rows."""
        cells, left = self.cells[rows, columns], columns.start or 0
        kept = (cells != "").any(axis=1)
        return replace(
            self,
            cells=cells[kept],
            lines=self.lines[rows][kept],
            widths=np.clip(self.widths[rows][kept] - left, 0, cells.shape[1]),
            first_column=self.first_column + left,
            whole=self.whole or self,
        )

    def place(self, row: int) -> str:
        """Where a row is, for messages."""
        return f"{self.label}, row {self.lines[row]}"

    def places(self, rows: Any) -> Cells:
        """Where each of many rows is."""
        return np.array([f"{self.label}, row {n}" for n in self.lines[rows].tolist()], dtype=object)

    def numbers(self, texts: Cells, places: Cells) -> Array:
        """The numbers in some of this sheet's cells; NaN for any other text."""
        distinct = dict.fromkeys(texts.tolist())
        doubtful = (t for t in distinct if not isinstance(t, Exact) and _EITHER.fullmatch(t))
        decimal = self.decimal
        if not decimal and (doubt := min(doubtful, key=lambda t: "." in t, default=None)):
            decimal = _decimal_mark(distinct) or self.decimal_mark
            if not decimal and ("," in doubt or self.separator != ","):
                raise InputError(
                    f"{places[np.argmax(texts == doubt)]}: {quoted(doubt)} could have a decimal "
                    "mark or a thousands mark, and no other number settles it. Name the decimal "
                    "mark with --decimal . or --decimal ,"
                )
        return each(texts, lambda text: to_number(text, decimal or "."), float)
