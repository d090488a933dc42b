"""What the paper's proposed kernels do for ripples and for accuracy, on curves of known truth."""

import numpy as np
import pandas as pd

from hookfit.comparison import high_doses, ripple
from hookfit.fitting import fit_curve
from hookfit.settings import Settings
from hookfit.simulate import simulate_curves
from hookfit.simulate.scoring import score_curve
from studies.record import write_table

SEED = 2022
MODELS = ("paper", "step", "three-part", "varying-scale", "screen")
SHAPES = ("sigmoid", "steep", "partial hook", "full hook")
PER_SHAPE = 10


def main() -> None:
    rows = []
    for truth, curve in simulate_curves(PER_SHAPE, seed=SEED, shapes=SHAPES):
        grid = high_doses(curve)
        for model in MODELS:
            fit = fit_curve(curve, Settings(model=model, seed=SEED))
            row = fit.summary()
            scores = score_curve(truth, row)
            rows.append(
                {"model": model, "compound": curve.compound}
                | {name: scores[name] for name in ("shape", "dc50_error", "dmax_covered")}
                | {
                    "dmax_bias": row["dmax"] - truth.dmax,
                    "ripple": np.mean(ripple(fit.predict(grid))) - ripple(truth.effect(grid)),
                    "converged": fit.convergence.converged,
                }
            )
    write_table("kernels", pd.DataFrame(rows), seed=SEED)
