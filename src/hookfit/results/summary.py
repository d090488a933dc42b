"""The two main tables: a row for each curve and run, and a row for each compound and group."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Curve
from hookfit.fitting.calls import summarise
from hookfit.fitting.flags import estimate_flags
from hookfit.flags import Flag, as_flag, flags_from_json, flags_to_json
from hookfit.pooling.reproducibility import disagreements
from hookfit.pooling.runs import Group, Pool
from hookfit.ranking import rank_draws
from hookfit.results.batches import batch_flags
from hookfit.settings import Analysis, Settings
from hookfit.store.chunks import Record
from hookfit.wording import ENDS, ESTIMATES

Row = dict[str, Any]

FLAG_DATA = "flag_data"
"""A column that is stored but not shown: the data behind each row's `flags`."""
DC50, DMAX = ESTIMATES["dc50"].columns, ESTIMATES["dmax"].columns
_CALL = ("status", "p_active", "flags", FLAG_DATA)
_ESTIMATES = (
    *(column for estimate in ESTIMATES.values() for column in estimate.columns),
    *(f"pdc50{end}" for end in ENDS),
    "p_hook",
)
_RANKS = (*(f"rank{end}" for end in ENDS), "mean_rank")
_RUN_DETAILS = ("divergences", "iterations", "doses", "wells", "effect", "pdc50_sd", "dmax_sd")
RESERVED = frozenset((*_CALL, *_ESTIMATES, *_RANKS, *_RUN_DETAILS, "r_hat", "ess", "runs"))
"""Column names that a `by` column cannot have."""


def run_rows(curves: Sequence[Curve], outcomes: Sequence[Record | str]) -> list[Row]:
    """From each curve's record, or the reason why it has none. Flags are still lists."""
    rows = []
    for curve, outcome in zip(curves, outcomes, strict=True):
        row: Row = {"compound": curve.compound, **dict(curve.group), "run": curve.run}
        row |= {"doses": len(curve.doses), "wells": len(curve.response)}
        if isinstance(outcome, str):
            row |= {"status": "failed", "flags": [Flag("not_fitted", reason=outcome)]}
        else:
            row |= outcome["row"] | {"flags": list(flags_from_json(outcome["flags"]))}
        row["flags"] += map(as_flag, curve.flags)
        rows.append(row)
    return rows


def runs_table(curves: Sequence[Curve], rows: Sequence[Row]) -> pd.DataFrame:
    """`Results.runs`."""
    columns = ("run", *_CALL, *_ESTIMATES, "r_hat", "ess", *_RUN_DETAILS)
    return _table(rows, curves[0], columns)


def summary_table(
    curves: Sequence[Curve],
    rows: Sequence[Row],
    pools: Mapping[Group, Pool],
    settings: Settings,
    analysis: Analysis,
) -> pd.DataFrame:
    """`Results.summary`: groups in order, each from its best compound to those that failed."""
    direction = curves[0].direction
    members: dict[Group, dict[str, list[Row]]] = {group: {} for group in pools}
    batches: dict[Group, dict[str, tuple[str, ...]]] = {group: {} for group in pools}
    for curve, row in zip(curves, rows, strict=True):
        members[curve.group].setdefault(curve.compound, []).append(row)
        if curve.batch_of:
            batches[curve.group][curve.compound] = curve.batch_of

    ordered = []
    for group, pool in pools.items():
        pooled = {
            compound: _pooled_row(runs, pool, settings.threshold, direction)
            for compound, runs in members[group].items()
        }
        for name, flags in batch_flags(pooled, batches[group], direction).items():
            pooled[name]["flags"] = flags + pooled[name]["flags"]
        for ranks in _rank_rows(pool, settings, analysis):
            ordered.append(pooled.pop(ranks["compound"]) | ranks)
        ordered += pooled.values()
    versus = ("p_better",) if analysis.reference is not None else ()
    columns = (*_CALL, *_ESTIMATES, *_RANKS, *versus, "r_hat", "ess", "runs")
    return _table(ordered, curves[0], columns)


def _pooled_row(runs: list[Row], pool: Pool, threshold: float, direction: str) -> Row:
    fitted = [row for row in runs if row["status"] != "failed"]
    row: Row = (fitted or runs)[0] | {"runs": len(fitted), "flags": _merged_flags(runs)}
    if fitted and len(pool.runs) > 1:
        row |= summarise(pool[row["compound"]], threshold)
        row["r_hat"] = np.max([run["r_hat"] for run in fitted])
        row["ess"] = np.min([run["ess"] for run in fitted])
        alone = [Flag("one_run", run=row["run"])] if len(fitted) == 1 else []
        row["flags"] = [*disagreements(fitted, direction), *row["flags"], *alone]
    return row


def _merged_flags(runs: list[Row]) -> list[Flag]:
    """Each flag once, naming its runs unless it holds for all."""
    where: dict[Flag, list[str]] = {}
    for row in runs:
        for flag in row["flags"]:
            where.setdefault(flag, []).append(row["run"])
    return [
        flag if len(names) >= len(runs) else flag.in_runs(names) for flag, names in where.items()
    ]


def _rank_rows(pool: Pool, settings: Settings, analysis: Analysis) -> list[Row]:
    if not pool:
        return []
    ranking = rank_draws(
        pool,
        alpha=analysis.alpha,
        min_dmax=analysis.min_dmax,
        direction=pool.curves[0].direction,
        threshold=settings.threshold,
        seed=settings.seed,
    )
    table = ranking.table[["compound", *_RANKS]]
    if analysis.reference is not None and analysis.reference in pool:
        table = table.assign(p_better=ranking.p_better(analysis.reference).to_numpy())
    return table.to_dict("records")


def _table(rows: Sequence[Row], example: Curve, columns: Sequence[str]) -> pd.DataFrame:
    names = list(dict.fromkeys(("compound", *dict(example.group), *columns)))
    table = pd.DataFrame(rows, columns=names)
    flags = [estimate_flags(row, example.direction) + row["flags"] for row in rows]
    table["flags"] = ["; ".join(found) for found in flags]
    table[FLAG_DATA] = [flags_to_json(found) for found in flags]
    for name in columns:
        if name.endswith("_qualifier"):
            table[name] = table[name].astype(object).fillna("").astype(str)
    return with_rising_names(table) if example.direction == "up" else table


def without_flag_data(table: pd.DataFrame) -> pd.DataFrame:
    """A stored table as people see it."""
    return table.drop(columns=FLAG_DATA, errors="ignore")


def flags_by_row(table: pd.DataFrame) -> list[tuple[Flag, ...]]:
    """Each row's flags, from a stored table."""
    return [flags_from_json(stored) for stored in table[FLAG_DATA]]


def with_rising_names(table: pd.DataFrame) -> pd.DataFrame:
    """EC50 and Emax for people to read, with the usual columns at the end for programs."""
    usual = [name for name in table if name in (*DC50, *DMAX)]
    rising = {name: name.replace("dc50", "ec50").replace("dmax", "emax") for name in usual}
    return pd.concat([table.rename(columns=rising), table[usual]], axis=1)
