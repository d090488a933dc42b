"""Draws with no more digits than they are worth, laid out so that they compress."""

import numpy as np

from hookfit.curves import Array

STEPS = 512
"""The fewest steps that the range of a quantity's draws is cut into.

Draws span about 7 SDs, so rounding moves one by under 0.007 SD. The Monte Carlo error of a median
is 0.06 SD.
"""


def rounded(rows: Array) -> Array:
    """Each row of draws in single precision, in steps of a power of two: the last bits are zero.

    A row's lowest and highest values stay as they are, since they may be a bound or a limit.
    """
    rows = np.asarray(rows, np.float32)
    low, high = rows.min(axis=1, keepdims=True), rows.max(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        step = np.exp2(np.floor(np.log2((high - low) / STEPS)))
        coarse = np.rint(rows / step) * step
    # A row that is constant, or not all finite, has no step: its NaNs fail both comparisons.
    is_inside = (low < np.minimum(rows, coarse)) & (np.maximum(rows, coarse) < high)
    return np.where(is_inside, coarse, rows)


def to_planes(rows: Array) -> np.ndarray:
    """Bytes with axes (byte, row, draw). Like bytes then lie together, and most are repeats."""
    in_bytes = np.ascontiguousarray(rows, "<f4")[..., None].view(np.uint8)
    return np.ascontiguousarray(np.moveaxis(in_bytes, -1, 0))


def from_planes(planes: np.ndarray) -> Array:
    """What `to_planes` was given."""
    return np.stack(list(planes), axis=-1).view("<f4")[..., 0]
