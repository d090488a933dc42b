"""The grids of one plate as its reads: they repeat or complete each other, or they differ."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import read_readings
from hookfit.assay.cells.text import quoted
from hookfit.assay.plates.captions import matching
from hookfit.assay.plates.grids import Grid
from hookfit.assay.plates.raw import raw_or_named
from hookfit.errors import InputError

_COMPARED = 12
"""A grid may be a copy of one of this many reads; comparing with all would be quadratic."""


@dataclass
class _Read:
    """One reading of each of some wells, at one time."""

    name: str
    first: Grid
    signal: dict[str, float] = field(default_factory=dict)

    def first_difference(self, wells: Sequence[str], signal: Sequence[float]) -> str:
        for well, value in zip(wells, signal, strict=True):
            own = self.signal.get(well, value)
            if not (math.isclose(own, value) or (math.isnan(own) and math.isnan(value))):
                return well
        return ""


def reconcile(plate: str, grids: list[Grid], inputs: Inputs) -> pd.DataFrame:
    """One row for each well, read and time of the plate."""
    grids = raw_or_named(_named_by_place(grids, inputs), inputs)
    table = _readings(grids)
    wells, signal = table.well.tolist(), table.signal.tolist()
    at_time: dict[float | None, list[_Read]] = defaultdict(list)
    owners: list[_Read | None] = []
    for grid in grids:
        own = slice(len(owners), len(owners) + np.count_nonzero(grid.texts != ""))
        reads = at_time[None if math.isnan(grid.time_h) else grid.time_h]
        read = _read_of(plate, grid, wells[own], signal[own], reads, inputs)
        is_new = [well not in read.signal for well in wells[own]]
        if math.isnan(grid.time_h):
            inputs.notes.append(_note(plate, grid, is_first=not read.signal, adds=any(is_new)))
        owners += [read if new else None for new in is_new]
        read.signal = dict(zip(wells[own], signal[own], strict=True)) | read.signal
    for reads in at_time.values():
        _tell_apart(reads)
    if times := [time for time in at_time if time is not None]:
        inputs.notes.append(
            f"Read plate {quoted(plate)} at {len(times):,} times, {min(times):.3g} to "
            f"{max(times):.3g} h, from {at_time[times[0]][0].first.sheet.label}."
        )
    table = table[[owner is not None for owner in owners]]
    names = np.array([owner.name for owner in owners if owner], dtype=object)
    if len(set(names)) > 1:
        names[names == ""] = "unnamed"
    return table.assign(plate=plate, read=pd.Series(names, table.index, dtype=object))


def _named_by_place(grids: list[Grid], inputs: Inputs) -> list[Grid]:
    """Put the file or sheet in front of each read's name, if that is what the user calls it."""
    names = {grid.read for grid in grids}
    unknown = [wanted for wanted in inputs.options.reads if not matching(wanted, names)]
    is_one_file = len({grid.sheet.file for grid in grids}) == 1
    places = [grid.sheet.name if is_one_file else grid.sheet.stem for grid in grids]
    longer = [": ".join(filter(None, (p, g.read))) for p, g in zip(places, grids, strict=True)]
    if not any(matching(wanted, set(longer)) for wanted in unknown):
        return grids
    return [replace(grid, read=name) for grid, name in zip(grids, longer, strict=True)]


def _readings(grids: list[Grid]) -> pd.DataFrame:
    """The filled cells of the grids, in order."""
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    for grid in grids:
        is_filled = grid.texts != ""
        wells = grid.wells[is_filled]
        places = grid.sheet.places(grid.rows[is_filled]) + ", well " + wells
        readings = read_readings(grid.sheet, grid.texts[is_filled], places)
        own = {"well": wells, "source": places, "time_h": np.full(len(wells), grid.time_h)}
        for name, values in (own | readings._asdict()).items():
            parts[name].append(values)
    columns = {name: np.concatenate(values) for name, values in parts.items()}
    return pd.DataFrame({name: pd.Series(v, dtype=v.dtype) for name, v in columns.items()})


def _read_of(
    plate: str,
    grid: Grid,
    wells: list[str],
    signal: list[float],
    reads: list[_Read],
    inputs: Inputs,
) -> _Read:
    """The read that the grid belongs to; a new one is added to `reads`."""
    name = grid.read
    is_asked = any(matching(wanted, [name]) for wanted in inputs.options.reads)
    for read in reads[:_COMPARED]:
        well = read.first_difference(wells, signal)
        # Two channels of a time course can both start at zero.
        may_be_copy = math.isnan(grid.time_h) and not is_asked
        if not well and (read.name == name or may_be_copy):
            return read
        if well and read.name == name and read.first.sheet is not grid.sheet:
            raise InputError(_disagreement(plate, well, read.first, grid))
    reads.append(_Read(name, grid))
    return reads[-1]


def _tell_apart(reads: list[_Read]) -> None:
    counts, seen = Counter(read.name for read in reads), Counter[str]()
    for read in reads:
        if counts[name := read.name] > 1:
            seen[name] += 1
            read.name = f"{name or 'read'} #{seen[name]}"


def _note(plate: str, grid: Grid, *, is_first: bool, adds: bool) -> str:
    if not adds:
        return f"Skipped {grid.description}: it repeats the readings of plate {quoted(plate)}."
    return f"Read {'' if is_first else 'more of '}plate {quoted(plate)} from {grid.description}."


def _disagreement(plate: str, well: str, first: Grid, second: Grid) -> str:
    if first.sheet.file == second.sheet.file:
        remedy = (
            f"Choose one with --sheet {quoted(second.sheet.name)}. If they are different plates, "
            "give each its own barcode."
        )
    else:
        remedy = (
            "If the barcode was used again, give --plates a row for each, with plate, file and run "
            "columns. If they are two reads of one plate, choose with --read "
            f"{quoted(second.sheet.stem)}."
        )
    return (
        f"Plate {quoted(plate)} has readings that disagree, first at well {well}: "
        f"{first.description} and {second.description}. {remedy}"
    )
