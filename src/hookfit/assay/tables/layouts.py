"""Tables that hold their own doses: long, doses down a column, or doses across the top."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import Cells, filled, key, quoted, some, words
from hookfit.assay.tables.doses import dose_in, is_dose, split_dose
from hookfit.assay.tables.finding import (
    HEADING,
    PREAMBLE_ROWS,
    NoTableError,
    Table,
    dose_table,
    find_header,
    is_mostly,
    table_at,
)
from hookfit.assay.tables.headers import (
    RESPONSE_WORDS,
    field_of,
    is_bystander,
    is_factor,
    is_summary,
    only_column,
)
from hookfit.assay.tables.melting import check_unheaded, melt, reading_columns
from hookfit.assay.tables.replicates import fill_across, is_reading_word, is_unheaded, read_series
from hookfit.assay.tables.roles import EXTRA, role_of_dose, role_of_name
from hookfit.assay.tables.shapes import dilutes, dose_row, has_dilutions, is_series, text_header
from hookfit.assay.tables.units import is_unit, unit_in
from hookfit.errors import InputError


def read_table(sheet: Sheet, inputs: Inputs, name: str) -> pd.DataFrame:
    """The wells on a sheet. `name` is the compound where the table names none."""
    if sheet.kind == "prism":
        return _prism(sheet, inputs)
    across = dose_row(sheet)
    table = dose_table(sheet, inputs)
    if table and (across is None or table.top < across or has_dilutions(table)):
        if inputs.options.doses:
            raise InputError(f"{table.where}: the table has doses of its own. Drop --doses.")
        return _doses_down(table, inputs, name)
    if inputs.options.doses:
        return _doses_given(sheet, inputs, name)
    if across is not None:
        return _doses_across(sheet, across, inputs, name)
    top = text_header(sheet)
    for index, header in enumerate(sheet.cells[top].tolist()):
        # With no telling header, doses are known by their units, or by standing in the corner.
        doses = list(filter(is_dose, sheet.cells[top + 1 : top + PREAMBLE_ROWS, index]))
        is_corner = index == 0 and is_unheaded(header) and is_series(doses) and dilutes(doses)
        if is_corner or sum(bool(split_dose(dose)[1]) for dose in doses) >= 3:
            table = table_at(sheet, top, inputs)
            table.fields = {f: at for f, at in table.fields.items() if index not in at}
            table.fields["concentration"] = [index]
            return _doses_down(table, inputs, name)
    raise NoTableError(
        f"{sheet.label}: no doses were found among {some(filter(None, sheet.cells[top]), 12)}. "
        "Name their column with --column concentration=HEADER, list them with --doses, or give a "
        "plate map with --layout"
    )


def read_controls(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    """The wells of a `--controls` table, which are vehicle unless it says otherwise."""
    top = find_header(sheet, inputs, lambda row, _: not any(map(is_number, sheet.cells[row])))
    top = text_header(sheet) if top is None else top
    if not any(map(is_number, sheet.cells[top])):
        table = table_at(sheet, top, inputs)
    elif sheet.cells.shape[1] == 1:
        rows = np.arange(len(sheet.cells))
        table = Table(sheet, 0, ["response"], {"response": [0]}, rows, filled(len(rows)))
    else:
        raise NoTableError(f'{sheet.place(top)}: the controls need a header, such as "response"')
    values = reading_columns(table, inputs)
    headers = [table.headers[index] for index in values]
    cells = table.cells(frozenset(values))
    across = {}
    if all(map(role_of_name, headers)):
        across["role"] = headers
    elif len(values) > 1 and any(s.name for s in read_series(headers, are_named=True, where="")):
        only_column("response", values, table.headers, table.where)
    cells.setdefault("concentration", filled(len(table.rows), "0"))
    wells = melt(table, cells, values, across, table.header("concentration"), inputs)
    unlabelled = wells.left_out == "no compound and no dose"
    wells.loc[unlabelled, ["role", "left_out"]] = "vehicle", ""
    return wells


def _doses_down(
    table: Table, inputs: Inputs, name: str, doses: Cells | None = None
) -> pd.DataFrame:
    are_responses = "response" in table.fields
    values = reading_columns(table, inputs)
    cells = table.cells(frozenset(values))
    cells |= {} if doses is None else {"concentration": doses}
    headers = [table.headers[index] for index in values]
    above = table.sheet.cells[table.top - 1, values].tolist() if table.top else []
    above = fill_across(above) if len(values) > 1 and above[:1] not in ([], [""]) else []
    # A title merged across the whole table, or starting in its corner, names no compound.
    if above and above[0] == table.sheet.cells[table.top - 1, 0]:
        above = []
    series = read_series(headers, are_named="compound" in cells or bool(above), where=table.where)
    names = [one.name for one in series]
    kinds = {frozenset(RESPONSE_WORDS.intersection(words(header))) for header in headers}
    is_mixed = len(set(names)) > 1 and (are_responses or "compound" in cells)
    if is_mixed or (are_responses and len(kinds) > 1):
        only_column("response", values, table.headers, table.where)
    across = {
        field: labels
        for field, labels in (
            ("run", [s.run for s in series]),
            ("plate", [s.plate for s in series]),
        )
        if all(labels) and field not in cells
    }
    if "compound" not in cells:
        if not any(names) and above:
            names, above = ["" if is_reading_word(label) else label for label in above], []
        if len(values) == 1 or (are_responses and not any(above) and len(set(names)) == 1):
            names = [""] * len(values) if are_responses else names
        across["compound"] = [label or name for label in names]
    if len(set(above)) > 1:
        across[EXTRA + HEADING] = above
    if not are_responses:
        inputs.notes.append(f"{table.where}: took {some(headers)} as the readings.")
    return melt(table, cells, values, across, table.header("concentration"), inputs)


def _doses_across(sheet: Sheet, top: int, inputs: Inputs, name: str) -> pd.DataFrame:
    labels, below = list(map(dose_in, sheet.cells[top])), sheet.cells[top + 1].tolist()
    first = next(index for index, label in enumerate(labels) if _heads_wells(label))
    labels[first:] = fill_across(labels[first:])
    values = [index for index, label in enumerate(labels) if _heads_wells(label)]
    # Column names may follow on a row of their own.
    skip = int(all(below[i] and not is_number(below[i]) for i in values) and any(
        field_of(cell)[0] == "compound" or re.search(r"\d", cell) for cell in below[values[0] :]
    ))  # fmt: skip
    names = [low or high for low, high in zip(below, labels, strict=True)] if skip else labels
    headers = ["" if i in values else header for i, header in enumerate(names)]
    table = table_at(sheet, top, inputs, headers, skip)
    table.headers = labels if not skip else names
    table.fields.pop("concentration", None)
    table.fields.pop("response", None)
    values = [index for index in values if table.column(index).any()]
    if not values:
        raise NoTableError(f"{table.where}: there are no readings under the doses")
    for index in set(table.others()) - set(values):
        header = names[index]
        is_among = values[0] < index < values[-1] or header[:1].isdigit()
        if is_among and is_mostly(table.column(index), is_number) and not is_summary(header):
            raise InputError(
                f"{table.where}: column {index + 1} stands among the doses, but its header "
                f"{quoted(header)} is no dose. Correct the header, or remove the column."
            )
    if not skip:
        check_unheaded(table, values, sheet.cells[top].tolist())
    captions = [*sheet.cells[max(top - 1, 0) : top].ravel(), *labels[:first]]
    stated = [c for c in captions if is_unit(c) or field_of(c)[0] == "concentration"]
    unit = next((caption for caption in stated if any(map(bool, unit_in(caption)))), "")
    unit = unit or next((caption for caption in stated if unit_in(caption).power == 0), "")
    return _rows_are_curves(table, values, [labels[i] for i in values], unit, inputs, name)


def _heads_wells(label: str) -> bool:
    return is_dose(label) or role_of_dose(label) not in ("", "ignore")


def _rows_are_curves(
    table: Table, values: list[int], doses: Sequence[str], unit: str, inputs: Inputs, name: str
) -> pd.DataFrame:
    by = {key(column) for column in inputs.options.by}
    labels = [i for i in table.others() if i < values[0] and key(table.headers[i]) not in by]
    labels = [i for i in labels if not is_factor(table.headers[i])]
    labels = [i for i in labels if not is_bystander(table.headers[i])]
    if "compound" not in table.fields and labels:
        table.fields["compound"] = labels
    cells = table.cells(frozenset(values))
    if "compound" not in cells:
        cells["compound"] = filled(len(table.rows), name)
    return melt(table, cells, values, {"concentration": list(doses)}, unit, inputs)


def _doses_given(sheet: Sheet, inputs: Inputs, name: str) -> pd.DataFrame:
    doses = inputs.options.doses
    top = find_header(sheet, inputs, lambda _, fields: "compound" in fields)
    table = table_at(sheet, text_header(sheet) if top is None else top, inputs)
    families = defaultdict(list)
    for index in sorted(table.others() + table.fields.get("response", [])):
        if is_mostly(table.column(index), is_number):
            families["every number"].append(index)
            families[re.sub(r"\d+", "#", table.headers[index])].append(index)
    if "compound" in table.fields or len(table.rows) != len(doses):
        for values in list(families.values())[::-1]:
            if len(values) == len(doses):
                table.fields.pop("response", None)
                return _rows_are_curves(table, values, doses, "", inputs, name)
    curves = pd.Series(
        table.column(table.fields["compound"][0]) if top is not None else table.rows * 0
    )
    if (curves.value_counts() != len(doses)).any():
        raise InputError(
            f"{table.where}: --doses lists {len(doses)} doses, but the table has "
            f"{len(families['every number'])} columns of numbers and {len(table.rows)} rows. List "
            "one dose for each column of readings, or for each row of a compound."
        )
    in_order = np.array(doses, dtype=object)[curves.groupby(curves).cumcount()]
    return _doses_down(table, inputs, name, in_order)


def _prism(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    headers = sheet.cells[0].tolist()
    if len(headers) == 1:
        raise NoTableError(f"{sheet.label}: {headers[0]}")
    rows = np.arange(1, len(sheet.cells))
    table = Table(sheet, 0, headers, {}, rows, filled(len(rows)))
    cells, values = {"concentration": table.column(0)}, list(range(1, len(headers)))
    return melt(table, cells, values, {"compound": headers[1:]}, headers[0], inputs)
