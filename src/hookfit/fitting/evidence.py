"""What a curve's wells show by themselves, with no model: each dose's level, and its noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hookfit.curves import Array, Curve

_SD_PER_MAD = 1.4826
_LEAST_NOISE = 2.0
_MOST_GUESSED_NOISE = 12.0
"""Points. Roughness beyond this is no longer taken for noise, unless like wells differ as much."""
_SHARED = 0.3
"""The share of a well's variance that the replicates of its dose are assumed to have in common."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """All in points, on the axis where an effect is a fall."""

    curve: Curve

    @cached_property
    def wells(self) -> Array:
        return self.curve.orientation * self.curve.response

    @cached_property
    def levels(self) -> Array:
        """The median at each dose."""
        return self.curve.orientation * self.curve.dose_medians

    @cached_property
    def counts(self) -> Array:
        """The wells at each dose."""
        return np.bincount(self.curve.dose_index).astype(float)

    def scale(self, level: ArrayLike) -> Array:
        """How many times noisier than vehicle a well at this level is: noise grows with signal."""
        return np.maximum(1, 1 + self.curve.orientation * np.asarray(level) / 100)

    @cached_property
    def noise(self) -> float:
        """The SD of a well at the vehicle's level."""
        index, controls = self.curve.dose_index, self.curve.controls
        scales, counts = self.scale(self.levels), self.counts[index]
        means = np.bincount(index, self.wells) / self.counts
        spread = np.sqrt(counts / np.maximum(counts - 1, 1)) / scales[index]
        within = ((self.wells - means[index]) * spread)[counts > 1]
        among_controls = controls - middle(controls) if len(controls) else controls
        found = [_robust_sd(gaps) for gaps in (within, among_controls) if len(gaps) >= 6]
        if len(within) < 6:
            # A second difference of independent wells has 1 + 4 + 1 times their variance.
            roughness = _robust_sd(np.diff(self.levels, 2) / scales[1:-1]) / np.sqrt(6)
            found.append(min(roughness, _MOST_GUESSED_NOISE))
        return max(_LEAST_NOISE, *found)

    @cached_property
    def errors(self) -> Array:
        """The standard error of each of `levels`."""
        return self.noise * self.scale(self.levels) * np.sqrt(_SHARED + (1 - _SHARED) / self.counts)

    @cached_property
    def seconded(self) -> tuple[Array, Array]:
        """How low, and how high, more than half of each dose's wells go.

        Unlike the median of two wells, neither can be carried off by one.
        """
        counts = self.counts.astype(int)
        first = np.cumsum(counts) - counts  # wells are sorted within each dose
        middle = self.wells[first + (counts - 1) // 2], self.wells[first + counts // 2]
        return np.maximum(*middle), np.minimum(*middle)

    def draw_curves(self, grid: Array, count: int, rng: np.random.Generator) -> Array:
        """Straight lines (draw, grid) through the doses' levels, each moved within its error."""
        weights = np.array([np.interp(grid, self.curve.doses, d) for d in np.eye(len(self.levels))])
        return rng.normal(self.levels, self.errors, (count, len(self.levels))) @ weights


def middle(values: Array) -> Array:
    """The median along the first axis, at a fraction of the overhead of NumPy's."""
    ordered, count = np.sort(values.T).T, len(values)
    return (ordered[(count - 1) // 2] + ordered[count // 2]) / 2


def _robust_sd(gaps: Array) -> float:
    """From gaps around zero. Gross ones are dropped, since the median alone is imprecise."""
    rough = _SD_PER_MAD * middle(np.abs(gaps))
    return float(np.sqrt(np.mean(gaps[np.abs(gaps) <= 3.5 * rough] ** 2)))
