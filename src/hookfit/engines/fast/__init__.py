"""The fast engine: a collapsed Gibbs sampler in numba, with four chains in SIMD lanes."""

from collections.abc import Iterator

import numpy as np

from hookfit.curves import Curve
from hookfit.engines.base import Sample
from hookfit.engines.fast.priors import LEAST, MOST, SPREAD, START
from hookfit.engines.fast.problems import state_problem
from hookfit.engines.fast.sampler import run_chains
from hookfit.errors import FitError
from hookfit.models.base import Model
from hookfit.settings import CHAINS

WARMUP = 120
DRAWS = 250
THINNING = (1, 2, 5, 12, 30, 80)
"""Sweeps a kept draw, in each attempt. One attempt is the warm-up of the next."""
_WARMUP_STAGES = (0.08, 0.14, 0.26, 0.52)


def sample(
    model: Model,
    curve: Curve,
    rng: np.random.Generator,
    *,
    warmup: int | None = None,
    draws: int | None = None,
) -> Iterator[Sample]:
    """Yield ever more thinned samples of the same size; see `Engine`."""
    problem, names = state_problem(model, curve)
    start, spread, least, most = problem.priors.T[[START, SPREAD, LEAST, MOST], :, None]
    history = start + spread * rng.standard_normal((8, len(names), CHAINS))
    history = np.where((least < np.exp(history)) & (np.exp(history) < most), history, start)
    stages = [(round(share * (warmup or WARMUP)), 1) for share in _WARMUP_STAGES]
    draws = draws or DRAWS
    for sweeps in THINNING:
        stages.append((draws, sweeps))
        history, values, site_means = run_chains(problem, history, np.array(stages), rng)
        stages.clear()
        if not np.isfinite(site_means).all():
            raise FitError("the sampler failed (its draws are not finite)")
        parameters = {name: values[:, row].T for row, name in enumerate(names)}
        parameters |= {"mu": site_means[:, 0].T, "dose_mean": site_means[:, 1:].transpose(2, 0, 1)}
        yield Sample({name: parameters[name].copy() for name in model.parameters}, draws * sweeps)
