"""The figures that compare compounds, for the page and as files for slides."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hookfit import plots
from hookfit.errors import InputError
from hookfit.plots.style import in_style, set_title
from hookfit.ranking import PAPER_ALPHAS, rank_by_alpha
from hookfit.report.markup import Card, Section, data_address, deck, render, section
from hookfit.report.view import MOST_GROUPS, Group, ScreenView

NAMED = 12
"""The compounds that a figure names."""
_PANELS, _MOST_GROUPS_IN_FULL = 6, 6


def comparison(screen: ScreenView, folder: str | Path = "") -> Section:
    """Potency against depth, rank probabilities and α for each group; also saved in `folder`."""
    if folder and any(Path(folder).glob("*")):
        raise InputError(f"{folder} already holds files. Give figures a new or empty folder.")
    groups, cards = screen.groups[:MOST_GROUPS], []
    with warnings.catch_warnings(), in_style():
        # The page and the SVG files use the reader's own fonts, which have these letters.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for number, group in enumerate(groups, 1):
            images = {
                name: _export(figure, folder and Path(folder) / _stem(name, number, group))
                for name, figure in _draw(screen, group)
            }
            if group.has_contest:
                body = render("figures.html", screen=screen, group=group, images=images)
                cards.append(Card(f"group-{number}", group.label, body))
    return section(
        "comparison.html",
        screen=screen,
        cards=deck(cards, open_up_to=3) if cards else "",
        named=NAMED,
        most_groups=MOST_GROUPS,
    )


def _stem(name: str, number: int, group: Group) -> str:
    """A file name that is safe on any system; the number keeps a/b apart from a-b."""
    if not group.values:
        return name
    words = re.findall(r"[A-Za-z0-9]+", " ".join(group.values.values()))
    return "-".join([f"{number:02}", *words])[:60].rstrip("-") + f"-{name}"


def _draw(screen: ScreenView, group: Group) -> Iterator[tuple[str, Figure]]:
    results, direction = screen.results, screen.results.direction
    in_full = len(screen.groups) <= _MOST_GROUPS_IN_FULL
    leaders = group.summary[group.summary["status"] != "failed"].head(_PANELS).to_dict("records")
    if leaders and in_full:
        fits = [results.fits(row["compound"], **group.values) for row in leaders]
        if len(leaders) == 1:
            yield "curves", _slide(group, plots.plot_curve, fits[0], summary=leaders[0])
        else:
            yield "curves", plots.plot_curves(fits, summaries=leaders, figure=Figure())
    if not (group.has_contest and group.ranking):
        return
    compounds = results.posteriors(**group.values)
    places = rank_by_alpha(
        compounds,
        [results.alpha, *(alpha for alpha in PAPER_ALPHAS if abs(alpha - results.alpha) > 0.02)],
        direction=direction,
        threshold=results.settings.threshold,
        seed=results.settings.seed,
    ).pivot(index="compound", columns="alpha", values="rank")
    options = {"direction": direction, "top": NAMED}
    chances = group.ranking.probabilities(NAMED)
    yield "potency-depth", _slide(group, plots.plot_potency_depth, group.summary, **options)
    yield "rank-probabilities", _slide(group, plots.plot_rank_probabilities, chances)
    yield "alpha", _slide(group, plots.plot_alpha_ranks, places, **options)
    if in_full:
        names = group.summary.dropna(subset="dc50_nm")["compound"].head(NAMED)
        draws = {name: compounds[name] for name in names}
        yield "potency-posteriors", _slide(group, plots.plot_posteriors, draws, direction=direction)


def _slide(group: Group, plot: Callable[..., Axes], content: object, **options: Any) -> Figure:
    """One plot, at a size whose text is still legible on half of a slide."""
    figure = Figure(figsize=(5.6, 4.0))
    ax = figure.add_subplot()
    set_title(ax, group.label)
    plot(content, ax=ax, **options)
    return figure


def _export(figure: Figure, stem: Path | str) -> str:
    """Save the figure as SVG and PNG if it has a `stem`, and return it as an address."""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    if stem:
        Path(stem).parent.mkdir(parents=True, exist_ok=True)
        figure.set_layout_engine("none")  # it is laid out now, which is half of the work
        Path(f"{stem}.svg").write_bytes(svg.getvalue())
        figure.savefig(f"{stem}.png", dpi=300)
    return data_address(svg.getvalue(), "image/svg+xml")
