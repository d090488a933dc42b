"""Fit a time course at each time and its rates, and add both to the record of its deepest wells."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hookfit.assay import Assay
from hookfit.curves import Curve
from hookfit.errors import InputError
from hookfit.flags import flags_to_json
from hookfit.kinetics.assays import assay_at, assay_of_rates, rate_scales
from hookfit.kinetics.course import TimeCourse
from hookfit.kinetics.estimates import time_course_rows
from hookfit.results.summary import FLAG_DATA, flags_by_row, without_flag_data
from hookfit.store.record import ScreenRecord
from hookfit.wording import Row
lazy from hookfit.results.results import Results

RATES = "rates"
"""The name of the part that holds the curves of rate against dose."""


def add_time_course(
    record: ScreenRecord,
    assay: Assay,
    times: Sequence[float],
    analyse: Callable[[list[Curve]], ScreenRecord],
) -> ScreenRecord:
    """`record` with a part for each time and for rates, the table `times`, and more columns."""
    parts = {f"{time:g} h": analyse(assay_at(assay, time).curves()) for time in times}
    tables = [without_flag_data(part.summary) for part in parts.values()]
    table = pd.concat(tables, keys=times, names=["time_h", None]).reset_index("time_h")
    keys = ["compound", *assay.by]
    table = record.summary[keys].merge(table, on=keys)

    has_effect = record.summary[record.summary.status.isin(["active", "inconclusive"])]
    wanted = set(has_effect[keys].itertuples(index=False, name=None))
    curves = [
        curve
        for curve in assay_of_rates(assay).curves()
        if len(curve.response) and (curve.compound, *dict(curve.group).values()) in wanted
    ]
    if curves:
        parts[RATES] = analyse(curves)
    rates = parts[RATES].summary if curves else record.summary.iloc[:0]
    added = time_course_rows(assay, record.summary, rates, record.settings.seed)
    return replace(
        record,
        summary=_with_columns(record.summary, added),
        parts=record.parts | parts,
        tables=record.tables | {"times": table},
    )


def _with_columns(summary: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Put the new columns after Dmax's, and the new flags after those that a row has."""
    flags = [[*old, *new] for old, new in zip(flags_by_row(summary), added["flags"], strict=True)]
    summary = summary.assign(
        flags=["; ".join(found) for found in flags], **{FLAG_DATA: [*map(flags_to_json, flags)]}
    )
    place = list(summary).index("emax_hi" if "emax_hi" in summary else "dmax_hi") + 1
    columns = [summary.iloc[:, :place], added.drop(columns="flags"), summary.iloc[:, place:]]
    return pd.concat(columns, axis=1)


def course_of(results: Results, row: Row) -> TimeCourse:
    """The time course of a row of the summary."""
    assay = results.assay
    if assay is None or not assay.is_time_course:
        raise InputError("These results are of an end point: no well was read at several times.")
    compound, group = row["compound"], {name: row[name] for name in results.by}

    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[table[["compound", *group]].eq([compound, *group.values()]).all(axis=1)]

    wells = own(assay.wells).query("role == 'sample' and left_out == ''")
    has_rate = np.isfinite(row["rate_per_h"])
    return TimeCourse(
        title=(compound, *group.values()),
        direction=assay.direction,
        summary=row,
        times=own(results.times),
        reads=wells[["trace", "run", "plate", "well", "log10_conc"]].merge(assay.traces),
        rates=results.part(RATES).fits(compound, **group) if has_rate else [],
        rate_scale=rate_scales(wells, assay.by).max(),
    )
