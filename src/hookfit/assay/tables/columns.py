"""Tables whose doses run down a column: which columns hold readings, and of what."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.readings import is_reading
from hookfit.assay.cells.sheets import is_number, to_number
from hookfit.assay.cells.text import Cells, each, key, quoted, some, words
from hookfit.assay.tables.agreement import disagree
from hookfit.assay.tables.captions import is_estimate
from hookfit.assay.tables.doses import is_dose
from hookfit.assay.tables.finding import HEADING, PREAMBLE_ROWS, NoTableError, Table, is_mostly
from hookfit.assay.tables.headers import (
    RESPONSE_WORDS,
    field_of,
    is_bystander,
    is_factor,
    is_only_a_label,
    is_summary,
    only_column,
    summary_word,
)
from hookfit.assay.tables.labels import fill_down
from hookfit.assay.tables.masses import is_weight_header
from hookfit.assay.tables.melting import MEANS_ONLY, MeansOnlyError, melt
from hookfit.assay.tables.replicates import (
    Series,
    fill_across,
    in_doubt,
    is_reading_word,
    is_unheaded,
    read_series,
)
from hookfit.assay.tables.roles import EXTRA, UNNAMED
from hookfit.assay.tables.shapes import is_dilution
from hookfit.assay.tables.units import unit_in
from hookfit.errors import InputError


def doses_down(table: Table, inputs: Inputs, doses: Cells | None = None) -> pd.DataFrame:
    """The wells of a table with a dose on each row, from its own column or else `doses`."""
    _drop_logged_copy(table)
    are_responses = "response" in table.fields
    values = reading_columns(table, inputs)
    headers = [table.headers[index] for index in values]
    above = table.sheet.cells[table.top - 1, values].tolist() if table.top else []
    above = fill_across(above) if len(values) > 1 and above[:1] not in ([], [""]) else []
    # A title merged across the whole table, or starting in its corner, names no compound.
    if above and above[0] == table.sheet.cells[table.top - 1, 0]:
        above = []
    series = read_series(
        headers, are_named="compound" in table.fields or bool(above), where=table.where
    )
    names = [one.name for one in series]
    _check_numbered_columns(table, values, series)
    _check_dose_columns(table, values, names)
    cells = table.labels(frozenset(values))
    fill_down(cells)
    cells |= {} if doses is None else {"concentration": doses}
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
        across["compound"] = [label or UNNAMED for label in names]
    if len(set(above)) > 1:
        across[EXTRA + HEADING] = above
    return melt(table, cells, values, across, table.header("concentration"), inputs)


def _drop_logged_copy(table: Table) -> None:
    """A column of log doses beside the doses is there for plotting."""
    columns = table.fields.get("concentration", [])
    plain = [index for index in columns if not unit_in(table.headers[index]).is_log]
    if len(plain) == 1:
        table.fields["concentration"] = plain


def _check_numbered_columns(table: Table, values: list[int], series: list[Series]) -> None:
    """Columns that only their numbers make replicates must also read alike."""
    numbered = defaultdict(list)
    for index, one in zip(values, series, strict=True):
        if one.is_inferred and one.name:
            numbered[one.name].append(index)
    for columns in numbered.values():
        if disagree(np.column_stack([each(table.column(i), to_number, float) for i in columns])):
            raise in_doubt(table.where, [table.headers[index] for index in columns])


def _check_dose_columns(table: Table, values: list[int], names: list[str]) -> None:
    """Refuse a column of doses that is one compound's own, but not next to its readings."""
    if len(set(names)) < 2:
        return
    columns = {*table.fields.get("concentration", ()), *table.others()} - set(values)
    doses = [i for i in columns if field_of(table.headers[i])[0] == "concentration"]
    for index in doses if len(doses) > 1 else ():
        header = f" {' '.join(words(table.headers[index]))} "
        if any(name and f" {' '.join(words(name))} " in header for name in names):
            raise InputError(
                f"{table.where}: {quoted(table.headers[index])} seems to hold one compound's own "
                "doses. Put each column of doses just left of its readings."
            )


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
        raise MeansOnlyError(
            f"{table.where}: {some(summaries.values())} suggests {MEANS_ONLY} or, if these are "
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
        f"{table.where}: column {table.number(index)} holds numbers but has no header. If it "
        "is a replicate, head it like the one before; if not, remove it."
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
    if is_estimate(header) or _holds_more_doses(table, index):
        return True
    # Otherwise it may be a compound's name, such as H-89, unless its values are a few levels.
    is_known = is_bystander(header) or is_factor(header)
    cells = [cell for cell in table.column(index) if cell]
    return is_known and 2 * len(set(cells)) < len(cells) and not re.search(r"\d", header)


def _holds_more_doses(table: Table, index: int) -> bool:
    field, is_plain = field_of(table.headers[index])
    doses = list(filter(is_dose, table.column(index)[:PREAMBLE_ROWS]))
    is_log = unit_in(table.headers[index]).is_log
    return field == "concentration" and (is_plain or is_log or is_dilution(doses))


def _has_repeats(table: Table) -> bool:
    at = table.fields.get("concentration", []) + table.fields.get("compound", [])
    rows = table.sheet.cells[np.ix_(table.rows, at)].tolist()
    return 1.5 * len(set(map(tuple, rows))) < len(rows)
