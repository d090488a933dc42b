"""Cell text that remembers how a workbook stored or showed it."""

from functools import cache

from hookfit.assay.cells.text import Cells, filled

STRUCK_OUT = "struck out"
HIDDEN = "hidden in the workbook"
MERGED = "merged with the cell before it"


class Exact(str):
    """The text of a cell that was stored as a number, so its point is a decimal point."""

    __slots__ = ()


class Percent(Exact):
    """A number as Excel shows it with a percent sign: 85 for a stored 0.85."""

    __slots__ = ()


class Marked(str):
    """The text of a cell that is no well's reading, for a `reason` that only its format shows."""

    __slots__ = ()
    reason = ""


def marked(text: str, reason: str) -> str:
    """The same text, of the same kind, with a reason unless it is empty or has one."""
    return _marked_kind(type(text), reason)(text) if text and not isinstance(text, Marked) else text


@cache
def _marked_kind(kind: type[str], reason: str) -> type[str]:
    bases = (Marked,) if kind is str else (Marked, kind)
    return type("Marked", bases, {"__slots__": (), "reason": reason})


def marks_of(texts: Cells) -> Cells:
    """Each cell's reason; empty where it has none."""
    reasons = filled(len(texts))
    if any(issubclass(kind, Marked) for kind in set(map(type, texts.tolist()))):
        reasons[:] = [getattr(text, "reason", "") for text in texts.tolist()]
    return reasons
