"""How the example of a time course is simulated."""

import numpy as np
import pandas as pd

from hookfit.simulate.time_courses import Degrader, LiveCells, TrueCourse, simulate_plate

DEGRADERS = frozendict(
    {
        "SIM-FAST": Degrader(rate=1.6, k_nm=150, spared=0.04),
        "SIM-SLOW": Degrader(rate=0.25, k_nm=20, basal=0.03, uptake_h=0.8, spared=0.04),
        "SIM-UNSTABLE": Degrader(rate=2.2, k_nm=15, basal=0.12, loss=0.45, spared=0.02),
        "SIM-HOOKED": Degrader(rate=1.0, k_nm=25, hook_nm=300, spared=0.04),
        "SIM-PARTIAL": Degrader(rate=1.2, k_nm=300, spared=0.45),
        "SIM-INERT": Degrader(rate=0, k_nm=1),
    }
)
CELLS = LiveCells(reads=49, interval_h=0.5, first_read_h=0.1)


def time_course(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each read of one plate, and each compound's true values."""
    truths = {}
    for name, degrader in DEGRADERS.items():
        truths[name] = {"shape": name.removeprefix("SIM-").lower(), "dmax": 0.0}
        if degrader.rate:
            course = TrueCourse(degrader, CELLS.hours[-1])
            (dc50, dmax), (rate50, rate) = course.deepest(), course.rate()
            truths[name] |= {"log10_dc50": np.log10(dc50) - 9, "dmax": dmax}
            truths[name] |= {"rate_per_h": rate, "rate50_nm": rate50}
    table = pd.DataFrame(truths.values(), pd.Index(truths, name="compound"))
    return simulate_plate(DEGRADERS, rng, CELLS).drop(columns="plate"), table
