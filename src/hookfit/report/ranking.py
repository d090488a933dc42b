"""The table of every compound, with all that lets a reader rank it anew, filter and overlay it."""

import math
from typing import Any

from markupsafe import Markup

from hookfit.report import drawings
from hookfit.report.filters import filters
from hookfit.report.markup import (
    Cell,
    Section,
    call,
    chance,
    estimate,
    html,
    lines,
    pack_json,
    section,
    table,
)
from hookfit.report.overlay import overlay
from hookfit.report.standings import Choice, Standing
from hookfit.report.view import Group, ScreenView
from hookfit.wording import Row


def leader_of(screen: ScreenView, group: Group, standing: Standing) -> int | None:
    """The position of the group's best active compound. The reference is never that."""
    active = [
        position
        for position, row in enumerate(group.rows)
        if row["status"] == "active" and not screen.is_reference(row)
    ]
    return min(active, key=lambda position: standing.rank[position], default=None)


def thumbnail(screen: ScreenView, row: Row) -> Markup:
    return drawings.thumbnail(
        screen.wells(row), screen.bands(row), screen.results.direction, screen.dose_range
    )


def ranking(screen: ScreenView) -> Section:
    """Every compound, best first within its group."""
    rows = []
    for row, (rank, best, better) in zip(screen.rows, _places(screen, None), strict=True):
        name = ", ".join(screen.key(row))
        pick = html(t'<input type="checkbox" aria-label="Overlay {name}">')
        rows.append(
            {
                "Rank": rank,
                **screen.name_cells(row),
                "Curve": Cell(pick + thumbnail(screen, row), kind="picture"),
                screen.potency: estimate(row, "dc50"),
                screen.depth: estimate(row, "dmax"),
                "Call": call(row["status"]),
                "Chance best": best,
                "Beats reference": better,
                "Flags": lines(screen.flags(row)),
            }
        )
    can_reorder = any(group.has_contest for group in screen.groups)
    return section(
        "ranking.html",
        screen=screen,
        table=table(rows, "Ranking"),
        filters=filters(screen),
        rankings=[_packed(screen, choice) for choice in screen.choices.pairs if can_reorder],
        overlay=overlay(screen),
    )


def _places(screen: ScreenView, choice: Choice | None) -> list[tuple[Cell, Cell, Cell]]:
    """Each row's cells that depend on the weight and floor."""
    cells = []
    for group in screen.groups:
        standing = group.standing(choice)
        leader = leader_of(screen, group, standing)
        columns = zip(group.rows, *(values.tolist() for values in standing), strict=True)
        for position, (row, rank, low, high, p_best, p_better) in enumerate(columns):
            place = Cell(
                "" if math.isnan(rank) else f"{rank:.0f}",
                rank,
                f"{low:.0f} to {high:.0f}" if low < high else "",
                kind="rank leader" if position == leader else "rank",
            )
            best = chance(math.nan if leader is None else p_best)._replace(kind="best")
            better = chance(p_better)._replace(kind="better")
            if screen.is_reference(row):
                better = better._replace(note="" if better.text else "reference")
            cells.append((place, best, better))
    return cells


def _packed(screen: ScreenView, choice: Choice) -> str:
    def plain(cell: Cell) -> list[Any]:
        order = round(cell.order, 4) if cell.text and cell.order is not None else None
        return [cell.text, cell.note, order, cell.kind]

    return pack_json([[plain(cell) for cell in row] for row in _places(screen, choice)])
