"""Cut a sheet into its tables: one under another, side by side, or both."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import key
from hookfit.assay.tables.captions import is_estimate
from hookfit.assay.tables.doses import dose_in, is_dose
from hookfit.assay.tables.finding import PREAMBLE_ROWS, is_mostly
from hookfit.assay.tables.headers import field_of, find_fields
from hookfit.assay.tables.shapes import Shape, doses_under, find_shape, is_dilution, is_series
from hookfit.assay.tables.stacks import stacked
from hookfit.assay.tables.units import unit_in


def find_blocks(sheet: Sheet, inputs: Inputs) -> Iterator[Sheet]:
    """Parts that hold each cell once, and none of which holds two tables."""
    for strip in _cut(sheet, _starts_after_gaps(sheet, inputs)):
        bands = list(stacked(strip, inputs))
        for band in bands:
            for piece in _cut(band, _starts_after_gaps(band, inputs) if len(bands) > 1 else []):
                yield from _cut(piece, _starts_by_headers(piece, inputs))


def _cut(sheet: Sheet, starts: list[int]) -> list[Sheet]:
    if not starts:
        return [sheet]
    edges = [0, *starts, sheet.cells.shape[1]]
    return [sheet.part(columns=slice(left, right)) for left, right in pairwise(edges)]


def _starts_after_gaps(sheet: Sheet, inputs: Inputs) -> list[int]:
    """Where another table, or something that is no part of one, starts after an empty column."""
    is_used = np.r_[False, (sheet.cells != "").any(axis=0), False]
    groups = np.flatnonzero(np.diff(is_used)).reshape(-1, 2).tolist()
    starts, lines, is_aside = [0], None, False
    for left, right in groups[1:]:
        group = sheet.part(columns=slice(left, right))
        if lines is None:
            before = sheet.part(slice(2 * PREAMBLE_ROWS), slice(starts[-1], left))
            if (shape := _whole_table(before, inputs)) is None:
                continue
            lines = before.lines[shape.top :]
        if shape := _whole_table(group, inputs, must_stand_alone=True):
            starts.append(left)
            lines, is_aside = group.lines[shape.top :], False
        elif is_aside or not _continues(group, lines):
            starts.append(left)
            is_aside = True
    return starts[1:]


def _whole_table(sheet: Sheet, inputs: Inputs, *, must_stand_alone: bool = False) -> Shape | None:
    """The shape of a table that has both doses and readings."""
    if (shape := find_shape(sheet, inputs)) is None:
        return None
    header = sheet.cells[shape.top].tolist()
    if shape.dose_column is None:
        doses = list(filter(is_dose, map(dose_in, header)))
        has_names = not is_dose(dose_in(header[0])) and sheet.cells[shape.top + 1 :, 0].any()
        is_plain = has_names and (is_dilution(doses) or field_of(header[0])[1])
        return shape if is_plain or not must_stand_alone else None
    if must_stand_alone and not shape.is_headed:
        doses = doses_under(sheet, shape.top, shape.dose_column)
        if not is_dilution(doses):
            return None
    others = [column for column in range(len(header)) if column != shape.dose_column]
    return shape if any(_holds_readings(sheet, shape.top, column) for column in others) else None


def _continues(group: Sheet, lines: NDArray[np.intp]) -> bool:
    """Whether columns beyond an empty one belong to the table whose header and rows are `lines`."""
    head = group.cells[:PREAMBLE_ROWS]
    top = int(np.searchsorted(group.lines[: len(head)], lines[0], side="right")) - 1
    if top < 0 or group.lines[top] < lines[0] - 1:
        return False
    headers, body = head[top].tolist(), head[top + 1 :]
    holds_wells = [
        sum(map(is_number, column)) >= 3 and not is_estimate(header)
        for column, header in zip(body.T, headers, strict=True)
    ]
    if not any(holds_wells) and any(map(is_estimate, head.flat)):
        return False
    # Words with numbers beside them are settings, unless they match the table row for row.
    has_words = is_mostly(body[:, 0], lambda text: not is_reading(text))
    is_list = len(headers) > 1 and has_words and any(map(is_number, head[:, 1:].flat))
    is_short = np.isin(lines[:PREAMBLE_ROWS], group.lines).mean() < 0.9
    return not (is_list and (is_short or is_number(headers[1]) or any(map(is_estimate, body.flat))))


def _holds_readings(sheet: Sheet, top: int, column: int) -> bool:
    if field_of(sheet.cells[top, column])[0] not in ("", "response"):
        return False
    return is_mostly(sheet.cells[top + 1 : top + PREAMBLE_ROWS, column], is_reading)


def _starts_by_headers(sheet: Sheet, inputs: Inputs) -> list[int]:
    """Where another table starts with nothing but its header to show it."""
    if (shape := find_shape(sheet, inputs)) is None:
        return []
    header = sheet.cells[shape.top].tolist()
    if shape.dose_column is None:
        return _starts_across(header)
    doses = [c for c in range(len(header)) if _holds_doses(sheet, shape, c)]
    if len(doses) < 2:
        return []
    readings = {
        c for c in range(len(header)) if c not in doses and _holds_readings(sheet, shape.top, c)
    }
    labels = {key(text) for text in header[: doses[0]]} - {""}
    has_names = "compound" in find_fields(header[: doses[1]], inputs)
    starts = [0]
    for (previous, column), end in zip(pairwise(doses), [*doses[2:], len(header)], strict=True):
        start = column
        while start - 1 > previous and key(header[start - 1]) in labels:
            start -= 1
        is_named = not has_names or "compound" in find_fields(header[start:end], inputs)
        if is_named and all(
            readings.intersection(range(*span)) for span in ((starts[-1], start), (start, end))
        ):
            starts.append(start)
    return starts[1:]


def _holds_doses(sheet: Sheet, shape: Shape, column: int) -> bool:
    if column == shape.dose_column:
        return True
    header, doses = str(sheet.cells[shape.top, column]), doses_under(sheet, shape.top, column)
    field, is_plain = field_of(header)
    dose_header = str(sheet.cells[shape.top, shape.dose_column])
    if unit_in(header).is_log and not unit_in(dose_header).is_log:
        return False  # the same doses again, for plotting
    if field == "concentration":
        return len(set(doses)) >= 3 and (is_plain or is_series(doses))
    return not field and is_dilution(doses)


def _starts_across(header: list[str]) -> list[int]:
    """The columns that name compounds again, between two runs of doses."""
    at = [column for column, text in enumerate(header) if is_dose(dose_in(text))]
    labels = {key(text) for text in header[: at[0]]} - {""}
    starts = []
    for left, right in pairwise(at[:-2]):
        between = [
            column
            for column in range(left + 1, right)
            if key(header[column]) in labels
            or field_of(header[column])[0] in ("compound", "concentration")
        ]
        starts += between[:1]
    return starts
