"""The priors under which a sample of curves is most likely, found from draws made under others.

Draws from a curve's posterior, divided by the prior they were made under, trace its likelihood. So
any other prior can be scored without fitting the curve again.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hookfit.curves import Array
from hookfit.models.screen_scales import Pair

BINS = 128
DEFAULT_CURVES = 1.5
"""The default prior counts as this many curves, so that a few real ones cannot carry it far."""

LogDensity = Callable[[Array, Array, Array], Array]
"""Of the log or logit of a parameter, given its prior's two constants, up to a constant."""


def lognormal(free: Array, centre: Array, spread: Array) -> Array:
    return -0.5 * ((free - centre) / spread) ** 2


def log_student(free: Array, centre: Array, spread: Array) -> Array:
    return -2.5 * np.log1p(((free - centre) / spread) ** 2 / 4)


def gamma(free: Array, shape: Array, rate: Array) -> Array:
    return shape * free - rate * np.exp(free)


def beta(free: Array, first: Array, second: Array) -> Array:
    return first * free - (first + second) * np.logaddexp(0, free)


@dataclass(frozen=True)
class Candidates:
    """The priors that one parameter may be given: a family, and all pairs of these constants.

    The constants' ranges are the limits of learning: no spread can be narrower than the least here.
    `span` is the range of the parameter itself, which is cut into bins.
    """

    family: LogDensity
    firsts: Array
    seconds: Array
    span: Pair

    def _free(self, values: Array) -> Array:
        values = np.clip(values, *self.span)
        return np.log(values / (1 - values) if self.family is beta else values)

    @cached_property
    def _edges(self) -> Array:
        low, high = self._free(np.array(self.span))
        return np.linspace(low, high, BINS + 1)

    @cached_property
    def pairs(self) -> Array:
        return np.stack(np.meshgrid(self.firsts, self.seconds), axis=-1).reshape(-1, 2)

    @cached_property
    def _masses(self) -> Array:
        return self.masses(self.pairs)

    def masses(self, pairs: Array) -> Array:
        """The probability of each bin, with axes (pair, bin)."""
        centres = (self._edges[1:] + self._edges[:-1]) / 2
        log_density = self.family(centres, pairs[:, :1], pairs[:, 1:])
        density = np.exp(np.maximum(log_density - log_density.max(axis=1, keepdims=True), -60))
        return density / density.sum(axis=1, keepdims=True)

    def bins(self, values: Array) -> np.ndarray:
        place = (self._free(values) - self._edges[0]) / (self._edges[1] - self._edges[0])
        return np.clip(place.astype(np.intp), 0, BINS - 1)

    def best(self, likelihoods: Array, default: Pair) -> int:
        """The position in `pairs` that best explains curves with these likelihoods (curve, bin)."""
        score = np.log(self._masses @ likelihoods.T).sum(axis=1)
        score += DEFAULT_CURVES * np.log(self._masses) @ self.masses(np.array([default]))[0]
        return int(np.argmax(score))


def choose_priors(
    candidates: Mapping[str, Candidates],
    draws: Mapping[str, Array],
    drawn_under: Mapping[str, Array],
    defaults: Mapping[str, Pair],
) -> dict[str, Pair]:
    """The best prior for each parameter in turn, given the others' best so far, twice over.

    `draws` have axes (curve, draw), and `drawn_under` holds each curve's pair of constants.
    """
    bins = {name: family.bins(draws[name]) for name, family in candidates.items()}
    curves = np.arange(len(next(iter(bins.values()))))[:, None]
    held = {
        name: each.masses(drawn_under[name])[curves, bins[name]]
        for name, each in candidates.items()
    }
    weights, chosen = np.ones(next(iter(bins.values())).shape), {}
    for _ in range(2):
        for name, each in candidates.items():
            weights /= held[name]
            cells = (curves * BINS + bins[name]).ravel()
            likelihoods = np.bincount(cells, weights.ravel(), curves.size * BINS).reshape(-1, BINS)
            pair = each.pairs[each.best(likelihoods, defaults[name])]
            held[name] = each.masses(pair[None])[0, bins[name]]
            weights *= held[name]
            chosen[name] = (float(pair[0]), float(pair[1]))
    return chosen
