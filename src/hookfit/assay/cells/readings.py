"""What a cell says about its well: a number, a bound on the number, or nothing."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.sheets import STRUCK_OUT, Sheet, is_number
from hookfit.assay.cells.text import Cells, each, filled, key, quoted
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
    bound, unread = np.zeros(len(texts), np.int8), filled(len(texts))
    marked = np.flatnonzero(np.isnan(signal))
    signal[marked] = sheet.numbers(each(texts[marked], _number_in), places[marked])
    bound[marked] = each(texts[marked], _side, np.int8)
    # Prism marks a struck-out value with an asterisk when it is copied or exported.
    unread[marked[each(texts[marked], lambda text: text.endswith("*"), bool)]] = STRUCK_OUT
    signal[~(np.abs(signal) < _LARGEST)] = np.nan
    for index in np.flatnonzero(np.isnan(signal)):
        text = texts[index]
        if not text.startswith("#") and any(character.isdigit() for character in text):
            raise InputError(
                f"{places[index]}: the reading {quoted(text)} is not a usable number. Leave only "
                "the number in the cell, a bound such as <20, or N/A if there is none."
            )
        if not bound[index]:
            unread[index] = f"the reading is {quoted(text)}" if text else "no reading"
    return Readings(signal, bound, unread)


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
