"""Molecular weights, which turn doses by mass into molar ones."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from hookfit.assay.cells.sheets import Sheet, to_number
from hookfit.assay.cells.text import Cells, each, key, quoted, some
from hookfit.curves import Array
from hookfit.errors import InputError

_HEADER = re.compile(r"(mw|fw|mwt|(mol|molecular|molar|formula)(wt|weight|mass))(k?da|gmol1?)?")
_WEIGHT = re.compile(r"(?i)(.*?)\s*(kda?|da|g/mol)?")
_LIGHTEST = 30  # g/mol


def is_weight_header(header: str) -> bool:
    """Whether the header names a molecular weight."""
    return bool(_HEADER.fullmatch(key(header)))


def molecular_weights(
    sheet: Sheet, cells: Mapping[str, Cells], names: Cells, places: Cells, given: Mapping[str, str]
) -> Array:
    """Each well's weight in g/mol, from `--molecular-weight` or a column; NaN if it has none.

    In `given`, the empty name stands for every compound that has no weight of its own.
    """
    weights = np.full(len(names), np.nan)
    if header := next(filter(is_weight_header, cells), None):
        texts = cells[header]
        in_kda = each(texts, _is_kda, bool) | ("kda" in key(header))
        typed = sheet.numbers(each(texts, _number), places) * np.where(in_kda, 1000, 1)
        # A weight is often typed on a compound's first row only.
        weights = pd.Series(typed).fillna(pd.Series(typed).groupby(names).transform("first")).values
    by_name = {name.casefold(): _given_weight(text) for name, text in given.items()}

    def own_weight(name: str) -> float:
        aliases = _aliases(name, sheet)
        return next((by_name[a.casefold()] for a in aliases if a.casefold() in by_name), np.nan)

    own = each(names, own_weight, float)
    weights = np.where(np.isnan(own), weights, own)
    return np.where(np.isnan(weights), by_name.get("", np.nan), weights)


def _aliases(name: str, sheet: Sheet) -> list[str]:
    """A compound that its table leaves unnamed is called after a title, its sheet or its file."""
    in_file = sheet.stem if sheet.name.startswith("Sheet") else ""
    aliases = [name] if name.isprintable() else [name.strip(), in_file, sheet.name, sheet.stem]
    return list(filter(None, aliases))


def check_weights(sheet: Sheet, weights: Array, names: Cells, places: Cells) -> None:
    """Refuse wells dosed by mass whose weight is missing, or too small to be in g/mol."""
    if (lacking := np.isnan(weights)).any():
        named = [_aliases(name, sheet)[0] for name in dict.fromkeys(names[lacking])]
        raise InputError(
            f"{places[np.argmax(lacking)]}: the doses are by mass, and making them molar needs "
            f'the molecular weight of {some(named)}. Add a column headed "MW (g/mol)", or give '
            f'it in g/mol for each compound, as in --molecular-weight "{named[0]}=950.5".'
        )
    if (wrong := ~((weights >= _LIGHTEST) & np.isfinite(weights))).any():
        first = np.argmax(wrong)
        raise InputError(
            f"{places[first]}: a molecular weight of {weights[first]:g} g/mol cannot be right. "
            'Correct it, or write its unit, as in "15 kDa".'
        )


def _given_weight(text: str) -> float:
    if not (weight := to_number(_number(text))) > 0:
        raise InputError(f"--molecular-weight has {quoted(text)}; write 950.5, or MZ1=1002.6.")
    return weight * 1000 if _is_kda(text) else weight


def _number(text: str) -> str:
    found = _WEIGHT.fullmatch(text)
    return found[1] if found and found[2] else text


def _is_kda(text: str) -> bool:
    return text.casefold().endswith(("kda", "kd"))
