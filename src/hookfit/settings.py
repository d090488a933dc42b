"""The options of fitting, ranking and running, and the way in which any option is declared.

An option is one dataclass field, made by `option`. The command, the Python functions, protocols
and the report's notebook all take their options from these fields.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from hookfit.errors import InputError

EngineName = Literal["fast", "stan"]
CurveKind = Literal["full", "mean"]

CHAINS = 4


class Option(NamedTuple):
    """What an interface needs to know of an option.

    `kind` is that of one value: `str`, `Path`, `int`, `float` or `bool`. `flags` are its names on
    the command line, where they are not the keyword's; `python_only` keeps it off there.
    """

    help: str
    default: Any
    kind: type
    metavar: str | None
    repeatable: bool
    flags: tuple[str, ...]
    python_only: bool


def option(
    help: str,
    metavar: str | None = None,
    *,
    default: Any = None,
    kind: type = str,
    repeatable: bool = False,
    flags: tuple[str, ...] = (),
    python_only: bool = False,
) -> Any:
    """A dataclass field that is an option. A repeatable one is empty by default."""
    declared = Option(help, default, kind, metavar, repeatable, flags, python_only)
    return field(default=() if repeatable else default, metadata={"option": declared})


def options_of(group: Any) -> dict[str, Option]:
    """The options that a dataclass declares, by keyword."""
    return {f.name: f.metadata["option"] for f in fields(group) if "option" in f.metadata}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How curves are fitted: everything, other than its wells, that decides a curve's fit."""

    model: str = option("screen, paper, 4pl or another model.", "NAME", default="screen")
    engine: EngineName | None = option(
        "By default, fast for the models screen and paper, and stan for the others.", "fast|stan"
    )
    curve: CurveKind = option(
        "mean gives the paper's intervals, which are too narrow.", "full|mean", default="full"
    )
    learn: bool = option(
        "Learn the noise and the usual shapes from the other curves of each run and group.",
        default=True,
        kind=bool,
    )
    seed: int = option("Fixes every random number.", "N", default=1, kind=int)
    warmup: int | None = option(
        "Warm-up iterations a chain. By default the engine chooses.", "N", kind=int
    )
    draws: int | None = option(
        "Draws a chain. By default, as many as convergence needs.", "N", kind=int
    )
    grid_points: int = option(
        "Doses at which each drawn curve is read.", "N", default=128, kind=int
    )
    threshold: float = option(
        "The effect that counts as activity.", "POINTS", default=20.0, kind=float
    )

    def __post_init__(self) -> None:
        for name, choices in (("engine", get_args(EngineName)), ("curve", get_args(CurveKind))):
            value = getattr(self, name)
            if value not in choices and (name, value) != ("engine", None):
                raise InputError(f"{name} is {value!r}; choose one of {', '.join(choices)}.")
        for name, least in (("seed", 0), ("warmup", 50), ("draws", 50), ("grid_points", 16)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise InputError(f"{name} is {value}; give a whole number of at least {least}.")
        if not self.threshold > 0:
            raise InputError(f"threshold is {self.threshold}; give percentage points above 0.")


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The choices made after fitting: changing them needs no refit."""

    alpha: float = option("Weight of DC50 (1) against Dmax (0).", "A", default=0.5, kind=float)
    min_dmax: float | None = option(
        "Rank compounds whose Dmax is under this below those that reach it.", "PERCENT", kind=float
    )
    reference: str | None = option(
        "A compound to compare the others with, and to follow across runs.", "NAME"
    )
    primary: str | None = option("The --by value that the others are compared with.", "VALUE")
    at: Sequence[float] = option(
        "A time at which to report a time course.", "HOURS", kind=float, repeatable=True
    )

    def __post_init__(self) -> None:
        given = (
            self.at if isinstance(self.at, Iterable) and not isinstance(self.at, str) else [self.at]
        )
        try:
            hours = {float(time) for time in given if time not in (None, "")}
        except TypeError, ValueError:
            raise InputError(f"at is {self.at!r}; give hours as numbers, such as 6.") from None
        object.__setattr__(self, "at", tuple(sorted(hours)))
        if not 0 <= self.alpha <= 1:
            raise InputError(
                f"alpha is {self.alpha}; give a weight from 0 (Dmax alone) to 1 (DC50 alone)."
            )


@dataclass(frozen=True, kw_only=True)
class RunPriors:
    """What pooling assumes of the variation between runs. Each result keeps its own."""

    potency_sd: float = 0.2
    """Scale of the half-normal priors on log10 DC50's two SDs between runs."""
    depth_sd: float = 0.06
    """The same for Dmax, as a share of the compound's effect: a flat curve has none to vary."""
    bound_sd: float = 0.2
    """A bound (log10) has almost no posterior spread, but must not outweigh a measurement."""


@dataclass(frozen=True, kw_only=True)
class Running:
    """Where the work is done and kept. None of this changes a result."""

    out: str | Path | None = option(
        "The folder for results. The same command resumes an interrupted run.",
        "DIR",
        kind=Path,
        flags=("--out", "-o"),
    )
    overwrite: bool = option(
        "Replace different results in that folder, reusing the fits that still apply.",
        default=False,
        kind=bool,
    )
    jobs: int | None = option(
        "Processes to use. By default, all cores.", "N", kind=int, flags=("--jobs", "-j")
    )
    scheduler: Any = option("Fit on this Dask cluster. Python also takes a Client.", "ADDRESS")
    progress: bool = option("Show a progress bar.", default=False, kind=bool, python_only=True)
    command: str | None = option("The command line to record.", python_only=True)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(
                f"jobs is {self.jobs}; give at least 1, or leave it out to use every core."
            )


def takes_options[F: Callable[..., Any]](options: Mapping[str, Option]) -> Callable[[F], F]:
    """Show the options in place of a function's `**keywords`, to `help` and to editors."""

    def declare(function: F) -> F:
        *own, _ = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared.default)
            for name, declared in options.items()
        ]
        function.__signature__ = inspect.Signature([*own, *keywords])  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.getdoc(function)}\n{describe_options(options)}"
        return function

    return declare


def describe_options(options: Mapping[str, Option]) -> str:
    """The entries of a docstring's list of arguments."""
    return "".join(f"    {name}: {explain(declared)}\n" for name, declared in options.items())


def explain(declared: Option) -> str:
    """An option's help, with its default."""
    if declared.default is None or declared.kind is bool:
        return declared.help
    return f"{declared.help} Default: {str(declared.default).removesuffix('.0')}."


Settings.__doc__ = f"{Settings.__doc__}\n\nAttributes:\n{describe_options(options_of(Settings))}"
