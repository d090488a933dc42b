"""Run the report's notebook with papermill, and turn it into a page with Jupyter Book."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import nbformat

from hookfit.errors import HookfitError, InputError
lazy from hookfit.notebooks import NotebookError, run_notebook
lazy from hookfit.report.workbook import write_workbook
lazy from hookfit.results.results import Results

BOOK = Path(__file__).with_name("book")
NOTEBOOK = BOOK / "report.ipynb"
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
    nothing outside itself, and its page no network.
    """
    if results.folder is None:
        raise InputError("A report is made from stored results. Give fit(..., out=FOLDER) first.")
    with results.adding_files() as staging:
        report, workbook, figures = (staging / name for name in OUTPUTS)
        executed = report / NOTEBOOK.name
        _execute(results.folder, executed, figures, progress)
        _build_page(executed, report / "index.html")
        write_workbook(results, workbook)
        for table in (workbook, results.folder / "summary.csv"):
            shutil.copy(table, report)
    return results.folder / "report" / "index.html"


def _execute(folder: Path, executed: Path, figures: Path, progress: bool) -> None:
    """Run the notebook, and keep the user's own folders out of the copy that is sent on."""
    parameters = {"results": ".", "figures": str(figures.relative_to(folder))}
    # The folder may have come from someone else, so nothing in it may be imported.
    env = {"PYTHONSAFEPATH": "1"}
    try:
        notebook = run_notebook(
            NOTEBOOK, executed, parameters, cwd=folder, env=env, progress=progress and _BAR
        )
    except NotebookError as error:
        # Its last line points to the executed notebook, which goes with the staged files.
        cause = str(error).rpartition("\n")[0]
        again = shlex.join(["papermill", str(NOTEBOOK), "out.ipynb", "-r", "results", str(folder)])
        raise HookfitError(f"{cause}\nThe fits are safe. For the traceback, run: {again}") from None
    notebook.metadata.papermill.update(input_path=NOTEBOOK.name, output_path=executed.name)
    nbformat.write(notebook, executed)


def _build_page(executed: Path, page: Path) -> None:
    with TemporaryDirectory(prefix="hookfit-") as folder:
        source = Path(folder)
        for file in (*BOOK.glob("*.yml"), *BOOK.glob("theme/*")):
            # Not copytree, which would also copy a read-only install's permissions.
            copy = source / file.relative_to(BOOK)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
        shutil.copyfile(executed, source / "index.ipynb")
        jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
        built = subprocess.run(
            [*jupyter_book, "build", "--quiet", "."],
            cwd=source,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if built.returncode:
            raise HookfitError(f"Jupyter Book could not build the report:\n{built.stderr[-2000:]}")
        shutil.copyfile(source / "_build" / "html" / "index.html", page)
