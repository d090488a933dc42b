"""Find where one table ends and the next begins beneath it."""

import re
from collections.abc import Iterator

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.tables.captions import caption, is_estimate
from hookfit.assay.tables.doses import dose_in, is_dose
from hookfit.assay.tables.finding import PREAMBLE_ROWS
from hookfit.assay.tables.headers import field_of, find_fields, is_summary
from hookfit.assay.tables.roles import NOTHING, role_of_dose
from hookfit.assay.tables.shapes import Shape, find_shape, is_dilution, is_series
from hookfit.assay.tables.units import is_unit, unit_in

_LABEL = re.compile(r"(?i)conc|dose|compound$|sample$")  # a quick first look, for long tables


def stacked(sheet: Sheet, inputs: Inputs) -> Iterator[Sheet]:
    """The sheet, cut above the title of each header but the first."""
    start, count = 0, len(sheet.cells)
    while start < count:
        end = count
        if shape := find_shape(sheet.part(slice(start, start + 2 * PREAMBLE_ROWS)), inputs):
            shape = shape._replace(top=start + shape.top)
            end = _end_of_earlier_table(sheet, start, shape, inputs) or _end(sheet, shape, inputs)
        yield sheet if (start, end) == (0, count) else sheet.part(slice(start, end))
        start = end


def _end_of_earlier_table(sheet: Sheet, start: int, shape: Shape, inputs: Inputs) -> int | None:
    """A plain header is found before one that is less plain, even if that stands above it."""
    above = sheet.part(slice(start, shape.top))
    if (earlier := find_shape(above, inputs)) is None:
        return None
    earlier = earlier._replace(top=start + earlier.top)
    rows = [row for row in range(earlier.top + 1, shape.top) if _is_data(sheet, row, earlier)]
    return min(rows[-1] + 1, _end(sheet, earlier, inputs)) if rows else None


def _end(sheet: Sheet, shape: Shape, inputs: Inputs) -> int:
    """The row after a table's last."""
    header, count = sheet.cells[shape.top].tolist(), len(sheet.cells)
    first = next((r for r in range(shape.top + 1, count) if _is_data(sheet, r, shape)), count)
    has_names = "compound" in find_fields(header, inputs)
    for row in range(first + 1, count):
        if shape.dose_column is None:
            is_header = _heads_rows(sheet, row, header)
        elif is_dose(sheet.cells[row, shape.dose_column]):
            may_be = _LABEL.match(sheet.cells[row, 0]) or _follows_a_break(sheet, row)
            is_header = bool(may_be) and _is_labelled_doses(sheet.cells[row].tolist())
        else:
            is_header = _heads_columns(
                sheet.cells[row].tolist(), header, shape.dose_column, has_names
            )
        if is_header and any(
            _has_numbers(sheet, below) for below in range(row + 1, min(row + 4, count))
        ):
            return next(r for r in range(row, first, -1) if _is_data(sheet, r - 1, shape))
    return count


def _has_numbers(sheet: Sheet, row: int) -> bool:
    return any(map(is_number, sheet.cells[row]))


def _follows_a_break(sheet: Sheet, row: int) -> bool:
    return bool(sheet.lines[row] > sheet.lines[row - 1] + 1)


def _is_data(sheet: Sheet, row: int, shape: Shape) -> bool:
    cells = sheet.cells[row].tolist()
    if caption(cells):
        return False
    if shape.dose_column is None:
        return any(map(is_reading, cells[1:]))
    if is_dose(dose := cells[shape.dose_column]) or role_of_dose(dose):
        return True
    # Vehicle may lack a dose; so may the names over the next table, which can be numbers.
    return row > shape.top + 1 and _has_numbers(sheet, row) and not _follows_a_break(sheet, row)


def _heads_columns(cells: list[str], header: list[str], dose_column: int, has_names: bool) -> bool:
    """Whether a row with no dose, under a column of doses, is another header."""
    dose, texts = cells[dose_column], set(cells) - {""}
    if role_of_dose(dose) or (dose and dose.casefold() in NOTHING):
        return False
    if len(texts) > 1 and (_is_dose_header(dose) or (dose and dose == header[dose_column])):
        return True
    if any(map(is_reading, texts)):
        return _is_labelled_doses(cells)
    if len(texts) > 1 and not caption(cells) and _names_columns(texts):
        return True
    # New names over the readings, with nothing over the doses.
    return not has_names and not cells[0] and not dose and sum(map(bool, cells)) > 1


def _is_dose_header(text: str) -> bool:
    field, is_plain = field_of(text)
    return field == "concentration" and (is_plain or unit_in(text).power is not None)


def _names_columns(texts: set[str]) -> bool:
    return any(field_of(text)[1] or is_estimate(text) or is_summary(text) for text in texts)


def _is_labelled_doses(cells: list[str]) -> bool:
    label = next(filter(None, cells))
    is_label = field_of(label)[0] in ("compound", "concentration") or is_unit(label)
    return is_label and is_dilution(list(filter(is_dose, map(dose_in, cells))))


def _heads_rows(sheet: Sheet, row: int, header: list[str]) -> bool:
    """Whether a row, under a row of doses, is another header."""
    cells = sheet.cells[row].tolist()
    doses = list(filter(is_dose, map(dose_in, cells)))
    if len(doses) < 3:
        texts = set(cells) - {""}
        is_words = len(texts) > 1 and not caption(cells) and not any(map(is_reading, texts))
        return is_words and (
            _is_dose_header(cells[0]) or _names_columns(texts - {cells[0]} or texts)
        )
    labels = [
        (text, above)
        for text, above in zip(cells, header, strict=True)
        if text and not is_dose(dose_in(text))
    ]
    if any(text == above and not is_reading(text) for text, above in labels[:1]):
        return not role_of_dose(labels[0][0]) or is_series(doses)
    if any(field_of(text) == ("concentration", True) or is_unit(text) for text, _ in labels[:1]):
        return True
    if not is_dilution(doses):
        return False
    is_set_off = _follows_a_break(sheet, row) or bool(caption(sheet.cells[row - 1].tolist()))
    return is_set_off or len(doses) > 4 or not cells[0] or _is_labelled_doses(cells)
