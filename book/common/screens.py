"""The compounds that a chapter works with, whether its own or a reader's.

A reader's file may hold any number of compounds and groups, of which none need be active.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import pandas as pd

import hookfit
from book.common.display import show_table, with_interval
from hookfit import Curve, Results, examples
from hookfit.design import merge_runs
from hookfit.notebooks import banner, listed, say, simulated
from hookfit.notebooks.compound import choose, fittable, full_name, read_curves
from hookfit.wording import count

PANELS_A_FIGURE = 12
MOST_PANELS = 48


def load_curves(data: str, **options: Any) -> list[Curve]:
    """A curve for each compound of `data` or of the simulated nine, with its runs as replicates."""
    if data:
        own_data(data)
    else:
        simulated("""
            The authors' nine compounds are not public. These were simulated from the paper's
            description, so any likeness to its results is by construction, and no evidence for
            them.
        """)
    return fittable(merge_runs(read_curves(data or examples.path("nine-compounds"), **options)))


def named_apart(curves: Sequence[Curve]) -> list[Curve]:
    """Curves that carry their group in their name, for a chapter that ranks nothing."""
    return [replace(curve, compound=full_name(curve), group=()) for curve in curves]


def some_curves(curves: Sequence[Curve], names: str, otherwise: Sequence[Curve]) -> list[Curve]:
    """Those in `names`, which semicolons separate. A notice names the ones that are left out."""
    wanted = [name.strip() for name in names.split(";") if name.strip()]
    chosen = [choose(curves, name) for name in wanted] or list(otherwise)
    if others := [full_name(curve) for curve in curves if curve not in chosen]:
        banner(
            "Not every compound",
            t"This page leaves out {listed(others)}. Name those that you want in `compounds`.",
        )
    return named_apart(chosen)


def own_data(data: str) -> None:
    """Head the page with the file that it was rerun on."""
    banner("Your own data", t"This page was rerun on {Path(data).name}.")


def fit_groups(curves: Sequence[Curve], **options: Any) -> list[Results]:
    """Fit each group alone, since compounds are ranked only against those on the same target."""
    groups = dict.fromkeys(curve.group for curve in curves)
    return [hookfit.fit([c for c in curves if c.group == group], **options) for group in groups]


def active(results: Results) -> list[str]:
    """The compounds that are called active, best first."""
    return results.summary.compound[results.summary.status == "active"].tolist()


def each(groups: Sequence[Results], *, least_active: int = 0) -> Iterator[Results]:
    """Each group under its name. One with too few active compounds gets a sentence instead."""
    for results in groups:
        if group := results.groups[0]:
            say(t"**{', '.join(f'{column}: {value}' for column, value in group.items())}**")
        if len(names := active(results)) >= least_active:
            yield results
        elif names:
            say(t"Only {listed(names)} is active, so there is nothing to compare here.")
        else:
            say("No compound is active, so there is nothing to compare here.")


def show_compounds(results: Results) -> None:
    """Every compound of a group with its call. Only the active ones have a rank worth giving."""
    calls = results.summary.status.value_counts()
    say(t"""
        {count(len(results.summary), "compound")}:
        {listed(f"{number} {call}" for call, number in calls.items())}. Brackets hold 95% intervals.
    """)
    rows = {
        row["compound"]: {
            "Call": row["status"],
            "Rank": rank_with_interval(row) if row["status"] == "active" else "",
            "DC50": with_interval(row, "dc50"),
            "Dmax": with_interval(row, "dmax"),
            "Flags": row["flags"],
        }
        for row in results.summary.to_dict("records")
    }
    show_table(pd.DataFrame.from_dict(rows, orient="index"))


def rank_with_interval(row: Any) -> str:
    """`2 (1 to 4)`."""
    return f"{row['rank']:.0f} ({row['rank_lo']:.0f} to {row['rank_hi']:.0f})"


def in_figures(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The names, a figure's worth at a time, up to as many as anyone would look through."""
    if len(names) > MOST_PANELS:
        say(t"Of {len(names):,} compounds, the first {MOST_PANELS} are drawn.")
    return batched(names[:MOST_PANELS], PANELS_A_FIGURE, strict=False)
