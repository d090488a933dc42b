"""Readings that were saved as logarithms, or as the fractions behind Excel's percentages."""

import re

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import each, quoted, some
from hookfit.assay.options import LOGARITHMS
from hookfit.assay.wells.scales import hint_of, levels_of
from hookfit.errors import InputError

# LN-229 is a cell line, and a column may be headed by its name.
_LOG = re.compile(r"(?i)(?<![a-z])(ln|log[ _]?(?:2|10|₂|₁₀)?)(?:fc|ratio|fold|(?![a-z]|[ _-]?\d))")
_SUBSCRIPTS = str.maketrans("₀₁₂", "012", " _")
_LARGEST_LOG10 = 15
_LARGEST_FRACTION = 2


def undo_logarithms(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Readings whose header, or `--response`, says that they are logarithms, as plain signal."""
    stated = inputs.options.response
    kind = each(wells.reading, lambda header: stated if stated in LOGARITHMS else _log_in(header))
    if not kind.any():
        return wells
    if (unknown := kind == "log").any():
        raise InputError(
            f"{wells.source[unknown].iloc[0]}: {some(wells.reading[unknown])} holds logarithms, "
            "but does not give their base. Add --response log2, log10 or ln."
        )
    log10_signal = wells.signal * np.log10(each(kind, lambda k: LOGARITHMS.get(k, np.nan), float))
    if (is_huge := log10_signal.abs() > _LARGEST_LOG10).any():
        first = wells[is_huge].iloc[0]
        remedy = "Drop --response" if stated in LOGARITHMS else f"Rename {quoted(first.reading)}"
        raise InputError(
            f"{first.source}: {first.signal:g} is too large for a logarithm. {remedy}."
        )
    inputs.notes.append(f"The readings are logarithms ({', '.join(sorted(set(kind) - {''}))}).")
    lowest = wells.log10_conc == wells.log10_conc.where(wells.role == "sample").min()
    is_ratio = abs(log10_signal[lowest].median()) < 0.1 and not (wells.role == "vehicle").any()
    return wells.assign(
        signal=(10**log10_signal).where(kind != "", wells.signal),
        reading=wells.reading.mask(kind != "", "fraction" if is_ratio else "raw signal"),
    )


def _log_in(header: str) -> str:
    found = _LOG.search(header)
    return found[1].casefold().translate(_SUBSCRIPTS) if found else ""


def fractions_to_percent(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> pd.DataFrame:
    """Degradation or change that starts at 0 and stays under 2 is in fractions, as Excel stores it.

    No assay is so precise that every one of its wells lies within 2% of vehicle.
    """
    used, stated = wells[wells.left_out == ""], inputs.options.response
    if stated not in ("change", "degradation") and (stated or hint_of(used) != "degradation"):
        return wells
    origins = []
    for origin, part in used.groupby("origin"):
        if (part.role == "sample").any():
            levels = levels_of(part, by)
            if 0 < max(-levels.low, levels.high) < _LARGEST_FRACTION and abs(levels.start) < 0.3:
                origins.append(origin)
    if not origins:
        return wells
    inputs.notes.append("The readings are fractions, so 0.9 was read as 90%.")
    is_fraction = wells.origin.isin([*origins, ""])  # a table of controls has no origin
    return wells.assign(signal=wells.signal.mask(is_fraction, 100 * wells.signal))
