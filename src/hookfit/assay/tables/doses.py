"""Units and doses: from what was typed to log10 molar."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells, each, quoted, some, words
from hookfit.curves import Array
from hookfit.errors import InputError

SAME_DOSE_LOG10 = 0.025
"""Doses of one curve that are closer than this (6%) differ only by rounding."""

_PREFIXES = {"": 0, "m": -3, "u": -6, "μ": -6, "n": -9, "p": -12, "f": -15}
_PREFIX_WORDS = {"": 0, "milli": -3, "micro": -6, "nano": -9, "pico": -12}
UNIT_WORDS = {
    prefix + name: power for prefix, power in _PREFIXES.items() for name in ("m", "moll")
} | {f"{prefix}molar": power for prefix, power in _PREFIX_WORDS.items()}
_NOT_MOLAR = re.compile(r"[mμunp]?g\s*[/_ ]\s*(?:[mμud]?l|kg)\b|\bpp[mb]\b")
_DOSE = re.compile(r"(.*[\d.,])\s*([^\W\d_][^\d]*|%)")
_DOSE_HEADER = re.compile(
    r"(?:(?:conc[a-z]*|dose|response|signal)[ _]*)?([\d.,]+[ _]?[munpµμ]M)"
    r"(?:[ _.(-]+(?:rep[a-z]*|r)?[ _]?\d{1,2}\)?)?",
    re.IGNORECASE,
)
_CHOICES = "M, mM, uM, nM, pM or log10M"


class Unit(NamedTuple):
    """A power of ten of molar (`None` if not stated), and whether the numbers are logarithms."""

    power: int | None = None
    is_log: bool = False


def unit_words(label: str) -> list[str]:
    """A label's words, with `mol/L` as one and `log10M` as `log` and `m`."""
    label = re.sub(r"(?i)mol\s*[/_ ]\s*l\b", "moll", label)
    label = re.sub(r"(?i)(?<![^\W_])([munpµμ])[ _](m)(?![^\W_])", r"\1\2", label)
    return words(re.sub(r"(?i)(?<![a-z])log(?:10|₁₀|(?=conc|dose|[munp]?m\b))", "log ", label))


def unit_in(label: str) -> Unit:
    """The unit that a header or cell states."""
    found = unit_words(label)
    powers = {UNIT_WORDS[word] for word in found if word in UNIT_WORDS}
    return Unit(powers.pop() if len(powers) == 1 else None, "log" in found)


def is_unit(text: str) -> bool:
    """Whether the text is a molar unit and nothing else."""
    found = [word for word in unit_words(text) if word != "log"]
    return len(found) == 1 and found[0] in UNIT_WORDS


def split_dose(text: str) -> tuple[str, str]:
    """`10 nM` as its number and its unit."""
    found = _DOSE.fullmatch(text) if len(text) < 60 else None
    return (found[1], found[2]) if found else (text, "")


def is_dose(text: str) -> bool:
    """Whether the text is a number, with or without a molar unit."""
    number, unit = split_dose(text)
    return is_number(number) and (not unit or is_unit(unit))


def dose_in(header: str) -> str:
    """The dose in a header such as `conc_10nM` or `10 nM rep 2`; any other header as it is."""
    found = _DOSE_HEADER.fullmatch(header) if len(header) < 60 else None
    return found[1].replace("_", " ") if found else header


def stated_unit(header: str, option: str | None, where: str) -> Unit:
    """The unit of a column, from its header and `--unit`, which must agree."""
    if _NOT_MOLAR.search(unicodedata.normalize("NFKC", header).casefold()):
        raise InputError(
            f"{where}: {quoted(header)} is not molar. Convert the doses to {_CHOICES}."
        )
    if option is not None and not is_unit(option):
        raise InputError(f"--unit has {quoted(option)}; choose {_CHOICES}.")
    own, given = unit_in(header), unit_in(option or "")
    if len({own.power, given.power} - {None}) > 1:
        raise InputError(
            f"{where}: the header {quoted(header)} and --unit {option} disagree. Drop --unit, or "
            "correct the header."
        )
    return Unit(given.power if own.power is None else own.power, own.is_log or given.is_log)


def read_doses(
    sheet: Sheet,
    texts: Cells,
    units: Cells,
    default: Unit,
    places: Cells,
    strict: NDArray[np.bool_],
) -> Array:
    """Log10 molar doses: −inf for none at all, NaN where a cell gives no dose.

    A cell's own unit comes first, then its row's in `units`, then `default`. Only `strict`
    cells, those of samples, must make sense: a control may say "0.1%".
    """
    own_units = each(texts, lambda text: split_dose(text)[1])
    units = np.where(own_units != "", own_units, units)
    values = sheet.numbers(each(texts, lambda text: split_dose(text)[0]), places)
    has_unit = units != ""
    powers = each(units, lambda u: unit_in(u).power if is_unit(u) else None).astype(float)
    powers[~has_unit] = np.nan if default.power is None else default.power
    is_log = np.where(has_unit, each(units, lambda u: unit_in(u).is_log, bool), default.is_log)
    # Nobody doses at 1 M, so 0 is vehicle among log10 molar doses too.
    is_zero = (values == 0) & ~(is_log & (powers < 0))
    is_zero |= is_log & each(texts, lambda text: text.casefold() in ("-inf", "−inf"), bool)
    dosed = strict & ~np.isnan(values) & ~is_zero

    def refuse(wrong: NDArray[np.bool_], problem: str) -> None:
        if wrong.any():
            first = np.argmax(wrong)
            dose = texts[first] if own_units[first] else f"{texts[first]} {units[first]}".strip()
            raise InputError(f"{places[first]}: the dose {quoted(dose)} {problem}")

    linear = dosed & ~is_log
    if _looks_logged(np.unique(values[linear & (own_units == "")])):
        raise InputError(
            f"{places[np.argmax(linear)]}: the doses ({some(texts[linear], 4)}) look already "
            "logged. For log10 molar, use --unit log10M and no other unit in the header; for "
            'others, head the column "log10 concentration (nM)" or the like. If they are not '
            'logarithms, write the unit in each cell ("2 uM").'
        )
    refuse(linear & (values < 0), "is negative. Correct it; vehicle has the dose 0.")
    refuse(dosed & has_unit & np.isnan(powers), f"is not in a molar unit. Use {_CHOICES}.")
    refuse(
        dosed & np.isnan(powers),
        f"has no unit. Add --unit ({_CHOICES}), or put the unit in the header or the cells.",
    )
    with np.errstate(all="ignore"):
        log10_conc = (np.where(is_log, values, np.log10(values)) + powers).round(9)
    refuse(
        dosed & ~((log10_conc >= -21) & (log10_conc <= 0)),
        "is outside 1e-21 to 1 M in the unit given. Check the unit, and whether doses are logged.",
    )
    return np.where(is_zero, -np.inf, log10_conc)


def _looks_logged(distinct: Array) -> bool:
    """Small numbers that are mostly negative, or that rise in equal steps as no dilution does."""
    if len(distinct) < 2 or np.abs(distinct).max() > 15:
        return False
    steps = np.diff(distinct)
    # One step may be double, where the 0 of a logged series was taken for vehicle.
    even = np.abs(steps / np.median(steps) - 1) < 0.1
    is_even = even.sum() >= max(len(steps) - 1, 3 if distinct[0] < 0 else 5)
    return bool(is_even or (distinct < 0).sum() >= max(2, len(distinct) / 4))


def merge_rounded(curve: NDArray[np.intp], log10_conc: Array) -> Array:
    """Give doses of one curve that differ only by rounding their mean."""
    if not len(curve):
        return log10_conc
    order = np.lexsort((log10_conc, curve))
    ordered = log10_conc[order]
    is_new = np.r_[True, (np.diff(ordered) > SAME_DOSE_LOG10) | (np.diff(curve[order]) != 0)]
    starts, cluster = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    means = np.add.reduceat(ordered, starts) / np.bincount(cluster)
    # A long chain of small steps is a fine titration, not rounding.
    widths = np.maximum.reduceat(ordered, starts) - ordered[starts]
    merged = np.empty_like(ordered)
    merged[order] = np.where((widths <= 3 * SAME_DOSE_LOG10)[cluster], means[cluster], ordered)
    return merged.round(9)
