"""A notebook's parameters: papermill itself only warns about one that does not exist."""

import ast
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from hookfit.errors import InputError

KINDS = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}


def read_parameters(source: str) -> dict[str, Any]:
    """The values that a cell of plain assignments gives."""
    values = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                value and _is_constant(value)
            ):
                values[name] = eval(compile(ast.Expression(value), "<parameters>", "eval"))
            case _:
                raise InputError(
                    f"The parameters cell holds `{ast.unparse(statement)}`. Keep it to constants: "
                    "a value derived there would ignore what papermill passes in."
                )
    return values


def check_parameters(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse a name that the notebook lacks, or a value of another kind than its default."""
    for name, value in given.items():
        if name.startswith("PAPERMILL_"):  # from --inject-paths
            continue
        if name not in defaults:
            close = get_close_matches(name, defaults, n=1)
            raise InputError(
                f"This notebook has no parameter {name!r}. "
                + (f"Did you mean {close[0]!r}? " if close else "")
                + f"Its parameters are: {', '.join(defaults)}."
            )
        kind = type(defaults[name])
        fits = value is None or type(value) is kind or (kind, type(value)) == (float, int)
        if kind in KINDS and not fits:
            hint = " Pass it with -r, since -p turns 007 into 7." if kind is str else ""
            raise InputError(f"Parameter {name!r} is {value!r}, but must be {KINDS[kind]}.{hint}")


def _is_constant(value: ast.expr) -> bool:
    # papermill writes infinity as float('inf').
    return all(node.id == "float" for node in ast.walk(value) if isinstance(node, ast.Name))
