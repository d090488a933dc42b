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
from hookfit.numerics.lanes import WIDTH

WARMUP = 120
DRAWS = 250
DOUBLINGS = 7
_WARMUP_STAGES = (0.08, 0.14, 0.26, 0.52)


def sample(
    model: Model,
    curve: Curve,
    rng: np.random.Generator,
    *,
    warmup: int | None = None,
    draws: int | None = None,
) -> Iterator[Sample]:
    """Yield samples of one size, thinned from chains that double in length; see `Engine`."""
    problem, names = state_problem(model, curve)
    start, spread, least, most = problem.priors.T[[START, SPREAD, LEAST, MOST], :, None]
    history = start + spread * rng.standard_normal((4, len(names), WIDTH))
    history = np.where((least < np.exp(history)) & (np.exp(history) < most), history, start)
    history = np.hstack([history, np.ones((len(history), len(problem.readings), WIDTH))])
    draws = draws or DRAWS
    steps = [round(share * (warmup or WARMUP)) for share in _WARMUP_STAGES]
    stages = [(count, 1, 0) for count in (*steps, draws)]
    kept = None
    for doubling in range(DOUBLINGS + 1):
        history, new = run_chains(problem, history, np.array(stages), rng)
        if not np.isfinite(new).all():
            raise FitError("the sampler failed (its draws are not finite)")
        kept = new if kept is None else np.concatenate([kept[..., ::2], new], axis=-1)
        parameters = dict(zip((*names, "mu"), kept, strict=False))
        parameters["dose_mean"] = kept[len(names) + 1 :].transpose(1, 2, 0)
        yield Sample({name: parameters[name] for name in model.parameters}, draws * 2**doubling)
        # Leaps are dear, so they are kept for chains that one doubling has not settled.
        stages = [(draws // 2, 2 ** (doubling + 1), int(doubling > 0))]
