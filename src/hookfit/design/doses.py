"""The doses at which more wells of a compound would teach the most."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hookfit.curves import Array
from hookfit.design.learning import baselines
from hookfit.fitting.estimates import read_estimates
from hookfit.ranking import DEFAULT_ALPHA
from hookfit.ranking.ranks import check_count
from hookfit.simulate import Noise
lazy from hookfit.fitting.fit import CurveFit

DILUTIONS = (2, 3, 4, 5, 10)
_TOP_DOSES_NM = tuple(
    float(f"{digit}e{power}") for power in range(9, -7, -1) for digit in (5, 3, 1)
)
_CANDIDATES = 41
_SAME_DOSE = 0.01
"""In log10 units: a dose that was rounded in the file is still the one that was tested."""


class Series(NamedTuple):
    """A serial dilution, and its expected information gain in bits."""

    top_nm: float
    dilution: int
    doses: int
    gain: float

    @property
    def doses_nm(self) -> list[float]:
        """From the lowest up, to three digits."""
        steps = reversed(range(self.doses))
        return [float(f"{self.top_nm / self.dilution**step:.3g}") for step in steps]


class Gains:
    """What new wells in the tested range are expected to teach about one compound.

    New readings y are the drawn curves plus noise. With the moments of the draws taken as those
    of a normal distribution, the expected information gain about an estimate e is

        −½ log₂(1 − Cov(e, y) Var(y)⁻¹ Cov(y, e) / Var(e)).

    The gains for DC50 and Dmax are weighted by `alpha`. `fits` are the compound's runs.
    """

    def __init__(self, fits: Sequence[CurveFit], noise: Noise, replicates: int, alpha: float):
        ends = np.array([fit.curve.doses[[0, -1]] for fit in fits])
        self._candidates = np.linspace(ends.min(), ends.max(), _CANDIDATES)
        draws = np.concatenate([_draw(fit, self._candidates) for fit in fits])
        moments = np.cov(draws, rowvar=False)
        signal = (1 + draws[:, 2:].mean(axis=0) / 100).clip(min=0)
        self._readings = moments[2:, 2:] + _noise_covariance(noise, signal, replicates)
        # An estimate that is the same bound in every draw has nothing to gain within the range.
        self._links = moments[2:, :2] / np.sqrt(np.diag(moments)[:2] + 1e-12)
        self._weights = np.array([alpha, 1 - alpha])

    def _bits(self, sets: NDArray[np.intp]) -> Array:
        """The gain of each row of positions among the candidate doses."""
        links = self._links[sets]
        solved = np.linalg.solve(self._readings[sets[:, :, None], sets[:, None, :]], links)
        return -np.log2(1 - (links * solved).sum(axis=1)) @ self._weights / 2

    def best_doses(self, doses: int) -> tuple[Array, float]:
        """Log10 doses, added one at a time and then exchanged until no swap helps."""
        chosen: list[int] = []
        gain, idle = -np.inf, 0
        while idle < doses:
            if len(chosen) == doses:
                chosen.pop(0)
            sets = np.array([[*chosen, new] for new in range(_CANDIDATES) if new not in chosen])
            bits = self._bits(sets)
            chosen.append(int(sets[bits.argmax(), -1]))
            idle = 0 if bits.max() > gain + 1e-9 else idle + 1
            gain = float(bits.max())
        return self._candidates[sorted(chosen)], gain

    def best_series(self, doses: int, below: int = 0) -> Series:
        """The best dilution of a round top dose, with `below` of its doses under the tested range.

        No drawn curve reaches those, so they add nothing to the gain.
        """
        lowest, highest = self._candidates[[0, -1]]
        found = []
        # Under the range, half-log steps find the baseline sooner than twofold ones.
        for top_nm, dilution in product(_TOP_DOSES_NM, (3,) if below else DILUTIONS):
            series = np.log10(top_nm) - 9 - np.log10(dilution) * np.arange(doses)
            inside = series[series > lowest - _SAME_DOSE]
            if series[0] < highest + _SAME_DOSE and (len(inside) or below):
                nearest = np.unique(np.abs(inside[:, None] - self._candidates).argmin(axis=1))
                gain = float(self._bits(nearest[None])[0])
                found.append(
                    (abs(doses - len(inside) - below), Series(top_nm, dilution, doses, gain))
                )
        # A range so narrow that it holds no round dose is diluted from its own top.
        own_top = Series(float(f"{10 ** (highest + 9):.3g}"), DILUTIONS[0], doses, np.nan)
        return min(found, key=lambda pair: (pair[0], -pair[1].gain), default=(0, own_top))[1]


def choose_doses(
    fits: Sequence[CurveFit],
    noise: Noise,
    *,
    doses: int = 4,
    replicates: int = 2,
    alpha: float = DEFAULT_ALPHA,
) -> tuple[Array, float]:
    """The log10 doses in the tested range that should teach the most, and the gain in bits.

    `fits` are one compound's runs, and `alpha` weighs the gain about DC50 against that about Dmax.
    """
    check_count("doses", doses, 1, 12)
    check_count("replicates", replicates, 1, 8)
    return Gains(fits, noise, replicates, alpha).best_doses(doses)


def _draw(fit: CurveFit, candidates: Array) -> Array:
    """Rows of log10 DC50, Dmax, and the same drawn curve at each candidate dose."""
    grid = fit.curve.grid(fit.settings.grid_points)
    curves = fit.predict(grid)
    sign = fit.curve.orientation
    own = fit.model.baseline_is_vehicle and sign > 0
    estimates = read_estimates(grid, sign * curves, sign * baselines(fit), baseline_is_vehicle=own)
    nearest = np.abs(grid[:, None] - candidates).argmin(axis=0)
    return np.column_stack([estimates["log10_dc50"], estimates["dmax"], curves[:, nearest]])


def _noise_covariance(noise: Noise, signal: Array, replicates: int) -> Array:
    """Of the mean reading at each dose. Each new series has one factor for all of its doses."""
    wells = (noise.sd * (noise.floor + (1 - noise.floor) * signal)) ** 2
    series = (100 * noise.row_sd) ** 2 * np.outer(signal, signal) / replicates
    return np.diag(wells * (noise.shared + (1 - noise.shared) / replicates)) + series
