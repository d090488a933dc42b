"""Compare a compound's potency between targets, cell lines or time points, draw by draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.errors import InputError
from hookfit.pooling.reproducibility import fold_interval
from hookfit.pooling.runs import Group, Pool, spaced
from hookfit.results.summary import DC50, DMAX

Row = dict[str, Any]

FOLD = ("fold_qualifier", "fold", "fold_lo", "fold_hi")
_SIDES = {"<": -1, "=": 0, ">": 1}


def choose_primary(groups: list[Group], primary: str | None, across: str | None) -> tuple[str, str]:
    """The column to compare across and the value to compare with: by default the first of each."""
    values: dict[str, list[str]] = {}
    for group in groups:
        for column, value in group:
            values.setdefault(column, []).append(value)
    if not values or across not in (None, *values):
        there = ", ".join(values) or "none"
        raise InputError(f"Selectivity is compared across a --by column; here there is {there}.")
    varying = [column for column, found in values.items() if len(set(found)) > 1]
    columns = [across] if across else [*varying, *values]
    for column in columns:
        if primary is None or primary in values[column]:
            return column, values[column][0] if primary is None else primary
    choices = dict.fromkeys(value for column in columns for value in values[column])
    raise InputError(f"primary is {primary!r}; choose one of {', '.join(map(repr, choices))}.")


def selectivity_table(
    summary: pd.DataFrame, pools: Mapping[Group, Pool], across: str, primary: str
) -> pd.DataFrame:
    """A row for each compound and group. `fold` is its DC50 there over that on `primary`."""
    by = list(dict(next(iter(pools))))
    columns = ["compound", *by, "status", *DC50, *DMAX]
    rows = {
        (tuple((name, row[name]) for name in by), row["compound"]): row | {"versus": primary}
        for row in summary[columns].to_dict("records")
    }
    # In the order of the stored draws, so that each file is read once.
    for group, pool in pools.items():
        base = tuple((name, primary if name == across else value) for name, value in group)
        if base != group and base in pools:
            for compound in filter(pools[base].__contains__, pool):
                here, there = rows[group, compound], rows[base, compound]
                here |= _fold(*_potency(pool, here), *_potency(pools[base], there))
    table = pd.DataFrame(rows.values(), columns=[*columns, "versus", *FOLD])
    table["fold_qualifier"] = table["fold_qualifier"].fillna("").astype(str)
    return table.sort_values("compound", kind="stable", ignore_index=True)


def _potency(pool: Pool, row: Row) -> tuple[Array, int]:
    """Draws of log10 DC50, and the side on which the truth lies if they are only a bound."""
    if row["status"] != "active":
        # With no effect to be sure of, all that is known is that none came up to the top dose.
        top = max(pool.curves[p].doses[-1] for p in pool.positions[row["compound"]])
        return np.full(1, top if row["status"] == "inactive" else np.nan), 1
    return spaced(pool[row["compound"]]["log10_dc50"]), _SIDES[row["dc50_qualifier"]]


def _fold(here: Array, here_side: int, there: Array, there_side: int) -> Row:
    difference = here - there
    if here_side == there_side != 0 or np.isnan(difference).any():
        return {}
    qualifier = "<=>"[np.sign(here_side - there_side) + 1]
    return {"fold_qualifier": qualifier} | fold_interval("fold", difference)


def widen(table: pd.DataFrame, by: tuple[str, ...], across: str) -> pd.DataFrame:
    """Compounds down and targets across, in columns such as `KIN2 dc50_nm`."""
    index = ["compound", *(name for name in by if name != across)]
    primary, blocks = table["versus"].iloc[0], []
    for value in dict.fromkeys([primary, *table[across]]):
        block = table[table[across] == value].set_index(index).drop(columns=[across, "versus"])
        if value == primary:
            block = block.drop(columns=list(FOLD))
        folds = {name: name.replace("fold", f"fold_vs_{primary}") for name in FOLD}
        blocks.append(block.rename(columns=folds).add_prefix(f"{value} "))
    return pd.concat(blocks, axis=1).sort_index().reset_index()
