"""Run the report's notebook with papermill, and gather what is sent on in one folder."""

import shutil
from pathlib import Path
from typing import Any

lazy import nbformat

from hookfit.errors import InputError
lazy from hookfit.notebooks.execution import run_in_process
lazy from hookfit.report.page import lay_out
lazy from hookfit.report.workbook import write_workbook
lazy from hookfit.results.results import Results, load
lazy from hookfit.store.spreadsheet import csv_bytes

NOTEBOOK = Path(__file__).with_name("report.ipynb")
"""The report's notebook, which also runs under plain papermill."""
OUTPUTS = ("report", "results.xlsx", "figures")
"""What `write_report` adds to a results folder."""


# papermill passes these on to its progress bar.
_BAR: Any = {
    "desc": "Report",
    "bar_format": "{desc} {bar:40} {percentage:3.0f}% {elapsed}",
    "ascii": " ━",
}


def write_report(results: Results, *, progress: bool = False) -> Path:
    """Add the report, workbook and figures to the results' folder, and return the page's path.

    An earlier report stays as it is until the new one is complete. The `report` folder needs
    nothing outside itself, names no folder of this computer, and its page needs no network.
    """
    if results.folder is None:
        raise InputError("A report is made from stored results. Give fit(..., out=FOLDER) first.")
    with results.adding_files() as staging:
        stored = load(results.folder)  # the caller may have changed the tables in `results`
        report, workbook, figures = (staging / name for name in OUTPUTS)
        report.mkdir()
        # The notebook records where the results lie as seen from itself, which names no folder.
        notebook = run_in_process(
            NOTEBOOK, {"results": ".."}, {"results": stored, "figures": figures}, progress and _BAR
        )
        nbformat.write(notebook, report / NOTEBOOK.name)
        (report / "index.html").write_text(lay_out(notebook), encoding="utf-8")
        write_workbook(stored, workbook)
        shutil.copy(workbook, report)
        (report / "summary.csv").write_bytes(csv_bytes(stored.summary))
        if figures.exists():
            shutil.copytree(figures, report / figures.name)
    return results.folder / "report" / "index.html"
