"""Name and time each series of a list of wells, from the lines of labels that head it."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from hookfit.assay.cells.sheets import is_number
from hookfit.assay.plates.captions import split_time
from hookfit.assay.plates.times import is_time_header, to_hours

type Line = tuple[str, list[str]]
"""What a line of labels is, as "Time [s]", and its label for each series."""

_TEMPERATURE = re.compile(r"(?i)°|^temp|^T\W")


def name_series(lines: Sequence[Line], count: int) -> list[tuple[str, float]]:
    """The name and the hours of each of `count` series; NaN for those that are no time course."""
    hours, named = [math.nan] * count, []
    for axis, labels in lines:
        own = [to_hours(label, axis if is_time_header(axis) else "") for label in labels]
        if 2 * sum(map(math.isfinite, own)) >= sum(map(bool, labels)) > 0:
            hours = own
            labels = [label if math.isnan(h) else "" for label, h in zip(labels, own, strict=True)]
        if not _TEMPERATURE.search(axis) and not all("°" in label for label in labels):
            named.append(labels)
    series: list[tuple[str, float]] = []
    for index, time in enumerate(hours):
        parts = [labels[index] for labels in named if labels[index]]
        if math.isnan(time):
            series.append(split_time(" ".join(parts)))
            continue
        # A number beside a time counts cycles, and a name may stand over the first cycle only.
        name = " ".join(part for part in parts if not is_number(part))
        series.append((name or (series[-1][0] if series else ""), time))
    times = defaultdict(set)
    for name, time in series:
        times[name].add(time)
    return [
        (name, time) if len(times[name]) > 1 else (name or _whole(lines, index), math.nan)
        for index, (name, time) in enumerate(series)
    ]


def _whole(lines: Sequence[Line], index: int) -> str:
    return lines[0][1][index] if lines else ""
