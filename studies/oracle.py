"""The best that any method could do on simulated plates: one that knows how they were made.

It samples the simulator's own constants, dilution errors and row levels, given a compound's wells
and the vehicle wells of their rows, by differential evolution (ter Braak, 2006).
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.simulate.plates import DOSES, WILD_FACTORS, Bench, Chemistry, Degraders

WALKERS = 40
STEPS, KEPT_EVERY = 900, 30
"""The first half of the steps is warm-up."""
_CANDIDATES = 20_000
"""Compounds among which the walkers start at the nearest."""
# A walker is a place in each constant's span from 0 to 1, then standard normal errors.
_CONSTANTS = len(Degraders._fields)
_ROWS = _CONSTANTS + len(DOSES) - 1


@dataclass(frozen=True)
class Oracle:
    chemistry: Chemistry
    bench: Bench

    def estimate(self, plates: pd.DataFrame, rng: np.random.Generator) -> list[dict[str, Any]]:
        """Columns of `summary.csv` for each compound of a table from `measure_plates`."""
        readings = _by_row(plates)
        draws = self._sample(readings, self._start(readings, rng), rng)
        return [self._summarise(own) for own in draws]

    def _start(self, readings: Array, rng: np.random.Generator) -> Array:
        """Walkers with axes (compound, walker, coordinate)."""
        candidates = rng.standard_normal((_CANDIDATES, _ROWS + self.bench.replicates))
        candidates[:, :_CONSTANTS] = rng.random((_CANDIDATES, _CONSTANTS))
        expected = self._log_remaining(candidates)
        nearest = [
            np.abs(expected - wells).clip(max=3 * self.bench.cv).sum(axis=1).argsort()[:WALKERS]
            for wells in readings[..., : len(DOSES)].mean(axis=1)
        ]
        return candidates[np.array(nearest)]

    def _sample(self, readings: Array, walkers: Array, rng: np.random.Generator) -> Array:
        """Each half of the walkers in turn steps by a difference between two of the other half."""
        halves, kept = np.split(walkers, 2, axis=1), []
        densities = [self._log_density(half, readings) for half in halves]
        count = WALKERS // 2
        for step in range(STEPS):
            for moving, other, density in zip(halves, halves[::-1], densities, strict=True):
                one, two = (other[:, rng.permutation(count)] for _ in range(2))
                is_moved = rng.random(moving.shape[1:]) < rng.choice([0.15, 0.4, 1.0])
                length = 1.2 / np.sqrt(is_moved.sum(axis=1, keepdims=True).clip(1))
                proposal = moving + length * rng.random((count, 1)) * is_moved * (one - two)
                proposed = self._log_density(proposal, readings)
                is_taken = proposed - density > np.log(rng.random(density.shape))
                moving[is_taken], density[is_taken] = proposal[is_taken], proposed[is_taken]
            if step >= STEPS // 2 and step % KEPT_EVERY == 0:
                kept.append(walkers.copy())
        return np.concatenate(kept, axis=1)

    def _log_remaining(self, walkers: Array) -> Array:
        """With axes (walker, dose)."""
        errors = self.bench.dilution_sd * walkers[:, _CONSTANTS:_ROWS].cumsum(axis=1)
        degraders = self.chemistry.at(walkers[:, :_CONSTANTS].T)
        return np.log(degraders.remaining(DOSES + np.pad(errors, ((0, 0), (1, 0)))))

    def _log_density(self, walkers: Array, readings: Array) -> Array:
        """The log posterior, with axes (compound, walker)."""
        places, errors = np.split(walkers, [_CONSTANTS], axis=-1)
        expected = self._log_remaining(walkers.reshape(-1, walkers.shape[-1]))
        expected = np.pad(expected, ((0, 0), (0, readings.shape[-1] - len(DOSES))))
        levels = self.bench.row_sd * walkers[..., _ROWS:, None]
        misses = readings[:, None] - levels - expected.reshape(*walkers.shape[:2], 1, -1)
        density = self._of_wells(misses.astype(np.float32)).sum(axis=(-2, -1))
        is_allowed = ((places >= 0) & (places <= 1)).all(axis=-1)
        return np.where(is_allowed, density - (errors**2).sum(axis=-1) / 2, -np.inf)

    def _of_wells(self, misses: Array) -> Array:
        """Of a well's log signal about its expectation. Noise hardly blurs a wild well's range."""
        (least, most), wild, factor = WILD_FACTORS, self.bench.wild, np.exp(misses)
        as_wild = np.where((least < factor) & (factor < most), factor / (most - least), 1e-4)
        as_usual = np.exp(-((misses / self.bench.cv) ** 2) / 2) / self.bench.cv / math.tau**0.5
        return np.log((1 - wild) * as_usual + wild * as_wild)

    def _summarise(self, draws: Array) -> dict[str, Any]:
        grid = np.linspace(DOSES[-1] - 2, DOSES[0], 240)
        effect = 100 - 100 * self.chemistry.at(draws[:, :_CONSTANTS].T).remaining(grid)
        dmax = effect[:, grid >= DOSES[-1]].max(axis=1)
        after = np.maximum(np.argmax(effect >= dmax[:, None] / 2, axis=1), 1)
        low, high = (effect[np.arange(len(effect)), at] for at in (after - 1, after))
        log10_dc50 = grid[after] - (high - dmax / 2) / (high - low) * (grid[1] - grid[0])
        row = {"status": "active", "dc50_qualifier": "=", "dmax_qualifier": "="}
        for name, values in {"dc50_nm": 10 ** (log10_dc50 + 9), "dmax": dmax}.items():
            ends = np.quantile(values, [0.5, 0.025, 0.975])
            row |= dict(zip((name, f"{name}_lo", f"{name}_hi"), ends, strict=True))
        return row


def _by_row(plates: pd.DataFrame) -> Array:
    """Log signals over vehicle (compound, row, well): a row's doses, then its vehicle wells."""
    wells = plates.assign(row=plates.plate + plates.well.str[0], y=np.log(plates.signal))
    is_vehicle = wells.concentration_nM == 0
    wells["y"] -= wells.y[is_vehicle].mean()
    vehicle = wells[is_vehicle].groupby("row").y.agg(list)
    return np.array(
        [
            [[*series, *vehicle[row]] for row, series in own.groupby("row").y]
            for _, own in wells[~is_vehicle].groupby("compound")
        ]
    )
