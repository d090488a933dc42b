"""Conditioning a process, held as weights of basis functions, on noisy values of it."""

import numpy as np

from hookfit.curves import Array
from hookfit.numerics.compiled import cached


@cached(fastmath={"reassoc", "contract"})
def condition(weights: Array, design: Array, residual: Array, variance: Array) -> None:
    """Matheron's rule, in place: w += Bᵀ (B Bᵀ + variance · I)⁻¹ (residual − B w) for each draw.

    From zero weights this gives the conditional mean. From standard normal ones, with a draw of the
    noise added to `residual`, it gives a draw from the conditional distribution.
    """
    draws, points, size = design.shape
    factor, solved = np.empty((points, points)), np.empty(points)
    for draw in range(draws):
        rows, weight = design[draw], weights[draw]
        # Cholesky factor and forward substitution together: LAPACK's overhead dwarfs such sizes.
        for i in range(points):
            misfit = residual[draw, i]
            for k in range(size):
                misfit -= rows[i, k] * weight[k]
            for j in range(i + 1):
                entry = 0.0
                for k in range(size):
                    entry += rows[i, k] * rows[j, k]
                for k in range(j):
                    entry -= factor[i, k] * factor[j, k]
                if j < i:
                    factor[i, j] = entry / factor[j, j]
                    misfit -= factor[i, j] * solved[j]
                else:
                    factor[i, i] = np.sqrt(entry + variance[draw])
            solved[i] = misfit / factor[i, i]
        for i in range(points - 1, -1, -1):
            for j in range(i + 1, points):
                solved[i] -= factor[j, i] * solved[j]
            solved[i] /= factor[i, i]
            for k in range(size):
                weight[k] += rows[i, k] * solved[i]
