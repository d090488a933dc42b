"""The best that any method could do on simulated plates: one that knows how they were made.

It weighs a large library of the simulator's own compounds, each with dilution errors of its own,
by the likelihood of a compound's wells and of the vehicle wells in their rows.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hookfit.curves import Array
from hookfit.simulate.plates import DOSES, WILD_FACTORS, Bench, Chemistry

LIBRARY = 200_000
SHORTLIST = 2000
"""The compounds nearest to the wells, for which the whole likelihood is worked out."""
_ROW_LEVELS = np.linspace(-3.5, 3.5, 15, dtype=np.float32)
"""In SDs: where each row's level is integrated out."""


class Oracle:
    def __init__(self, chemistry: Chemistry, bench: Bench, rng: np.random.Generator) -> None:
        self.bench, self.degraders = bench, chemistry.draw(LIBRARY, rng)
        remaining = self.degraders.remaining(bench.dispense(LIBRARY, rng))
        self.log_remaining = np.log(remaining).astype(np.float32)

    def estimate(self, plates: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """Columns of `summary.csv` for each compound of a table from `measure_plates`."""
        wells = plates.assign(
            row=plates.plate + plates.well.str[0], y=np.log(plates.signal).astype(np.float32)
        )
        is_vehicle = wells.concentration_nM == 0
        wells["y"] -= wells.y[is_vehicle].mean()
        vehicle = {row: y.to_numpy() for row, y in wells[is_vehicle].groupby("row").y}
        found = {}
        for compound, own in wells[~is_vehicle].groupby("compound"):
            series = own.pivot(index="row", columns="well", values="y")
            readings = np.array([y.dropna() for _, y in series.iterrows()])
            found[compound] = self._summarise(
                readings, np.array([vehicle[r] for r in series.index])
            )
        return found

    def _summarise(self, readings: Array, vehicle: Array) -> dict[str, Any]:
        """From log signals with axes (row, well)."""
        misses = np.abs(self.log_remaining - readings.mean(axis=0, dtype=np.float32))
        # Capped, so that a wild well does not keep the right compounds off the list.
        distance = (np.minimum(misses, 3 * self.bench.cv) ** 2).sum(axis=1)
        near = np.argpartition(distance, SHORTLIST)[:SHORTLIST]
        levels, log_weight = self.bench.row_sd * _ROW_LEVELS[:, None, None], np.zeros(SHORTLIST)
        for wells, controls in zip(readings, vehicle, strict=True):
            by_level = self._log_density(wells - self.log_remaining[near] - levels).sum(axis=2)
            by_level += self._log_density(controls - levels).sum(axis=2)
            log_weight += special.logsumexp(by_level - _ROW_LEVELS[:, None] ** 2 / 2, axis=0)
        weights = special.softmax(log_weight)
        likely = weights > 1e-6
        row = {"status": "active", "dc50_qualifier": "=", "dmax_qualifier": "="}
        for name, values in zip(("dc50_nm", "dmax"), self._truths(near[likely]), strict=True):
            ends = np.quantile(
                values, [0.5, 0.025, 0.975], weights=weights[likely], method="inverted_cdf"
            )
            row |= dict(zip((name, f"{name}_lo", f"{name}_hi"), ends, strict=True))
        return row

    def _log_density(self, misses: Array) -> Array:
        """Of a well's log signal about its expectation. Noise hardly blurs a wild well's range."""
        (least, most), wild, factor = WILD_FACTORS, self.bench.wild, np.exp(misses)
        as_wild = np.where((least < factor) & (factor < most), factor / (most - least), 1e-4)
        as_usual = (2 * math.pi * self.bench.cv**2) ** -0.5 * np.exp(
            -((misses / self.bench.cv) ** 2) / 2
        )
        return np.log((1 - wild) * as_usual + wild * as_wild)

    def _truths(self, compounds: np.ndarray) -> tuple[Array, Array]:
        """DC50 (nM) and Dmax of some of the library."""
        grid = np.linspace(DOSES[-1] - 2, DOSES[0], 240)
        degraders = self.degraders._make(values[compounds] for values in self.degraders)
        effect = 100 - 100 * degraders.remaining(grid)
        dmax = effect[:, grid >= DOSES[-1]].max(axis=1)
        after = np.maximum(np.argmax(effect >= dmax[:, None] / 2, axis=1), 1)
        low, high = (effect[np.arange(len(effect)), at] for at in (after - 1, after))
        log10_dc50 = grid[after] - (high - dmax / 2) / (high - low) * (grid[1] - grid[0])
        return 10 ** (log10_dc50 + 9), dmax
