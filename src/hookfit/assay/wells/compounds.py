"""What the table says of each compound: its batches, and columns such as series and SMILES."""

import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.text import each, key, name_key, quoted, some, words
from hookfit.assay.tables.finding import HEADING
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.columns import NOTE_WORDS, unused_columns

_BATCH_WORDS = frozenset(["batch", "lot"])
_BATCH_FILLERS = frozenset(
    ["compound", "cpd", "cmpd", "sample", "molecule", "id", "no", "number", "name", "code", "ref"]
)
_MOSTLY = 0.9
"""A column describes the compounds even if a few of them were typed in two ways."""


def name_batches(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> pd.DataFrame:
    """The wells with `parent` and `batch`, and a name for each batch of a compound with several."""
    wells = wells.assign(parent=wells.compound, batch=wells.get("batch", ""))
    if not wells.batch.any() and (column := _batch_column(wells, by, inputs)):
        wells = wells.assign(batch=wells[column]).drop(columns=column)
    is_named = wells.compound.isin(wells.compound[wells.role == "sample"])
    if not wells.batch[is_named].any():
        return wells
    batch = _one_spelling(wells[is_named])
    is_sample = wells.role[is_named] == "sample"
    has_several = batch.where(is_sample).groupby(wells.compound).transform("nunique") > 1
    names = (wells.compound + " (batch " + batch.replace("", "not given") + ")")[batch.index]
    wells.loc[batch.index, "batch"] = batch
    wells.loc[batch.index[has_several], "compound"] = names[has_several]
    if has_several.any():
        inputs.notes.append(
            f"Each batch of {some(wells.parent[batch.index[has_several]])} has a row of its own."
        )
    return wells


def _batch_column(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> str:
    """The column of compound batches. One that also sorts the plain vehicle is about the assay."""
    is_plain = (wells.role == "vehicle") & ~wells.compound.isin(
        wells.compound[wells.role == "sample"]
    )
    for column in unused_columns(wells, by, inputs.options):
        found = set(words(column)) - _BATCH_FILLERS
        if found and found <= _BATCH_WORDS:
            if len(set(wells[column][is_plain]) & set(wells[column][~is_plain]) - {""}) < 2:
                return column
            name = column.removeprefix(EXTRA)
            inputs.notes.append(
                f"{quoted(name)} varies among the vehicle wells too, so it was not taken for the "
                f'batch of a compound. If it is that, add --column "batch={name}".'
            )
    return ""


def _one_spelling(wells: pd.DataFrame) -> pd.Series:
    """Batch 1 is batch 01, and an empty cell is the only batch of its run, or of its compound."""
    given = wells.batch.where(wells.batch != "")
    # The first in order is the one that kept its leading zeros.
    given = given.dropna().sort_values(kind="stable")
    batch = given.groupby(
        [wells.compound, pd.Series(each(given, name_key), given.index)]
    ).transform("first")
    batch = batch.reindex(wells.index)
    for keys in ([wells.compound, wells.run], [wells.compound]):
        known = batch.groupby(keys)
        batch = batch.fillna(known.transform("first").where(known.transform("nunique") == 1))
    return batch.fillna("").astype(object)


def describe_compounds(wells: pd.DataFrame, by: list[str], inputs: Inputs) -> pd.DataFrame:
    """A row for each `compound`: `parent`, `batch`, and each own column that is constant for it."""
    samples = wells[wells.role == "sample"]
    table = samples.groupby("compound")[["parent", "batch"]].first()
    for column in unused_columns(wells, by, inputs.options):
        # A remark on one well is not about its compound; a SMILES typed once is.
        is_note = bool(NOTE_WORDS & set(words(column)))
        values = samples.loc[is_note | (samples[column] != ""), ["compound", column]]
        values = values.drop_duplicates().sort_values(column)
        is_constant = values.groupby("compound").size() == 1
        if is_constant.mean() >= _MOSTLY and values[column].any() and key(column) != HEADING:
            typed = values[values[column] != ""].groupby("compound")[column]
            table[column] = typed.first() if is_constant.all() else typed.agg(" | ".join)
    return table.fillna("").reset_index()
