"""Doses against replicates at equal numbers of wells, and whether 12 doses × 1 well suffice."""

from dataclasses import replace

import numpy as np
import pandas as pd

import hookfit
from hookfit.design import compare_layouts
from hookfit.design.comparison import label
from hookfit.design.learning import TYPICAL
from hookfit.examples.recipes import nine_truths, truth_table
from hookfit.ranking import rank_values
from hookfit.simulate import measure
from studies.record import write_table

SEED = 406
CURVES, SCREENS = 300, 60
NOISE_LEVELS = (4.0, 8.0)
BUDGETS = (
    [(12, 1), (6, 2)],
    [(24, 1), (12, 2), (8, 3), (6, 4)],
    [(18, 2), (12, 3), (9, 4)],
)
SERIES_LAYOUTS = ((12, 1), (12, 2), (18, 4))
SERIES_NOISE = 5.0


def equal_wells(curves: int, seed: int) -> pd.DataFrame:
    """Every layout of every budget, on the same true curves."""
    tables = [
        compare_layouts(layouts, noise=noise, curves=curves, seed=seed).table.assign(noise=noise)
        for noise in NOISE_LEVELS
        for layouts in BUDGETS
    ]
    return pd.concat(tables, ignore_index=True)


def close_series(screens: int, seed: int) -> pd.DataFrame:
    """Screen the nine stand-in compounds, five of them near twins, again and again."""
    truths, noise = nine_truths(), replace(TYPICAL, sd=SERIES_NOISE)
    rng = np.random.default_rng(seed)
    curves = [
        replace(
            measure(truth, noise, rng, doses=layout[0], replicates=layout[1], compound=name),
            group=(("layout", label(layout)), ("screen", str(screen))),
        )
        for layout in SERIES_LAYOUTS
        for screen in range(screens)
        for name, truth in truths.items()
    ]
    summary = hookfit.fit(curves, seed=seed).summary
    true, found = summary["compound"].map(rank_values(truth_table(truths))), summary["rank"]
    by_screen = summary.assign(
        best_right=(true == 1) == (found == 1),
        top_three_right=(true <= 3) == (found <= 3),
        rank_right=true == found,
        rank_covered=true.between(summary["rank_lo"], summary["rank_hi"]),
    ).groupby(["layout", "screen"])
    outcomes = by_screen.agg(
        best_right=("best_right", "all"),
        top_three_right=("top_three_right", "all"),
        rank_right=("rank_right", "mean"),
        rank_covered=("rank_covered", "mean"),
    )
    by_layout = outcomes.astype(float).groupby("layout")
    return by_layout.mean().join(by_layout.sem().add_suffix("_se")).reset_index()


def main() -> None:
    write_table("design_layouts", equal_wells(CURVES, SEED), seed=SEED, curves=CURVES)
    series = close_series(SCREENS, SEED)
    write_table("design_series", series, seed=SEED, screens=SCREENS, noise=SERIES_NOISE)
