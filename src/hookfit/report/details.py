"""A view of each compound: its wells and curves, estimates, flags and runs."""

from collections import Counter

from markupsafe import Markup

from hookfit.fitting.calls import ACTIVE
from hookfit.plots import geometry
from hookfit.plots.curves import RUN_COLOURS
from hookfit.plots.style import COLOURS
from hookfit.report import drawings
from hookfit.report.markup import Card, Cell, Section, chance, deck, estimate, render, section
from hookfit.report.slides import file_stem
from hookfit.report.structures import structure
from hookfit.report.view import ScreenView
from hookfit.results.toxicity import describe_toxicity
from hookfit.wording import ESTIMATES, Row

OPEN_UP_TO = 16
_SHOWN = [name for name, found in ESTIMATES.items() if found.may_be_bound]


def compounds(screen: ScreenView) -> Section:
    """Each compound's view, in the order of the ranking."""
    cards = (Card(screen.anchor(row), row["compound"], _view(screen, row)) for row in screen.rows)
    return section(
        "details.html",
        screen=screen,
        cards=deck(cards, open_up_to=OPEN_UP_TO, back="ranking"),
        one_at_a_time=len(screen.rows) > OPEN_UP_TO,
        has_viability="cc50_nm" in screen.summary,
        key=[
            (label, drawings.MARKERS[marker], COLOURS[name])
            for label, marker, name in zip(
                (screen.potency, screen.depth, "PoD"), "osD", geometry.ESTIMATES, strict=True
            )
        ],
    )


def _view(screen: ScreenView, row: Row) -> Markup:
    runs, wells = screen.runs[screen.key(row)], screen.wells(row)
    colours = {run["run"]: RUN_COLOURS[n % len(RUN_COLOURS)] for n, run in enumerate(runs)}
    # On a plateau the lowest point could be anywhere.
    shown = [*_SHOWN, "conc_at_dmax"] if row["p_hook"] >= 0.5 else _SHOWN
    cc50, cc50_interval, margin = describe_toxicity(row)
    facts = [
        *((ESTIMATES[n].heading(screen.results.direction), estimate(row, n)) for n in shown),
        ("Kills half the cells (CC50)", Cell(cc50, note=cc50_interval)),
        (f"Margin: CC50 over {screen.potency}", Cell(margin)),
        ("Chance of a hook", chance(row["p_hook"])),
    ]
    # The chance takes the wells as sound, so it would mislead where a flag has overruled it.
    if row["status"] == "active" or row["p_active"] < ACTIVE:
        facts.append(("Chance of activity", chance(row["p_active"])))
    annotations = {name: row[name] for name in screen.annotations if row[name]}
    return render(
        "compound.html",
        screen=screen,
        row=row,
        group=screen.label(row),
        picture=drawings.curve(
            row,
            screen.group_of(row),
            wells,
            screen.bands(row),
            screen.results.direction,
            colours if runs[1:] else {},
            screen.viability(row),
        ),
        stem=file_stem(*screen.key(row)) or "compound",
        annotations=annotations,
        structure=structure(annotations),
        facts=[(label, cell) for label, cell in facts if cell.text],
        flags=screen.flags(row),
        runs=[
            (run, colours[run["run"]], estimate(run, "dc50"), estimate(run, "dmax")) for run in runs
        ],
        left_out=Counter(reason for reason in wells.left_out if reason),
    )
