"""What a user can say about their files. Each field is one option of the command."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

lazy import pandas as pd

from hookfit.errors import InputError
from hookfit.settings import option
lazy from hookfit.assay.cells.text import key

type Source = str | os.PathLike[str] | pd.DataFrame

ROLES = ("sample", "vehicle", "max", "blank", "ignore")
SCALES = {
    "change": "percent change from vehicle (0 to −100)",
    "degradation": "percent degradation (0 to 100)",
    "remaining": "percent of vehicle (100 to 0)",
    "fraction": "fraction of vehicle (1 to 0)",
    "signal": "raw signal",
}
LOGARITHMS = frozendict(log2=2.0, log10=10.0, ln=math.e)
"""The other choices of `response`, with their bases."""
FIELDS = (
    *("compound", "concentration", "unit", "response", "plate", "well", "row", "column"),
    *("run", "role", "exclude", "include", "batch"),
)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keywords of `read`, checked and put into one form."""

    unit: str | None = option("M, mM, uM, nM, pM or log10M, where the file does not say.", "UNIT")
    response: str | None = option(
        "change (0 to -100), degradation (0 to 100), remaining (100 to 0), fraction (1 to 0), "
        "signal (raw), or log2, log10 or ln of it. Inferred only where the data leave no doubt.",
        "SCALE",
    )
    direction: Literal["down", "up"] = option(
        "up for ternary-complex and other rising assays.", "down|up", default="down"
    )
    by: Sequence[str] = option(
        "Fit and rank within each value of this column, or each sheet or file.",
        "COLUMN",
        repeatable=True,
    )
    controls: Source | None = option(
        "Vehicle wells kept in a file of their own.", "FILE", kind=Path
    )
    layout: Sequence[Source] = option(
        "A plate map or an Echo transfer report, for plate-reader files.",
        "FILE",
        kind=Path,
        repeatable=True,
    )
    plates: Source | None = option(
        "One row a plate: barcode, run, target and so on.", "FILE", kind=Path
    )
    exclude: Source | None = option(
        "Wells to leave out: plate, wells and reason.", "FILE", kind=Path
    )
    read: str | None = option(
        "Which read of the plates, or which column, is the response, as in Lum.", "NAME"
    )
    divide_by: str | None = option(
        "Divide by a second read of the same wells: a donor or a loading control.", "NAME"
    )
    wells: str | None = option(
        "The wells of a reader file that names none, taken row by row, as in B2:G11.", "BLOCK"
    )
    viability: str | None = option(
        "A viability read of the same wells, to tell degradation from death.", "NAME"
    )
    sheet: Sequence[str] = option(
        "The sheet, Prism table or grid to read.", "NAME", repeatable=True
    )
    columns: Any = option(
        "Name a column that is not recognised, as in response=Lum.",
        "FIELD=HEADER",
        repeatable=True,
        flags=("--column",),
    )
    ignore_columns: Sequence[str] = option(
        "A column to take no notice of.", "NAME", repeatable=True, flags=("--ignore-column",)
    )
    roles: Any = option(
        "Say that a spelling means sample, vehicle, max, blank or ignore, as in n=vehicle.",
        "SPELLING=ROLE",
        repeatable=True,
        flags=("--role",),
    )
    doses: Any = option("Doses that the file lacks, as in 0,0.1,1,10.", "LIST")
    molecular_weight: Any = option(
        "In g/mol, for doses by mass: MZ1=1002.6, or one number for all compounds.",
        "[NAME=]WEIGHT",
        repeatable=True,
    )
    hidden: str | None = option(
        "What to do with wells in Excel's hidden rows or columns.", "skip|read"
    )
    decimal: str | None = option("The decimal mark, where 1,234 could be either.", ".|,")
    encoding: str | None = option(
        "Of text files that are not UTF-8, UTF-16 or Windows-1252.", "NAME"
    )
    plates_template: str | os.PathLike[str] | None = option(
        "Where to write a plates table to fill in, if one is needed. No file is overwritten.",
        kind=Path,
        python_only=True,
    )

    def __post_init__(self) -> None:
        def put(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        for name in ("unit", "response", "decimal", "controls", "plates", "exclude"):
            if isinstance(getattr(self, name), str) and not getattr(self, name):
                put(name, None)
        for name in ("read", "divide_by", "viability"):
            value = getattr(self, name)
            put(name, None if value in (None, "") else str(value).strip())
        put("layout", listed(self.layout))
        for name in ("by", "sheet", "ignore_columns"):
            put(name, tuple(dict.fromkeys(str(v).strip() for v in listed(getattr(self, name)))))
        put("by", tuple({key(name): name for name in self.by if name}.values()))
        columns = _pairs(self.columns, "--column", "FIELD=HEADER", split=str.partition)
        put("columns", {_choice("--column", k, FIELDS): v for k, v in columns.items()})
        roles = _pairs(self.roles, "--role", "SPELLING=ROLE", split=str.rpartition)
        put("roles", {k: _choice("--role", v, ROLES) for k, v in roles.items()})
        put("direction", _choice("--direction", self.direction or "down", ("down", "up")))
        if self.response is not None:
            put("response", _choice("--response", self.response, [*SCALES, *LOGARITHMS]))
        if self.divide_by and self.response not in (None, "signal", *LOGARITHMS):
            raise InputError(
                "--divide-by makes a ratio of raw readings, which is then normalised to vehicle. "
                "Drop --response."
            )
        put("hidden", _choice("--hidden", self.hidden, ("skip", "read")) if self.hidden else None)
        weights = self.molecular_weight
        if not isinstance(weights, Mapping):
            weights = [w if "=" in str(w) else f"={w}" for w in listed(weights) if w != ""]
        put(
            "molecular_weight", _pairs(weights, "--molecular-weight", "NAME=WEIGHT", str.rpartition)
        )
        if self.decimal is not None:
            _choice("--decimal", self.decimal, (".", ","))
        if isinstance(self.doses, str):
            put("doses", self.doses.split(";" if ";" in self.doses else ","))
        put("doses", tuple(str(dose).strip() for dose in listed(self.doses) if dose != ""))

    @property
    def reads(self) -> tuple[str, ...]:
        """Every read that an option names."""
        return tuple(filter(None, [self.read, self.divide_by, self.viability]))


def listed(value: Any) -> tuple[Any, ...]:
    """None, one thing or several things, as a tuple."""
    if value is None:
        return ()
    is_one = isinstance(value, str | pd.DataFrame) or not isinstance(value, Iterable)
    return (value,) if is_one else tuple(value)


def _choice(option: str, value: object, choices: Iterable[str]) -> str:
    chosen = str(value).strip().lower()
    if chosen not in choices:
        raise InputError(f"{option} has {value!r}; choose one of {', '.join(map(repr, choices))}.")
    return chosen


def _pairs(value: Any, option: str, form: str, split: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {str(k).strip(): str(v).strip() for k, v in value.items()}
    pairs = {}
    for text in listed(value):
        key, equals, meaning = split(str(text), "=")
        if not equals:
            raise InputError(f"{option} has {text!r}; write it as {form}.")
        pairs[key.strip()] = meaning.strip()
    return pairs
