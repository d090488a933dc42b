"""What the lines above a block of readings say of it: its read, its cycle, its repeat."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells
from hookfit.assay.plates.barcodes import barcodes_in
from hookfit.assay.plates.captions import is_aside, is_derived, names_a_cycle, split_time
from hookfit.assay.plates.grids import Grid
from hookfit.assay.plates.times import to_hours

_TITLE = re.compile(
    r"(?i)(?:\d+\. )?(results? for|calculated results|raw data|label:|name (?!of )|chromatic:).*"
)
_WAVELENGTH = re.compile(r"(?i)(wavelength|ex|em|excitation|emission|filter)s?: *\S.*")
_SETTING = re.compile(r"[A-Za-z][\w .°\[\]]*(: .*|:)|Temperature.*")
_ELAPSED = re.compile(r"(?i)(time ?[\[(]\w+[\])]):? *(.*)")
_FEWEST_UNCOUNTED_CYCLES = 5
"""Fewer grids with a time for a title may be separate plates, each lysed at its own time."""
_SHORTEST_COURSE_H = 0.25


def name_reads(sheet: Sheet, grids: list[Grid]) -> None:
    """Give each grid its `read` and `time_h`, and say whether it is raw."""
    cycle_h, last_name = _cycle_time([sheet.name]), ""
    settings: list[tuple[Grid, dict[str, str]]] = []
    for preamble, together in _blocks(sheet, grids):
        lines = [" ".join(dict.fromkeys(filter(None, row))) for row in preamble.tolist()]
        cycle_h = _cycle_time(lines, cycle_h)
        table = _plate_information(preamble)
        for grid in together:
            if not grid.read:
                is_beside = len({other.title for other in together[:2]}) > 1
                name = re.sub(r"^\d+\. ", "", _name(grid, [] if is_beside else lines, table))
                grid.read = name or ("unlabelled numbers" if grid.is_derived else "")
            if math.isnan(grid.time_h):
                is_cycle = names_a_cycle(grid.read)
                name, own_h = split_time(grid.read) if is_cycle else (grid.read, math.nan)
                grid.time_h = cycle_h if math.isnan(own_h) else own_h
                # A run of cycles may name its read only above the first.
                grid.read = last_name = name or ("" if math.isnan(grid.time_h) else last_name)
            grid.is_derived |= is_derived(grid.read)
            grid.is_aside |= is_aside(grid.read)
            settings.append((grid, table))
    _time_by_titles(grids)
    _tell_repeats(settings)


def _blocks(sheet: Sheet, grids: list[Grid]) -> Iterator[tuple[Cells, list[Grid]]]:
    """The grids that start on one row, and the rows between them and the grids before."""
    by_top = defaultdict(list)
    for grid in grids:
        by_top[grid.top].append(grid)
    free = 0
    for top, together in sorted(by_top.items()):
        yield sheet.cells[free:top], together
        free = max(grid.rows[-1] for grid in together) + 1


def _name(grid: Grid, lines: list[str], table: dict[str, str]) -> str:
    """The text that is most plainly the read's title, and of those the nearest."""
    nearby = list(filter(None, grid.captions)) or lines[-1:]
    titles = [text for text in (*nearby[:1], *lines[::-1]) if _TITLE.fullmatch(text)]
    if table and not titles:
        if table.get("Formula"):
            return f"Calculated results: {table['Formula']}"
        detector = re.findall(r"De=(\d\w+)", table.get("Measinfo", ""))
        return " ".join([table.get("Label", ""), *detector]).strip()
    if titles and (table or titles[0] in nearby):
        return titles[0]
    free = [text for text in nearby if _may_name_a_read(text) and text not in grid.barcodes]
    # Text that shares its line is more often a setting or its value.
    alone = [text for text in free if all(text == line or text not in line for line in lines[-2:])]
    wavelengths = [line for line in lines[-3:] if _WAVELENGTH.fullmatch(line)]
    return ", ".join((alone or titles or free)[:1] + wavelengths)


def _may_name_a_read(text: str) -> bool:
    is_only_a_cycle = names_a_cycle(text) and not split_time(text)[0]
    return not (_SETTING.fullmatch(text) or barcodes_in([[text]]) or is_only_a_cycle)


def _cycle_time(lines: list[str], before: float = math.nan) -> float:
    """The hours in "Cycle 3 (0 h 30 min)", or in "Time [s]: 1800" under "Cycle: 3"."""
    for line in reversed(lines):
        if elapsed := _ELAPSED.fullmatch(line):
            hours = to_hours(elapsed[2], elapsed[1])
        elif re.match(r"(?i)(microplate )?(cycle|interval)[ :#]*\d+\b(?!:| ?(min|[hms])\b)", line):
            hours = split_time(line)[1]
        else:
            continue
        if math.isfinite(hours):
            return hours
    return before


def _time_by_titles(grids: list[Grid]) -> None:
    """Take many titles such as "30 min" as the times of one run."""
    timed = [(grid, *split_time(grid.read)) for grid in grids if math.isnan(grid.time_h)]
    timed = [(grid, name, hours) for grid, name, hours in timed if math.isfinite(hours)]
    if len({hours for *_, hours in timed}) >= _FEWEST_UNCOUNTED_CYCLES:
        for grid, name, hours in timed:
            grid.read, grid.time_h = name, hours


def _plate_information(preamble: Cells) -> dict[str, str]:
    """The two-line table that EnVision and Kaleido put above each result."""
    rows = preamble.tolist()
    for header, values in zip(rows[-2::-1], rows[:0:-1], strict=True):
        if "Repeat" in header and "Barcode" in header:
            return dict(zip(header, values, strict=True))
    return {}


def _tell_repeats(settings: list[tuple[Grid, dict[str, str]]]) -> None:
    """Name a plate's repeats by number, or time them if they are a time course."""
    plates = defaultdict(list)
    for grid, table in settings:
        if is_number(table.get("Repeat", "")):
            plates[tuple(grid.barcodes[:1])].append((grid, table))
    for repeats in plates.values():
        dates: dict[str, str] = {}
        for _, table in repeats:
            dates.setdefault(table["Repeat"], table.get("Measurement date", ""))
        hours = _elapsed(dates) if len(dates) > 2 else {}
        for grid, table in repeats if len(dates) > 1 else ():
            if hours:
                grid.time_h = hours[table["Repeat"]]
            else:
                grid.read = ", ".join(filter(None, (grid.read, f"repeat {table['Repeat']}")))


def _elapsed(dates: dict[str, str]) -> dict[str, float]:
    """Hours since the first date, with day and month in the order that makes the run shortest."""
    courses = []
    for dayfirst in (False, True):
        moments = pd.to_datetime(
            list(dates.values()), format="mixed", dayfirst=dayfirst, errors="coerce"
        )
        if moments.notna().all() and moments.is_monotonic_increasing and moments.is_unique:
            courses.append(((moments - moments[0]).total_seconds() / 3600).tolist())
    hours = min(courses, key=lambda course: course[-1], default=[0.0])
    return dict(zip(dates, hours, strict=True)) if hours[-1] >= _SHORTEST_COURSE_H else {}
