"""Tables as CSV that is safe to open in a spreadsheet."""

import re

lazy import pandas as pd

# A lone sign (as in "+" or "-" MG132) and a plain number are not formulas.
_FORMULA = re.compile(r"(?![-+]?[0-9.]+\Z)\s*[-+=@]\s*\S")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    table = table.rename(columns=_as_text)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(_as_text)
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\r\n").encode()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
