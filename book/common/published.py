"""What the paper's authors report for their one public compound, to set beside our own fit.

The figures are from the tutorial in github.com/elizavetasemenova/gp_concentration_response.
"""

import numpy as np
import pandas as pd

from hookfit import CurveFit

SYMBOLS = frozendict(
    mu="μ", sigma="σ", sigma_rep="σ_rep", rho="ρ", eta="η", nu="ν", g="g", theta="θ"
)
"""How the paper writes its parameters."""

PARAMETERS = pd.DataFrame(
    {
        "mean": [0.02, 0.29, 0.11, 2.55, 0.63, 26.8, 10.0],
        "sd": [0.04, 0.03, 0.02, 0.34, 0.44, 14.8, 3.2],
    },
    index=["mu", "sigma", "sigma_rep", "rho", "eta", "nu", "g"],
)
"""Posterior means and SDs, on the scaled axis."""

ESTIMATES = pd.DataFrame(
    [[-7.99, -7.90, -7.78], [74.9, 78.5, 82.4], [-10.41, -9.44, -8.71]],
    index=["log10_dc50", "dmax", "log10_pod"],
    columns=["low", "centre", "high"],
)
"""95% intervals from conditional-mean curves. The authors write Dmax with a minus sign."""

TOLERANCE = pd.Series([0.04, 1.0, 0.15], ESTIMATES.index)
"""How close counts as the same, given rounding, the grid and both samplers' Monte Carlo error."""


def estimates_as_published(fit: CurveFit) -> pd.DataFrame:
    """A fit's estimates laid out as ESTIMATES: the centre is the median, but PoD's is the mean."""
    rows = {name: np.quantile(fit.estimates[name], [0.025, 0.5, 0.975]) for name in ESTIMATES.index}
    rows["log10_pod"][1] = fit.estimates["log10_pod"].mean()
    return pd.DataFrame(rows, index=ESTIMATES.columns).T
