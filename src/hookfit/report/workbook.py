"""Every table of the results as one Excel workbook, in which text is always text."""

import math
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from hookfit.report.provenance import provenance_facts
lazy from hookfit.results.results import Results

_ROWS_A_SHEET = 1_048_575


def write_workbook(results: Results, path: Path) -> None:
    """A sheet for each table, the summary first, then the wells and how all was made."""
    about = [*(("Note", note) for note in results.notes), *provenance_facts(results)]
    tables = results.tables()
    if results.assay:
        wells = results.assay.wells
        tables["wells"] = wells.assign(concentration_nM=10 ** (wells["log10_conc"] + 9))
    tables["about"] = pd.DataFrame(about, columns=["item", "value"])
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as workbook:
        for name, table in tables.items():
            for part, start in enumerate(range(0, max(len(table), 1), _ROWS_A_SHEET), 1):
                title = name + (f" {part}" if part > 1 else "")
                _write_sheet(workbook, title, table.iloc[start : start + _ROWS_A_SHEET])


def _write_sheet(workbook: Workbook, title: str, table: pd.DataFrame) -> None:
    sheet = workbook.add_worksheet(title)
    heading = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#E8F1F7"})
    # As text, 007 survives being edited too.
    text = workbook.add_format({"num_format": "@"})
    for column, (name, values) in enumerate(table.items()):
        is_number = pd.api.types.is_numeric_dtype(values)
        widest = 8 if is_number else max((len(str(v)) for v in values.iloc[:500]), default=0)
        sheet.set_column(column, column, min(max(widest, len(str(name)) + 2) + 2, 70))
        _write_text(sheet, 0, column, str(name), heading)
    for row, cells in enumerate(table.itertuples(index=False, name=None), 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, row, column, cell, text)
            elif not pd.isna(cell) and math.isfinite(cell):
                sheet.write_number(row, column, float(f"{cell:.6g}") if cell % 1 else cell)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), max(table.shape[1] - 1, 0))


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    """Never `write`, which takes =1+1 for a formula and an address for a link."""
    if text.startswith("<r>"):  # which XlsxWriter would pass on as its own XML
        sheet.write_rich_string(row, column, *text[:2], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)
