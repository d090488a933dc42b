"""Each curve's model: the screen model with priors learnt from the curves of its run and group.

What is learnt depends on a sample of those curves alone, so neither their order, nor the workers,
nor any other run can change it.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from math import exp, log, nan
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hookfit.curves import Curve
from hookfit.models import Model, Screen, get_model
from hookfit.numerics.sources import source_with_imports
from hookfit.screening.parallel import map_on_cores
from hookfit.screening.priors import LEAST_CURVES, LEAST_EFFECT, learn_priors
from hookfit.screening.progress import progress_bar
from hookfit.settings import Running, Settings
from hookfit.store.chunks import FitStore
from hookfit.store.keys import curve_digest, digest

SAMPLE = 64
"""Curves that a run's priors are learnt from, at most."""


def choose_models(
    curves: Sequence[Curve], settings: Settings, store: FitStore, running: Running
) -> list[Model]:
    """One model a curve. What is learnt is kept in `store`, and not learnt a second time."""
    default = get_model(settings.model)
    if not (settings.learn and isinstance(default, Screen)):
        return [default] * len(curves)
    runs = defaultdict(list)
    for curve in curves:
        runs[curve.group, curve.run].append(curve)
    samples = {run: choose_sample(own) for run, own in runs.items() if len(own) >= LEAST_CURVES}
    keys = {
        run: digest([_code_digest(), settings.seed, *map(curve_digest, sample)])
        for run, sample in samples.items()
    }
    models = {run: store.recover_model(key) for run, key in keys.items()}
    missing = [run for run, model in models.items() if model is None]
    work = partial(_learn_on_one_thread, seed=settings.seed)
    with (
        progress_bar("Learning", len(missing), show=running.progress and bool(missing)) as advance,
        closing(map_on_cores(work, [samples[run] for run in missing], running.jobs)) as learnt,
    ):
        for run, model in zip(missing, learnt, strict=True):
            store.add_model(keys[run], model)
            models[run] = model
            advance(1)
    return [models.get((curve.group, curve.run)) or default for curve in curves]


def choose_sample(curves: Sequence[Curve]) -> list[Curve]:
    """Those that seem active come first, since only they show shapes; within that, a fixed draw."""

    def place(curve: Curve) -> tuple[bool, int]:
        doses_with_effect = np.sum(curve.orientation * curve.dose_medians < -LEAST_EFFECT)
        return bool(doses_with_effect < 2), int(curve.seed_sequence(0).generate_state(1)[0])

    return sorted(curves, key=place)[:SAMPLE]


def _learn_on_one_thread(sample: Sequence[Curve], seed: int) -> Screen:
    with threadpool_limits(1):  # threads could change the last digits
        return learn_priors(sample, seed)


@cache
def _code_digest() -> str:
    return digest(source_with_imports("hookfit.screening.priors"))


def learnt_table(curves: Sequence[Curve], models: Sequence[Model]) -> pd.DataFrame:
    """A row for each run and group whose priors were learnt. The manual explains the columns."""
    runs = {(curve.group, curve.run): model for curve, model in zip(curves, models, strict=True)}
    return pd.DataFrame(
        dict(group) | {"run": run} | _describe(model)
        for (group, run), model in runs.items()
        if isinstance(model, Screen) and model.learnt_from
    )


def _describe(model: Screen) -> dict[str, Any]:
    shapes = {
        "usual_slope": exp(model.usual_g[0]) / log(10),
        "usual_step_gap": exp(model.usual_gap[0]),
        "usual_rebound_percent": -100 * model.usual_second[0] / model.usual_level[0],
        "odd_percent": 100 * model.odd_share,
    }
    return {
        "curves_learnt_from": model.learnt_from,
        "noise_percent": 100 * (model.least_noise + exp(model.noise_prior[0])),
        "noise_follows_signal": model.shrink_prior[0] / sum(model.shrink_prior),
        "row_weight": model.row_weight,
        "series_sd_percent": 100 * model.series_sd,
    } | (shapes if model.odd_share < 1 else dict.fromkeys(shapes, nan))
