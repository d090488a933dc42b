"""Whether series of readings could be replicates of one curve."""

from itertools import combinations, islice

import numpy as np

from hookfit.curves import Array

_MOST_PAIRS = 200
_LEAST_GAP = 0.15  # of the readings' range or level, whichever is greater


def disagree(readings: Array) -> bool:
    """Whether two columns part by more than their noise, at two doses running. Rows are doses."""
    pairs = islice(combinations(readings.T, 2), _MOST_PAIRS)
    return any(_part(one, other) for one, other in pairs)


def _part(one: Array, other: Array) -> bool:
    both = np.isfinite(one) & np.isfinite(other)
    if both.sum() < 3:
        return bool(np.isfinite(one).sum() >= 3 and np.isfinite(other).sum() >= 3)
    gap, values = (one - other)[both], np.r_[one[both], other[both]]
    # For normal noise, the median step between neighbouring gaps is 0.95 of their SD.
    noise = np.median(np.abs(np.diff(gap))) / 0.95
    scale = max(np.ptp(values), np.abs(values).max())
    # With few doses a true gap passes for noise, so a very wide one counts in any case.
    side = np.sign(gap) * (np.abs(gap) > np.clip(3 * noise, _LEAST_GAP * scale, 0.35 * scale))
    return bool((side[:-1] * side[1:] > 0).any())
