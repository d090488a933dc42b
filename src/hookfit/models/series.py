"""Gaussian processes as sums of a few dozen waves, which makes whole curves cheap to draw.

A series holds one process a draw. With standard normal weights it is a draw from the prior, and
`Changepoint.predict` moves those weights to a draw from the posterior.
"""

from typing import Protocol

import numpy as np
lazy from scipy.special import ive

from hookfit.curves import Array

# Correlations and spectral densities are cut off where they fall to exp(−REACH²), about 1e-7.
# The paper's kernel multiplies them by up to a million, so the usual few percent would not do.
REACH = 4.0


class Series(Protocol):
    """A process of unit variance for each draw, as a weighted sum of `size` functions."""

    size: int

    def design(self, x: Array) -> Array:
        """The functions' values, with axes (draw, x, function)."""

    def evaluate(self, x: Array, weights: Array) -> Array:
        """Their weighted sums (draw, x), without holding the design."""


class SineSeries:
    """exp(−(x − x′)²/ρ²) between `low` and `high`, in the sines of Solin and Särkkä (2020)."""

    def __init__(self, rho: Array, low: float, high: float) -> None:
        margin = REACH * rho.max() / 2
        width = high - low + 2 * margin
        self.size = int(np.ceil(2 * REACH / rho.min() * width / np.pi))
        self._origin = low - margin
        self._frequency = np.arange(1, self.size + 1) * np.pi / width
        height = np.sqrt(2 / width * np.sqrt(np.pi) * rho)[:, None]
        self._amplitude = height * np.exp(np.outer(-(rho**2) / 8, self._frequency**2))

    def _waves(self, x: Array) -> Array:
        return np.sin(np.outer(x - self._origin, self._frequency))

    def design(self, x: Array) -> Array:
        return self._waves(x) * self._amplitude[:, None, :]

    def evaluate(self, x: Array, weights: Array) -> Array:
        return (weights * self._amplitude) @ self._waves(x).T


class AngleSeries:
    """exp(−sin²(u − u′)/ρ²) with u = arctan(x − θ): periodic in u, so a Fourier series is exact."""

    def __init__(self, rho: Array, theta: Array) -> None:
        self._order = np.arange(int(np.ceil(REACH / rho.min())) + 5)
        self.size = 2 * len(self._order)
        self._theta = theta[:, None]
        power = ive(self._order, 0.5 / rho[:, None] ** 2)
        self._amplitude = np.sqrt(np.where(self._order == 0, power, 2 * power))

    def _turn(self, x: Array) -> np.ndarray:
        return np.exp(2j * np.arctan(x - self._theta))

    def design(self, x: Array) -> Array:
        waves = self._turn(x)[..., None] ** self._order * self._amplitude[:, None, :]
        return np.concatenate([waves.real, waves.imag], axis=-1)

    def evaluate(self, x: Array, weights: Array) -> Array:
        cosines, sines = np.split(weights, 2, axis=1)
        coefficients = ((cosines - 1j * sines) * self._amplitude).T[..., None]
        return np.polynomial.polynomial.polyval(self._turn(x), coefficients, tensor=False).real
