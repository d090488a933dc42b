"""Time to Dmax and recovery at a compound's best dose, with intervals from its wells and runs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.pooling.variation import DRAWS, learn_variation, mirrored_normals

_PRIOR_FREEDOM = 4
"""How many replicates it takes to outweigh the scatter that the vehicle wells predict."""
_ALIKE = 0.7
"""Doses with this share of the best one's effect show how its replicates scatter."""


class Timing(NamedTuple):
    """How a column of the wells is averaged.

    Attributes:
        sd: The column with the SD that noise and drift give each well.
        forward: To the scale on which it is averaged.
        back: From that scale.
        dosing: The SD that errors of dosing add, given the value on that scale.
        common: The SD of errors that the wells share, such as background left in the signal.
        between_runs: The scale of the prior on its SDs between runs.
    """

    sd: str
    forward: Callable[[pd.Series], pd.Series]
    back: Callable[[Array], Array]
    dosing: Callable[[pd.Series], pd.Series | float]
    common: float
    between_runs: float


TIMINGS = frozendict(
    time_to_dmax_h=Timing("time_to_dmax_sd", np.log, np.exp, lambda _: 0.03, 0.01, 0.25),
    recovery=Timing(
        "recovery_sd",
        lambda share: share,
        lambda share: share.clip(0, 100),
        lambda share: 0.1 + 0.04 * np.minimum(share, 100 - share),
        0.25,
        6.0,
    ),
)


def draw_timing(
    samples: pd.DataFrame, best: Mapping[str, float], name: str, rng: np.random.Generator
) -> dict[str, Array]:
    """Draws of one of TIMINGS for each compound of a group, at its `best` log10 dose."""
    timing, runs = TIMINGS[name], samples.run.unique()
    wells = samples[samples.compound.isin(best.keys())].dropna(subset=name)
    value = timing.forward(wells[name])
    wells = wells.assign(value=value, variance=wells[timing.sd] ** 2 + timing.dosing(value) ** 2)
    each = {
        compound: {
            run: _in_one_run(own, best[compound], timing, rng) for run, own in same.groupby("run")
        }
        for compound, same in wells.groupby("compound")
    }
    if len(runs) == 1 or not each:
        return {compound: timing.back(*own.values()) for compound, own in each.items()}

    missing = np.full(DRAWS, np.nan)
    draws = np.array([[own.get(run, missing) for run in runs] for own in each.values()])
    variation = learn_variation(draws.mean(axis=2), draws.var(axis=2), timing.between_runs, rng)
    pooled = {}
    for compound, own in zip(each, draws, strict=True):
        seen = np.isfinite(own[:, 0])
        own = own[seen] - variation.shifts[seen]
        weights = 1 / (variation.sd_compound**2 + own.var(axis=1, keepdims=True))
        own += variation.sd_compound * mirrored_normals(rng, len(own))
        pooled[compound] = timing.back(np.average(own, axis=0, weights=weights))
    return pooled


def nearest_wells(wells: pd.DataFrame, log10_conc: float) -> pd.DataFrame:
    """The wells of the tested dose that is nearest to this one."""
    distance = (wells.log10_conc - log10_conc).abs()
    return wells[distance == distance.min()]


def _in_one_run(
    wells: pd.DataFrame, best: float, timing: Timing, rng: np.random.Generator
) -> Array:
    """The mean of the wells nearest to the dose, as Student's t."""
    chosen = nearest_wells(wells, best)
    effect = wells.response.abs().groupby(wells.log10_conc).transform("mean")
    alike = wells[effect >= _ALIKE * effect[chosen.index].min()]
    doses = alike.groupby("log10_conc")
    misfit = (alike.value - doses.value.transform("mean")) ** 2 / doses.variance.transform("mean")
    freedom = _PRIOR_FREEDOM + len(alike) - doses.ngroups
    variance = chosen.variance.mean() * (_PRIOR_FREEDOM + misfit.sum()) / freedom / len(chosen)
    variance += timing.common**2
    half = rng.standard_t(freedom, DRAWS // 2)
    return chosen.value.mean() + np.sqrt(variance) * np.concatenate([half, -half])
