"""The commands. Libraries are imported inside them, so that `--help` answers at once."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import hookfit
from hookfit.cli.options import Files, Out, with_shared_options
from hookfit.cli.output import complain, say, show_results
lazy from hookfit.examples import write_examples
lazy from hookfit.report import OUTPUTS, write_report
lazy from hookfit.results.results import Results
lazy from hookfit.store.folder import Folder


def _show_version(asked: bool) -> None:
    if asked:
        say(f"hookfit {hookfit.__version__}")
        raise typer.Exit


def common(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _fit(files: list[Path], out: Path, options: dict[str, Any]) -> Results:
    command = shlex.join(["hookfit", *sys.argv[1:]])
    try:
        results = hookfit.fit(*files, out=out, progress=True, command=command, **options)
    except KeyboardInterrupt:
        complain("Finished fits are kept: repeat the command to resume.", "Interrupted. ")
        raise
    show_results(results)
    return results


@with_shared_options
def fit(files: Files, out: Out, **options: Any) -> None:
    """Fit and rank every curve: writes DIR/summary.csv, other tables and the draws."""
    _fit(files, out, options)


@with_shared_options
def report(files: Files, out: Out, **options: Any) -> None:
    """As fit, plus a report to share: DIR/report/index.html, a workbook and figures."""
    Folder(out, overwrite=options.get("overwrite", False)).check_replaceable(OUTPUTS)
    say(f"Report: {write_report(_fit(files, out, options), progress=True)}")


def example(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them.")] = Path(),
) -> None:
    """Write simulated example files to try the other commands on."""
    paths = write_examples(folder)
    say("Wrote simulated data:\n" + "\n".join(f"  {path}" for path in paths))
    say("Next: " + shlex.join(["hookfit", "report", str(paths[0]), "-o", str(folder / "results")]))
