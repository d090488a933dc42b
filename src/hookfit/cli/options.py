"""The options that `fit` and `report` share, declared once. Each is a keyword of `hookfit.fit`."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(panel: str | None, kind: Any, metavar: str | None, text: str, *names: str) -> Any:
    option = typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)
    return Annotated[kind | None, option]


_reading = partial(_option, "Reading the files")
_plates = partial(_option, "Plates")
_fitting = partial(_option, "Fitting")
_ranking = partial(_option, "Ranking")
_running = partial(_option, "Running")

# Choices and defaults belong to the library, which checks them: an option left out is not passed.
OPTIONS = {
    "overwrite": _option(None, bool, None, "Replace different results in DIR.", "--overwrite"),
    "unit": _reading(
        str, "UNIT", "M, mM, uM, nM, pM or log10M, where the file does not say.", "--unit"
    ),
    "response": _reading(
        str,
        "SCALE",
        "change (0 to -100), degradation (0 to 100), remaining (100 to 0), fraction (1 to 0) or "
        "signal (raw).",
    ),
    "direction": _reading(str, "down|up", "up for ternary-complex and other rising assays."),
    "by": _reading(list[str], "COLUMN", "Fit and rank within each of its values. Repeatable."),
    "controls": _reading(Path, "FILE", "Vehicle wells kept in a file of their own."),
    "sheet": _reading(list[str], "NAME", "The sheet, Prism table or grid to read. Repeatable."),
    "columns": _reading(
        list[str], "FIELD=HEADER", "Name a column, as in response=Lum. Repeatable.", "--column"
    ),
    "ignore_columns": _reading(
        list[str], "NAME", "A column to take no notice of. Repeatable.", "--ignore-column"
    ),
    "roles": _reading(
        list[str],
        "SPELLING=ROLE",
        "Map a spelling to sample, vehicle, max, blank or ignore. Repeatable.",
        "--role",
    ),
    "doses": _reading(str, "LIST", "Doses that the file lacks, as in 0,0.1,1,10."),
    "decimal": _reading(str, ".|,", "The decimal mark, where 1,234 could be either."),
    "encoding": _reading(str, "NAME", "Of text files that are not UTF-8, as in cp1252."),
    "layout": _plates(list[Path], "FILE", "A plate map or an Echo transfer report. Repeatable."),
    "plates": _plates(Path, "FILE", "One row a plate: barcode, run, target and so on."),
    "exclude": _plates(Path, "FILE", "Wells to leave out: plate, wells, reason."),
    "model": _fitting(str, "NAME", "screen (the default), paper, 4pl and others."),
    "engine": _fitting(str, "fast|stan", "Default: fast for screen and paper, otherwise stan."),
    "curve": _fitting(str, "full|mean", "mean gives the paper's intervals, which are too narrow."),
    "threshold": _fitting(float, "POINTS", "The effect that counts as activity. Default: 20."),
    "draws": _fitting(int, "N", "Draws a chain. Default: as many as convergence needs."),
    "warmup": _fitting(int, "N", "Warm-up iterations a chain. Default: the engine's choice."),
    "seed": _fitting(int, "N", "Fixes every random number. Default: 1."),
    "alpha": _ranking(float, "A", "Weight of DC50 (1) against Dmax (0). Default: 0.5."),
    "reference": _ranking(str, "NAME", "A compound to compare others with and follow across runs."),
    "primary": _ranking(str, "VALUE", "The --by value that selectivity is measured against."),
    "jobs": _running(int, "N", "Processes to use. Default: all cores.", "--jobs", "-j"),
    "scheduler": _running(str, "ADDRESS", "Fit on this Dask cluster."),
}

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, TSV, Excel or Prism files, or reader exports."),
]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for results.")]


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare OPTIONS in place of the command's `**options`, and pass on those that were given."""

    @wraps(command)
    def run(**values: Any) -> None:
        command(**{name: value for name, value in values.items() if value is not None})

    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in OPTIONS.items()
    ]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run
