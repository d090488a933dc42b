"""Tables that hold their own doses: long, doses down a column, or doses across the top."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import Sheet, is_number
from hookfit.assay.cells.text import each, filled, key, quoted, some
from hookfit.assay.tables.columns import check_unheaded, doses_down, reading_columns
from hookfit.assay.tables.doses import dose_in, is_dose
from hookfit.assay.tables.finding import (
    NoTableError,
    Table,
    find_header,
    is_mostly,
    plain_table,
    table_at,
    table_under,
)
from hookfit.assay.tables.headers import field_of, is_bystander, is_factor, is_summary, only_column
from hookfit.assay.tables.labels import fill_down
from hookfit.assay.tables.leftovers import check_leftover
from hookfit.assay.tables.melting import melt
from hookfit.assay.tables.replicates import fill_across, is_unheaded, read_series, without_replicate
from hookfit.assay.tables.roles import EXTRA, UNNAMED, role_of_dose, role_of_name
from hookfit.assay.tables.shapes import find_shape, text_header
from hookfit.assay.tables.units import is_unit, unit_in
from hookfit.errors import InputError


def read_table(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    """The wells of the one table on a sheet, or on a part of one."""
    if sheet.kind == "prism":
        return _prism(sheet, inputs)
    shape = find_shape(sheet, inputs)
    if inputs.options.doses:
        if shape and shape.dose_column is not None and shape.is_headed:
            raise InputError(
                f"{sheet.place(shape.top)}: the table has doses of its own. Drop --doses."
            )
        return _doses_given(sheet, inputs)
    if shape is None:
        headers = filter(None, sheet.cells[text_header(sheet)])
        raise NoTableError(
            f"{sheet.label}: no doses were found among {some(headers, 12)}. Name their column with "
            "--column concentration=HEADER, list them with --doses, or give a plate map with "
            "--layout"
        )
    if shape.dose_column is None:
        wells = _doses_across(sheet, shape.top, inputs)
    elif shape.is_headed:
        wells = doses_down(table_under(sheet, shape.top, inputs), inputs)
    else:
        table = table_at(sheet, shape.top, inputs)
        table.fields = {f: at for f, at in table.fields.items() if shape.dose_column not in at}
        table.fields["concentration"] = [shape.dose_column]
        wells = doses_down(table, inputs)
    check_leftover(sheet.part(slice(shape.top)))
    return wells


def read_controls(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    """The wells of a `--controls` table, which are vehicle unless it says otherwise."""
    top = find_header(sheet, inputs, lambda row, _: not any(map(is_number, sheet.cells[row])))
    top = text_header(sheet) if top is None else top
    if not any(map(is_number, sheet.cells[top])):
        table = table_at(sheet, top, inputs)
    elif sheet.cells.shape[1] == 1:
        table = plain_table(sheet, 0, 0, ["response"], {"response": [0]})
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
    return wells.drop(columns=["part", "title"])


def _doses_across(sheet: Sheet, top: int, inputs: Inputs) -> pd.DataFrame:
    labels, below = list(map(dose_in, sheet.cells[top])), sheet.cells[top + 1].tolist()
    first = next(index for index, label in enumerate(labels) if _heads_wells(label))
    labels[first:] = fill_across(labels[first:])
    values = [index for index, label in enumerate(labels) if _heads_wells(label)]
    # Column names may follow on a row of their own.
    is_words = all(below[index] and not is_reading(below[index]) for index in values)
    are_names = any(
        field_of(cell)[0] == "compound" or re.search(r"\d", cell) for cell in below[values[0] :]
    )
    skip = int(is_words and are_names)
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
                f"{table.where}: column {table.number(index)} stands among the doses, but its "
                f"header {quoted(header)} is no dose. Correct it, or remove the column."
            )
    if not skip:
        check_unheaded(table, values, sheet.cells[top].tolist())
    captions = [*sheet.cells[max(top - 1, 0) : top].ravel(), *labels[:first]]
    stated = [c for c in captions if is_unit(c) or field_of(c)[0] == "concentration"]
    unit = next((caption for caption in stated if any(map(bool, unit_in(caption)))), "")
    unit = unit or next((caption for caption in stated if unit_in(caption).power == 0), "")
    return _rows_are_curves(table, values, [labels[i] for i in values], unit, inputs)


def _heads_wells(label: str) -> bool:
    return is_dose(label) or role_of_dose(label) not in ("", "ignore")


def _rows_are_curves(
    table: Table, values: list[int], doses: Sequence[str], unit: str, inputs: Inputs
) -> pd.DataFrame:
    by = {key(column) for column in inputs.options.by}
    labels = [i for i in table.others() if i < values[0] and key(table.headers[i]) not in by]
    labels = [i for i in labels if not is_factor(table.headers[i])]
    labels = [i for i in labels if not is_bystander(table.headers[i])]
    if "compound" not in table.fields and labels:
        table.fields["compound"] = labels
    cells = table.labels(frozenset(values))
    if any(texts.all() for field, texts in cells.items() if field.startswith(EXTRA)):
        fill_down(cells)
    # Rows called "rep 1" and "rep 2" are of the compound in the corner, if one is named there.
    corner = table.header("compound")
    corner = "" if field_of(corner)[0] or is_bystander(corner) or is_unheaded(corner) else corner
    names = cells.get("compound", filled(len(table.rows), UNNAMED))
    cells["compound"] = each(
        names, lambda name: name and (without_replicate(name) or corner or UNNAMED)
    )
    return melt(table, cells, values, {"concentration": list(doses)}, unit, inputs)


def _doses_given(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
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
                return _rows_are_curves(table, values, doses, "", inputs)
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
    return doses_down(table, inputs, in_order)


def _prism(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    headers = sheet.cells[0].tolist()
    if len(headers) == 1:
        raise NoTableError(f"{sheet.label}: {headers[0]}")
    table = plain_table(sheet, 0, 1, headers, {})
    cells, values = {"concentration": table.column(0)}, list(range(1, len(headers)))
    return melt(table, cells, values, {"compound": headers[1:]}, headers[0], inputs)
