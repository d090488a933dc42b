"""Choose among the reads of the same wells: channels, wavelengths, repeats or columns."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import key, quoted, some
from hookfit.assay.plates.captions import matching
from hookfit.assay.plates.times import to_hours
from hookfit.assay.tables.finding import PREAMBLE_ROWS, is_mostly
from hookfit.assay.tables.headers import advise_on_reads
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.traces.wide import melt_times
from hookfit.errors import InputError

_READ_HEADERS = frozenset(["read", "readname", "readout", "channel"])
_NAME_AND_TIME = re.compile(r"(?:(.*) )?at (\d.*)")
_SAME_TIME_H = 0.005


def read_columns(
    sheet: Sheet, inputs: Inputs, reader: Callable[[Sheet, Inputs], pd.DataFrame]
) -> pd.DataFrame:
    """The wells of a table, once for each of its columns that the options name as a read."""
    options = inputs.options
    named = {name: header for name in options.reads if (header := _header_of(name, sheet))}
    if not named:
        return reader(sheet if "response" in options.columns else melt_times(sheet), inputs)
    parts = []
    for header in dict.fromkeys([named.get(options.read or "", ""), *named.values()]):
        own = replace(
            options,
            columns=options.columns | ({"response": header} if header else {}),
            ignore_columns=[*options.ignore_columns, *set(named.values()) - {header}],
        )
        wells = reader(sheet, replace(inputs, options=own))
        others = [EXTRA + other for other in named.values()]
        parts.append(wells.drop(columns=others, errors="ignore").assign(read=header))
    return pd.concat(parts, ignore_index=True)


def _header_of(name: str, sheet: Sheet) -> str:
    """The cell that spells `name` above a column of readings; empty if there is none."""
    for row, cells in enumerate(sheet.cells[:PREAMBLE_ROWS].tolist()):
        for column, text in enumerate(cells):
            if key(text) == key(name) and not is_reading(text):
                below = sheet.cells[row + 1 : row + PREAMBLE_ROWS, column]
                if is_mostly(below, is_reading):
                    return str(text)
    return ""


def name_reads(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Take `read` from a table's column of that meaning, unless the user has another use for it."""
    options = inputs.options
    by = {key(name) for name in options.by}
    set_aside = (by - {"read"}) | {key(name) for name in options.ignore_columns}
    for column in [name for name in wells if name.startswith(EXTRA)]:
        is_read = key(column) in _READ_HEADERS - set_aside
        if is_read and (options.reads or "read" in by or _varies_in_a_plate(wells, column)):
            named = wells[column].where(wells[column] != "", wells.read)
            wells = wells.drop(columns=column).assign(read=named)
    return wells.assign(**{EXTRA + "read": wells.read}) if "read" in by else wells


def _varies_in_a_plate(wells: pd.DataFrame, column: str) -> bool:
    names = wells.loc[wells[column] != "", ["plate", column]].drop_duplicates()
    return bool(names.plate.duplicated().any())


def rows_of_read(wells: pd.DataFrame, name: str, option: str = "--read") -> np.ndarray:
    """Which rows hold the read that `name` is, or is part of, on each plate."""
    found = {}
    for plate, reads in _reads_by_plate(wells).items():
        fits = matching(name, reads)
        if len(fits) > 1:
            raise InputError(
                f"{option} {quoted(name)} fits {len(fits)} reads{_of(plate)}: {some(fits, 12)}. "
                f"Give one in full, as in {option} {quoted(fits[0])}."
            )
        found[plate] = fits[0] if fits else None
    chosen = (wells.read == wells.plate.map(found)).to_numpy(dtype=bool)
    if not chosen.any():
        known = some(filter(None, wells.read.unique()), 12)
        raise InputError(
            f"{option} {quoted(name)}: no read or column of readings has that name. "
            + (f"The reads are {known}." if known else f"Check its spelling, or drop {option}.")
        )
    return chosen


def choose_read(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """The rows of the read that is the response. It is an error if that is in doubt."""
    name = inputs.options.read
    if not name:
        if EXTRA + "read" not in wells:
            _check_one_read(wells)
        return wells
    is_named = any(matching(name, reads) for reads in _reads_by_plate(wells).values())
    if is_named or not (parts := _NAME_AND_TIME.fullmatch(name)):
        return _only(wells, name, inputs)
    wells = _only(wells, parts[1], inputs) if parts[1] else wells
    _check_one_read(wells)
    return _at_time(wells, parts[2], inputs)


def _only(wells: pd.DataFrame, name: str, inputs: Inputs) -> pd.DataFrame:
    chosen = rows_of_read(wells, name)
    is_used = (wells.left_out == "") & (wells.role == "sample")
    if (lacks := is_used & ~wells.plate.isin(wells.plate[chosen])).any():
        plate = wells.plate[lacks].iloc[0]
        raise InputError(
            f"{wells.source[lacks].iloc[0]}: plate {quoted(plate)} has no read {quoted(name)}, "
            f"only {some(wells.read[wells.plate == plate])}. Give its read that name, or list the "
            "plate in --exclude."
        )
    if others := some(filter(None, wells.read[~chosen].unique())):
        inputs.notes.append(f"The response is read {some(wells.read[chosen])}, not {others}.")
    # Controls that are kept apart name no read, and nor do plates that were never read.
    is_apart = (wells.read == "") & ~wells.plate.isin(wells.plate[chosen] if others else [])
    return wells[chosen | is_apart].reset_index(drop=True)


def _at_time(wells: pd.DataFrame, time: str, inputs: Inputs) -> pd.DataFrame:
    is_then = (wells.time_h - to_hours(time, "h")).abs() <= _SAME_TIME_H
    is_timed = wells.time_h.notna()
    if not is_then.any() or not wells.plate[is_timed].isin(wells.plate[is_then]).all():
        raise InputError(
            f"--read {quoted(inputs.options.read or '')}: not every plate was read at that time. "
            f"The times are {_times(wells) or 'not stated'}."
        )
    nearest = (wells.time_h - to_hours(time, "h")).abs()
    is_then &= nearest == nearest.groupby([wells.plate, wells.well]).transform("min")
    inputs.notes.append(f"Took the readings at {time} as an end point.")
    return wells[is_then | ~is_timed].assign(time_h=np.nan).reset_index(drop=True)


def _check_one_read(wells: pd.DataFrame) -> None:
    for plate, reads in _reads_by_plate(wells).items():
        if len(reads) > 1:
            titled = ' If they are different plates, put "Plate: NAME" above each.' if plate else ""
            raise InputError(
                f"{wells.source[wells.plate == plate].iloc[0].partition(', row ')[0]}: there are "
                f"{len(reads)} reads{_of(plate)}: {some(reads, 12)}. {advise_on_reads(reads)} To "
                f"fit each, add --by read.{titled}"
            )


def _reads_by_plate(wells: pd.DataFrame) -> dict[str, list[str]]:
    reads: dict[str, list[str]] = {}
    for plate, read in wells.loc[wells.read != "", ["plate", "read"]].drop_duplicates().to_numpy():
        reads.setdefault(plate, []).append(read)
    return reads


def _times(wells: pd.DataFrame) -> str:
    return some((f"{round(time, 3):g} h" for time in np.unique(wells.time_h.dropna())), 12)


def _of(plate: str) -> str:
    return f" of plate {quoted(plate)}" if plate else ""
