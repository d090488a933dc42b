"""The paper's model in Stan: the tuned program against a plain transcription.

Both get the same wells, warm-up, draws and seeds.
"""

import os

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from hookfit import simulate
from hookfit.engines import stan
from hookfit.engines.stan_compile import compile_program
from hookfit.models import Paper

PLAIN = "reference/paper_plain"


def compare(warmup: int = 1000, draws: int = 1000, repeats: int = 5) -> pd.DataFrame:
    """A row a program: CPU seconds a fit, its least bulk ESS, ESS per second, and the speed-up.

    Each repeat is another simulated hook of the paper's size: 12 doses × 2 wells and 64 controls.
    Compilation is not counted. The plain program runs on Stan's defaults.
    """
    model, rows = Paper(), []
    compile_program(model.stan_program)
    compile_program(PLAIN, optimise=False)
    hooks = simulate.simulate_curves(repeats, seed=1, shapes=["partial hook"], controls=64)
    for seed, (_, curve) in enumerate(hooks):
        for program in ("plain", "tuned"):
            before = sum(os.times()[:4])
            if program == "tuned":
                rng = np.random.default_rng(seed)
                sample = next(stan.sample(model, curve, rng, warmup=warmup, draws=draws))
            else:
                data = model.stan_data(curve)
                sample = stan.run_program(
                    PLAIN, data, seed=seed, warmup=warmup, draws=draws, optimise=False
                )
            seconds = sum(os.times()[:4]) - before
            ess = min(
                np.min(array_stats.ess(values, chain_axis=0, draw_axis=1))
                for values in sample.parameters.values()
            )
            rows.append({"program": program, "cpu_s": seconds, "least_ess": ess})
    table = pd.DataFrame(rows).groupby("program").mean()
    return table.assign(
        ess_per_s=table.least_ess / table.cpu_s, speed_up=table.cpu_s["plain"] / table.cpu_s
    )
