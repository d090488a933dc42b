"""What fitting asks of an engine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hookfit.curves import Curve
from hookfit.models.base import Draws, Model


@dataclass(frozen=True)
class Sample:
    """Draws of a model's parameters, with axes (chain, draw) or (chain, draw, dose).

    `iterations` counts a chain's iterations after warm-up, thinned or not, and `stats` holds the
    sampler's own record under ArviZ's names, such as `diverging`.
    """

    parameters: Draws
    iterations: int
    stats: dict[str, np.ndarray] = field(default_factory=dict)


class Engine(Protocol):
    """Yields a sample, then a longer one each time it is asked, until its effort is spent.

    Each sample replaces the one before. An engine raises `FitError` when it cannot sample a curve,
    and `HookfitError` when it cannot run at all.
    """

    def __call__(
        self,
        model: Model,
        curve: Curve,
        rng: np.random.Generator,
        *,
        warmup: int | None = None,
        draws: int | None = None,
    ) -> Iterator[Sample]: ...
