"""The estimates that are reported, and how people say them: `4.2 nM`, `> 10 µM`, EC50 of a rise."""

import math
import re
from collections.abc import Mapping
from itertools import batched
from typing import Any, Literal, NamedTuple

Row = Mapping[str, Any]
"""A row of the summary, or what `CurveFit.summary` returns."""

ENDS = ("", "_lo", "_hi")
"""What follows an estimate's column name for its median, and for the ends of its 95% interval."""
_SUFFIXES = frozendict({"nM": "_nm", "h": "_h", "/h": "_per_h"})
_AFTER_A_NUMBER = frozendict({"fold": "-fold", "h": " h", "/h": "/h"})
_UNITS = ("fM", "pM", "nM", "µM", "mM", "M")
_SIZES = frozendict(
    {
        spelling: size
        for size, spellings in (
            (1 / 3600, "s sec second"),
            (1 / 60, "min minute"),
            (1, "h hr hour nm"),
            (24, "d day"),
            (168, "wk week"),
            (1e-3, "pm"),
            (1e3, "um μm"),
            (1e6, "mm"),
        )
        for spelling in spellings.split()
    }
)
"""Times in hours and doses in nM, by their units in lower case."""
_AMOUNT = re.compile(rf"(\d+(?:[.,]\d+)?)(?:[ _-]?({'|'.join(_SIZES)})s?(?![^\W_]))?")


class Terms(NamedTuple):
    """What a curve's potency and depth are called."""

    potency: str
    depth: str


def terms(direction: str) -> Terms:
    """DC50 and Dmax for a falling signal, EC50 and Emax for a rising one."""
    return Terms("EC50", "Emax") if direction == "up" else Terms("DC50", "Dmax")


class Estimate(NamedTuple):
    """A number that is read off each drawn curve, pooled over runs, tabled and shown.

    Attributes:
        name: The stem of its columns, and of its draws.
        label: Its heading, in which `{potency}` and `{depth}` are the `terms`.
        unit: How it is shown. Draws of a dose (`nM`) or a `fold` are on a log10 scale.
        pooling: A `dose` moves with the shift of its run, and `depth` with its run's depth. Draws
            of a `shape` are taken from each run in turn.
        may_be_bound: Whether it has censoring draws and a qualifier.
        needs_effect: Whether it is left empty for an inactive compound.
    """

    name: str
    label: str
    unit: Literal["nM", "%", "fold", "h", "/h", ""]
    pooling: Literal["dose", "depth", "shape"]
    may_be_bound: bool = False
    needs_effect: bool = False

    @property
    def draws(self) -> str:
        """The name of its draws."""
        return f"log10_{self.name}" if self.unit in ("nM", "fold") else self.name

    @property
    def censor(self) -> str:
        """The draws that are −1 where the truth lies below the value drawn, and +1 above it."""
        return f"{self.name}_censor"

    @property
    def column(self) -> str:
        """The column of its median."""
        return self.name + _SUFFIXES.get(self.unit, "")

    @property
    def columns(self) -> tuple[str, ...]:
        """Its qualifier, if it has one, then its median and interval."""
        values = tuple(self.column + end for end in ENDS)
        return (f"{self.name}_qualifier", *values) if self.may_be_bound else values

    def heading(self, direction: str) -> str:
        """Its label for an assay that goes this way."""
        # EC90 would be taken to mean 90% of Emax.
        ninety = "Dose for +90%" if direction == "up" else "DC90"
        return self.label.format(**terms(direction)._asdict(), ninety=ninety)

    def from_draws(self, value: float) -> float:
        """A value on the scale of its draws, in the unit of its column."""
        if self.unit == "nM":
            return 10 ** (value + 9)
        return 10**value if self.unit == "fold" else value

    def to_draws(self, value: float) -> float:
        """The reverse of `from_draws`."""
        if self.unit == "nM":
            return math.log10(value) - 9
        return math.log10(value) if self.unit == "fold" else value

    def show(self, value: float) -> str:
        """A value of its column, with the unit. Empty when there is none."""
        if self.unit == "nM":
            return format_dose(value)
        if self.unit == "%":
            return format_percent(value)
        number = format_number(value)
        return number and number + _AFTER_A_NUMBER.get(self.unit, "")


_DECLARED = (
    Estimate("dc50", "{potency}", "nM", "dose", may_be_bound=True, needs_effect=True),
    Estimate("dmax", "{depth}", "%", "depth", may_be_bound=True),
    Estimate("pod", "PoD", "nM", "dose", may_be_bound=True, needs_effect=True),
    Estimate("abs_dc50", "Absolute {potency}", "nM", "dose", may_be_bound=True, needs_effect=True),
    Estimate("dc90", "{ninety}", "nM", "dose", may_be_bound=True, needs_effect=True),
    Estimate("hill_slope", "Hill slope", "", "shape", may_be_bound=True, needs_effect=True),
    Estimate("window", "Dose window", "fold", "shape", may_be_bound=True, needs_effect=True),
    Estimate("conc_at_dmax", "Dose at {depth}", "nM", "dose", needs_effect=True),
    Estimate("hook", "Rebound by the top dose", "%", "shape"),
    Estimate("auc", "Area", "", "shape"),
    Estimate("top_slope", "Slope at the top dose", "", "shape"),
)
ESTIMATES = frozendict({estimate.name: estimate for estimate in _DECLARED})
"""In the order of the summary's columns. `fitting.estimates` reads each off the drawn curves."""
_OF_TIME_COURSES = (
    Estimate("rate", "Greatest rate", "/h", "depth", may_be_bound=True, needs_effect=True),
    Estimate(
        "rate50", "Dose for half that rate", "nM", "dose", may_be_bound=True, needs_effect=True
    ),
    Estimate("time_to_dmax", "Time to {depth}", "h", "shape", may_be_bound=True, needs_effect=True),
    Estimate("recovery", "Recovery", "%", "shape", needs_effect=True),
)
TIME_COURSE = frozendict({estimate.name: estimate for estimate in _OF_TIME_COURSES})
"""What `kinetics` adds for wells that were read at several times."""
_EVERY = ESTIMATES | TIME_COURSE


def format_dose(nm: float, digits: int = 2) -> str:
    """A dose in nM, in the unit that puts it between 1 and 1,000. Empty when there is none."""
    if not 0 < nm < math.inf:
        return ""
    rounded = float(f"{nm:.{digits}g}")
    step = min(max(math.floor(math.log10(rounded) / 3) + 2, 0), len(_UNITS) - 1)
    return f"{rounded / 1000 ** (step - 2):g} {_UNITS[step]}"


def format_percent(value: float) -> str:
    """A whole percentage. Empty when there is none."""
    return f"{round(value)}%".replace("-", "−") if math.isfinite(value) else ""


def format_number(value: float, digits: int = 2) -> str:
    """A number to so many significant digits, never in powers of ten. Empty when there is none."""
    if not math.isfinite(value):
        return ""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,f}".rstrip("0").removesuffix(".").replace("-", "−")


def format_chance(probability: float) -> str:
    """A probability as a percentage, which a finite sample never shows to be 0 or 100."""
    if probability < 0.01 or probability > 0.99:
        return "< 1%" if probability < 0.01 else "> 99%"
    return format_percent(100 * probability)


def count(number: int, noun: str) -> str:
    """`1 plate`, `1,200 plates`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def counting_key(label: str) -> tuple[list[tuple[str, float]], str]:
    """Sorts as people count: 30 min, 2 h, 10 h, 1 day; 0.25 before 0.5; 100 nM before 1 µM."""
    parts = _AMOUNT.split(label.casefold())
    amounts = [
        (text, float(number.replace(",", ".")) * _SIZES.get(unit, 1))
        for text, number, unit in batched(parts[:-1], 3, strict=True)
    ]
    return [*amounts, (parts[-1], -1)], label


def shorten(text: object, longest: int) -> str:
    """One printable line that keeps both ends of a long name, where names tend to differ."""
    line = "".join(c if c.isprintable() else " " for c in str(text))
    if len(line) <= longest:
        return line
    return f"{line[: longest // 2]}…{line[-((longest - 1) // 2) :]}"


def qualifier(row: Row, estimate: str) -> str:
    """`<` or `>` where the estimate is only a bound, else empty."""
    found = row.get(f"{estimate}_qualifier")
    return found if isinstance(found, str) and found in ("<", ">") else ""


def interval(row: Row, estimate: str) -> tuple[float, float, float]:
    """The median, low and high end of `dc50`, `dmax`, `pod` and so on; doses in nM.

    They are NaN in results that were stored before hookfit had that estimate.
    """
    median, low, high = (row.get(_EVERY[estimate].column + end, math.nan) for end in ENDS)
    return median, low, high


def describe(row: Row, estimate: str) -> tuple[str, str]:
    """An estimate with its qualifier, and its 95% interval: `4.2 nM`, `3.1 to 5.8 nM`.

    A bound has no interval, because the true value may lie anywhere beyond it.
    """
    value, low, high = map(_EVERY[estimate].show, interval(row, estimate))
    if value and (bound := qualifier(row, estimate)):
        return f"{bound} {value}", ""
    if not (low and high):
        return value, ""
    unit = high.lstrip("−0123456789.,")
    return value, f"{low.removesuffix(unit)} to {high}"
