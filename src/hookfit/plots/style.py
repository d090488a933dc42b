"""The look that every figure shares, and the dose axis."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
lazy from matplotlib import pyplot as plt

from hookfit.wording import format_dose, shorten

_STYLE = mpl.rc_params_from_file(
    Path(__file__).with_name("hookfit.mplstyle"), use_default_template=False
)

PALETTE: list[str] = [mpl.colors.to_hex(c) for c in _STYLE["axes.prop_cycle"].by_key()["color"]]
"""Nine colours for compounds, runs or methods, in a fixed order."""

COLOURS = {
    "fit": PALETTE[0],
    "dc50": PALETTE[1],
    "dmax": PALETTE[2],
    "pod": PALETTE[3],
    "viability": "#7b4a12",
    "wells": "#222222",
    "controls": "#8c8c8c",
    "truth": "#222222",
    "prior": "#8c8c8c",
    "muted": "#b5b5b5",
    "screen": PALETTE[0],
    "paper": PALETTE[1],
    "paper_mean": PALETTE[4],
    "4pl": PALETTE[2],
    "4pl_masked": PALETTE[3],
}
"""What each thing is always drawn in."""

LONGEST_LABEL = 28


def in_style() -> AbstractContextManager[None]:
    """hookfit's style, for the length of a `with` block."""
    return mpl.rc_context(_STYLE)


def styled[**P, T](plot: Callable[P, T]) -> Callable[P, T]:
    """Make a function draw in hookfit's style, and leave the caller's own settings alone."""

    @wraps(plot)
    def draw(*args: P.args, **kwargs: P.kwargs) -> T:
        # A notebook's backend changes settings as it loads, which leaving the context would undo.
        if kwargs.get("ax") is None and kwargs.get("figure") is None:
            plt.get_backend()
        with in_style():
            return plot(*args, **kwargs)

    return draw


def use_style() -> None:
    """Give every later matplotlib figure hookfit's style."""
    mpl.rcParams.update(_STYLE)


def literal(text: object, longest: int = LONGEST_LABEL) -> str:
    """A user's text as a one-line label that matplotlib will not read as mathematics."""
    return shorten(text, longest).replace("$", r"\$")


def set_title(ax: Axes, *parts: str) -> None:
    """Title the axes within their own width: on one line, or the first part above the others."""
    font = FontProperties(size=_STYLE["axes.titlesize"], weight=_STYLE["axes.titleweight"])
    room = ax.bbox.width * 72 / ax.figure.dpi

    def fitted(text: str) -> str:
        line = shorten(text, 120)
        while len(line) > 8 and (width := _width(line, font)) > room:
            line = shorten(text, min(int(len(line) * room / width), len(line) - 1))
        return line

    first, *others = [part for part in parts if part] or [""]
    lines = [" · ".join([first, *others])]
    if others and fitted(lines[0]) != lines[0]:
        lines = [first, " · ".join(others)]
    ax.set_title("\n".join(literal(fitted(line), 120) for line in lines))


def _width(text: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def axes_for(ax: Axes | None, width: float = 7.0, height: float = 4.2) -> Axes:
    """`ax`, or the axes of a new figure of this size in inches."""
    return ax if ax is not None else plt.subplots(figsize=(width, height))[1]


def dose_axis(ax: Axes, label: str = "Concentration", axis: Literal["x", "y"] = "x") -> None:
    """Label an axis that holds log10 molar doses in pM, nM and µM."""
    target = ax.xaxis if axis == "x" else ax.yaxis
    target.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 3, 10]))
    target.set_major_formatter(
        FuncFormatter(lambda value, _: format_dose(10.0 ** min(value + 9, 300)))
    )
    target.set_label_text(label)


def label_points(
    ax: Axes, points: Mapping[Any, tuple[float, float]], colours: Mapping[Any, str] | None = None
) -> None:
    """Write each name beside its point, where it covers the fewest other names and points.

    Call it once the axes have their final limits.
    """
    if not points:
        return
    per_pixel = 72 / ax.figure.dpi
    places = ax.transData.transform(np.array(list(points.values()))) * per_pixel
    frame = np.array(ax.bbox.extents) * per_pixel
    taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in places]
    for (name, point), (x, y) in zip(points.items(), places, strict=True):
        label = literal(name, 20)
        width, height = 5.6 * len(label), 10
        offsets = [
            (dx, dy)
            for reach in range(3, 140, 11)
            for dy in (reach, -reach - height)
            for dx in (5, -5 - width)
        ]
        boxes = np.array([(x + dx, y + dy, x + dx + width, y + dy + height) for dx, dy in offsets])
        others = np.array(taken)[:, None]
        overlaps = (boxes[:, :2] < others[..., 2:]) & (boxes[:, 2:] > others[..., :2])
        outside = (boxes[:, :2] < frame[:2]) | (boxes[:, 2:] > frame[2:])
        best = int(np.argmin(overlaps.all(axis=2).sum(axis=0) + 2 * outside.any(axis=1)))
        taken.append(tuple(boxes[best]))
        dx, dy = offsets[best]
        colour = (colours or {}).get(name, COLOURS["wells"])
        leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.6, "shrinkA": 0}
        ax.annotate(
            label,
            point,
            (dx if dx > 0 else -5, dy),
            textcoords="offset points",
            ha="left" if dx > 0 else "right",
            va="bottom",
            fontsize=8.5,
            zorder=6,
            color=colour,
            arrowprops=leader | {"relpos": (float(dx < 0), 0.5)} if best >= 4 else None,
        )
