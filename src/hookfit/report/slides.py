"""Matplotlib figures as the page shows them, and as files for slides."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from hookfit.plots.style import in_style, set_title
from hookfit.report.markup import render

_DPI = 300


@contextmanager
def drawing() -> Iterator[None]:
    """Make figures and their slides within this."""
    with warnings.catch_warnings(), in_style():
        # The page and the SVG files use the reader's own fonts, which have these letters.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def one_plot(title: str, plot: Callable[..., Axes], content: object, **options: Any) -> Figure:
    """A figure of a size whose text is still legible on half of a slide."""
    figure = Figure(figsize=(5.6, 4.0), layout=TightLayoutEngine(pad=0.4))
    ax = figure.add_subplot()
    set_title(ax, title)
    plot(content, ax=ax, **options)
    return figure


def file_stem(*parts: str) -> str:
    """A name that is safe on any system."""
    return "-".join(re.findall(r"[A-Za-z0-9]+", " ".join(parts)))[:60].rstrip("-")


def slide(figure: Figure, folder: str | Path, stem: str, alt: str) -> Markup:
    """The figure with buttons that save it. Given a `folder`, it is also written there."""
    # It is laid out once: a figure that has a layout engine is drawn twice for each file.
    FigureCanvasAgg(figure)
    figure.set_dpi(_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    svg = io.StringIO()
    with rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
            figure.savefig(Path(folder, f"{stem}.png"), dpi=_DPI, pil_kwargs={"compress_level": 2})
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    if folder:
        Path(folder, f"{stem}.svg").write_text(svg.getvalue(), encoding="utf-8")
    return render("slide.html", address=svg_address(svg.getvalue()), stem=stem, alt=alt)


def svg_address(svg: str) -> str:
    """An address that holds the picture. Unlike base64, it still packs well."""
    return "data:image/svg+xml," + quote(svg, safe=" =:/;,()")
