"""Small operations on arrays of cell text."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[Any]
"""An object array of `str`."""

_WORD = re.compile(r"[^\W\d_]+|\d+|%")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")


def each(values: Any, function: Callable[[Any], Any], dtype: Any = object) -> NDArray[Any]:
    """`function` of every value, computed once per distinct value."""
    flat = values if isinstance(values, list) else np.asarray(values, dtype=object).tolist()
    results = {value: function(value) for value in dict.fromkeys(flat)}
    return np.fromiter(map(results.__getitem__, flat), dtype, len(flat))


def filled(length: int, text: str = "") -> Cells:
    """The same text in every cell."""
    return np.full(length, text, dtype=object)


def words(text: str) -> list[str]:
    """The lower-case words and numbers of a label, however they were joined."""
    return _WORD.findall(_CAMEL.sub(" ", unicodedata.normalize("NFKC", text)).casefold())


def key(text: str) -> str:
    """A label with its case, spaces and punctuation removed."""
    return "".join(words(text)) or text


def name_key(name: str) -> str:
    """What two spellings of one plate, run or target share. Excel drops leading zeros."""
    return (name.lstrip("0") or "0") if name.isdecimal() else " ".join(name.casefold().split())


def some(names: Iterable[Any], most: int = 6) -> str:
    """The first few distinct names, for a message."""
    distinct = [str(name) for name in dict.fromkeys(names)]
    shown = ", ".join(quoted(name) for name in distinct[:most])
    return shown + (f" and {len(distinct) - most:,} more" if len(distinct) > most else "")


def quoted(text: str) -> str:
    """A user's text in a message, cut short if need be."""
    return f'"{text}"' if len(text) <= 100 else f'"{text[:97]}…"'


def span(noun: str, numbers: Any) -> str:
    """`row 3` or `rows 3 to 9`, of numbers in order."""
    first, last = numbers[0], numbers[-1]
    return f"{noun} {first}" if first == last else f"{noun}s {first} to {last}"
