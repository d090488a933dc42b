"""Pool each compound's runs into draws that carry the variation between runs.

Draw j of a compound is the weighted mean over its runs of

    (that run's draw j) − (the run's shift in draw j) + (a fresh draw of b)

in the terms of `variation.py`. The shifts are the same for every compound, so they widen
intervals but cancel in a ranking.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from hookfit.curves import Array, Curve
from hookfit.fitting.calls import is_artefact, window_of
from hookfit.models.base import Draws
from hookfit.pooling.variation import DRAWS, Variation, learn_variation, mirrored_normals
from hookfit.settings import CHAINS, RunPriors
from hookfit.wording import ESTIMATES, counting_key

Group = tuple[tuple[str, str], ...]
"""The (column, value) pairs of `Curve.group`."""


def natural_key(text: str) -> tuple[str, str]:
    """Sorts run 2 before run 10."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(24), text), text


def group_key(group: Group) -> list[tuple[list[tuple[str, float]], str]]:
    return [counting_key(value) for _, value in group]


def spaced(values: Array) -> Array:
    """DRAWS of the values, evenly spaced through the chains."""
    return values.ravel()[np.arange(DRAWS) * values.size // DRAWS]


class Pool(Mapping[str, Draws]):
    """One group's compounds, each with its pooled draws, which are made when asked for.

    `curves` are the fitted ones, `table` has their rows of `Results.runs`, and `estimates` gives
    the draws of the curve at a position. With one run, draws are passed on as they are.
    """

    def __init__(
        self,
        curves: Sequence[Curve],
        table: pd.DataFrame,
        estimates: Callable[[int], Draws],
        seed: int,
        priors: RunPriors,
    ):
        self.priors = priors
        self.curves, self.table, self.estimates, self.seed = curves, table, estimates, seed
        self.runs = sorted({curve.run for curve in curves}, key=natural_key)
        self.positions: dict[str, list[int]] = {}
        for position, curve in enumerate(curves):
            self.positions.setdefault(curve.compound, []).append(position)
        self._run_index = pd.Index(self.runs).get_indexer([curve.run for curve in curves])
        self._status = table["status"].to_numpy()

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)

    def __contains__(self, compound: object) -> bool:
        return compound in self.positions

    @cached_property
    def potency(self) -> Variation:
        """Between-run variation of log10 DC50."""
        table = self.table
        return self._learn(-table.pdc50, table.pdc50_sd, "dc50", self.priors.potency_sd)

    @cached_property
    def depth(self) -> Variation:
        """Between-run variation of Dmax, as a share of each compound's effect."""
        table = self.table
        size = table.effect.groupby(table.compound).transform("mean")
        return self._learn(table.dmax / size, table.dmax_sd / size, "dmax", self.priors.depth_sd)

    def _learn(self, value: pd.Series, sd: pd.Series, name: str, prior_sd: float) -> Variation:
        measured = (self._status == "active") & (self.table[f"{name}_qualifier"] == "=").to_numpy()
        compounds, _ = pd.factorize(self.table.compound, sort=True)
        values, variances = np.full((2, len(self), len(self.runs)), np.nan)
        cells = compounds[measured], self._run_index[measured]
        values[cells], variances[cells] = value[measured], sd[measured] ** 2
        return learn_variation(values, variances, prior_sd, self._rng("", name))

    def _rng(self, compound: str, purpose: str) -> np.random.Generator:
        empty = np.empty(0)
        named = Curve(compound, empty, empty, group=self.curves[0].group, run=f"pooled {purpose}")
        return np.random.default_rng(named.seed_sequence(self.seed))

    def __getitem__(self, compound: str) -> Draws:
        positions = self.positions[compound]
        each = [self.estimates(position) for position in positions]
        if len(self.runs) == 1:
            return each[0]
        # A dim row or an impossible level would spoil the runs that are sound.
        if sound := [at for at, draws in enumerate(each) if not is_artefact(draws)]:
            positions, each = [positions[at] for at in sound], [each[at] for at in sound]
        runs = {name: np.array([spaced(draws[name]) for draws in each]) for name in each[0]}
        run_index, rng = self._run_index[positions], self._rng(compound, "draws")

        # Shape and censoring are taken from each run in turn.
        pooled = {name: _in_turn(values) for name, values in runs.items()}
        size = max(runs["effect"].mean(), 1.0)
        relative = runs["dmax"] / size
        weights, noise = _blend(relative, relative.var(axis=1), self.depth, run_index, rng)
        # Run variation cannot remove more than all of the protein.
        ceiling = np.maximum(runs["dmax"].max(axis=0), 100)
        dmax = (weights * runs["dmax"]).sum(axis=0) + size * noise
        pooled["dmax"] = np.minimum(dmax, ceiling) if self.curves[0].direction == "down" else dmax
        pooled["effect"] = pooled["dmax"] + (weights * (runs["effect"] - runs["dmax"])).sum(axis=0)
        if "seconded_effect" in runs:
            pooled["seconded_effect"] = np.full(DRAWS, _seconded(runs))

        # A run in which the compound did nothing has no doses to give.
        status = self._status[positions]
        acts = ~np.isin(status, ("inactive", "toxic"))
        kept = acts if acts.any() else slice(None)
        pooled |= self._pool_doses({k: v[kept] for k, v in runs.items()}, run_index[kept], rng)
        return {name: values.reshape(CHAINS, -1) for name, values in pooled.items()}

    def _pool_doses(self, runs: Draws, run_index: np.ndarray, rng: np.random.Generator) -> Draws:
        dc50, censored = runs["log10_dc50"], runs["dc50_censor"] != 0
        variances = dc50.var(axis=1) + self.priors.bound_sd**2 * censored.mean(axis=1)
        weights, noise = _blend(dc50, variances, self.potency, run_index, rng)
        pooled = {}
        for estimate in ESTIMATES.values():
            if not estimate.needs_effect or estimate.draws not in runs:
                continue
            values = runs[estimate.draws]
            if estimate.may_be_bound:
                pooled[estimate.censor] = _in_turn(runs[estimate.censor])
            if estimate.pooling == "shape":
                pooled[estimate.draws] = _in_turn(values)
                continue
            if estimate.may_be_bound:
                values = _beyond_bounds(values, runs[estimate.censor])
            pooled[estimate.draws] = (weights * values).sum(axis=0) + noise
        return pooled


def _in_turn(values: Array) -> Array:
    return values[np.arange(DRAWS) % len(values), np.arange(DRAWS)]


def _seconded(runs: Draws) -> float:
    """An effect that rests on one well in each of two runs rests on two wells."""
    *others, largest = np.sort(np.median(runs["effect"], axis=1))
    repeated = [100 * effect / window_of(largest) for effect in others if effect > largest / 2]
    return float(max([runs["seconded_effect"].max(), *repeated]))


def _beyond_bounds(values: Array, censor: Array) -> Array:
    """Where other runs measured a value that a run's bound allows, take that for the bound."""
    measured = censor == 0
    count = measured.sum(axis=0)
    others = (values * measured).sum(axis=0) / np.maximum(count, 1)
    return np.where((count > 0) & (censor * (others - values) > 0), others, values)


def _blend(
    values: Array,
    variances: Array,
    variation: Variation,
    run_index: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Each run's weight (run, draw), and what run variation adds to the weighted mean (draw)."""
    shifts, sd = variation.shifts[run_index], variation.sd_compound
    if (freedom := len(values) - 1) > 0:
        # A compound whose runs differ by more than the shared SD allows is given its own.
        centres = (values - shifts).mean(axis=1)
        precisions = 1 / (np.mean(sd**2) + variances)
        misfit = precisions @ (centres - precisions @ centres / precisions.sum()) ** 2
        if misfit > freedom + 4 * np.sqrt(2 * freedom):
            sd = np.maximum(sd, centres.std(ddof=1))
    weights = 1 / (sd**2 + variances[:, None] + 1e-12)
    weights /= weights.sum(axis=0)
    return weights, (weights * (sd * mirrored_normals(rng, len(values)) - shifts)).sum(axis=0)


def pool_groups(
    curves: Sequence[Curve],
    runs: pd.DataFrame,
    estimates: Callable[[int], Draws],
    seed: int,
    priors: RunPriors = RunPriors(),
) -> dict[Group, Pool]:
    """A pool for each group, in natural order. Nothing is shared between groups."""
    members: dict[Group, list[int]] = {}
    for position, (curve, status) in enumerate(zip(curves, runs["status"], strict=True)):
        fitted = members.setdefault(curve.group, [])
        if status != "failed":
            fitted.append(position)

    def pool(positions: list[int]) -> Pool:
        own = [curves[position] for position in positions]
        return Pool(
            own, runs.iloc[positions], lambda index: estimates(positions[index]), seed, priors
        )

    return {group: pool(members[group]) for group in sorted(members, key=group_key)}
