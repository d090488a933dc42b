"""`hookfit design`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import hookfit
from hookfit.cli.output import say, show_table
from hookfit.errors import InputError
lazy from hookfit.design import compare_layouts, plan_retest
lazy from hookfit.design.advice import Advice
lazy from hookfit.store.files import write_atomically
lazy from hookfit.store.spreadsheet import csv_bytes

LAYOUT, RETEST = "Comparing layouts", "Planning a retest"


def _option(panel: str | None, metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


def design(
    screen: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The results of a finished screen.")
    ] = None,
    wells: Annotated[
        int | None, _option(LAYOUT, "N", "The budget of wells for one compound, controls aside.")
    ] = None,
    dose_range_nm: Annotated[
        tuple[float, float] | None,
        _option(LAYOUT, "LOW HIGH", "Doses in nM. Default: DIR's, or 0.03 to 30000.", "--range-nm"),
    ] = None,
    noise: Annotated[
        float | None,
        _option(LAYOUT, "SD", "Of a vehicle well, in percentage points. Default: learnt from DIR."),
    ] = None,
    curves: Annotated[
        int | None, _option(LAYOUT, "N", "Curves to simulate a layout. Default: 500.")
    ] = None,
    seed: Annotated[int | None, _option(LAYOUT, "N", "Fixes the simulation. Default: 1.")] = None,
    jobs: Annotated[
        int | None, _option(LAYOUT, "N", "Processes. Default: all cores.", "--jobs", "-j")
    ] = None,
    top: Annotated[
        int | None, _option(RETEST, "K", "How many compounds will be advanced. Default: 3.")
    ] = None,
    doses: Annotated[int | None, _option(RETEST, "N", "New doses a compound. Default: 4.")] = None,
    replicates: Annotated[int | None, _option(RETEST, "N", "Wells a dose. Default: 2.")] = None,
    limit: Annotated[
        int | None, _option(RETEST, "N", "The most compounds to list in a group. Default: 20.")
    ] = None,
    alpha: Annotated[
        float | None,
        _option(None, "A", "Weight of DC50 (1) against Dmax (0). Default: DIR's, or 0.5."),
    ] = None,
    out: Annotated[
        Path | None, _option(None, "FOLDER", "Also write the tables here, as CSV.", "--out", "-o")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier tables in FOLDER.")
    ] = False,
) -> None:
    """Plan the next experiment: doses against replicates (--wells), or what to retest (DIR).

    For example: hookfit design --wells 24 --noise 5, or hookfit design results --top 3
    """
    layout = _given(dose_range_nm=dose_range_nm, noise=noise, curves=curves, seed=seed, jobs=jobs)
    retest = _given(top=top, doses=doses, replicates=replicates, limit=limit)
    wants_retest = bool(retest) or wells is None
    if (wells is None and layout) or (wants_retest and screen is None):
        raise InputError(
            "To compare layouts, give --wells with --noise or a results folder. To plan a retest "
            "(--top, --doses, --replicates, --limit), give the folder that hookfit fit wrote."
        )
    names = ["retest", "retest_wells"] * wants_retest + ["layouts"] * (wells is not None)
    paths = {name: out / f"{name}.csv" for name in names} if out else {}
    for path in paths.values():
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another folder, or add --overwrite.")

    results = None if screen is None else hookfit.load(screen)
    tables: dict[str, Any] = {}
    if wants_retest and results is not None:
        plan = plan_retest(results, alpha=alpha, **retest)
        tables |= {"retest": plan.table, "retest_wells": plan.wells}
        _show(plan)
    if wells is not None:
        comparison = compare_layouts(wells, screen=results, alpha=alpha, progress=True, **layout)
        tables["layouts"] = comparison.table
        _show(comparison)
    for name, path in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, csv_bytes(tables[name]))
        say(f"Wrote {path}")


def _given(**options: Any) -> dict[str, Any]:
    """Defaults belong to the library, so an option left out is not passed."""
    return {name: value for name, value in options.items() if value is not None}


def _show(advice: Advice) -> None:
    if len(advice.table):
        show_table(advice.readable())
    say(advice.advice)
