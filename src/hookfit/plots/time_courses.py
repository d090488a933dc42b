"""A compound's time course: traces, a map of time and dose, rates, and estimates over time."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
lazy from matplotlib import pyplot as plt

from hookfit.curves import Array
from hookfit.kinetics.course import TimeCourse
from hookfit.plots.curves import RESPONSE_LABEL, plot_band
from hookfit.plots.style import COLOURS, axes_for, dose_axis, literal, styled
from hookfit.wording import ESTIMATES, describe, format_dose, interval, qualifier

TIME_LABEL = "Time (h)"
_MOST_TIMES = 150
_MOST_DOSES_NAMED = 12
_BAND_POINTS, _BAND_DRAWS = 49, 400
_MARKERS = frozendict({"": "o", "<": "v", ">": "^"})


def _dose_name(log10_conc: float) -> str:
    return format_dose(10 ** (log10_conc + 9))


@styled
def plot_traces(course: TimeCourse, *, ax: Axes | None = None) -> Axes:
    """Each dose over time: the mean of its wells as read, faintly, and smoothed."""
    ax = axes_for(ax)
    smoothed = course.by_dose()
    colours = mpl.colormaps["viridis_r"](np.linspace(0.1, 1, smoothed.shape[1]))
    for table, width, alpha in ((course.by_dose("response"), 0.6, 0.45), (smoothed, 1.5, 1)):
        table = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_TIMES).astype(int))]
        lines = [np.column_stack([table.index, trace]) for _, trace in table.items()]
        ax.add_collection(LineCollection(lines, colors=colours, linewidths=width, alpha=alpha))
    ax.axhline(0, color=COLOURS["muted"], linewidth=0.7, zorder=0)
    # The whole scale is always shown, or the noise of flat traces would look like an effect.
    ax.update_datalim([(0, -100 if course.direction == "down" else 100), (0, 0)])
    ax.autoscale_view()
    ax.set(xlabel=TIME_LABEL, ylabel=RESPONSE_LABEL)
    named = slice(None, None, -(-len(colours) // _MOST_DOSES_NAMED))
    ax.legend(
        [Line2D([], [], color=colour) for colour in colours[named]],
        map(_dose_name, smoothed.columns[named]),
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        fontsize="x-small",
        handlelength=1,
        handletextpad=0.4,
        borderaxespad=0.2,
    )
    return ax


@styled
def plot_time_map(course: TimeCourse, *, ax: Axes | None = None) -> Axes:
    """The effect at each time and dose, in which a hook is a pale top and recovery a pale end."""
    ax = axes_for(ax)
    effect = course.by_dose() * (-1 if course.direction == "down" else 1)
    hours = np.linspace(effect.index[0], effect.index[-1], _MOST_TIMES)
    image = ax.imshow(
        [np.interp(hours, effect.index, trace) for _, trace in effect.items()],
        cmap="Blues",
        vmin=0,
        vmax=max(100, effect.max(axis=None)),
        origin="lower",
        aspect="auto",
        interpolation="none",
        extent=(hours[0], hours[-1], -0.5, effect.shape[1] - 0.5),
    )
    rows = np.arange(effect.shape[1])[:: -max(effect.shape[1] // 5, 1)]
    ax.set_yticks(rows, map(_dose_name, effect.columns[rows]))
    ax.set(xlabel=TIME_LABEL, ylabel="Concentration")
    ax.grid(visible=False)
    label = "Loss (%)" if course.direction == "down" else "Rise (%)"
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=label)
    return ax


@styled
def plot_rates(course: TimeCourse, *, ax: Axes | None = None) -> Axes:
    """Each well's greatest rate against its dose, with the fitted curve and its 95% band."""
    ax = axes_for(ax)
    if not course.rates:
        ax.text(0.5, 0.5, "No rate was measured", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    for fit in course.rates:
        curve, grid = fit.curve, fit.curve.grid(_BAND_POINTS)
        plot_band(grid, course.rate_scale * fit.predict(grid, at_most=_BAND_DRAWS), ax=ax)
        rates = course.rate_scale * curve.response
        ax.scatter(curve.log10_conc, rates, 14, COLOURS["wells"], alpha=0.8, linewidths=0, zorder=3)
    (rate, _), (dose, _) = (describe(course.summary, name) for name in ("rate", "rate50"))
    ax.set_title(f"Greatest rate {rate}" + (f", half at {dose}" if dose else ""), fontsize="medium")
    ax.set_ylim(bottom=0)
    dose_axis(ax)
    ax.locator_params(axis="x", nbins=5)
    ax.set_ylabel(f"Rate of {'loss' if course.direction == 'down' else 'rise'} (per hour)")
    return ax


@styled
def plot_over_time(course: TimeCourse, estimate: str = "dc50", *, ax: Axes | None = None) -> Axes:
    """An estimate at each time, with its 95% interval. The dashed line is that of the summary."""
    ax = axes_for(ax)
    declared, colour = ESTIMATES[estimate], COLOURS.get(estimate, COLOURS["fit"])

    def on_axis(values: object) -> Array:
        numbers = np.array(values, float)
        return np.log10(numbers) - 9 if declared.unit == "nM" else numbers

    rows, hours = course.times.to_dict("records"), course.times.time_h.to_numpy()
    value, low, high = on_axis([interval(row, estimate) for row in rows]).T
    bounds = np.array([qualifier(row, estimate) for row in rows])
    ax.plot(hours, value, color=colour, linewidth=1)
    ax.vlines(hours[bounds == ""], low[bounds == ""], high[bounds == ""], colors=colour)
    for bound in np.unique(bounds):
        shown = bounds == bound
        ax.plot(hours[shown], value[shown], _MARKERS[bound], color=colour, markersize=5)
    if np.isfinite(deepest := on_axis(interval(course.summary, estimate))[0]):
        ax.axhline(deepest, color=COLOURS["controls"], linestyle="--", linewidth=0.9)
    ax.set(xlabel=TIME_LABEL, xlim=np.array([-0.04, 1.04]) * course.reads.time_h.max())
    label = declared.heading(course.direction)
    if declared.unit == "nM":
        doses = np.append(value, deepest)
        doses = doses if np.isfinite(doses).any() else course.reads.log10_conc.to_numpy()
        ax.set_ylim(np.floor(np.nanmin(doses) - 0.1), np.ceil(np.nanmax(doses) + 0.1))
        dose_axis(ax, label, axis="y")
        ax.locator_params(axis="y", nbins=4)
    else:
        ax.set_ylabel(f"{label} (%)" if declared.unit == "%" else label)
    if estimate == "dmax":
        ax.set_ylim(-5, max(105, ax.get_ylim()[1]))
    return ax


@styled
def plot_time_course(course: TimeCourse, *, figure: Figure | None = None) -> Figure:
    """All of the above for one compound, in `figure` or a new one."""
    figure = figure or plt.figure()
    figure.set_size_inches(9, 6.2)
    # Placed by hand, because a report draws dozens and laying each out would double its time.
    figure.set_layout_engine("none")
    plot_traces(course, ax=figure.add_axes((0.08, 0.58, 0.33, 0.34)))
    plot_time_map(course, ax=figure.add_axes((0.6, 0.58, 0.31, 0.34)))
    plot_rates(course, ax=figure.add_axes((0.08, 0.09, 0.38, 0.34)))
    potency = plot_over_time(course, "dc50", ax=figure.add_axes((0.6, 0.29, 0.37, 0.17)))
    potency.set(xlabel="", xticklabels=[])
    plot_over_time(course, "dmax", ax=figure.add_axes((0.6, 0.09, 0.37, 0.17)))
    figure.suptitle(literal(" · ".join(course.title), 80), x=0.08, ha="left", fontweight="bold")
    return figure
