"""Figures and tables as a page shows them."""

import base64
import io
from collections.abc import Mapping
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from nbformat import NotebookNode

from hookfit.wording import Row, describe

FIGURE = "hookfit_figure"
"""The output metadata that holds a figure's alt text and its copy for phones."""
# Shown 350 pixels wide, 10-point text on this many inches is 10 pixels high.
PHONE_INCHES, PHONE_DPI = 4.8, 150
SCORES = frozendict(
    dc50_coverage="DC50 held (%)",
    dmax_coverage="Dmax held (%)",
    dc50_error="DC50 error (log10)",
    dmax_error="Dmax error (points)",
    dc50_width="DC50 width (log10)",
    dmax_width="Dmax width (points)",
)


def show_figure(alt: str, *, phone_columns: int | None = None) -> None:
    """Show the current figure, with `alt` to say what it shows, and keep a copy for phones.

    In that copy up to three panels are stacked and more stand in pairs, or in `phone_columns`.
    """
    figure = plt.gcf()
    wide = _png(figure, figure.dpi)
    _narrow(figure, phone_columns)
    details = {"alt": " ".join(alt.split()), "phone": _png(figure, PHONE_DPI)}
    plt.close(figure)
    metadata = {FIGURE: details, "image/png": {"alt": details["alt"]}}
    display({"image/png": wide, "text/plain": details["alt"]}, metadata=metadata, raw=True)


def show_table(table: pd.DataFrame) -> None:
    """Show every row of a table, with nothing in a cell that has no value."""
    display({"text/html": table.to_html(na_rep="", border=0)}, raw=True)


def show_scores(table: pd.DataFrame, headings: Mapping[str, str] = SCORES) -> None:
    """Show these columns of a study, each with the digits that it is worth."""
    shown = pd.DataFrame(index=table.index.set_names([None] * table.index.nlevels))
    for column, heading in headings.items():
        is_count = table[column].dtype.kind == "i"
        pattern = "{:,}" if is_count else "{:.3f}" if "log10" in heading else "{:.1f}"
        shown[heading] = table[column].map(pattern.format, na_action="ignore")
    show_table(shown)


def with_interval(row: Row, estimate: str) -> str:
    """`4.2 nM (3.1 to 5.8 nM)`, a bound alone, or `none`."""
    value, interval = describe(row, estimate)
    return f"{value} ({interval})" if interval else value or "none"


def picture(output: NotebookNode) -> str:
    """The HTML for what `show_figure` displayed."""
    details, png = output.metadata[FIGURE], "data:image/png;base64,"
    return (
        f'<picture><source media="(max-width: 600px)" srcset="{png}{details["phone"]}">'
        f'<img alt="{escape(details["alt"])}" src="{png}{output.data["image/png"]}"></picture>'
    )


def _png(figure: Figure, dpi: float) -> str:
    figure.savefig(content := io.BytesIO(), format="png", dpi=dpi)
    return base64.b64encode(content.getvalue()).decode()


def _narrow(figure: Figure, columns: int | None) -> None:
    panels = [ax for ax in figure.axes if ax.get_subplotspec() and ax.get_visible()]
    columns = min(columns or (1 if len(panels) <= 3 else 2), len(panels))
    rows = -(-len(panels) // columns)
    # A panel that stands alone keeps its height, which may be that of a list of names.
    row_inches = figure.get_figheight() / panels[0].get_gridspec().nrows if columns == 1 else 1.75
    places = figure.add_gridspec(rows, columns)
    for ax in [ax for ax in figure.axes if not ax.get_visible()]:
        ax.remove()
    for number, ax in enumerate(panels):
        ax.set_subplotspec(places[number])
        _label_alone(ax, leftmost=number % columns == 0, crowded=columns > 1)
    _narrow_legends(figure, panels)
    figure.set_size_inches(PHONE_INCHES, rows * row_inches + 0.6 * (columns > 1))


def _label_alone(ax: Axes, *, leftmost: bool, crowded: bool) -> None:
    """Give a panel the labels that it used to read from its neighbours."""
    siblings = ax.get_shared_y_axes().get_siblings(ax)
    ax.tick_params(labelbottom=True, labelleft=leftmost or len(siblings) == 1)
    if leftmost and not crowded and not ax.get_ylabel():
        ax.set_ylabel(max((other.get_ylabel() for other in siblings), key=len))
    ax.xaxis.label.set_wrap(not crowded)
    if isinstance(ax.xaxis.get_major_locator(), MaxNLocator):
        ax.locator_params(axis="x", nbins=3 if crowded else 5)
    size = "small" if crowded else "medium"
    ax.set_title(ax.get_title("left"), fontsize=size, wrap=not crowded)


def _narrow_legends(figure: Figure, panels: list[Axes]) -> None:
    # A legend keeps only a part of each error bar, so the panels' own handles come first.
    drawn = {
        label: handle
        for ax in panels
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    for legend in list(figure.legends):
        labels = [text.get_text() for text in legend.get_texts()]
        handles = [drawn.get(*entry) for entry in zip(labels, legend.legend_handles, strict=True)]
        legend.remove()
        figure.legend(handles, labels, loc="outside upper center", ncols=2, columnspacing=1)
