"""One compound's wells in one run: all that a model ever sees."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Direction = Literal["down", "up"]

# Converting units or scales changes the last bits, which a sampler would amplify.
DECIMALS = 6
OVERSHOOT = 10.0
"""Points past −100 which show that a scale, set by a weak control, has no floor there."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Wells at log10 molar doses, as percent change from vehicle (0 to −100 for a degrader).

    Wells and controls are rounded and sorted, so a fit does not depend on their order or unit.
    `group` holds the (column, value) pairs that must never be pooled, such as the target, and
    `flags` what plate QC has to say about these wells.
    """

    compound: str
    log10_conc: Array
    response: Array
    controls: Array = field(default_factory=lambda: np.empty(0))
    direction: Direction = "down"
    group: tuple[tuple[str, str], ...] = ()
    run: str = ""
    flags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        log10_conc, response, controls = (
            np.asarray(values, dtype=float).round(DECIMALS) + 0.0  # no negative zero
            for values in (self.log10_conc, self.response, self.controls)
        )
        order = np.lexsort((response, log10_conc))
        object.__setattr__(self, "log10_conc", log10_conc[order])
        object.__setattr__(self, "response", response[order])
        object.__setattr__(self, "controls", np.sort(controls))

    @cached_property
    def doses(self) -> Array:
        """The distinct log10 molar doses, ascending."""
        return np.unique(self.log10_conc)

    @cached_property
    def dose_index(self) -> NDArray[np.intp]:
        """Each well's position in `doses`."""
        return np.searchsorted(self.doses, self.log10_conc)

    @cached_property
    def dose_medians(self) -> Array:
        """The median response at each of `doses`."""
        counts = np.bincount(self.dose_index)
        first = np.cumsum(counts) - counts  # wells are sorted within each dose
        return (self.response[first + (counts - 1) // 2] + self.response[first + counts // 2]) / 2

    @property
    def orientation(self) -> float:
        """Multiply responses by this and an effect is a fall, whichever way the assay goes."""
        return 1.0 if self.direction == "down" else -1.0

    def grid(self, points: int) -> Array:
        """Evenly spaced log10 doses over the tested range."""
        return np.linspace(self.doses[0], self.doses[-1], points)

    def seed_sequence(self, seed: int, *stream: int) -> np.random.SeedSequence:
        """Random numbers of this curve's own, whichever curves are fitted beside it."""
        identity = json.dumps([self.compound, sorted(self.group), self.run])
        digest = hashlib.sha256(identity.encode()).digest()
        return np.random.SeedSequence([seed, int.from_bytes(digest[:16])], spawn_key=stream)
