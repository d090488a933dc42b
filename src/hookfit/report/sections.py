"""What the report's notebook calls: `open_screen`, then one function for each section."""

from collections.abc import Sequence
from typing import Any

from hookfit import examples
from hookfit.errors import InputError
from hookfit.fitting.calls import HOOK_POINTS
from hookfit.notebooks import simulated, start
from hookfit.report.assets import assets
from hookfit.report.comparisons import runs, selectivity
from hookfit.report.details import compounds
from hookfit.report.figures import comparison
from hookfit.report.follow_up import attention, retest
from hookfit.report.markup import Section, section
from hookfit.report.opening import overview
from hookfit.report.parameters import options_in
from hookfit.report.plates import plates
from hookfit.report.provenance import provenance_facts
from hookfit.report.quality import diagnostics, left_out
from hookfit.report.ranking import ranking
from hookfit.report.time_courses import time_courses
from hookfit.report.view import ScreenView
from hookfit.results.analysis import fit
from hookfit.results.results import Results, load
from hookfit.wording import ESTIMATES

__all__ = [
    "assets",
    "attention",
    "comparison",
    "compounds",
    "diagnostics",
    "glossary",
    "left_out",
    "open_screen",
    "options_in",
    "overview",
    "plates",
    "provenance",
    "ranking",
    "retest",
    "runs",
    "selectivity",
    "time_courses",
]


def open_screen(
    results: str | Results, data: str | Sequence[str] | None, **options: Any
) -> ScreenView:
    """Stored `results`, or `data` (paths or patterns) fitted with the options that are set."""
    if isinstance(results, Results):
        return ScreenView(results)
    given = {name: value for name, value in options.items() if value not in (None, "")}
    if results and (unused := ["data", *given] if data else list(given)):
        raise InputError(
            f"Stored results are reported as they were fitted, so {', '.join(unused)} would "
            "have no effect. Give either results, or data with its options."
        )
    start()
    if results:
        return ScreenView(load(results))
    if not data:
        simulated("No `data` or `results` was given, so this reports on the bundled example.")
    return ScreenView(fit(data or examples.path("screen"), protocol=given))


def provenance(screen: ScreenView) -> Section:
    """What was read and how, and all that is needed to repeat it."""
    return section("provenance.html", screen=screen, facts=provenance_facts(screen.results))


def glossary(screen: ScreenView) -> Section:
    """The report's terms, for a reader who has only the report."""
    ninety = ESTIMATES["dc90"].heading(screen.results.direction)
    return section("glossary.html", screen=screen, hook_points=HOOK_POINTS, ninety=ninety)
