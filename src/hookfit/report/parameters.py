"""The report notebook's parameters. `python -m hookfit.report.parameters` writes its cell anew."""

from collections.abc import Mapping
from textwrap import wrap
from typing import Any

lazy import nbformat

from hookfit.report.build import NOTEBOOK
from hookfit.results.options import OPTIONS
from hookfit.settings import explain

_OWN = """# Give either data, which is fitted here, or the folder of stored results.
data = None  # a file, a pattern such as "*.xlsx", or a list of them
results = ""
figures = ""  # a new or empty folder for the figures as PNG and SVG

# With data: the options of `hookfit fit`. Those left empty keep their defaults."""
_TAKEN = frozendict((name, option) for name, option in OPTIONS.items() if not option.python_only)


def options_in(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The options among a notebook's variables."""
    return {name: value for name, value in variables.items() if name in _TAKEN}


def parameters_cell() -> str:
    """An empty text is the default of one name, so that a number in its place is noticed."""
    lines = [_OWN]
    for name, option in _TAKEN.items():
        is_name = (
            option.kind not in (int, float, bool) and not option.repeatable and name != "doses"
        )
        lines += ["", *wrap(explain(option), 98, initial_indent="# ", subsequent_indent="# ")]
        lines.append(f'{name} = ""' if is_name else f"{name} = None")
    return "\n".join(lines)


if __name__ == "__main__":
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    cell.source = parameters_cell()
    nbformat.write(notebook, NOTEBOOK)
