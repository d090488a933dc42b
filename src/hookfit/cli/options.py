"""The options that `fit` and `report` share. Each is a keyword of `hookfit.fit`."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from hookfit.results.options import STAGES
from hookfit.settings import Option, explain, options_of

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="CSV, TSV, Excel or Prism files, or reader exports."),
]
Protocol = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Your lab's files and options, in YAML. Options override it."
    ),
]


def _parameter(name: str, declared: Option, panel: str) -> inspect.Parameter:
    """Choices and defaults belong to the library, so an option left out is `None` here."""
    kind: Any = list[declared.kind] if declared.repeatable else declared.kind  # type: ignore[name-defined]
    text = explain(declared) + (" Repeatable." if declared.repeatable else "")
    flag = "--" + name.replace("_", "-")
    flags = declared.flags or (f"{flag}/--no-{flag[2:]}" if declared.default is True else flag,)
    shown = typer.Option(*flags, metavar=declared.metavar, help=text, rich_help_panel=panel)
    annotation: Any = Annotated[kind | None, shown]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare every option in place of the command's `**options`, and pass on those given."""

    @wraps(command)
    def run(**values: Any) -> None:
        command(**{name: value for name, value in values.items() if value is not None})

    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        _parameter(name, declared, panel)
        for panel, stage in STAGES.items()
        for name, declared in options_of(stage).items()
        if not declared.python_only
    ]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run
