"""The same compound on other targets, and in other runs."""

import math
from collections import Counter
from typing import Any

from hookfit.report.markup import Cell, Section, call, estimate, html, lines, number, section, table
from hookfit.report.view import ScreenView
from hookfit.results.selectivity import choose_primary
from hookfit.wording import ENDS, Row, qualifier

MOST_COLUMNS = 24
"""Runs that are shown side by side; the CSV files have all."""


def _ratio(value: float) -> str:
    if 0.1 <= value < 10:
        return f"{value:.2f}" if value < 2 else f"{value:.1f}"
    return f"{float(f'{value:.2g}'):,g}"


def _fold(row: Row, name: str) -> Cell:
    """A ratio over its 95% interval."""
    value, bound = row.get(name, math.nan), qualifier(row, name)
    if not math.isfinite(value):
        return Cell("", math.nan)
    low, high = row[f"{name}_lo"], row[f"{name}_hi"]
    span = "" if bound or low == high else f"{_ratio(low)} to {_ratio(high)}"
    return Cell(f"{bound} {_ratio(value)}×".lstrip(), value, span)


def _change(row: Row) -> Cell:
    """A difference in Dmax over its 95% interval."""
    ends, bound = [row[f"dmax_change{end}"] for end in ENDS], qualifier(row, "dmax_change")
    if not math.isfinite(ends[0]):
        return Cell("", math.nan)
    value, low, high = (f"{round(end):+,}".replace("-", "−") for end in ends)
    return Cell(f"{bound} {value}".lstrip(), ends[0], "" if bound else f"{low} to {high}")


def _potency(row: Row | None, link: str = "") -> Cell:
    """DC50, or why there is none."""
    if row is None:
        return Cell("", math.nan)
    if math.isnan(row["dc50_nm"]):
        return call(row["status"])._replace(order=math.nan)
    cell = estimate(row, "dc50")._replace(link=link)
    return cell if row["status"] == "active" else cell._replace(note=row["status"])


def selectivity(screen: ScreenView) -> Section:
    """Each compound under each condition, against itself under the primary one."""
    results = screen.results
    if len(screen.groups) < 2:
        return section("selectivity.html", screen=screen, table="")
    across, primary = choose_primary(
        [tuple(group.items()) for group in results.groups],
        results.provenance["settings"]["primary"],
        None,
    )
    found = {screen.key(row): row for row in results.selectivity().to_dict("records")}
    compounds: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for row in sorted(screen.rows, key=lambda row: row[across] != primary):
        compounds.setdefault(screen.key(row | {across: ""}), []).append(row)

    compared = [members for members in compounds.values() if len(members) > 1]
    rows = []
    for index, members in enumerate(compared):
        button = html(t'<button type="button" data-compound="{index}">Overlay</button>')
        for row in members:
            versus = found[screen.key(row)]
            rows.append(
                screen.name_cells(row)
                | {
                    f"Against {primary}": lines([versus["verdict"]]),
                    screen.potency: _potency(row),
                    screen.depth: estimate(row, "dmax"),
                    f"{screen.potency} fold": _fold(versus, "fold"),
                    f"{screen.depth} change": _change(versus),
                    "Curves": Cell(button if compared[1:] else "", kind="action"),
                }
            )
    return section(
        "selectivity.html",
        screen=screen,
        table=table(rows, "Selectivity", page_length=12),
        overlays=_overlays(screen, compared, across),
        across=across,
        primary=primary,
    )


def _overlays(
    screen: ScreenView, compared: list[list[dict[str, Any]]], across: str
) -> list[tuple[str, list[tuple[int, int]]]]:
    """Each compound's name, with its rows' places in the ranking and their conditions' numbers."""
    places = {screen.key(row): place for place, row in enumerate(screen.rows)}
    conditions = list(dict.fromkeys(row[across] for members in compared for row in members))
    return [
        (
            " · ".join(filter(None, screen.key({**members[0], across: ""}))),
            [(places[screen.key(row)], conditions.index(row[across])) for row in members],
        )
        for members in compared
    ]


def runs(screen: ScreenView) -> Section:
    """How far potency moves between runs or, with one run, what the intervals leave out."""
    results = screen.results
    variation = [
        screen.group_cells(row)
        | {
            "Runs": number(row["runs"]),
            "Compounds compared": number(row["compounds"]),
            "Minimum significant ratio": _fold(row, "msr"),
            "Within one run": number(row["msr_within_run"], ".1f", "×"),
            "SD of a run's shift": number(row["sd_run"], ".2f", " log"),
        }
        for row in results.variation.to_dict("records")
    ]
    drift = []
    for row in results.drift.to_dict("records"):
        cells = screen.group_cells(row) | {"Run": row["run"], "Shift": _fold(row, "shift_fold")}
        if "reference_dc50_nm" in row:
            own = {name.removeprefix("reference_"): value for name, value in row.items()}
            cells[f"Reference {screen.potency}"] = estimate(own, "dc50")
            cells["Reference drift"] = _fold(own, "fold")
        drift.append(cells)

    repeated = [row for row in screen.rows if len(screen.runs[screen.key(row)]) > 1]
    names = Counter(run["run"] for row in repeated for run in screen.runs[screen.key(row)])
    each = []
    for row in repeated:
        own = {run["run"]: run for run in screen.runs[screen.key(row)]}
        cells = screen.name_cells(row) | {"Pooled": _potency(row)}
        each.append(
            cells | {f"Run {run}": _potency(own.get(run)) for run in list(names)[:MOST_COLUMNS]}
        )
    return section(
        "runs.html",
        screen=screen,
        variation=table(variation, "Variation between runs", page_length=10),
        drift=table(drift, "Drift", page_length=10),
        each=table(each, "Each run", page_length=10),
        hidden=max(len(names) - MOST_COLUMNS, 0),
    )
