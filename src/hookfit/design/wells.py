"""Curves with more or fewer wells than were measured together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from hookfit.curves import WELL_DETAILS, Curve
from hookfit.errors import InputError


def merge_runs(curves: Iterable[Curve]) -> list[Curve]:
    """One curve a compound and group, with the wells of all its runs as replicates.

    This is how the paper treats its two experiments. It ignores shifts in potency between runs.
    """
    together = defaultdict(list)
    for curve in curves:
        together[curve.group, curve.compound].append(curve)
    return [_as_one_run(runs) for runs in together.values()]


def _as_one_run(runs: list[Curve]) -> Curve:
    wells: dict[str, Any] = {
        name: np.concatenate([getattr(run, name) for run in runs])
        for name in ("log10_conc", "response", "controls", *WELL_DETAILS)
    }
    flags = tuple(dict.fromkeys(flag for run in runs for flag in run.flags))
    return replace(runs[0], **wells, run="", flags=flags)


def thin(curve: Curve, *, every: int = 1, replicates: int | None = None, seed: int = 1) -> Curve:
    """Keep every `every`th dose from the top, and at most `replicates` random wells of each.

    For one seed, the wells kept with fewer replicates are among those kept with more.
    """
    if every < 1 or (replicates is not None and replicates < 1):
        raise InputError(f"every is {every} and replicates is {replicates}; give at least 1.")
    order = np.random.default_rng(curve.seed_sequence(seed)).permutation(len(curve.response))
    kept = np.zeros(len(order), bool)
    for dose in range(len(curve.doses) - 1, -1, -every):
        kept[order[curve.dose_index[order] == dose][:replicates]] = True
    return curve.select(kept)
