"""How often is an inactive compound taken for an active one? Flat data, as in the paper."""

from functools import partial

import numpy as np
import pandas as pd

from hookfit.comparison import Method, false_active_rates, fit_flat_curves
from hookfit.fitting import fit_curve
from hookfit.models.least_squares import fit_least_squares
from hookfit.settings import Settings
from hookfit.simulate import Noise, draw_truth, measure
from studies.record import write_table

SEED = 2021
NOISE_SDS = (5, 10, 20)
REPEATS = 300
STAN_REPEATS = 30
BAYESIAN_HILL = "Bayesian Hill"


def methods(seed: int) -> dict[str, Method]:
    """The methods compared, by the names that the chapter shows."""
    return {
        "Paper, mean curves": partial(
            fit_curve, settings=Settings(model="paper", curve="mean", seed=seed)
        ),
        "Paper, full draws": partial(fit_curve, settings=Settings(model="paper", seed=seed)),
        "screen (default)": partial(fit_curve, settings=Settings(seed=seed)),
        BAYESIAN_HILL: partial(fit_curve, settings=Settings(model="4pl", seed=seed)),
        "Least-squares Hill": fit_least_squares,
    }


def main() -> None:
    tables = []
    for noise_sd in NOISE_SDS:
        rng = np.random.default_rng([SEED, noise_sd])
        plate = measure(draw_truth("flat", rng), Noise(sd=noise_sd), rng, controls=64)
        for name, method in methods(SEED).items():
            repeats = STAN_REPEATS if name == BAYESIAN_HILL else REPEATS
            fits = fit_flat_curves(plate, {name: method}, repeats=repeats, seed=SEED + noise_sd)
            tables.append(false_active_rates(fits).assign(noise_sd=noise_sd))
    table = pd.concat(tables).reset_index()
    write_table("flat_data", table, seed=SEED, doses=len(plate.doses), wells=len(plate.response))
