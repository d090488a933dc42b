"""Do doses chosen by expected information gain narrow DC50 more than evenly spaced ones?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from hookfit import Settings, fit_curve
from hookfit.design import choose_doses, learn_noise, merge_runs
from hookfit.design.layouts import random_truths
from hookfit.design.learning import TYPICAL
from hookfit.simulate import HIGHEST, LOWEST, measure
from hookfit.simulate.scoring import score_curve
from studies.record import write_table

SEED = 407
CURVES = 500
NOISE = 6.0
FIRST_DOSES, FIRST_REPLICATES = 12, 1
DOSES, REPLICATES = 4, 2
NONE, EVEN, CHOSEN = "no retest", "even, inside the range", "chosen, α = 1/2"


def simulate(curves: int, seed: int) -> pd.DataFrame:
    """A row for each true curve and way of spending the same new wells on it."""
    rng, noise, settings = (
        np.random.default_rng(seed),
        replace(TYPICAL, sd=NOISE),
        Settings(seed=seed),
    )
    truths = random_truths(curves, LOWEST, HIGHEST, seed)
    layout = {"doses": FIRST_DOSES, "replicates": FIRST_REPLICATES}
    first = [
        fit_curve(measure(truth, noise, rng, compound=name, **layout), settings)
        for name, truth in truths.items()
    ]
    learnt = learn_noise(first)  # the choice of doses sees only what a lab would have
    rows = []
    for truth, fit in zip(truths.values(), first, strict=True):
        arms = {
            "even, end to end": np.linspace(LOWEST, HIGHEST, DOSES),
            EVEN: np.linspace(LOWEST, HIGHEST, 2 * DOSES + 1)[1::2],
        }
        for arm, alpha in ((CHOSEN, 0.5), ("chosen, α = 1", 1.0)):
            arms[arm], _ = choose_doses(
                [fit], learnt, doses=DOSES, replicates=REPLICATES, alpha=alpha
            )
        fits, name = {NONE: fit}, fit.curve.compound
        for arm, doses in arms.items():
            new = measure(truth, noise, rng, doses=doses, replicates=REPLICATES, compound=name)
            fits[arm] = fit_curve(merge_runs([fit.curve, new])[0], settings)
        rows += [
            {"curve": name, "arm": arm} | score_curve(truth, refit.summary())
            for arm, refit in fits.items()
        ]
    return pd.DataFrame(rows)


def summarise(records: pd.DataFrame) -> pd.DataFrame:
    """Each arm's means with Monte Carlo errors; `narrower` is paired against even doses."""
    even = records[records["arm"] == EVEN].set_index("curve")["dc50_width"]
    records = records.assign(narrower=records["curve"].map(even) - records["dc50_width"])
    names = [
        f"{name}_{score}" for name in ("dc50", "dmax") for score in ("width", "error", "covered")
    ]
    arms = records.set_index("arm")[[*names, "narrower"]].astype(float).groupby("arm", sort=False)
    return arms.mean().join(arms.sem().add_suffix("_se")).reset_index()


def main() -> None:
    write_table("design_retest", summarise(simulate(CURVES, SEED)), seed=SEED, curves=CURVES)
