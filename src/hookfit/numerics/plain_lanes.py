"""`lanes` in plain NumPy, for NUMBA_DISABLE_JIT=1: slow, but a debugger can step through it."""

from typing import Any

import numpy as np

from hookfit.curves import Array

WIDTH = 8
HALF = WIDTH // 2

sqrt, floor, where, power_of_two = np.sqrt, np.floor, np.where, np.exp2


class _LaneArray(np.ndarray):
    """One element is read as a copy, as it is into a register, so `+=` on it changes no array."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return np.array(found) if found.ndim == 1 else found

    def __setitem__(self, index: Any, value: Any) -> None:
        # NumPy would write into what `__getitem__` returns, which is the copy.
        np.asarray(self)[index] = value


def view(array: Array) -> Array:
    return array.view(_LaneArray)


def broadcast(x: Array | float) -> Array:
    return np.full(WIDTH, x, float)


def lane(x: Array, index: int) -> float:
    return broadcast(x)[index]


def with_lane(x: Array, index: int, value: float) -> Array:
    changed = broadcast(x)
    changed[index] = value
    return changed


def twice(x: Array, half: int) -> Array:
    return np.tile(broadcast(x)[half * HALF : (half + 1) * HALF], 2)


def join(first: Array, second: Array) -> Array:
    return np.concatenate([broadcast(first)[:HALF], broadcast(second)[HALF:]])


def binary_exponent(x: Array) -> Array:
    return np.frexp(x)[1] - 1.0
