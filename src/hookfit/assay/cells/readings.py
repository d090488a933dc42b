"""What a cell says about its well: a number, a bound on the number, or nothing."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.marks import HIDDEN, STRUCK_OUT, Percent, marks_of
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells, each, key, quoted
from hookfit.assay.options import ReadOptions
from hookfit.curves import Array
from hookfit.errors import InputError

_SIGN = re.compile(r"(?:(?P<below>[<≤＜]=?|=<|below |less than )|[>≥＞]=?|=>|above )\s*", re.I)
_OVER_RANGE = (
    "over ovr ovrflw ovfl ovflw overflow overflw overrange overload sat satd saturated "
    "saturation aboverange toohigh alq aloq auloq uloq"
)
_UNDER_RANGE = "under undrflw underflow underrange belowrange toolow blq bql bloq blloq blod bld"
_SIDE_OF_WORD = frozendict(
    dict.fromkeys(_OVER_RANGE.split(), 1) | dict.fromkeys(_UNDER_RANGE.split(), -1)
)
_NO_READING = frozenset(["na", "nan", "nd"])
_LARGEST = 1e100


class Readings(NamedTuple):
    """The readings in some cells.

    Attributes:
        signal: The number, or the limit of a bound. NaN for `N/A`, and for `OVER`.
        bound: −1 if the true reading is below `signal`, +1 if above, else 0.
        unread: Why the well cannot be used; empty if it can.
    """

    signal: Array
    bound: NDArray[np.int8]
    unread: Cells


def read_readings(sheet: Sheet, texts: Cells, places: Cells) -> Readings:
    """The readings in `texts`, which are cells of `sheet` at `places`."""
    signal = sheet.numbers(texts, places)
    bound, unread = np.zeros(len(texts), np.int8), marks_of(texts)
    marked = np.flatnonzero(np.isnan(signal))
    signal[marked] = sheet.numbers(each(texts[marked], _number_in), places[marked])
    bound[marked] = each(texts[marked], _side, np.int8)
    # Prism marks a struck-out value with an asterisk when it is copied or exported.
    unread[marked[each(texts[marked], lambda text: text.endswith("*"), bool)]] = STRUCK_OUT
    signal[~(np.abs(signal) < _LARGEST)] = np.nan
    for index in np.flatnonzero(np.isnan(signal) & (unread == "")):
        text = texts[index]
        if not text.startswith("#") and any(character.isdigit() for character in text):
            raise InputError(
                f"{places[index]}: the reading {quoted(text)} is not a usable number. Leave only "
                "the number in the cell, a bound such as <20, or N/A if there is none."
            )
        if not bound[index]:
            unread[index] = f"the reading is {quoted(text)}" if text else "no reading"
    _check_percent_formats(texts, signal, places)
    return Readings(signal, bound, unread)


def _check_percent_formats(texts: Cells, signal: Array, places: Cells) -> None:
    """Among cells that show 85%, one that shows 0.9 may be 0.9% or 90%."""
    if Percent not in set(map(type, texts.tolist())):
        return
    is_plain = np.array([not isinstance(text, Percent) and text[-1:].isdigit() for text in texts])
    is_plain &= (np.abs(signal) > 0) & (each(texts, _side, int) == 0)
    if is_plain.any() and np.abs(signal[is_plain]).max() < 2:
        first = np.argmax(is_plain)
        raise InputError(
            f"{places[first]}: the reading {quoted(texts[first])} stands among cells that Excel "
            "shows as percentages, so it may be a fraction. Give them all the same format."
        )


def check_hidden_wells(wells: pd.DataFrame, options: ReadOptions) -> None:
    """Wells may be hidden because they are bad, or by a filter left on: only the user knows."""
    if options.hidden is None and len(hidden := wells[wells.left_out == HIDDEN]):
        raise InputError(
            f"{hidden.source.iloc[0]}: {len(hidden):,} wells, from this one on, are in hidden rows "
            "or columns. Leave them out with --hidden skip, or use them with --hidden read."
        )


def is_reading(text: str) -> bool:
    """Whether the cell holds a number, a bound, or what is written where there is neither."""
    return is_number(text) or is_number(_number_in(text)) or _is_word_for_reading(text)


def _is_word_for_reading(text: str) -> bool:
    return bool(_side(text)) or key(text) in _NO_READING


def _number_in(text: str) -> str:
    sign = _SIGN.match(text)
    return text[sign.end() if sign else 0 :].rstrip("%* ")


def _side(text: str) -> int:
    if sign := _SIGN.match(text):
        return -1 if sign["below"] else 1
    return _SIDE_OF_WORD.get(key(text), 0)
