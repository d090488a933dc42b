"""The commands. Libraries are imported inside them, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import hookfit
from hookfit.cli.options import Files, Protocol, with_shared_options
from hookfit.cli.output import complain, say, show_results
from hookfit.results.shell import shell_command
lazy from hookfit.examples import write_examples
lazy from hookfit.report import OUTPUTS, write_report
lazy from hookfit.results.protocol import follow_protocol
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


def _destination(
    files: list[Path] | None, protocol: Path | None, options: dict[str, Any]
) -> Folder:
    data, options = follow_protocol(files or (), options, protocol)
    if not data:
        raise typer.BadParameter("Name the files to fit, or give a --protocol that has data.")
    if "out" not in options:
        raise typer.BadParameter("Say where the results should go, as in --out results.")
    return Folder(options["out"], overwrite=options.get("overwrite", False))


def _fit(files: list[Path] | None, protocol: Path | None, options: dict[str, Any]) -> Results:
    command = shell_command(["hookfit", *sys.argv[1:]])
    try:
        results = hookfit.fit(files, protocol=protocol, progress=True, command=command, **options)
    except KeyboardInterrupt:
        complain("Finished fits are kept: repeat the command to resume.", "Interrupted. ")
        raise
    show_results(results)
    return results


@with_shared_options
def fit(files: Files = None, protocol: Protocol = None, **options: Any) -> None:
    """Fit and rank every curve: writes DIR/summary.csv, other tables and the draws."""
    _destination(files, protocol, options)
    _fit(files, protocol, options)


@with_shared_options
def report(files: Files = None, protocol: Protocol = None, **options: Any) -> None:
    """As fit, plus a report to share: DIR/report/index.html, a workbook and figures."""
    _destination(files, protocol, options).check_replaceable(OUTPUTS)
    say(f"Report: {write_report(_fit(files, protocol, options), progress=True)}")


def example(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them.")] = Path(),
) -> None:
    """Write simulated example files to try the other commands on."""
    paths = write_examples(folder)
    say("Wrote simulated data:\n" + "\n".join(f"  {path}" for path in paths))
    say(
        "Next: "
        + shell_command(["hookfit", "report", str(paths[0]), "-o", str(folder / "results")])
    )
