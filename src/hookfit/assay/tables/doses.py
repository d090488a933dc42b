"""Doses: from what was typed to log10 molar."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells, each, quoted, some
from hookfit.assay.tables.units import CHOICES, Unit, has_lost_prefix, is_unit, stated_unit, unit_in
from hookfit.curves import Array
from hookfit.errors import InputError

SAME_DOSE_LOG10 = 0.025
"""Doses of one curve that are closer than this (6%) differ only by rounding."""

_DOSE = re.compile(r"(.*[\d.,])\s*((?:[^\W\d_]|[?\ufffd□¬])[^\d]*|%)")
_DOSE_HEADER = re.compile(
    r"(?:(?:conc[a-z]*|dose|response|signal)[ _]*)?([\d.,]+[ _]?[munpµμ]M)"
    r"(?:[ _.(-]+(?:rep[a-z]*|r)?[ _]?\d{1,2}\)?)?",
    re.IGNORECASE,
)
_HIGHEST_MOLAR = 0.25


def split_dose(text: str) -> tuple[str, str]:
    """`10 nM` as its number and its unit."""
    found = _DOSE.fullmatch(text) if len(text) < 60 else None
    return (found[1], found[2]) if found else (text, "")


@lru_cache(maxsize=4096)
def is_dose(text: str) -> bool:
    """Whether the text is a number, with or without a unit."""
    number, unit = split_dose(text)
    return is_number(number) and (not unit or is_unit(unit))


def dose_in(header: str) -> str:
    """The dose in a header such as `conc_10nM` or `10 nM rep 2`; any other header as it is."""
    found = _DOSE_HEADER.fullmatch(header) if len(header) < 60 else None
    return found[1].replace("_", " ") if found else header


def read_doses(
    sheet: Sheet,
    texts: Cells,
    units: Cells,
    header: str,
    option: str | None,
    places: Cells,
    strict: NDArray[np.bool_],
) -> tuple[Array, NDArray[np.bool_]]:
    """Log10 doses (−inf for none at all, NaN where a cell gives none), and which are in g/L.

    A cell's own unit comes first, then its row's in `units`, then that of the `header` or of
    `--unit`. Only `strict` cells, those of samples, must make sense: a control may say "0.1%".
    """
    own_units = each(texts, lambda text: split_dose(text)[1])
    units = np.where(own_units != "", own_units, units)
    values = sheet.numbers(each(texts, lambda text: split_dose(text)[0]), places)
    # "µM" becomes "M" where a program drops what it cannot encode.
    is_too_strong = (
        unit_in(header) == Unit(0) and (values[strict & (units == "")] > _HIGHEST_MOLAR).any()
    )
    default = stated_unit("" if is_too_strong else header, option, sheet.label)

    def unit_of(text: str) -> Unit:
        if has_lost_prefix(text):
            return unit_in(option or "")
        return default if not text else unit_in(text) if is_unit(text) else Unit()

    powers = each(units, lambda text: unit_of(text).power).astype(float)
    is_log = each(units, lambda text: unit_of(text).is_log, bool)
    is_mass = each(units, lambda text: unit_of(text).is_mass, bool)
    # Nobody doses at 1 M, so 0 is vehicle among log10 molar doses too.
    is_zero = (values == 0) & ~(is_log & ((powers < 0) | is_mass))
    is_zero |= is_log & each(texts, lambda text: text.casefold() in ("-inf", "−inf"), bool)
    dosed = strict & ~np.isnan(values) & ~is_zero

    def refuse(wrong: NDArray[np.bool_], problem: str) -> None:
        if wrong.any():
            first = np.argmax(wrong)
            dose = texts[first] if own_units[first] else f"{texts[first]} {units[first]}".strip()
            raise InputError(f"{places[first]}: the dose {quoted(dose)} {problem}")

    linear = dosed & ~is_log
    bare = linear & (own_units == "")
    if _looks_logged(np.unique(values[bare]), default.power):
        raise InputError(
            f"{places[np.argmax(bare)]}: the doses ({some(texts[bare], 4)}) look already logged. "
            'If so, head the column "log10 concentration (M)" or "log10 concentration (nM)"; for '
            "log10 molar under a header with no unit, --unit log10M will do. If they are not "
            'logarithms, write the unit in each cell ("2 uM").'
        )
    refuse(linear & (values < 0), "is negative. Correct it; vehicle has the dose 0.")
    lacks_unit = dosed & np.isnan(powers)
    lost_mu = "seems to have lost the µ of its unit. If it is in µM, add --unit uM."
    refuse(lacks_unit & each(units, has_lost_prefix, bool), lost_mu)
    refuse(lacks_unit & (units != ""), f"is in no known unit. Use {CHOICES}, or ng/mL or the like.")
    if is_too_strong or has_lost_prefix(header):
        remedy = "Add --unit uM, or whatever the unit should be."
        refuse(
            lacks_unit,
            f"is under {quoted(header)}, which seems to have lost a µ. {remedy}",
        )
    refuse(
        lacks_unit,
        f"has no unit. Add --unit ({CHOICES}), or put the unit in the header or the cells.",
    )
    with np.errstate(all="ignore"):
        log10_conc = (np.where(is_log, values, np.log10(values)) + powers).round(9)
    refuse(
        dosed & ~((log10_conc >= -21) & (log10_conc <= np.where(is_mass, 3, 0))),
        "is outside 1e-21 to 1 M in the unit given. Check the unit, and whether doses are logged.",
    )
    return np.where(is_zero, -np.inf, log10_conc), is_mass & ~is_zero


def _looks_logged(distinct: Array, power: int | None) -> bool:
    """Small numbers that are mostly negative, or in equal steps that make sense as logarithms."""
    if len(distinct) < 2 or np.abs(distinct).max() > 15:
        return False
    if (distinct < 0).sum() >= max(2, len(distinct) / 4):
        return True
    steps = np.diff(distinct)
    step = np.median(steps)
    # One step may be double, where the 0 of a logged series was taken for vehicle.
    if (np.abs(steps / step - 1) < 0.1).sum() < max(len(steps) - 1, 3 if distinct[0] < 0 else 5):
        return False
    if distinct[0] < 0 or not 0.29 < step < 1.05:  # dilutions are twofold to tenfold
        return bool(distinct[0] < 0)
    is_minus_log = distinct[0] >= 4 and distinct[-1] <= 12  # 9 for 1 nM, as in pIC50
    # As logarithms, the doses would start at 100 nM or less, and end at 200 µM or less.
    lowest, highest = distinct[[0, -1]] + (-9 if power is None else power)
    return bool(is_minus_log or (lowest <= -7 and highest <= -3.7))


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
