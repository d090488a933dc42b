"""Read every table on a sheet, and account for whatever else is there."""

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.limits import check_limit
from hookfit.assay.cells.sheets import Sheet
from hookfit.assay.cells.text import quoted
from hookfit.assay.tables.blocks import find_blocks
from hookfit.assay.tables.finding import NoTableError
from hookfit.assay.tables.layouts import read_table
from hookfit.assay.tables.leftovers import check_leftover
from hookfit.assay.tables.melting import MeansOnlyError
from hookfit.assay.tables.titles import apply_titles
from hookfit.errors import InputError

_MOST_NOTES = 12


def read_sheet(sheet: Sheet, inputs: Inputs) -> pd.DataFrame:
    """The wells on a sheet."""
    is_one_table = sheet.kind == "prism" or inputs.options.doses
    earlier_notes, count = len(inputs.notes), 0
    tables: list[pd.DataFrame] = []
    others: list[tuple[Sheet, InputError]] = []
    for block in [sheet] if is_one_table else find_blocks(sheet, inputs):
        try:
            tables.append(read_table(block, inputs))
        except (NoTableError, MeansOnlyError) as problem:
            others.append((block, problem))
            continue
        count += len(tables[-1])
        check_limit("wells", count, sheet.label)
    if not tables:
        raise others[0][1]
    if (more := len(inputs.notes) - earlier_notes - _MOST_NOTES) > 1:
        inputs.notes[-more:] = [f"{sheet.label} holds {len(tables):,} tables in all."]
    for block, why in others:
        is_means = isinstance(why, MeansOnlyError)
        if not is_means:
            check_leftover(block)
        first = next(filter(None, block.cells[0]))
        what = "a table of means" if is_means else "results or notes"
        inputs.notes.append(f"{block.extent}: skipped {what}, starting with {quoted(first)}.")
    wells = pd.concat(tables, ignore_index=True)
    own = [name for name in wells if not all(name in table for table in tables)]
    return apply_titles(wells.fillna(dict.fromkeys(own, "")), sheet, inputs)
