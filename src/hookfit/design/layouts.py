"""More doses or more replicates? Measure the same true curves with each layout, and fit them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

import hookfit
from hookfit.curves import Curve, Direction
from hookfit.design.comparison import Layout, LayoutComparison, label, recommend, tabulate
from hookfit.design.learning import TYPICAL, describe_noise, learn_noise, learn_truth, sample_fits
from hookfit.design.scoring import score_curves
from hookfit.errors import InputError
from hookfit.ranking import DEFAULT_ALPHA
from hookfit.ranking.ranks import check_count
from hookfit.simulate import HIGHEST, LOWEST, SHAPES, Noise, Truth, draw_truth, measure
from hookfit.simulate.scoring import LEAST_DMAX
from hookfit.wording import format_dose
lazy from hookfit.results.results import Results

FEWEST_DOSES, MOST_DOSES, MOST_REPLICATES = 5, 24, 8


def candidate_layouts(wells: int) -> list[Layout]:
    """Each number of replicates with as many doses as `wells` a compound allow."""
    check_count("wells for one compound", wells, FEWEST_DOSES, MOST_DOSES * MOST_REPLICATES)
    most_replicates = {
        min(wells // replicates, MOST_DOSES): replicates
        for replicates in range(1, min(wells // FEWEST_DOSES, MOST_REPLICATES) + 1)
    }
    return list(most_replicates.items())


def compare_layouts(
    wells: int | Iterable[Layout],
    *,
    dose_range_nm: tuple[float, float] | None = None,
    noise: float | Noise | None = None,
    screen: Results | None = None,
    alpha: float | None = None,
    curves: int = 500,
    model: str = "screen",
    seed: int = 1,
    jobs: int | None = None,
    progress: bool = False,
) -> LayoutComparison:
    """Compare dose × replicate layouts by simulation, and recommend one.

    Args:
        wells: The wells to spend on one compound, controls aside; or the layouts to compare.
        dose_range_nm: The lowest and highest dose. By default the screen's, else 30 pM to 30 µM.
        noise: The SD of a vehicle well in percentage points, or a whole `Noise`. By default it is
            learnt from `screen`.
        screen: A finished screen, whose active curves then serve as the true ones. Without it
            they are sigmoids, hooks, second steps and so on, spread over the dose range.
        alpha: The weight of DC50 against Dmax in the error. By default the screen's, else 1/2.
        curves: True curves to simulate. Four times as many halve the Monte Carlo error.
        model: The model that fits them.
        seed: Fixes the simulation.
        jobs: Processes to fit in; all cores by default.
        progress: Whether to show a progress bar.
    """
    layouts = (
        list(dict.fromkeys(wells)) if isinstance(wells, Iterable) else candidate_layouts(wells)
    )
    check_count("the number of layouts", len(layouts), 1, 20)
    if any(np.shape(layout) != (2,) for layout in layouts):
        raise InputError(f"wells is {wells!r}; give a number, or a list of (doses, replicates).")
    for doses, replicates in layouts:
        check_count("doses", doses, FEWEST_DOSES, MOST_DOSES)
        check_count("replicates", replicates, 1, MOST_REPLICATES)
    check_count("curves", curves, 20, 2000)
    check_count("seed", seed, 0)
    noise = _choose_noise(noise, screen, seed)
    lowest, highest = _choose_range(dose_range_nm, screen)
    direction: Direction = screen.direction if screen is not None else "down"
    if alpha is None:
        alpha = DEFAULT_ALPHA if screen is None else screen.alpha

    learnt = [] if screen is None else _learnt_truths(screen, lowest, highest, seed)
    truths = _name(cycle(learnt), curves) or random_truths(curves, lowest, highest, seed)
    simulated = [
        _measure(name, truth, noise, layout, direction, [seed, number, *layout])
        for layout in layouts
        for number, (name, truth) in enumerate(truths.items())
    ]
    summary = hookfit.fit(
        simulated, model=model, alpha=alpha, seed=seed, jobs=jobs, progress=progress
    ).summary
    scores = {
        layout: score_curves(
            summary[summary["layout"] == label(layout)], truths, alpha=alpha, direction=direction
        )
        for layout in layouts
    }
    table = tabulate(scores, seed)
    origin = f"the screen's {len(learnt)} active curves" if learnt else "typical degrader shapes"
    basis = (
        f"This rests on {curves} simulated curves a layout, made from {origin}, at evenly spaced "
        f"log doses from {format_dose(10 ** (lowest + 9))} to {format_dose(10 ** (highest + 9))}, "
        f"where {describe_noise(noise)}."
    )
    return LayoutComparison(table, f"{recommend(table, direction)} {basis}", noise, direction)


def _choose_noise(noise: float | Noise | None, screen: Results | None, seed: int) -> Noise:
    if noise is None:
        if screen is None:
            raise InputError("Give the assay's noise level, or a finished screen to learn it from.")
        return learn_noise(sample_fits(screen, screen.named_summary, seed))
    if isinstance(noise, Noise):
        return noise
    if not 0.5 <= noise <= 50:
        raise InputError(
            f"noise is {noise}; give the SD of a vehicle well in percentage points, from 0.5 to "
            "50. A CV of 5% is 5."
        )
    return replace(TYPICAL, sd=noise)


def _choose_range(nm: tuple[float, float] | None, screen: Results | None) -> tuple[float, float]:
    if nm is None and screen is None:
        return LOWEST, HIGHEST
    if nm is None:
        assert screen is not None
        ends = [curve.doses[[0, -1]] for curve in screen.curves if len(curve.doses) > 1]
        nm = tuple(10 ** (np.median(ends, axis=0) + 9))
    low, high = sorted(nm)
    if not (low > 0 and 10 <= high / low <= 1e10):
        raise InputError(
            f"The dose range is {low:g} to {high:g} nM; give doses above 0 that lie from 1 to 10 "
            "logs apart."
        )
    return math.log10(low) - 9, math.log10(high) - 9


def random_truths(count: int, lowest: float, highest: float, seed: int) -> dict[str, Truth]:
    """Named curves of every shape in turn, deep enough to be scored."""
    rng = np.random.default_rng(seed)
    drawn = (draw_truth(shape, rng, lowest=lowest, highest=highest) for shape in cycle(SHAPES))
    return _name((truth for truth in drawn if truth.dmax >= LEAST_DMAX), count)


def _name(truths: Iterable[Truth], count: int) -> dict[str, Truth]:
    return {f"simulated {number}": truth for number, truth in enumerate(islice(truths, count), 1)}


def _learnt_truths(screen: Results, lowest: float, highest: float, seed: int) -> list[Truth]:
    fits = sample_fits(
        screen, screen.named_summary[screen.named_summary["status"] == "active"], seed
    )
    truths = (replace(learn_truth(fit), lowest=lowest, highest=highest) for fit in fits)
    strong = [truth for truth in truths if truth.dmax >= LEAST_DMAX]
    if not strong:
        raise InputError(
            f"No active curve of the screen reaches an effect of {LEAST_DMAX:g} points in this "
            "dose range. Give another range, or a noise level in place of the screen."
        )
    return strong


def _measure(
    name: str, truth: Truth, noise: Noise, layout: Layout, direction: Direction, seed: list[int]
) -> Curve:
    fall = truth if direction == "down" else replace(truth, effect=lambda x: -truth.effect(x))
    rng = np.random.default_rng(seed)
    curve = measure(fall, noise, rng, doses=int(layout[0]), replicates=layout[1], compound=name)
    return replace(curve, direction=direction, group=(("layout", label(layout)),))
