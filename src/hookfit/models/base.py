"""What engines and estimates ask of a model."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from hookfit.curves import Array, Curve

Draws = dict[str, Array]
"""Named draws. Leading axes are (chain, draw), or one flat axis where a docstring says so."""


def bounds_data(curve: Curve) -> dict[str, Any]:
    """Stan data for the wells that are bounds: which they are, and on which side the truth lies."""
    (bounded,) = np.nonzero(curve.bound)
    return {
        "n_bounds": len(bounded),
        "bounded": bounded + 1,
        "side": curve.bound[bounded] * curve.orientation,
    }


class Model(ABC):
    """A prior and likelihood for one curve. Subclasses are frozen dataclasses of their priors.

    Models see responses multiplied by `Curve.orientation`, so that an effect is always a fall.
    """

    name: ClassVar[str]
    stan_program: ClassVar[str]
    """The stem of its file in `stan/`."""
    parameters: ClassVar[tuple[str, ...]]
    """The Stan variables to keep: all that `predict` needs. Vectors have one value a dose."""
    departure: ClassVar[str | None] = None
    """The parameter that is the point of departure; `None` reads it off the curve."""
    baseline_is_vehicle: ClassVar[bool] = False
    """Whether a falling curve's own baseline, rather than the controls, is its full signal."""

    @abstractmethod
    def stan_data(self, curve: Curve) -> dict[str, Any]:
        """Scaled wells and the priors' constants."""

    @abstractmethod
    def stan_inits(self, curve: Curve, rng: np.random.Generator) -> dict[str, Any]:
        """A dispersed but plausible starting point for one chain."""

    @abstractmethod
    def predict(
        self, curve: Curve, draws: Draws, grid: Array, rng: np.random.Generator, *, full: bool
    ) -> Array:
        """Curves (draw, grid) in percent change from vehicle, for draws on one flat axis.

        With `full` they come from the conditional distribution, otherwise from its mean.
        """

    @abstractmethod
    def baseline(self, curve: Curve, draws: Draws) -> Array:
        """Each drawn curve's level before any effect, on the scale of `predict`."""
