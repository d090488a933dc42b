"""Several curves on one pair of axes, such as a compound with and without an inhibitor."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product

from matplotlib.axes import Axes

from hookfit.plots.curves import plot_band, plot_wells
from hookfit.plots.style import PALETTE, axes_for, literal, set_title, styled
lazy from hookfit.fitting.fit import CurveFit

_BAND_DRAWS = 400


@styled
def plot_overlay(
    fits: Mapping[str, Sequence[CurveFit]], *, ax: Axes | None = None, title: str = ""
) -> Axes:
    """Wells, curves and 95% bands, in one colour for each name. A name has a fit for each run."""
    ax, lines = axes_for(ax), []
    for runs, (dashes, colour) in zip(fits.values(), cycle(product(("-", "--", ":"), PALETTE))):
        for fit in runs:
            grid = fit.curve.grid(fit.settings.grid_points)
            plot_wells(fit.curve, ax=ax, colour=colour)
            plot_band(grid, fit.predict(grid, at_most=_BAND_DRAWS), ax=ax, colour=colour)
            ax.lines[-1].set(linestyle=dashes)
            # The whole scale is shown, or the noise of flat curves would look like an effect.
            ax.update_datalim([(grid[0], -100 * fit.curve.orientation)])
        lines.append(ax.lines[-1])
    ax.autoscale_view()
    set_title(ax, title)
    ax.legend(lines, [literal(name) for name in fits], loc="upper left", bbox_to_anchor=(1, 1))
    return ax
