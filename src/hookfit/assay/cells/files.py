"""Open text files, workbooks, Prism files and DataFrames as sheets of cells."""

import gzip
import hashlib
import io
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hookfit.assay.cells.delimited import decode, text_rows
from hookfit.assay.cells.grid import as_cells, cell_text, check_size, trim
from hookfit.assay.cells.limits import LIMITS, check_limit
from hookfit.assay.cells.prism import PrismTable, as_sheets, is_pzfx, pzfx_tables
from hookfit.assay.cells.prism_project import is_prism_project, project_tables
from hookfit.assay.cells.prism_zero import restore_zero
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import Cells, name_key
from hookfit.assay.cells.workbooks import SIGNATURES, workbook_sheets
from hookfit.assay.options import ReadOptions, Source
from hookfit.errors import InputError


@dataclass
class Inputs:
    """Opens one call's inputs, and keeps the record of what was done with them."""

    options: ReadOptions
    sources: Sequence[Source] = ()
    hashes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    named_columns_found: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        paths = {_whole_path(s) for s in self.sources if not isinstance(s, pd.DataFrame)}
        self._endings = Counter(ending for path in paths for ending in _endings(path))

    def open(self, source: Source, frame_name: str = "data") -> list[Sheet]:
        """Every sheet of a file or DataFrame."""
        if isinstance(source, pd.DataFrame):
            name = frame_name if frame_name not in self.hashes else f"data {len(self.hashes) + 1}"
            sheet = self._sheet(name, "", _frame_rows(source, name), separator=",")
            text = "\t".join(sheet.cells.ravel().tolist()).encode(errors="replace")
            self.hashes[name] = hashlib.sha256(text).hexdigest()
            return [sheet]
        path = Path(source).expanduser()
        # Names reach the report, which is sent on, so they give no more of a path than they must.
        endings = _endings(_whole_path(path))
        name = next((ending for ending in endings if self._endings[ending] < 2), endings[-1])
        data, self.hashes[name] = _read_bytes(path)
        if is_prism_project(data):
            return self._prism_sheets(project_tables(data, name), name)
        if is_pzfx(data):
            return self._prism_sheets(pzfx_tables(data, name), name)
        if data.startswith(SIGNATURES):
            return [
                self._sheet(name, title, cells, kind="table" if is_visible else "hidden")
                for title, cells, is_visible in workbook_sheets(data, name, self.options)
            ]
        rows, separator = text_rows(decode(data, name, self.options.encoding), name)
        return [self._sheet(name, "", rows, separator=separator)]

    def is_chosen(self, sheet: Sheet) -> bool:
        """Whether `--sheet` names this sheet."""
        return name_key(sheet.name) in map(name_key, self.options.sheet)

    def _prism_sheets(self, tables: list[PrismTable], file: str) -> list[Sheet]:
        sheets = []
        for title, rows in as_sheets(tables, file):
            note = restore_zero(rows, self.options.roles)
            sheets.append(self._sheet(file, title, rows, kind="prism"))
            if note:
                self.notes.append(f"{sheets[-1].label}: {note}")
        return sheets

    def _sheet(
        self, file: str, name: str, rows: Sequence[Sequence[str]] | Cells, **more: Any
    ) -> Sheet:
        widths = np.fromiter(map(len, rows), np.intp, len(rows))
        cells = rows if isinstance(rows, np.ndarray) else as_cells(rows, file)
        kept = np.flatnonzero((cells != "").any(axis=1))
        stem = (
            re.sub(r"(\.[a-z]{3,4}|\.prism)?(\.gz)?$", "", file, count=1, flags=re.IGNORECASE)
            or file
        )
        decimal = "." if more.get("kind") == "prism" else self.options.decimal
        return Sheet(file, stem, trim(name), cells[kept], kept + 1, widths[kept], decimal, **more)


def _whole_path(source: Any) -> Path:
    return Path(source).expanduser().absolute()


def _endings(path: Path) -> list[str]:
    """`a.csv`, `week1/a.csv` and so on, up to the whole path less its root."""
    return ["/".join(path.parts[-n:]) for n in range(1, max(len(path.parts), 2))]


def _frame_rows(frame: pd.DataFrame, name: str) -> list[list[str]]:
    check_size(len(frame), frame.shape[1], name)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        names = [level or "" for level in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    headers = [frame.columns.get_level_values(i).tolist() for i in range(frame.columns.nlevels)]
    if frame.columns.name is not None:  # a pivot table names its doses here
        headers.insert(0, [frame.columns.name])
    return [list(map(cell_text, row)) for row in headers + frame.to_numpy(dtype=object).tolist()]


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
