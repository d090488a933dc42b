"""Do real replicates, fitted apart, agree within their intervals? On the sarcoma viability screen.

Only these totals are saved, never the wells or any one curve's estimates.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from hookfit import datasets
from hookfit.curves import Array, Curve
from hookfit.fitting import CurveFit
from hookfit.models.least_squares import LeastSquaresFit
from studies.methods import METHODS
from studies.record import write_table

SEED = 5150
TRIPLICATES = 600


def draw_replicates(count: int, seed: int) -> list[list[Curve]]:
    """The replicate series of `count` drugs on cell lines, chosen at random."""
    groups = list(datasets.sarcoma_viability().groupby(["cell_line", "compound"]))
    chosen = np.random.default_rng(seed).permutation(len(groups))[:count]
    return [
        [
            Curve(
                " ".join(names),
                np.log10(wells.concentration_nM.to_numpy()) - 9,
                100 * wells.response.to_numpy() - 100,
                run=str(replicate),
            )
            for replicate, wells in table.groupby("replicate")
        ]
        for names, table in (groups[index] for index in chosen)
    ]


def _difference(
    one: CurveFit | LeastSquaresFit, other: CurveFit | LeastSquaresFit, name: str
) -> Array:
    """The 95% interval for the difference in an estimate between two fits."""
    if isinstance(one, CurveFit):
        first, second = one.estimates[name].ravel(), other.estimates[name].ravel()
        pairs = min(len(first), len(second))
        return np.quantile(first[:pairs] - second[:pairs], [0.025, 0.975])
    parameter = {"log10_dc50": "midpoint", "dmax": "plateau"}[name]
    margin = np.hypot(one.margins[parameter], other.margins[parameter])
    return one.estimates[parameter] - other.estimates[parameter] + np.array([-margin, margin])


def agreement(method: str, replicates: list[list[Curve]]) -> dict[str, object]:
    """Among pairs active in both, how often (%) the interval for the difference holds zero."""
    pairs, converged = [], []
    for curves in replicates:
        fits = [METHODS[method](curve) for curve in curves if len(curve.doses) >= 5]
        converged += [fit.convergence.converged for fit in fits if isinstance(fit, CurveFit)]
        active = [fit for fit in fits if fit.summary()["status"] == "active"]
        pairs += [
            [_difference(one, other, name) for name in ("log10_dc50", "dmax")]
            for one, other in combinations(active, 2)
        ]
    low, high = np.moveaxis(pairs, -1, 0)
    agree = 100 * np.mean((low <= 0) & (high >= 0), axis=0)
    return {
        "method": method,
        "pairs": len(pairs),
        "dc50_agree": agree[0],
        "dmax_agree": agree[1],
        "dc50_width": np.median((high - low)[:, 0]),
        "converged": 100 * np.mean(converged) if converged else np.nan,
    }


def main() -> None:
    replicates = draw_replicates(TRIPLICATES, SEED)
    table = pd.DataFrame(agreement(method, replicates) for method in METHODS)
    write_table("agreement", table, seed=SEED, triplicates=TRIPLICATES)
