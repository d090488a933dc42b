"""Find wells that were read at several times, and set their reads apart from what they hold."""

from functools import partial

import numpy as np
import pandas as pd

from hookfit.assay.cells.files import Inputs
from hookfit.assay.cells.sheets import is_number
from hookfit.assay.cells.text import each, key, quoted, words
from hookfit.assay.plates.times import is_time_header, to_hours
from hookfit.assay.tables.roles import EXTRA
from hookfit.assay.wells.bounds import number_bounds
from hookfit.assay.wells.grouping import by_columns
from hookfit.errors import InputError

TOO_FEW_READS = "half of its reads are missing"
_TIME_WORDS = frozenset(["timepoint", "elapsed", "hour", "hours", "minutes", "seconds", "t"])
_PLACE = ("run", "plate", "well")


def find_times(wells: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Make a table's time column `time_h`, if one plate and well has several of its values.

    Times that were measured in different wells stay a column of the user's own, for `--by`.
    """
    options = inputs.options
    set_aside = {key(name) for name in (*options.by, *options.ignore_columns)}
    placed, by = wells[wells.well != ""], by_columns(wells, inputs)
    found = {}
    for column in wells:
        header = column.removeprefix(EXTRA)
        is_time = is_time_header(header) or _TIME_WORDS.intersection(words(header)[:1])
        is_open = column.startswith(EXTRA) and is_time and key(header) not in set_aside
        if is_open and placed.groupby([*by, *_PLACE])[column].nunique().gt(1).any():
            found[column] = each(wells[column], partial(to_hours, header=header), float)
    if not found:
        return wells
    column = max(found, key=lambda name: np.isfinite(found[name]).sum())
    if (unread := np.isnan(found[column]) & (wells.left_out == "")).any():
        header, text = column.removeprefix(EXTRA), wells[column][unread].iloc[0]
        remedy = (
            f'Put the unit in the header, as in "{header} (h)" or "{header} (min)".'
            if is_number(text)
            else "Give each read its time since dosing, as in 90 min or 1:30:00."
        )
        raise InputError(
            f"{wells.source[unread].iloc[0]}: the wells were read several times, but "
            f"{quoted(text)} under {quoted(header)} is no length of time. {remedy}"
        )
    return wells.drop(columns=list(found)).assign(time_h=found[column])


def separate_reads(rows: pd.DataFrame, inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """A row for each well and, for a time course, a row for each usable read.

    A well keeps its last reading, and shares a number, `trace`, with its reads.
    """
    keys = [*by_columns(rows, inputs), *_PLACE, "compound", "role", "log10_conc"]
    is_timed = rows.time_h.notna() & (rows.well != "")
    trace = rows.groupby(keys, dropna=False).ngroup().where(is_timed, -1 - np.arange(len(rows)))
    if not rows.time_h.groupby(trace).nunique().gt(1).any():
        return rows, None

    rows = number_bounds(rows).assign(trace=trace)
    used = rows[rows.left_out == ""].drop_duplicates(["trace", "time_h", "signal"])
    _check_reads(used)
    reads = used.sort_values("time_h", kind="stable")
    wells = pd.concat([rows, reads]).drop_duplicates("trace", keep="last").set_index("trace")
    wells = wells.loc[rows.trace.unique()].reset_index()
    counts = wells.trace.map(reads.trace.value_counts()).fillna(0)
    most = counts.groupby([wells.run, wells.plate]).transform("max")
    wells.loc[(counts > 0) & (2 * counts <= most), "left_out"] = TOO_FEW_READS
    return wells.assign(bound=0), reads[["trace", "time_h", "signal", "bound"]]


def _check_reads(used: pd.DataFrame) -> None:
    if len(again := used[used.duplicated(["trace", "time_h"])]):
        first = again.iloc[0]
        raise InputError(
            f"{first.source}: well {first.well} has two readings at {first.time_h:g} h. Remove "
            "one, or tell the two apart with a plate or run column or --by."
        )
    times = used.groupby("trace").time_h.transform("size")
    is_end_point = times.groupby([used.run, used.plate]).transform("max") < 2
    if len(once := used[is_end_point | (used.trace < 0)]) and len(once) < len(used):
        raise InputError(
            f"{once.source.iloc[0]}: this well has one reading, and others a time course. Fit the "
            'two apart, or take one time of the course as an end point, as in --read "at 6 h".'
        )
