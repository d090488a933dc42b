"""Elapsed times as readers write them: 1:30:00, 90 min, 1 h 30 min, 5400s."""

import math
import re

from hookfit.assay.cells.sheets import to_number
from hookfit.assay.cells.text import words

_HOURS_IN = frozendict(
    {
        spelling: hours
        for spellings, hours in (
            ("d day days", 24.0),
            ("h hr hrs hour hours", 1.0),
            ("m min mins minute minutes", 1 / 60),
            ("s sec secs second seconds", 1 / 3600),
            ("ms", 1 / 3_600_000),
        )
        for spelling in spellings.split()
    }
)
# Only in lower case, as 5 M is a dose and 2D a well.
_AMOUNT = re.compile(rf"(\d+(?:[.,]\d+)?) ?({'|'.join(_HOURS_IN)})(?![^\W\d])")
_CLOCK = re.compile(r"(?:(\d+)(?:\.| days?, ))??(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
TIME = re.compile(rf"(?<![\w.:/])(?:\d+:\d\d:\d\d(?:[.,]\d+)?(?! ?[AP]M)|(?:{_AMOUNT.pattern} ?)+)")
"""Finds a time inside a caption."""


def to_hours(text: str, header: str = "") -> float:
    """The hours in a cell, or NaN. A bare number takes its unit from `header`, as "Time [s]"."""
    text = text.strip()
    if clock := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (to_number(part or "0") for part in clock.groups())
        # Readers write 2:30 for two and a half minutes, unless the header says hh:mm.
        scale = 60 if clock[2] is None and words(header)[-2:] == ["hh", "mm"] else 1
        return scale * (24 * days + hours + minutes / 60 + seconds / 3600)
    if text and not _AMOUNT.sub("", text).strip():
        return sum(float(n.replace(",", ".")) * _HOURS_IN[u] for n, u in _AMOUNT.findall(text))
    unit = next((_HOURS_IN[word] for word in words(header) if word in _HOURS_IN), math.nan)
    return to_number(text) * unit


def is_time_header(header: str) -> bool:
    """Whether the header names elapsed time, as "Time [s]" and "Kinetic read" do."""
    found = [word for word in words(header) if word not in ("avg", "meas", "elapsed", "in")]
    return found[:1] == ["time"] or found == ["kinetic", "read"]
