"""One compound's wells in one run: all that a model ever sees."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Direction = Literal["down", "up"]

# Converting units or scales changes the last bits, which a sampler would amplify.
DECIMALS = 6
OVERSHOOT = 10.0
"""Points past −100 which show that a scale, set by a weak control, has no floor there."""
WELL_DETAILS = frozendict(plate=str, well=str, series=str, bound=np.int8)
"""What a curve keeps of each well beside its dose and response, and the type of each."""
CONTROL_DETAILS = frozendict(control_plate=str, control_well=str)
"""The same for each vehicle well."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Wells at log10 molar doses, as percent change from vehicle (0 to −100 for a degrader).

    Wells and controls are rounded and sorted, so a fit does not depend on their order or unit.
    `group` holds the (column, value) pairs that must never be pooled, such as the target, and
    `flags` what plate QC has to say about these wells.

    `plate`, `well` (such as B07) and `series` (shared by the wells of one dilution series) are text
    for each well, empty where unknown. `bound` is −1 where the true response lies below the one
    given, as for `<20`, +1 where it lies above, and 0 for a measurement. `control_plate` and
    `control_well` place each of the `controls` in the same way. `no_signal` is the response of a
    well with no signal left, where the scale says what that is.

    `batch_of` is the compound as typed and its batch, where that is known. A second batch changes
    the name in `compound` to `A-1 (batch 01)`, but neither this nor the fit.
    """

    compound: str
    log10_conc: Array
    response: Array
    controls: Array = field(default_factory=lambda: np.empty(0))
    direction: Direction = "down"
    group: tuple[tuple[str, str], ...] = ()
    run: str = ""
    flags: tuple[str, ...] = ()
    plate: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    well: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    series: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    bound: NDArray[np.int8] = field(default_factory=lambda: np.empty(0, np.int8))
    control_plate: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    control_well: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, str))
    no_signal: float | None = None
    batch_of: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._put_in_order(("log10_conc", "response"), WELL_DETAILS)
        self._put_in_order(("controls",), CONTROL_DETAILS)

    def _put_in_order(self, numbers: tuple[str, ...], details: Mapping[str, type]) -> None:
        """Round the numbers, fill in unknown details, and sort them all together."""
        wells = {
            name: np.asarray(getattr(self, name), float).round(DECIMALS) + 0.0  # no negative zero
            for name in numbers
        }
        for name, kind in details.items():
            given = np.asarray(getattr(self, name), kind)
            wells[name] = given if given.any() else np.zeros(len(wells[numbers[0]]), kind)
        order = np.lexsort([*reversed(wells.values())])
        for name, values in wells.items():
            object.__setattr__(self, name, values[order])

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

    def select(self, kept: NDArray[np.bool_ | np.integer]) -> Self:
        """The same curve with only these wells, given as a mask or as positions."""
        names = ("log10_conc", "response", *WELL_DETAILS)
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def grid(self, points: int) -> Array:
        """Evenly spaced log10 doses over the tested range."""
        return np.linspace(self.doses[0], self.doses[-1], points)

    def seed_sequence(self, seed: int, *stream: int) -> np.random.SeedSequence:
        """Random numbers of this curve's own, whichever curves are fitted beside it."""
        identity = json.dumps([self.batch_of or self.compound, sorted(self.group), self.run])
        digest = hashlib.sha256(identity.encode()).digest()
        return np.random.SeedSequence([seed, int.from_bytes(digest[:16])], spawn_key=stream)
