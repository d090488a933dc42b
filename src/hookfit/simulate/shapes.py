"""Simulated curves whose DC50 and Dmax are known. Nothing here is shared with any model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hookfit.curves import Array, Curve

Effect = Callable[[Array], Array]
"""Percent of the protein removed, as a function of log10 molar dose."""

LOWEST, HIGHEST = -10.5, -4.5
"""The default tested range in log10 molar: 30 pM to 30 µM, as in the paper."""


@dataclass(frozen=True)
class Truth:
    """A noise-free curve and its estimates, up to the top of the tested range."""

    shape: str
    effect: Effect
    lowest: float = LOWEST
    highest: float = HIGHEST

    @cached_property
    def _tested(self) -> Array:
        return self.effect(np.linspace(self.lowest, self.highest, 1201))

    @property
    def dmax(self) -> float:
        return float(self._tested.max())

    @property
    def hook(self) -> float:
        """Points of effect lost between the peak and the top dose."""
        return self.dmax - float(self._tested[-1])

    @cached_property
    def log10_dc50(self) -> float:
        """The first dose with half of Dmax, even if below the range; NaN for a flat curve."""
        if self.dmax <= 0:
            return np.nan
        doses = np.arange(self.lowest - 4, self.highest + 0.002, 0.002)
        return float(doses[np.argmax(self.effect(doses) >= self.dmax / 2)])


@dataclass(frozen=True, kw_only=True)
class Noise:
    """How wells scatter around the true curve.

    Attributes:
        sd: Standard deviation of a vehicle well, in percentage points.
        floor: The part of `sd` left when all signal is gone; 1 makes noise constant.
        shared: The share of variance that the wells of one dose have in common.
        row_sd: Each replicate series is scaled by its own factor, with this SD around 1.
        outliers: The share of wells that are 25 to 60 points off.
    """

    sd: float = 5.0
    floor: float = 1.0
    shared: float = 0.0
    row_sd: float = 0.0
    outliers: float = 0.0

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Noise:
        """From a clean assay to a poor one."""
        return cls(
            sd=rng.uniform(3, 10),
            floor=rng.uniform(0.25, 0.5) if rng.random() < 0.5 else 1.0,
            shared=rng.uniform(0, 0.4),
            row_sd=rng.uniform(0, 0.08),
            outliers=0.015,
        )


def hill(dmax: float, log10_dc50: float, slope: float = 1.0) -> Effect:
    """The Hill curve."""
    return lambda dose: dmax / (1 + 10 ** (slope * (log10_dc50 - dose)))


def ternary(dmax: float, log10_peak: float, separation: float, saturation: float) -> Effect:
    """Degradation driven by a ternary complex at equilibrium, the degrader in excess.

    The two binary constants lie `separation` logs either side of the peak. `saturation` is the
    peak rate of degradation over the protein's own turnover, and flattens the peak.
    """

    def effect(dose: Array) -> Array:
        conc, constant = 10 ** (dose - log10_peak), 10**separation
        complex_formed = conc / ((conc + constant) * (conc + 1 / constant))
        rate = saturation * complex_formed * (1 + constant) * (1 + 1 / constant)
        return dmax * (rate / (1 + rate)) * (1 + saturation) / saturation

    return effect


def _draw_effect(shape: str, rng: np.random.Generator, lowest: float, highest: float) -> Effect:
    uniform = rng.uniform

    def place(start: float, stop: float) -> float:
        return lowest + (highest - lowest) * uniform(start, stop)

    dmax, slope = uniform(40, 98), float(np.exp(uniform(np.log(0.7), np.log(1.6))))
    match shape:
        case "sigmoid":
            return hill(dmax, place(0.2, 0.7), slope)
        case "steep":
            return hill(dmax, place(0.2, 0.75), uniform(2.3, 4))
        case "full hook":
            return ternary(dmax, place(0.45, 0.72), uniform(0.2, 1.1), 10 ** uniform(-0.5, 0.7))
        case "partial hook":
            onset = hill(dmax, place(0.18, 0.45), slope)
            loss = hill(uniform(0.2, 0.65), place(0.68, 0.92), uniform(0.8, 1.6))
            return lambda dose: onset(dose) * (1 - loss(dose))
        case "two-step":
            share = uniform(0.3, 0.7)
            first = hill(share * uniform(60, 98), place(0.18, 0.4), uniform(0.9, 1.8))
            second = hill((1 - share) * uniform(60, 98), place(0.6, 0.82), uniform(0.9, 1.8))
            return lambda dose: first(dose) + second(dose)
        case "still falling":
            return hill(uniform(70, 100), highest - uniform(-0.1, 0.8), uniform(0.6, 1.2))
        case "saturated":
            return hill(dmax, lowest - uniform(0.1, 1.5), slope)
        case "weak":
            return hill(uniform(20, 45), place(0.2, 0.7), slope)
        case "flat":
            return np.zeros_like
    raise ValueError(f"Unknown shape {shape!r}; choose from {', '.join(SHAPES)}.")


SHAPES = (
    "sigmoid",
    "steep",
    "full hook",
    "partial hook",
    "two-step",
    "still falling",
    "saturated",
    "weak",
    "flat",
)


def draw_truth(
    shape: str, rng: np.random.Generator, *, lowest: float = LOWEST, highest: float = HIGHEST
) -> Truth:
    """A random curve of one of SHAPES, placed relative to the tested range."""
    return Truth(shape, _draw_effect(shape, rng, lowest, highest), lowest, highest)


def measure(
    truth: Truth,
    noise: Noise,
    rng: np.random.Generator,
    *,
    doses: int | Sequence[float] | Array = 12,
    replicates: int = 2,
    controls: int = 32,
    compound: str = "simulated",
) -> Curve:
    """Simulated wells at the given log10 doses, or at that many spread over the tested range."""
    if isinstance(doses, int):
        doses = np.linspace(truth.lowest, truth.highest, doses)
    log10_conc = np.asarray(doses, dtype=float)
    remaining = 1 - truth.effect(log10_conc) / 100
    size = (replicates, len(log10_conc))
    scatter = np.sqrt(noise.shared) * rng.normal(size=len(log10_conc))
    scatter = scatter + np.sqrt(1 - noise.shared) * rng.normal(size=size)
    wells = 100 * remaining * rng.normal(1, noise.row_sd, (replicates, 1)) - 100
    wells += noise.sd * (noise.floor + (1 - noise.floor) * remaining) * scatter

    def with_outliers(values: Array) -> Array:
        jumps = rng.choice([-1, 1], len(values)) * rng.uniform(25, 60, len(values))
        return values + jumps * (rng.random(len(values)) < noise.outliers)

    vehicle = with_outliers(rng.normal(0, noise.sd, controls))
    return Curve(compound, np.tile(log10_conc, replicates), with_outliers(wells.ravel()), vehicle)


def simulate_curves(
    per_shape: int,
    *,
    seed: int,
    shapes: Sequence[str] = SHAPES,
    doses: int = 12,
    replicates: int = 2,
    controls: int = 32,
) -> Iterator[tuple[Truth, Curve]]:
    """Curves of each shape in turn, each with its own noise. Asking for more keeps the first."""
    for number in range(per_shape):
        for shape in shapes:
            rng = np.random.default_rng([seed, number, *shape.encode()])
            truth = draw_truth(shape, rng)
            curve = measure(
                truth,
                Noise.draw(rng),
                rng,
                doses=doses,
                replicates=replicates,
                controls=controls,
                compound=f"simulated {shape} {number + 1}",
            )
            yield truth, curve
