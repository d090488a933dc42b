"""Wells, fitted curves and their estimates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy import pandas as pd
lazy from matplotlib import pyplot as plt

from hookfit.curves import Array, Curve
from hookfit.plots.geometry import ESTIMATES, Band, Mark, Viability, band_of, jitter, place_estimate
from hookfit.plots.style import COLOURS, PALETTE, axes_for, dose_axis, literal, set_title, styled
from hookfit.wording import Row
lazy from hookfit.fitting.fit import CurveFit

RESPONSE_LABEL = "Change from vehicle (%)"
VIABILITY_LABEL = "Viability (cells)"
RUN_COLOURS = [shade for shade in PALETTE if shade not in [COLOURS[name] for name in ESTIMATES]]
WELL_MARKERS = frozendict({0: "o", -1: "v", 1: "^"})
"""By `Curve.bound`: a reading that is a bound points to where the truth lies."""
_BAND_DRAWS = 1000


def _listed(fit: CurveFit | Sequence[CurveFit]) -> list[CurveFit]:
    return list(fit) if isinstance(fit, Sequence) else [fit]


def _control_position(curve: Curve) -> float:
    """Controls have no dose, so they stand a little to the left of the lowest."""
    return float(curve.doses[0] - max(0.12 * np.ptp(curve.doses), 0.1))


@styled
def plot_wells(curve: Curve, *, ax: Axes | None = None, colour: str = COLOURS["wells"]) -> Axes:
    """A curve's wells as dots, with its vehicle controls as grey rings to their left."""
    ax = axes_for(ax)
    ax.axhline(0, color=COLOURS["muted"], linewidth=0.7, zorder=0)
    for bound in np.unique(curve.bound).tolist():
        at, size = curve.bound == bound, 30 if bound else 14
        style: dict[str, Any] = {"marker": WELL_MARKERS[bound], "alpha": 0.8, "linewidths": 0}
        ax.scatter(curve.log10_conc[at], curve.response[at], size, colour, zorder=3, **style)
    if len(curve.controls) and len(curve.doses):
        spread = jitter(len(curve.controls)) * 0.04 * np.ptp(curve.doses)
        ax.scatter(
            _control_position(curve) + spread,
            curve.controls,
            11,
            facecolors="none",
            edgecolors=COLOURS["controls"],
            linewidths=0.6,
            label="Vehicle controls",
        )
    dose_axis(ax)
    ax.set_ylabel(RESPONSE_LABEL)
    return ax


@styled
def plot_band(
    grid: Array,
    curves: Array,
    *,
    ax: Axes | None = None,
    colour: str = COLOURS["fit"],
    label: str | None = None,
) -> Array:
    """Draw the median and 95% band of `curves` (draw, grid), and return the median."""
    band = Band.of_curves(grid, curves)
    _draw_band(axes_for(ax), band, colour, label)
    return band.median


def _draw_band(ax: Axes, band: Band, colour: str, label: str | None) -> None:
    ax.fill_between(band.grid, band.low, band.high, color=colour, alpha=0.18, linewidth=0)
    ax.plot(band.grid, band.median, color=colour, label=label)


@styled
def plot_curve(
    fit: CurveFit | Sequence[CurveFit],
    *,
    ax: Axes | None = None,
    estimates: Sequence[str] = ESTIMATES,
    summary: Row | None = None,
    title: str | None = None,
    colour: str = COLOURS["fit"],
    legend: bool = True,
    runs: Sequence[str] = (),
    viability: pd.DataFrame | None = None,
) -> Axes:
    """One compound: wells, controls, the fitted curve with its 95% band, and its estimates.

    An estimate is a dot with its 95% interval, or a triangle pointing to where the value lies
    when the tested doses give only a bound.

    Args:
        fit: A fit, or one for each run of a compound.
        ax: Where to draw; a new figure by default.
        estimates: Which of `dc50`, `dmax` and `pod` to mark.
        summary: The estimates to mark, such as those pooled over runs. By default a single fit's
            own, and none for several.
        title: The compound's name by default.
        colour: Of a single fit's curve; runs take the palette's colours.
        legend: Whether to write the estimates out.
        runs: Every run's name, so that a run has one colour in all of a figure's panels.
        viability: What `Results.viability` gives, drawn as its own change from vehicle.
    """
    fits = _listed(fit)
    ax, curve, several = axes_for(ax), fits[0].curve, len(fits) > 1
    runs = list(runs) or [one.curve.run for one in fits]
    by_run = several or len(runs) > 1
    bands = [band_of(one, one.settings.grid_points, _BAND_DRAWS) for one in fits]
    for one, band in zip(fits, bands, strict=True):
        shade = RUN_COLOURS[runs.index(one.curve.run) % len(RUN_COLOURS)] if by_run else colour
        plot_wells(one.curve, ax=ax, colour=shade if by_run else COLOURS["wells"])
        label = literal(f"Run {one.curve.run}") if 1 < len(runs) <= len(RUN_COLOURS) else None
        _draw_band(ax, band, shade, label)
    if viability is not None:
        _draw_viability(ax, Viability.of(viability))
    # The whole scale is always shown, or the noise of a flat curve would look like an effect.
    ax.update_datalim([(curve.doses[0], -100 * curve.orientation), (curve.doses[0], 0)])
    ax.autoscale_view()

    if summary is None and not several:
        summary = fits[0].summary()
    status = "active" if summary is None else summary["status"]
    if summary is not None and status not in ("inactive", "toxic"):
        for name in estimates:
            _draw_mark(ax, place_estimate(name, summary, curve.direction, bands), COLOURS[name])
    heading = [curve.compound, *(value for _, value in curve.group)] if title is None else [title]
    set_title(ax, *heading, status if status != "active" and any(heading) else "")
    if legend:
        handles, labels = ax.get_legend_handles_labels()
        if entries := dict(zip(labels, handles, strict=True)):
            ax.legend(entries.values(), entries.keys(), loc="best", handletextpad=0.4)
    return ax


def _draw_viability(ax: Axes, cells: Viability) -> None:
    colour = COLOURS["viability"]
    ax.scatter(cells.log10_conc, cells.change, 12, "none", marker="s", edgecolors=colour, lw=0.7)
    ax.plot(cells.doses, cells.medians, "--", color=colour, linewidth=1.3, label=VIABILITY_LABEL)


def _draw_mark(ax: Axes, mark: Mark, colour: str) -> None:
    if not mark.is_bound:
        ax.plot(mark.x[1:], mark.y[1:], color=colour, linewidth=2.2, zorder=4)
    ax.plot(
        mark.x[0],
        mark.y[0],
        mark.marker,
        color=colour,
        markersize=10 if mark.is_bound else 7,
        markeredgecolor="white",
        zorder=6 if colour == COLOURS["dc50"] else 5,
        label=mark.label,
    )


@styled
def plot_curves(
    fits: Sequence[CurveFit | Sequence[CurveFit]],
    *,
    columns: int = 3,
    estimates: Sequence[str] = ("dc50", "dmax"),
    summaries: Sequence[Row] | None = None,
    titles: Sequence[str] | None = None,
    viabilities: Sequence[pd.DataFrame | None] | None = None,
    figure: Figure | None = None,
) -> Figure:
    """A panel for each compound, drawn by `plot_curve` on shared axes in `figure` or a new one."""
    columns = min(columns, len(fits))
    rows = -(-len(fits) // columns)
    figure = figure or plt.figure()
    figure.set_size_inches(2.9 * columns + 0.5, 2.1 * rows + 0.9)
    axes = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    panels = [_listed(fit) for fit in fits]
    runs = {one.curve.run: None for panel in panels for one in panel}
    key = {}
    for index, ax in enumerate(axes.flat):
        if index >= len(fits):
            ax.set_visible(False)
            axes.flat[index - columns].tick_params(labelbottom=True)
            continue
        plot_curve(
            fits[index],
            ax=ax,
            estimates=estimates,
            summary=summaries[index] if summaries else None,
            title=titles[index] if titles else None,
            viability=viabilities[index] if viabilities else None,
            legend=False,
            runs=list(runs) if max(map(len, panels)) > 1 else (),
        )
        ax.set(xlabel="", ylabel="")
        ax.locator_params(axis="x", nbins=4)
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            word, rest = label.split(" ", 1)
            if word not in ("Run", "Vehicle", "Viability"):
                label = f"{word}, a bound" if rest[0] in "<>" else f"{word}, 95% interval"
            key[label] = handle
    figure.supxlabel("Concentration", fontsize="medium")
    figure.supylabel(RESPONSE_LABEL, fontsize="medium")
    if key:
        labels = sorted(key)
        handles = [key[label] for label in labels]
        figure.legend(handles, labels, loc="outside upper center", ncols=columns + 1)
    return figure
