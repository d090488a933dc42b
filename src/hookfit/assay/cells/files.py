"""Open text files, workbooks, Prism files and DataFrames as sheets of cells."""

import csv
import gzip
import hashlib
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from charset_normalizer import from_bytes
lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hookfit.assay.cells.limits import LIMITS, check_limit
from hookfit.assay.cells.prism import prism_tables
from hookfit.assay.cells.sheets import Exact, Sheet, is_number
from hookfit.assay.cells.text import each, name_key, quoted
from hookfit.assay.options import ReadOptions, Source
from hookfit.errors import InputError

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Inputs:
    """Opens one call's inputs, and keeps the record of what was done with them."""

    options: ReadOptions
    sources: Sequence[Source] = ()
    hashes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    named_columns_found: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        paths = {str(s) for s in self.sources if not isinstance(s, pd.DataFrame)}
        self._namesakes = Counter(Path(path).name for path in paths)

    def open(self, source: Source, frame_name: str = "data") -> list[Sheet]:
        """Every sheet of a file or DataFrame."""
        if isinstance(source, pd.DataFrame):
            name = frame_name if frame_name not in self.hashes else f"data {len(self.hashes) + 1}"
            sheet = self._sheet(name, "", _frame_rows(source, name), separator=",")
            text = "\t".join(sheet.cells.ravel().tolist()).encode(errors="replace")
            self.hashes[name] = hashlib.sha256(text).hexdigest()
            return [sheet]
        path = Path(source).expanduser()
        name = path.name if self._namesakes[path.name] < 2 else path.as_posix()
        data, self.hashes[name] = _read_bytes(path)
        if data.startswith(_WORKBOOK_SIGNATURES):
            return [self._sheet(name, *sheet[:2], kind=sheet[2]) for sheet in _workbook(data, name)]
        if b"<GraphPadPrismFile" in data[:2000]:
            return [
                self._sheet(name, title, rows, kind="prism")
                for title, rows in prism_tables(data, name)
            ]
        rows, separator = _text_rows(_decode(data, name, self.options.encoding), name)
        return [self._sheet(name, "", rows, separator=separator)]

    def is_chosen(self, sheet: Sheet) -> bool:
        """Whether `--sheet` names this sheet."""
        return name_key(sheet.name) in map(name_key, self.options.sheet)

    def _sheet(self, file: str, name: str, rows: Sequence[Sequence[str]], **more: Any) -> Sheet:
        widths = np.fromiter(map(len, rows), np.intp, len(rows))
        width = int(widths.max(initial=1))
        _check_size(len(rows), width, file)
        cells = np.full((len(rows), width), "", dtype=object)
        cells[np.arange(width) < widths[:, None]] = each([c for row in rows for c in row], _trim)
        kept = np.flatnonzero((cells != "").any(axis=1))
        stem = re.sub(r"(\.[a-z]{3,4})?(\.gz)?$", "", file, count=1, flags=re.IGNORECASE) or file
        decimal = "." if more.get("kind") == "prism" else self.options.decimal
        return Sheet(file, stem, _trim(name), cells[kept], kept + 1, widths[kept], decimal, **more)


def _check_size(rows: int, columns: int, name: str) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count, name, "Split it up, or clear any stray cells far from the data.")


def _trim(text: str) -> str:
    if isinstance(text, Exact):
        return text
    if not (text.isascii() and text.isprintable()):
        text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    text = text.strip()
    # ="007" is how exports keep a spreadsheet from turning text into a number.
    return text[2:-1].replace('""', '"') if text.startswith('="') and text.endswith('"') else text


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else Exact(str(value).removesuffix(".0"))
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def _frame_rows(frame: pd.DataFrame, name: str) -> list[list[str]]:
    _check_size(len(frame), frame.shape[1], name)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        names = [level or "" for level in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    headers = [frame.columns.get_level_values(i).tolist() for i in range(frame.columns.nlevels)]
    if frame.columns.name is not None:  # a pivot table names its doses here
        headers.insert(0, [frame.columns.name])
    return [list(map(_cell_text, row)) for row in headers + frame.to_numpy(dtype=object).tolist()]


def _read_bytes(path: Path) -> tuple[bytes, str]:
    """A file's unpacked content, and the SHA-256 of the file as it is."""
    try:
        check_limit("bytes", path.stat().st_size, str(path))
        with path.open("rb") as file:
            data = file.read(LIMITS["bytes"] + 1)
        digest = hashlib.sha256(data).hexdigest()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LIMITS["bytes"] + 1)
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read ({cause}). Check its name and content.") from None
    check_limit("bytes", len(data), f"{path}, once unpacked,")
    if not data.strip():
        raise InputError(f"{path} is empty. Export it again.")
    return data, digest


def _decode(data: bytes, name: str, encoding: str | None) -> str:
    remedy = 'Save it as "CSV UTF-8", or name its encoding, as in --encoding shift_jis.'
    if encoding:
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise InputError(f"{name} cannot be read as text ({error}). {remedy}") from None
    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise InputError(f"{name} cannot be read as text. {remedy}")
    return str(text)


def _text_rows(text: str, name: str) -> tuple[list[Sequence[str]], str]:
    separator = max("\t;,", key=lambda mark: _separator_score(text[:50_000], mark))
    check_limit("rows", max(text.count("\n"), text.count("\r")), name)
    check_limit("cells", text.count(separator), name)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows: list[Sequence[str]] = []
    last_line = 0
    try:
        for row in reader:
            if reader.line_num > last_line + 1:
                # A quote left open swallows the rows below it into one cell.
                separators = max(len(rows[-1]) - 1 if rows else 1, 1)
                if any(cell.partition("\n")[2].count(separator) >= separators for cell in row):
                    raise csv.Error
            last_line = reader.line_num
            rows.append(tuple(row))  # which the garbage collector need not scan
    except csv.Error:
        raise InputError(
            f'{name}, row {len(rows) + 1}: a cell never ends. Close or remove its quote mark (").'
        ) from None
    return rows, separator


def _separator_score(text: str, mark: str) -> tuple[int, int]:
    """The numbers that a separator sets free, then the rows that it splits."""
    lines = text.splitlines()[:300]
    rows = [row for row in csv.reader(lines, delimiter=mark, skipinitialspace=True) if len(row) > 1]
    numbers = sum(is_number(cell.strip()) for row in rows for cell in row)
    # Commas also stand inside numbers, so they need a clear lead.
    return numbers * (1 if mark == "," else 2), len(rows)


def _workbook(data: bytes, name: str) -> Iterator[tuple[str, list[list[str]], str]]:
    try:
        if data.startswith(b"PK"):
            _check_archive(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            rows = [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
            is_visible = about.visible == SheetVisibleEnum.Visible
            yield about.name, rows, "table" if is_visible else "hidden"
    except InputError, KeyboardInterrupt, GeneratorExit, SystemExit:
        raise
    except BaseException as error:  # a damaged workbook can make calamine panic
        raise InputError(
            f"{name} cannot be opened as an Excel workbook ({quoted(str(error))}). Save it again "
            "as .xlsx, with no password."
        ) from None


def _check_archive(data: bytes, name: str) -> None:
    """Refuse a workbook that is small only until it is unpacked, or its empty cells filled in."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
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
            width = max(map(_column_number, letters), default=0)
            _check_size(height, width, name)
            cells += height * width
            check_limit("cells", cells, name)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:4][::-1]))
