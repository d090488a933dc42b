"""Estimates as people say them: `4.2 nM`, `> 10 µM`, EC50 where the signal rises."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

Row = Mapping[str, Any]
"""A row of the summary, or what `CurveFit.summary` returns."""

_UNITS = ("fM", "pM", "nM", "µM", "mM", "M")


class Terms(NamedTuple):
    """What a curve's potency and depth are called."""

    potency: str
    depth: str


def terms(direction: str) -> Terms:
    """DC50 and Dmax for a falling signal, EC50 and Emax for a rising one."""
    return Terms("EC50", "Emax") if direction == "up" else Terms("DC50", "Dmax")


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


def format_chance(probability: float) -> str:
    """A probability as a percentage, which a finite sample never shows to be 0 or 100."""
    if probability < 0.01 or probability > 0.99:
        return "< 1%" if probability < 0.01 else "> 99%"
    return format_percent(100 * probability)


def count(number: int, noun: str) -> str:
    """`1 plate`, `1,200 plates`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
    """The median, low and high end of `dc50`, `dmax`, `pod` and so on; doses in nM."""
    column = f"{estimate}_nm" if f"{estimate}_nm" in row else estimate
    return row[column], row[f"{column}_lo"], row[f"{column}_hi"]


def describe(row: Row, estimate: str) -> tuple[str, str]:
    """An estimate with its qualifier, and its 95% interval: `4.2 nM`, `3.1 to 5.8 nM`.

    A bound has no interval, because the true value may lie anywhere beyond it.
    """
    show = format_dose if f"{estimate}_nm" in row else format_percent
    value, low, high = map(show, interval(row, estimate))
    if value and (bound := qualifier(row, estimate)):
        return f"{bound} {value}", ""
    if not (low and high):
        return value, ""
    unit = high.lstrip("−0123456789.")
    return value, f"{low.removesuffix(unit)} to {high}"
