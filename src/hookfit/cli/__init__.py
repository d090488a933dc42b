"""The `hookfit` command. It parses options, calls the library and prints; nothing more."""

import atexit
import errno
import gc
import io
import os
import sys

import typer

from hookfit.cli import commands
from hookfit.cli.design import design
from hookfit.cli.output import complain
from hookfit.errors import HookfitError

app = typer.Typer(
    help="Fit and rank PROTAC concentration-response curves, hook and all.",
    epilog="To try it: hookfit example demo && hookfit report demo/simulated-screen.csv -o out",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(commands.common)
for command in (commands.fit, commands.report, design, commands.example):
    app.command()(command)


def main() -> None:
    """Run the command. Whatever the user can put right is printed without a traceback."""
    # Before NumPy is imported: starting BLAS's threads costs time, and they would sit idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Little of what imports and tables create is garbage, and searching it takes a tenth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has α or µ
    try:
        app(prog_name="hookfit")
    except HookfitError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = " Free some space, and repeat the command to resume." if full else ""
        where = f"{error.filename}: " if error.filename else ""
        complain(f"{where}{error.strerror or error}.{advice}")
        sys.exit(1)
