"""Every compound's potency and depth across targets, cell lines or co-treatments, as tables."""

import re
from collections.abc import Mapping

import pandas as pd

from hookfit.errors import InputError
from hookfit.pooling.conditions import CHANGE, COLUMNS, FOLD, compare_conditions
from hookfit.pooling.runs import Group, Pool
from hookfit.results.summary import DC50, DMAX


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
    """A row for each compound and group, compared with that under the `primary` value.

    `fold` is its DC50 over the primary's, and `dmax_change` its Dmax less the primary's.
    """
    by = list(dict(next(iter(pools))))
    columns = ["compound", *by, "status", *DC50, *DMAX]
    rows = {
        (tuple((name, row[name]) for name in by), row["compound"]): row | {"versus": primary}
        for row in summary[columns].to_dict("records")
    }
    place = {group: number for number, group in enumerate(pools)}
    # In the order of the stored draws, so that each file is read once.
    for group, compound in sorted(rows, key=lambda key: (place[key[0]], key[1])):
        base = tuple((name, primary if name == across else value) for name, value in group)
        if base != group and (there := rows.get((base, compound))):
            rows[group, compound] |= compare_conditions(
                pools[group], rows[group, compound], pools[base], there
            )
    table = pd.DataFrame(rows.values(), columns=[*columns, "versus", *COLUMNS])
    for name in (FOLD[0], CHANGE[0], "verdict"):
        table[name] = table[name].astype(object).fillna("").astype(str)
    return table.sort_values("compound", kind="stable", ignore_index=True)


def widen(table: pd.DataFrame, by: tuple[str, ...], across: str) -> pd.DataFrame:
    """Compounds down and targets across, in columns such as `KIN2 dc50_nm`."""
    index = ["compound", *(name for name in by if name != across)]
    primary, blocks = table["versus"].iloc[0], []
    for value in dict.fromkeys([primary, *table[across]]):
        block = table[table[across] == value].set_index(index).drop(columns=[across, "versus"])
        if value == primary:
            block = block.drop(columns=list(COLUMNS))
        versus = {
            name: re.sub("fold|change|verdict", lambda m: f"{m[0]}_vs_{primary}", name)
            for name in COLUMNS
        }
        blocks.append(block.rename(columns=versus).add_prefix(f"{value} "))
    return pd.concat(blocks, axis=1).sort_index().copy().reset_index()  # copying defragments
