"""The first and last calls of a notebook."""

import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

lazy from cmdstanpy import cmdstan_version
lazy from IPython import get_ipython

from hookfit.errors import InputError
from hookfit.notebooks.parameters import check_parameters, read_parameters
from hookfit.notebooks.prose import say
lazy from hookfit.plots import use_style

PAPERMILL_HEADER = "# Parameters\n"
PACKAGES = ("hookfit", "numpy", "scipy", "pandas", "numba", "arviz_stats", "cmdstanpy", "papermill")

_parameters: dict[str, Any] = {}


def start() -> None:
    """Check the parameters and set the figure style. Call it in the cell after the parameters."""
    shell = get_ipython()
    # A kernel cannot see its notebook, but it remembers the cells that it has run.
    cells = [cell for cell in shell.history_manager.input_hist_parsed[:-1] if cell]
    if len(cells) > 1 and cells[-1].startswith(PAPERMILL_HEADER):
        defaults = read_parameters(cells[-2])
        check_parameters(read_parameters(cells[-1]), defaults)
    else:
        defaults = _latest_parameters(cells)
    _parameters.clear()
    _parameters.update({name: shell.user_ns[name] for name in defaults})
    shell.run_line_magic("matplotlib", "inline")
    use_style()
    # pooch and cmdstanpy import tqdm, which asks for a widget that we never show.
    warnings.filterwarnings("ignore", "IProgress not found")


def _latest_parameters(cells: list[str]) -> dict[str, Any]:
    """By hand, cells run in any order: take the last that held only constants."""
    for cell in reversed(cells):
        try:
            return read_parameters(cell)
        except InputError, SyntaxError:
            continue
    return {}


def iterations(full: bool) -> dict[str, Any]:
    """Fitting options: the paper's 10,000 iterations a chain, half of them warm-up, if `full`."""
    return {"warmup": 5000, "draws": 5000} if full else {}


def provenance() -> None:
    """Show the parameters, the seed among them, and the versions behind this page."""
    versions = {"Python": platform.python_version()}
    versions |= {
        name: version(name) for name in PACKAGES if name == "papermill" or name in sys.modules
    }
    if "cmdstanpy" in versions:
        versions["CmdStan"] = _cmdstan_version()
    parameters = ", ".join(f"{name} = {_shareable(value)!r}" for name, value in _parameters.items())
    software = ", ".join(f"{name} {number}" for name, number in versions.items())
    say(
        t'<div class="provenance">\n\n**Parameters:** {parameters or "none"}.\n\n'
        t"**Versions:** {software}.\n\n</div>"
    )


def _shareable(value: Any) -> Any:
    """A page is sent on, so it names a file without the sender's folders."""
    return Path(value).name if isinstance(value, str) and Path(value).is_file() else value


def _cmdstan_version() -> str:
    return ".".join(map(str, cmdstan_version() or ("unknown",)))
