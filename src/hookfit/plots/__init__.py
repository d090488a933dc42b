"""Figures, in one style that suits colour-blind readers.

Each function draws on `ax` or on a new figure. Dose axes hold log10 molar values.
"""

from hookfit.plots.colours import compound_colours
from hookfit.plots.curves import plot_band, plot_curve, plot_curves, plot_wells
from hookfit.plots.overlay import plot_overlay
from hookfit.plots.plates import plot_plate
from hookfit.plots.ranks import (
    plot_alpha_ranks,
    plot_posteriors,
    plot_potency_depth,
    plot_rank_probabilities,
)
from hookfit.plots.style import COLOURS, PALETTE, dose_axis, label_points, literal, use_style
from hookfit.plots.time_courses import (
    plot_over_time,
    plot_rates,
    plot_time_course,
    plot_time_map,
    plot_traces,
)
from hookfit.wording import describe, format_dose, terms

__all__ = [
    "COLOURS",
    "PALETTE",
    "compound_colours",
    "describe",
    "dose_axis",
    "format_dose",
    "label_points",
    "literal",
    "plot_alpha_ranks",
    "plot_band",
    "plot_curve",
    "plot_curves",
    "plot_over_time",
    "plot_overlay",
    "plot_plate",
    "plot_posteriors",
    "plot_potency_depth",
    "plot_rank_probabilities",
    "plot_rates",
    "plot_time_course",
    "plot_time_map",
    "plot_traces",
    "plot_wells",
    "terms",
    "use_style",
]
