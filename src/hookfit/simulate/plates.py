"""Simulated degraders on 384-well plates, from their mechanism. Nothing is shared with a model.

A degrader binds its target and a ligase. The ternary complex, at equilibrium, adds to the target's
own turnover for the length of the assay. Each plate row holds two dilution series and two vehicle
wells, and each compound lies in two neighbouring rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.simulate.shapes import Effect, Truth

ROWS = "ABCDEFGHIJKLMNOP"
COLUMNS = 24
DOSES = -5 - np.log10(3) * np.arange(11)
"""Log10 molar, in the order of dilution: three-fold steps down from 10 µM."""
VEHICLE_COLUMNS = (22, 23)
"""Counted from 0."""
WILD_FACTORS = (0.2, 1.8)
"""A wild well reads anywhere between these multiples of what it should."""

Span = tuple[float, float]


class Degraders(NamedTuple):
    """One entry a compound: molar constants, the ligase's concentration, and rates per hour."""

    target_kd: Array
    ligase_kd: Array
    cooperativity: Array
    ligase: Array
    degradation: Array
    turnover: Array
    hours: Array

    def remaining(self, log10_conc: Array) -> Array:
        """The fraction of the target left, with axes (compound, dose).

        The target P follows dP/dt = k(1 − P) − k′TP, with T the share of it in ternary complex.
        """
        target_kd, ligase_kd, cooperativity, ligase, degradation, turnover, hours = (
            values[:, None] for values in self
        )
        conc = 10**log10_conc
        bound = cooperativity * ligase * conc
        ternary = bound / ((conc + target_kd) * (conc + ligase_kd) + bound)
        rate = turnover + degradation * ternary
        steady = turnover / rate
        return steady + (1 - steady) * np.exp(-rate * hours)

    def truth(self, index: int, shape: str) -> Truth:
        """One compound's noise-free curve."""
        one = Degraders._make(values[index : index + 1] for values in self)
        return Truth(shape, lambda dose: 100 - 100 * one.remaining(dose)[0], DOSES[-1], DOSES[0])


@dataclass(frozen=True, kw_only=True)
class Chemistry:
    """A family of compounds: the span of each of `Degraders`' constants, uniform in its log."""

    target_kd: Span = (3e-9, 1e-6)
    ligase_kd: Span = (1e-7, 3e-6)
    cooperativity: Span = (0.3, 10.0)
    ligase: Span = (1e-7, 1e-7)
    degradation: Span = (0.3, 3.0)
    turnover: Span = (0.03, 0.03)
    hours: Span = (18.0, 18.0)

    def draw(self, count: int, rng: np.random.Generator) -> Degraders:
        return self.at(rng.random((len(Degraders._fields), count)))

    def at(self, places: Array) -> Degraders:
        """Compounds from a row for each constant: how far along its span, from 0 to 1."""
        low, high = np.log([getattr(self, name) for name in Degraders._fields]).T[..., None]
        return Degraders._make(np.exp(low + (high - low) * places))


CHEMISTRIES = frozendict(
    {
        "PROTACs": Chemistry(),
        "early hooks": Chemistry(
            target_kd=(1e-9, 1e-7), ligase_kd=(2e-8, 3e-7), ligase=(2e-8, 2e-8)
        ),
        "glues": Chemistry(
            target_kd=(1e-3, 1e-2), ligase_kd=(2e-8, 2e-6), cooperativity=(3e3, 1e5)
        ),
        "short-lived target": Chemistry(degradation=(1.0, 10.0), turnover=(0.35, 0.35)),
        "long-lived target": Chemistry(degradation=(0.1, 1.5), turnover=(0.005, 0.005)),
    }
)


@dataclass(frozen=True, kw_only=True)
class Bench:
    """What goes wrong between a compound and its readings.

    Attributes:
        cv: The SD of a well's log signal.
        row_sd: The SD of the log of each plate row's own level.
        dilution_sd: The SD of one dilution step in log10. Replicates share the errors.
        wild: The share of wells that are wild.
        gradient: How much brighter the last column of a series is than its first.
        replicates: Rows to a compound.
    """

    cv: float = 0.08
    row_sd: float = 0.06
    dilution_sd: float = 0.015
    wild: float = 0.01
    gradient: float = 0.0
    replicates: int = 2

    def dispense(self, count: int, rng: np.random.Generator) -> Array:
        """The log10 doses that `count` dilution series really hold. The top one is exact."""
        errors = rng.normal(0, self.dilution_sd, (count, len(DOSES) - 1))
        return DOSES + np.pad(np.cumsum(errors, axis=1), ((0, 0), (1, 0)))


def draw_truths(family: str, count: int, rng: np.random.Generator) -> list[Truth]:
    """Compounds of one of CHEMISTRIES."""
    degraders = CHEMISTRIES[family].draw(count, rng)
    return [degraders.truth(index, family) for index in range(count)]


def compound_name(index: int) -> str:
    return f"simulated {index + 1:05}"


def measure_plates(
    effects: Sequence[Effect], bench: Bench, rng: np.random.Generator
) -> pd.DataFrame:
    """A table of raw wells, as `hookfit.read` takes it, for compounds named by `compound_name`."""
    a_plate = 2 * (len(ROWS) // bench.replicates)
    shape = (-(-len(effects) // a_plate), len(ROWS), COLUMNS)
    signal = np.exp(rng.normal(0, bench.row_sd, (*shape[:2], 1)) + rng.normal(0, bench.cv, shape))
    signal *= np.where(rng.random(shape) < bench.wild, rng.uniform(*WILD_FACTORS, shape), 1)
    names, nanomolar = np.full(shape, "", object), np.zeros(shape)
    names[..., VEHICLE_COLUMNS] = "DMSO"
    slope = 1 + bench.gradient * np.linspace(-0.5, 0.5, len(DOSES))
    for index, doses in enumerate(bench.dispense(len(effects), rng)):
        plate, place = divmod(index, a_plate)
        row, column = place // 2 * bench.replicates, place % 2 * len(DOSES)
        wells = np.s_[plate, row : row + bench.replicates, column : column + len(DOSES)]
        names[wells], nanomolar[wells] = compound_name(index), 10 ** (DOSES + 9)
        signal[wells] *= slope * (1 - effects[index](doses) / 100)
    used = np.nonzero(names != "")
    return pd.DataFrame(
        {
            "plate": [f"P{plate + 1:03}" for plate in used[0]],
            "well": [f"{ROWS[row]}{column + 1:02}" for row, column in zip(*used[1:], strict=True)],
            "compound": names[used],
            "concentration_nM": nanomolar[used],
            "signal": 100_000 * signal[used],
        }
    )
