"""What the text beside a block of numbers says: which read it is, when, and whether it is raw."""

import math
import re
from collections.abc import Iterable

from hookfit.assay.cells.text import key, name_key, words
from hookfit.assay.plates.times import TIME, to_hours

_CYCLE = re.compile(r"(?i)\b(?:cycle|interval|time ?point|time|kinetic read)\b(?: no\.?)?[ :#]*\d*")
_EMPTY_BRACKETS = re.compile(r"\(\s*\)|\[\s*\]")
_STEP_NUMBER = re.compile(r"^\d+\. ")
_WORKED_OUT_WORDS = (
    "blank blanked corrected correction subtracted calculated calc reduced ratio delta difference "
    "norm normalized normalised % percent log ln mean average avg median sd std cv slope max min "
    "sum fit regression lagtime squared integral polarization polarisation anisotropy based"
)
_WORKED_OUT = frozenset(_WORKED_OUT_WORDS.split())
_GEN5_READ = re.compile(r"(?!Blank )(.*:)?(Lum|Alpha|\d{3}[\d/,]*)( ?\[\w+\])?")
_NO_READINGS = re.compile(
    r"(?i)calculated results.*|\[?(standard )?conc(entrations?)?\b.*|dilutions?\b.*|layout"
    r"|plate ?map:?|well id"
)


def is_gen5_read(caption: str) -> bool:
    """Whether the caption is as Gen5 names a raw read: "Lum", "od:600" or "485/20,528/20"."""
    return bool(_GEN5_READ.fullmatch(caption))


def is_aside(caption: str) -> bool:
    """Whether the caption names a table that the software itself says is no raw reading."""
    return bool(_NO_READINGS.fullmatch(caption))


def is_derived(caption: str) -> bool:
    """Whether the caption suggests a table that was worked out, and not measured."""
    found = words(_STEP_NUMBER.sub("", caption))
    # The rest of such a caption is the user's name for the read, and may hold any word.
    is_raw = found[:1] == ["raw"] or found[1:2] == ["for"]
    if is_raw or is_gen5_read(caption):
        return False
    return bool(_WORKED_OUT.intersection(words(TIME.sub("", caption))))


def split_time(caption: str) -> tuple[str, float]:
    """The name and the hours in a caption such as "Raw Data (LUM), cycle 3 (0 h 30 min)"."""
    caption = _STEP_NUMBER.sub("", caption)
    if not (times := list(TIME.finditer(caption))):
        return caption, math.nan
    before, after = caption[: times[-1].start()], caption[times[-1].end() :]
    # BMG numbers its cycles as in "Raw Data (LUM) 3 - 0 h 30 min", and Gen5 as in "Read#3 (…)".
    rest = _CYCLE.sub("", re.sub(r"\b\d+ - $|\bRead ?#?\d+ (?=\($)", "", before)) + after
    return _EMPTY_BRACKETS.sub("", rest).strip(" ,;:-@"), to_hours(times[-1][0])


def names_a_cycle(caption: str) -> bool:
    """Whether the caption counts the cycles of a kinetic run."""
    return bool(re.search(r"(?i)\b(cycle|interval)[ :#]*\d|\b\d+ - \d|\bread ?#?\d+ \(\d", caption))


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """The names that are `wanted`; failing that, those that hold it as words, or at all."""
    names = [name for name in names if name]
    phrase = f" {' '.join(words(wanted))} "
    return (
        [name for name in names if name_key(name) == name_key(wanted)]
        or [name for name in names if key(name) == key(wanted)]
        or [name for name in names if phrase.strip() and phrase in f" {' '.join(words(name))} "]
        or [name for name in names if key(wanted).isalpha() and key(wanted) in key(name)]
    )
