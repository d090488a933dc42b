"""How fast each compound acts and how long that lasts, with its traces."""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from hookfit import plots
from hookfit.kinetics.estimates import BEST_DOSE
from hookfit.report.markup import (
    Card,
    Cell,
    Section,
    anchor_of,
    deck,
    estimate,
    number,
    section,
    table,
)
from hookfit.report.slides import drawing, file_stem, slide
from hookfit.report.view import ScreenView
from hookfit.wording import TIME_COURSE, Row, format_dose

MOST_DRAWN = 32
"""Compounds whose figures are in the page; each takes about a quarter of a second."""
_MOST_SAVED = 3


def time_courses(screen: ScreenView, folder: str | Path = "") -> Section:
    """Rates, timing and estimates at each time; the best compounds' figures also go in `folder`."""
    results = screen.results
    if results.times.empty:
        return section("time_courses.html", screen=screen, rates="")
    fitted = [row for row in screen.rows if row["runs"]]
    drawn = sorted(fitted, key=lambda row: row["rank"])[:MOST_DRAWN]
    links = {screen.key(row): _anchor(screen, row) for row in drawn}
    rates = [
        screen.name_cells(row)
        | {screen.potency: estimate(row, "dc50"), screen.depth: estimate(row, "dmax")}
        | {e.heading(results.direction): estimate(row, name) for name, e in TIME_COURSE.items()}
        | {"At best dose": Cell(format_dose(row[BEST_DOSE]), row[BEST_DOSE])}
        | {"Traces": Cell("Show", link=link) if (link := links.get(screen.key(row))) else ""}
        for row in screen.rows
    ]
    times = [
        screen.name_cells(row)
        | {"Time": number(row["time_h"], "g", " h")}
        | {screen.potency: estimate(row, "dc50"), screen.depth: estimate(row, "dmax")}
        | {"Call": row["status"]}
        for row in results.times.to_dict("records")
    ]
    with drawing():
        cards = deck(_cards(screen, drawn, folder), open_up_to=2)
    return section(
        "time_courses.html",
        screen=screen,
        rates=table(rates, "Rates and timing", page_length=12),
        times=table(times, "Estimates at each time", page_length=12),
        cards=cards,
        drawn=len(drawn),
        hidden=len(fitted) - len(drawn),
    )


def _anchor(screen: ScreenView, row: Row) -> str:
    return anchor_of([("traces", row["compound"]), *screen.group_of(row).items()])


def _cards(screen: ScreenView, rows: Sequence[Row], folder: str | Path) -> Iterator[Card]:
    for place, row in enumerate(rows, 1):
        course = screen.results.time_course(row["compound"], **screen.group_of(row))
        title = " · ".join(course.title)
        image = slide(
            plots.plot_time_course(course, figure=Figure()),
            folder if place <= _MOST_SAVED else "",
            file_stem("time course", f"{place:02}", *course.title),
            f"The time course of {title}: traces, a map of time and dose, rates and estimates",
        )
        gc.collect(1)  # a figure is not freed until its cycles are
        yield Card(_anchor(screen, row), title, image)
