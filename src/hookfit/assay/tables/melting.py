"""Pick out a table's columns of readings, and turn them into one row a well."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.readings import is_reading, read_readings
from hookfit.assay.cells.sheets import is_number
from hookfit.assay.cells.text import Cells, each, key, some
from hookfit.assay.tables.finding import (
    HEADING,
    NoTableError,
    Table,
    is_mostly,
)
from hookfit.assay.tables.headers import (
    is_bystander,
    is_factor,
    is_only_a_label,
    is_summary,
    summary_word,
)
from hookfit.assay.tables.masses import is_weight_header
from hookfit.assay.tables.replicates import fill_across, is_reading_word, is_unheaded
from hookfit.assay.tables.roles import EXTRA, describe_wells
from hookfit.errors import InputError

_MEANS = frozenset(["mean", "average", "avg", "median"])
_SPREADS = frozenset(["sd", "stdev", "std", "sem", "se", "cv", "%cv", "n"])
_MEANS_ONLY = "means without their wells, whose scatter the model needs. Give each well's reading"


def reading_columns(table: Table, inputs: Inputs) -> list[int]:
    """The columns of readings, which are taken out of the table's fields."""
    options, headers = inputs.options, table.headers
    set_aside = {key(name) for name in (*options.by, *options.ignore_columns)}
    others = [i for i in table.others() if key(headers[i]) not in set_aside]
    numeric = [index for index in others if is_mostly(table.column(index), is_reading)]
    below = table.subheaders or headers
    summaries = {i: h for i in numeric for h in (below[i], headers[i]) if is_summary(h)}
    table.headers = headers = fill_across(headers) if table.subheaders else headers
    values = table.fields.pop("response", [])
    is_named = "response" in inputs.named_columns_found
    if len(values) > 1:
        values = [i for i in values if any(map(is_number, table.column(i)))] or values
    unknown = [i for i in numeric if i not in summaries and not _is_label(table, i)]
    if "compound" in table.fields or values:
        unknown = [i for i in unknown if any(map(is_number, table.column(i)))]
    if not values:
        values = unknown
    elif not is_named:
        if (beside := values[-1] + 1) in unknown and is_unheaded(headers[beside]):
            raise _unheaded(table, beside)
        # Among compounds side by side, one may have a name like a reading's (POC-1).
        if "compound" not in table.fields and not is_reading_word(headers[values[0]]):
            values = sorted({*values, *unknown})
    # Wells outnumber their means; a column of means has one SD beside it.
    kinds = Counter(map(summary_word, summaries.values()))
    has_wells = len(values) > max(kinds.values(), default=0) or "well" in table.fields or is_named
    if summaries and not has_wells and not (values and _has_repeats(table)):
        raise InputError(
            f"{table.where}: {some(summaries.values())} suggests {_MEANS_ONLY} or, if these are "
            "single wells, name their column with --column response=HEADER."
        )
    if not values:
        raise NoTableError(
            f"{table.where}: no readings were found among {some(filter(None, headers), 12)}. Name "
            "their column with --column response=HEADER"
        )
    check_unheaded(table, values, headers)
    return values


def check_unheaded(table: Table, values: list[int], headers: list[str]) -> None:
    """Columns with no header are replicates only if each header has as many to its right."""
    unheaded = [index for index in values if is_unheaded(headers[index])]
    headed = [index for index in values if index not in unheaded]
    if unheaded and len(values) > 1:
        size = len(values) // max(len(headed), 1)
        if not headed or values != [start + n for start in headed for n in range(size)]:
            raise _unheaded(table, unheaded[-1])


def _unheaded(table: Table, index: int) -> InputError:
    return InputError(
        f"{table.where}: column {index + 1} holds numbers but has no header. If it is a replicate, "
        "head it like the one before; if not, remove it."
    )


def _is_label(table: Table, index: int) -> bool:
    """Whether a column of numbers numbers the rows or says how they were treated."""
    header = table.headers[index]
    if is_unheaded(header):
        cells = table.column(index).tolist()
        counts = ([str(n + start) for n in range(len(cells))] for start in (0, 1))
        return index == 0 or cells in counts
    if key(header) in ("id", "no", "#") or is_weight_header(header) or is_only_a_label(header):
        return True
    # Otherwise it may be a compound's name, such as H-89, unless its values are a few levels.
    is_known = is_bystander(header) or is_factor(header)
    cells = [cell for cell in table.column(index) if cell]
    return is_known and 2 * len(set(cells)) < len(cells) and not re.search(r"\d", header)


def _has_repeats(table: Table) -> bool:
    at = table.fields.get("concentration", []) + table.fields.get("compound", [])
    rows = table.sheet.cells[np.ix_(table.rows, at)].tolist()
    return 1.5 * len(set(map(tuple, rows))) < len(rows)


def melt(
    table: Table,
    down: dict[str, Cells],
    values: list[int],
    across: dict[str, list[str]],
    dose_header: str,
    inputs: Inputs,
) -> pd.DataFrame:
    """One row for each cell of the `values` columns, labelled by its row and by its column."""
    sheet, count = table.sheet, len(values)
    check_limit("wells", len(table.rows) * count, sheet.label)
    is_well = ~_summary_rows(table, down, inputs)
    rows = table.rows[is_well]
    cells = {field: np.repeat(texts[is_well], count) for field, texts in down.items()}
    for field, labels in across.items():
        cells[field] = np.tile(np.array(labels, dtype=object), len(rows))
    places = sheet.places(rows)
    if count > 1:
        cells = {f: texts for f, texts in cells.items() if f not in ("well", "row", "column")}
        suffixes = np.array([f", column {index + 1}" for index in values], dtype=object)
        places = np.add.outer(places, suffixes).ravel()
    texts = sheet.cells[np.ix_(rows, values)].ravel()
    signal, bound, unread = read_readings(sheet, texts, places)
    wells = describe_wells(sheet, cells, dose_header, places, inputs.options, unread)
    return wells.assign(signal=signal, bound=bound, reading=table.headers[values[0]])


def _summary_rows(table: Table, down: dict[str, Cells], inputs: Inputs) -> NDArray[np.bool_]:
    """Rows labelled as the mean or spread of others, which must not count as wells again."""
    found = np.zeros(len(table.rows), bool)
    for field, texts in down.items():
        if field != EXTRA + HEADING and _MEANS & set(map(str.casefold, set(texts.tolist()))):
            found |= each(texts, lambda text: text.casefold() in _MEANS | _SPREADS, bool)
    if found.all():
        raise InputError(f"{table.where}: the rows below are {_MEANS_ONLY}.")
    if found.any():
        inputs.notes.append(
            f"{table.sheet.label}: skipped {found.sum()} rows of means and spreads."
        )
    return found
