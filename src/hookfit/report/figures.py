"""The figures that compare the compounds of a group."""

import gc
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from hookfit import plots
from hookfit.errors import InputError
from hookfit.report.markup import Card, Section, anchor_of, deck, render, section
from hookfit.report.slides import drawing, file_stem, one_plot, slide
from hookfit.report.standings import NAMED
from hookfit.report.view import Group, ScreenView

_PANELS, _MOST_GROUPS_IN_FULL = 6, 6


def comparison(screen: ScreenView, folder: str | Path = "") -> Section:
    """Potency against depth, rank probabilities and α for each group; also saved in `folder`."""
    if folder and any(Path(folder).glob("*")):
        raise InputError(f"{folder} already holds files. Give figures a new or empty folder.")
    with drawing():
        cards = deck(_cards(screen, folder), open_up_to=3)
    return section("comparison.html", screen=screen, cards=cards, named=NAMED)


def _cards(screen: ScreenView, folder: str | Path) -> Iterator[Card]:
    for number, group in enumerate(screen.groups, 1):
        # The number keeps a/b apart from a-b.
        prefix = f"{file_stem(f'{number:02}', *group.values.values())}-" if group.values else ""
        images = {
            name: slide(figure, folder, prefix + name, alt)
            for name, alt, figure in _draw(screen, group)
        }
        # A figure and its megabytes of pixels refer to each other, so they are not freed at once.
        gc.collect(1)
        if group.has_contest:
            body = render("figures.html", screen=screen, group=group, images=images)
            yield Card(anchor_of([("figures", group.label)]), group.label, body)


def _draw(screen: ScreenView, group: Group) -> Iterator[tuple[str, str, Figure]]:
    """Each figure's file name, its description, and itself."""
    results, title = screen.results, group.label
    in_full = len(screen.groups) <= _MOST_GROUPS_IN_FULL
    leaders = [row for row in group.rows if row["runs"]][:_PANELS]
    if leaders and in_full:
        fits = [results.fits(row["compound"], **group.values) for row in leaders]
        cells = [results.viability(row["compound"], **group.values) for row in leaders]
        if len(leaders) == 1:
            figure = one_plot(
                title, plots.plot_curve, fits[0], summary=leaders[0], viability=cells[0]
            )
        else:
            figure = plots.plot_curves(fits, summaries=leaders, viabilities=cells, figure=Figure())
        yield "curves", "The leading curves", figure
    if not (group.has_contest and group.standings):
        return
    shared = {"direction": results.direction, "colours": screen.colours}
    figure = one_plot(title, plots.plot_potency_depth, group.summary, top=NAMED, **shared)
    yield "potency-depth", f"{screen.potency} against {screen.depth}", figure
    figure = one_plot(title, plots.plot_rank_probabilities, group.standings.rank_chances)
    yield "rank-probabilities", "The chance of each rank", figure
    figure = one_plot(title, plots.plot_alpha_ranks, group.ranks_by_alpha, top=NAMED, **shared)
    yield "alpha", "Rank at each α", figure
    if in_full:
        draws = {name: results.draws(name, **group.values) for name in group.with_effect}
        figure = one_plot(title, plots.plot_posteriors, draws, **shared)
        yield "potency-posteriors", f"Probable values of each {screen.potency}", figure
