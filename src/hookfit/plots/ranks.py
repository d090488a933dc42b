"""Compounds side by side: posteriors, rank probabilities, potency against depth, and α."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.markers import MarkerStyle

from hookfit.models.base import Draws
from hookfit.plots.colours import compound_colours
from hookfit.plots.style import (
    COLOURS,
    PALETTE,
    axes_for,
    dose_axis,
    label_points,
    literal,
    styled,
)
from hookfit.wording import terms

_FRACTIONS = frozendict({2 / 3: "2/3", 1 / 3: "1/3"})
_CHANCES = LinearSegmentedColormap.from_list(
    "chances", ["#f5f8fb", PALETTE[5], COLOURS["fit"], "#003b5c"]
)
_SIDES = frozendict({"<": -1, ">": 1})
# Longer than it is wide, or at a slant it could be pointing from any corner.
_ARROWHEAD = ((1.5, 0), (-1, 0.9), (-0.5, 0), (-1, -0.9), (1.5, 0))
_VIOLIN_DRAWS = 1000


def _percent(chance: float) -> str:
    return ">99" if chance > 99 else f"{chance:.0f}" if chance > 0.5 else ""


def _height(rows: int) -> float:
    return 1.3 + 0.32 * rows


@styled
def plot_posteriors(
    compounds: Mapping[str, Draws],
    *,
    estimate: str = "log10_dc50",
    direction: str = "down",
    colours: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The posterior of one estimate for each compound, in order, with median and 95% interval.

    A bound has neither: it is a triangle that points to where the value lies.
    """
    ax = axes_for(ax, 6, _height(len(compounds)))
    censor = f"{estimate.removeprefix('log10_')}_censor"
    for row, (name, draws) in enumerate(compounds.items()):
        colour = (colours or {}).get(name, COLOURS["fit"])
        values = np.ravel(draws[estimate]).astype(float)
        low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
        side = int(np.median(draws.get(censor, 0)))
        ax.plot(median, row, marker=_pointer(side, 0), color=colour, markersize=8 if side else 5)
        if not side and low < high:
            ax.plot([low, high], [row, row], color=colour, linewidth=1.4)
            few = values[:: -(-len(values) // _VIOLIN_DRAWS)]
            shape: dict[str, Any] = {"widths": 0.8, "points": 50, "showextrema": False}
            ax.violinplot(few, [row], orientation="horizontal", facecolor=(colour, 0.3), **shape)
    ax.set_yticks(range(len(compounds)), map(literal, compounds))
    ax.set_ylim(len(compounds) - 0.5, -0.5)
    potency, depth = terms(direction)
    label = {"log10_dc50": potency, "dmax": f"{depth} (%)", "log10_pod": "Point of departure"}
    if estimate.startswith("log10_"):
        # Bounds alone span almost nothing.
        middle = np.mean(ax.get_xlim())
        ax.update_datalim([(middle - 0.6, 0), (middle + 0.6, 0)], updatey=False)
        ax.autoscale(axis="x")
        dose_axis(ax)
    ax.set_xlabel(label.get(estimate, estimate))
    return ax


@styled
def plot_rank_probabilities(
    probabilities: pd.DataFrame, *, top: int = 15, ax: Axes | None = None
) -> Axes:
    """The chance (%) of each rank, for the first `top` rows (compounds) and columns (ranks)."""
    shown = 100 * probabilities.iloc[:top, :top]
    ax = axes_for(ax, 2.6 + 0.38 * shown.shape[1], _height(len(shown)))
    ax.pcolormesh(shown, cmap=_CHANCES, vmin=0, vmax=100, edgecolors="white", linewidth=1)
    for (row, column), chance in np.ndenumerate(shown):
        if text := _percent(chance):
            style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
            ink = "white" if chance > 45 else COLOURS["wells"]
            ax.text(column + 0.5, row + 0.5, text, color=ink, fontsize=8.5, **style)
    ax.set_xticks(np.arange(shown.shape[1]) + 0.5, map(str, shown.columns))
    ax.set_yticks(np.arange(len(shown)) + 0.5, map(literal, shown.index))
    ax.set(ylim=(len(shown), 0), frame_on=False)
    ax.tick_params(length=0, labelrotation=0)
    ax.set_xlabel("Chance (%) of each rank; 1 is best")
    return ax


@styled
def plot_potency_depth(
    summary: pd.DataFrame,
    *,
    direction: str = "down",
    top: int = 15,
    colours: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """DC50 against Dmax for the rows of a summary; the best are at the top left.

    The `top` compounds by rank are named and have 95% intervals. A triangle is a bound, pointing
    to where the value lies, and an open mark an inconclusive call. Inactive compounds have no DC50.
    """
    ax = axes_for(ax, 7, 4.6)
    potency, depth = terms(direction)
    rows = summary[summary["dc50_nm"].notna()]
    if "rank" in rows:
        rows = rows.sort_values("rank", kind="stable")
    x, x_low, x_high = np.log10(rows[["dc50_nm", "dc50_nm_lo", "dc50_nm_hi"]].to_numpy(float).T) - 9
    y, y_low, y_high = rows[["dmax", "dmax_lo", "dmax_hi"]].to_numpy(float).T
    named = np.arange(len(rows)) < top
    sides = rows[["dc50_qualifier", "dmax_qualifier"]].map(lambda sign: _SIDES.get(sign, 0))
    sides = sides.to_numpy(int)
    # A name shares its point's colour, which tells them apart in a crowd.
    names = rows["compound"][named]
    colours = colours or compound_colours(names)
    edges = np.full(len(rows), COLOURS["muted"], object)
    edges[named] = [colours[name] for name in names]
    faces = np.where(rows["status"] == "active", edges, "#ffffff")

    bars: dict[str, Any] = {"alpha": 0.55, "linewidth": 1.1, "zorder": 3}
    across, upward = named & (sides[:, 0] == 0), named & (sides[:, 1] == 0)
    ax.hlines(y[across], x_low[across], x_high[across], list(edges[across]), **bars)
    ax.vlines(x[upward], y_low[upward], y_high[upward], list(edges[upward]), **bars)
    for side in np.unique(sides, axis=0):
        for layer, size, height in ((~named, 14, 2), (named, 42, 4)):
            at = layer & (sides == side).all(axis=1)
            style: dict[str, Any] = {"marker": _pointer(*side), "edgecolors": list(edges[at])}
            ax.scatter(
                x[at], y[at], size * 2 ** side.all(), list(faces[at]), zorder=height, **style
            )
    low, high, shallowest = (x.min(), x.max(), y.min()) if len(x) else (-9, -6, 0)
    ax.update_datalim([(low - 0.5, max(shallowest - 10, 0)), (high + 0.5, 100)])
    ax.autoscale_view()
    ax.grid(True)
    dose_axis(ax, f"{potency} (more potent to the left)")
    ax.set_ylabel(f"{depth} (%)")
    label_points(ax, dict(zip(names, zip(x[named], y[named], strict=True), strict=True)), colours)
    return ax


def _pointer(across: int, upward: int) -> MarkerStyle:
    """A dot for a measurement, or an arrowhead that points past one bound or past both."""
    if across and upward:
        return MarkerStyle(_ARROWHEAD).rotated(rad=np.arctan2(upward, across))
    return MarkerStyle(
        {(-1, 0): "<", (1, 0): ">", (0, -1): "v", (0, 1): "^"}.get((across, upward), "o")
    )


def nearest_to_first(ranks: pd.DataFrame, top: int) -> list[str]:
    """The `top` rows (compounds) that come nearest to first place in any column."""
    return ranks.index[np.lexsort((ranks.mean(axis=1), ranks.min(axis=1)))[:top]].tolist()


@styled
def plot_alpha_ranks(
    ranks: pd.DataFrame,
    *,
    direction: str = "down",
    top: int = 12,
    colours: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """How the order changes with α. `ranks` has a row a compound and a column for each α.

    Shows the `top` compounds that come nearest to first place at any α.
    """
    ranks = ranks[sorted(ranks.columns, reverse=True)].rank(method="first")
    shown = ranks.loc[nearest_to_first(ranks, top)]
    colours = colours or compound_colours(shown.index)
    # Places far down the list share one last row, so that the top stays readable.
    last = int(min(shown.to_numpy().max(), top + 1))
    ax = axes_for(ax, 7, _height(last) + 0.3)
    steps = np.arange(shown.shape[1])
    for name, row in shown.iterrows():
        colour, places = colours[name], row.to_numpy().clip(max=last)
        ax.plot(steps, places, marker="o", color=colour, markeredgecolor="white")
        ends = [end for end in (0, -1) if row.iloc[end] <= top]
        for end in ends or [int(np.argmin(places))]:
            ax.annotate(
                literal(name, 18),
                (steps[end], places[end]),
                (-7 if end == 0 else 7, 0 if ends else 7),
                textcoords="offset points",
                ha="right" if end == 0 else "left",
                va="center",
                color=colour,
                fontsize=9,
            )
    potency, depth = terms(direction)
    alone = {1: f"1\n{potency}\nalone", 0: f"0\n{depth}\nalone"}
    ticks = [alone.get(alpha) or _FRACTIONS.get(alpha, f"{alpha:.2g}") for alpha in shown.columns]
    ax.set_xticks(steps, ticks)
    ax.set_yticks(range(1, last + 1), [str(n) if n <= top else "lower" for n in range(1, last + 1)])
    longest = max(len(literal(name, 18)) for name in shown.index)
    share = min((12 + 5.8 * longest) / (72 * ax.bbox.width / ax.figure.dpi), 0.33)
    room = max(steps[-1], 1) * share / (1 - 2 * share)
    ax.set(xlim=(-room, steps[-1] + room), ylim=(last + 0.5, 0.5), ylabel="Rank")
    ax.set_xlabel(f"α, the weight of {potency} against {depth}")
    return ax
