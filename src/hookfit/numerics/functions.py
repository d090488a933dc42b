"""Elementary functions and small linear algebra on lanes, accurate to about 1e-12."""

import math

import numpy as np

from hookfit.numerics.compiled import allocating, inner
from hookfit.numerics.lanes import (
    WIDTH,
    LaneArray,
    Lanes,
    binary_exponent,
    floor,
    lane,
    power_of_two,
    sqrt,
    view,
    where,
    with_lane,
)

_LN2 = math.log(2)


@inner
def exp(x: Lanes) -> Lanes:
    # The limit keeps products of a few results clear of overflow and of slow subnormal numbers.
    x = where(x < -150.0, -150.0, where(150.0 < x, 150.0, x))  # noqa: SIM300
    whole = floor(x * (1 / _LN2) + 0.5)
    r = x - whole * _LN2
    r2 = r * r
    r4 = r2 * r2
    low = (1.0 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800)
    return (low + r4 * (middle + r4 * high)) * power_of_two(whole)


@inner
def log(x: Lanes) -> Lanes:
    whole = binary_exponent(x * math.sqrt(2.0))
    mantissa = x * power_of_two(0.0 - whole)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    s2 = s * s
    s4 = s2 * s2
    high = (2 / 9 + s2 * (2 / 11)) + s4 * (2 / 13)
    return whole * _LN2 + s * ((2.0 + s2 * (2 / 3)) + s4 * ((2 / 5 + s2 * (2 / 7)) + s4 * high))


@inner
def logistic(x: Lanes) -> Lanes:
    return 1.0 / (1.0 + exp(0.0 - x))


@inner
def total(x: Lanes) -> float:
    """The sum over lanes."""
    added = 0.0
    for index in range(WIDTH):
        added += lane(x, index)
    return added


@allocating
def zeros(rows: int, columns: int) -> LaneArray:
    """A matrix of lanes, placed so that none straddles two cache lines."""
    numbers = np.zeros((rows * columns + 1) * WIDTH)
    start = (-np.intp(numbers.ctypes.data) // 8) % WIDTH
    return view(numbers[start : start + rows * columns * WIDTH].reshape(rows, columns, WIDTH))


@inner
def uniform(rng: np.random.Generator) -> Lanes:
    """An independent draw between 0 and 1 in each lane."""
    x = 0.0
    for index in range(WIDTH):
        x = with_lane(x, index, rng.random())
    return x


@inner
def normal(rng: np.random.Generator) -> Lanes:
    """An independent standard normal draw in each lane."""
    x = 0.0
    for index in range(WIDTH):
        x = with_lane(x, index, rng.standard_normal())
    return x


@inner
def gamma(rng: np.random.Generator, shape: Lanes) -> Lanes:
    """An independent gamma draw of unit scale in each lane."""
    x = shape
    for index in range(WIDTH):
        x = with_lane(x, index, rng.standard_gamma(lane(shape, index)))
    return x


@inner
def cholesky(matrix: LaneArray, size: int, rows: int) -> None:
    """Replace the lower triangle by its factor L, with the reciprocal on the diagonal.

    Rows from `size` to `rows` are right-hand sides b, and become L⁻¹b.
    """
    for j in range(size):
        pivot = matrix[j, j]
        for k in range(j):
            pivot -= matrix[j, k] * matrix[j, k]
        reciprocal = 1.0 / sqrt(pivot)
        matrix[j, j] = reciprocal
        for i in range(j + 1, rows):
            entry = matrix[i, j]
            for k in range(j):
                entry -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = entry * reciprocal


@inner
def solve(matrix: LaneArray, size: int) -> None:
    """Given a covariance C in the lower triangle and b in row `size`, put C⁻¹b in that row."""
    cholesky(matrix, size, size + 1)
    back_substitute(matrix, size)


@inner
def back_substitute(matrix: LaneArray, size: int) -> None:
    """Given a factor L from `cholesky` and b in row `size`, put L⁻ᵀb in that row."""
    for i in range(size - 1, -1, -1):
        entry = matrix[size, i] * matrix[i, i]
        matrix[size, i] = entry
        for k in range(i):
            matrix[size, k] -= matrix[i, k] * entry
