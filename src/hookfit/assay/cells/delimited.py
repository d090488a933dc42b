"""The rows of a text file, whatever its encoding and separator."""

import csv
import io
from collections.abc import Sequence

lazy from charset_normalizer import from_bytes

from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.sheets import is_number
from hookfit.errors import InputError


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """The text of a file: UTF-8, UTF-16 or Windows-1252, unless `encoding` names another."""
    remedy = 'Save it as "CSV UTF-8", or name its encoding, as in --encoding shift_jis.'
    if encoding:
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise InputError(f"{name} cannot be read as text ({error}). {remedy}") from None
    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise InputError(f"{name} cannot be read as text. {remedy}")
    return str(text)


def text_rows(text: str, name: str) -> tuple[list[Sequence[str]], str]:
    """The rows of cells, and what separates the cells."""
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
