"""Simulated live-cell plates, from a mechanism that no fit knows of.

The protein P is made and turned over at the same basal rate, so it starts at 1:

    dP/dt = basal · (1 − P) − rate · T(C) · P        T(C) = C / (C + K) / (1 + C / K_hook)

T is the share of the protein in a ternary complex, and C the compound inside the cell, which
follows the dose after a delay while the medium loses it. Part of the signal cannot be degraded.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hookfit.curves import Array

DOSES_NM = np.array([10_000, 3160, 1000, 316, 100, 31.6, 10, 3.16, 1, 0.316])
_STEP_H = 0.025
_ROWS = "ABCDEFGHIJKLMNOP"


@dataclass(frozen=True, kw_only=True)
class Degrader:
    """A compound and its target.

    Attributes:
        rate: Degradation an hour when all of the protein is in the complex.
        k_nm: The concentration inside the cell that gives half of that.
        hook_nm: The concentration at which binary complexes have halved it again.
        basal: The protein's own turnover an hour.
        uptake_h: The time that the compound takes to enter the cell.
        loss: The share of the compound that the medium loses an hour.
        spared: The share of the signal that is out of the compound's reach.
    """

    rate: float
    k_nm: float
    hook_nm: float = np.inf
    basal: float = 0.08
    uptake_h: float = 0.0
    loss: float = 0.0
    spared: float = 0.0

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Degrader:
        """Slow or fast; half of them hooked, half slow to enter, and half unstable."""

        def between(low: float, high: float) -> float:
            return float(np.exp(rng.uniform(np.log(low), np.log(high))))

        is_hooked, is_slow_to_enter, is_unstable = rng.random(3) < 0.5
        k_nm = between(10, 500)
        return cls(
            rate=between(0.15, 2.5),
            k_nm=k_nm,
            hook_nm=k_nm * between(10, 300) if is_hooked else np.inf,
            basal=between(0.03, 0.15),
            uptake_h=between(0.1, 1.0) if is_slow_to_enter else 0.0,
            loss=between(0.08, 0.4) if is_unstable else 0.0,
            spared=rng.uniform(0, 0.15),
        )

    def remaining(self, dose_nm: Array, hours: Array, vigour: Array | float = 1.0) -> Array:
        """The signal left (dose, time), as a share of vehicle. `vigour` scales the rate."""
        steps = np.arange(0, hours.max(initial=0) + 2 * _STEP_H, _STEP_H)
        entered = 1 - np.exp(-_STEP_H / self.uptake_h) if self.uptake_h else 1.0
        inside, protein = np.zeros(len(dose_nm)), np.ones((len(steps), len(dose_nm)))
        for step, now in enumerate(steps[:-1]):
            inside += entered * (dose_nm * np.exp(-self.loss * now) - inside)
            in_complex = inside / (inside + self.k_nm) / (1 + inside / self.hook_nm)
            # With the rate held for one step, the equation has an exact solution.
            removal = self.basal + self.rate * vigour * in_complex
            steady = self.basal / removal
            protein[step + 1] = steady + (protein[step] - steady) * np.exp(-removal * _STEP_H)
        left = np.array([np.interp(hours, steps, trace) for trace in protein.T])
        return self.spared + (1 - self.spared) * left


@dataclass(frozen=True, kw_only=True)
class LiveCells:
    """How a plate is read, and all that is wrong with it. Spreads are fractions.

    Attributes:
        reads: How often each well is read.
        interval_h: The time between two reads.
        first_read_h: The time from dosing to the first read.
        clock_starts_at_dosing: Otherwise the first read is labelled 0 h, as readers label it.
        fading: The share of its light that the substrate loses an hour.
        cells: The spread of cells a well.
        read_noise: The spread of one read, to which counting photons adds.
        drift: How far a well has wandered from its neighbours by the last read.
        dispensing: The spread of the dose that a well receives.
        dilution: The spread of each step of a serial dilution, which both replicates share.
        vigour: The spread of the rate of degradation between wells.
    """

    reads: int = 97
    interval_h: float = 0.25
    first_read_h: float = 0.0
    clock_starts_at_dosing: bool = True
    fading: float = 0.07
    cells: float = 0.1
    read_noise: float = 0.02
    drift: float = 0.03
    dispensing: float = 0.05
    dilution: float = 0.0
    vigour: float = 0.03

    @property
    def hours(self) -> Array:
        """The time of each read, from dosing."""
        return self.first_read_h + self.interval_h * np.arange(self.reads)


def simulate_plate(
    degraders: Mapping[str, Degrader],
    rng: np.random.Generator,
    cells: LiveCells | None = None,
    plate: str = "SIM-LIVE-1",
) -> pd.DataFrame:
    """A row for each well and read. Each compound has a row of the plate, so at most 16 fit.

    A row holds ten doses twice, between two vehicle wells on either side.
    """
    cells = cells or LiveCells()
    doses = np.concatenate([[0, 0], DOSES_NM, DOSES_NM, [0, 0]])
    hours, shape = cells.hours, (len(doses), cells.reads)
    clock = hours if cells.clock_starts_at_dosing else hours - hours[0]

    def scatter(spread: float) -> Array:
        return np.exp(rng.normal(0, spread, len(doses)))

    rows = []
    for letter, (name, degrader) in zip(_ROWS[: len(degraders)], degraders.items(), strict=True):
        given = doses * scatter(cells.dispensing)
        if cells.dilution:
            steps = np.append(0, rng.normal(0, cells.dilution, len(DOSES_NM) - 1))
            given[doses > 0] *= np.tile(np.exp(steps.cumsum()), 2)
        left = degrader.remaining(given, hours, scatter(cells.vigour))
        wander = rng.normal(0, cells.drift / np.sqrt(cells.reads), shape).cumsum(axis=1)
        light = 200_000 * scatter(cells.cells)[:, None] * np.exp(wander - cells.fading * hours)
        signal = rng.poisson(light * left * np.exp(rng.normal(0, cells.read_noise, shape)))
        wells = {
            "plate": plate,
            "well": np.repeat([f"{letter}{n + 1:02}" for n in range(len(doses))], cells.reads),
            "compound": np.where(doses > 0, name, "DMSO").repeat(cells.reads),
            "concentration_nM": doses.repeat(cells.reads),
            "time_h": np.tile(clock.round(4), len(doses)),
            "signal": signal.ravel(),
        }
        rows.append(pd.DataFrame(wells))
    return pd.concat(rows, ignore_index=True)


class TrueCourse:
    """What a compound really does over the tested doses, from dosing to the last read."""

    def __init__(self, degrader: Degrader, last_h: float):
        self.degrader = degrader
        self.hours = np.arange(0, last_h + _STEP_H / 2, _STEP_H)
        # From far below the lowest dose, where a potent compound has its DC50.
        self.doses_nm = np.geomspace(DOSES_NM.min() / 100, DOSES_NM.max(), 400)
        self.left = degrader.remaining(self.doses_nm, self.hours)

    def _half_and_most(self, effect: Array) -> tuple[float, float]:
        rising = effect[: effect.argmax() + 1]
        half = np.interp(effect.max() / 2, rising, np.log(self.doses_nm[: len(rising)]))
        return float(np.exp(half)), float(effect.max())

    def deepest(self) -> tuple[float, float]:
        """DC50 (nM) and Dmax, with each dose at its deepest."""
        return self._half_and_most(100 * (1 - self.left.min(axis=1)))

    def at(self, hours: float) -> tuple[float, float]:
        """DC50 (nM) and Dmax at one time."""
        return self._half_and_most(100 * (1 - self.left[:, np.abs(self.hours - hours).argmin()]))

    def hook(self) -> float:
        """Points of Dmax that the top dose falls short by, at its own deepest."""
        return float(100 * (self.left[-1].min() - self.left.min()))

    def rate(self) -> tuple[float, float]:
        """The dose (nM) for half of the greatest rate, and that rate an hour, over 15 minutes."""
        steps = round(0.25 / _STEP_H)
        return self._half_and_most(4 * np.log(self.left[:, :-steps] / self.left[:, steps:]).max(1))

    def timing(self, dose_nm: float) -> tuple[float, float]:
        """Hours to 95% of a dose's deepest loss, and the percentage of it regained by the end."""
        loss = 1 - self.degrader.remaining(np.array([dose_nm]), self.hours)[0]
        reached = self.hours[np.argmax(loss >= 0.95 * loss.max())]
        return float(reached), float(100 * (1 - loss[-1] / loss.max()))
