"""Do pooled intervals hold the true DC50 when potency shifts from run to run?

A bank of simulated compounds is measured and fitted in four runs each. Every simulated screen takes
some of them and moves each run along the dose axis, which moves its draws by just as much, so that
thousands of screens need no more fits.
"""

from itertools import product

import numpy as np
import pandas as pd

from hookfit.curves import Curve
from hookfit.fitting import CurveFit, fit_curve
from hookfit.fitting.calls import summarise
from hookfit.pooling.runs import Pool
from hookfit.screening.worker import run_row
from hookfit.settings import RunPriors
from hookfit.simulate import Noise, Truth, draw_truth, measure
from hookfit.simulate.scoring import covers
from studies.record import write_table

SEED = 20
SHIFT_SD = 0.15
SHAPES = ("sigmoid", "steep", "full hook", "partial hook", "two-step")
MOST_RUNS = 4
SCORED = 6
"""Compounds scored in each screen: those of one screen share its luck, so more add little."""

Bank = list[tuple[Truth, list[tuple[CurveFit, dict]]]]


def fit_bank(compounds: int, rng: np.random.Generator) -> Bank:
    bank = []
    for number in range(compounds):
        truth, noise = draw_truth(SHAPES[number % len(SHAPES)], rng), Noise.draw(rng)
        fits = [fit_curve(measure(truth, noise, rng)) for _ in range(MOST_RUNS)]
        bank.append((truth, [(fit, run_row(fit)) for fit in fits]))
    return bank


def score_screen(bank: Bank, shifts: np.ndarray, rng: np.random.Generator) -> list[dict]:
    """Pool a screen whose log10 DC50s are moved by `shifts` (compound, run)."""
    chosen = [bank[at] for at in rng.choice(len(bank), len(shifts), replace=False)]
    curves, rows, draws = [], [], []
    for (compound, run), shift in np.ndenumerate(shifts):
        fit, row = chosen[compound][1][run]
        curves.append(Curve(str(compound), np.empty(0), np.empty(0), run=str(run)))
        rows.append(row | {"compound": str(compound), "pdc50": row["pdc50"] - shift})
        draws.append(fit.estimates | {"log10_dc50": fit.estimates["log10_dc50"] + shift})
    pool = Pool(
        curves, pd.DataFrame(rows), draws.__getitem__, int(rng.integers(2**31)), RunPriors()
    )
    scores = []
    for compound, (truth, _) in enumerate(chosen[:SCORED]):
        row = summarise(pool[str(compound)])
        low, high = -row["pdc50_hi"], -row["pdc50_lo"]
        own = [draws[at]["log10_dc50"].ravel()[:1000] for at in pool.positions[str(compound)]]
        plain = np.quantile(np.mean(own, axis=0), [0.025, 0.975])
        scores.append(
            {
                "DC50 coverage": covers(row["dc50_qualifier"], low, high, truth.log10_dc50),
                "Dmax coverage": covers("=", row["dmax_lo"], row["dmax_hi"], truth.dmax),
                "DC50 coverage if averaged": covers("=", *plain, truth.log10_dc50),
                "DC50 width": high - low,
            }
        )
    return scores


def main(screens: int = 200) -> None:
    rng = np.random.default_rng(SEED)
    bank, rows = fit_bank(150, rng), []
    for shift, compounds, runs in product(("shared", "own"), (3, 30), (2, 3, 4)):
        scores = []
        for _ in range(screens):
            shifts = rng.normal(0, SHIFT_SD, (1 if shift == "shared" else compounds, runs))
            scores += score_screen(bank, np.broadcast_to(shifts, (compounds, runs)), rng)
        means = pd.DataFrame(scores).mean()
        rows.append({"Shift": shift, "Compounds": compounds, "Runs": runs, **means})
    write_table("runs", pd.DataFrame(rows).round(3), seed=SEED, screens=screens, shift_sd=SHIFT_SD)
