"""What the book's chapters and the report's notebook share: set-up, prose and execution."""

from hookfit.notebooks.chapter import iterations, provenance, start
from hookfit.notebooks.compound import one_compound
from hookfit.notebooks.execution import NotebookError, run_notebook
from hookfit.notebooks.prose import as_text, banner, listed, say, simulated, unavailable

__all__ = [
    "NotebookError",
    "as_text",
    "banner",
    "iterations",
    "listed",
    "one_compound",
    "provenance",
    "run_notebook",
    "say",
    "simulated",
    "start",
    "unavailable",
]
