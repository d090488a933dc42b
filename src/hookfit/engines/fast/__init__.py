"""The fast engine: a collapsed Gibbs sampler in numba, with four chains in SIMD lanes."""

from collections.abc import Iterator

import numpy as np

from hookfit.curves import Array, Curve
from hookfit.engines.base import Sample
from hookfit.engines.fast.posterior import Problem
from hookfit.engines.fast.priors import LEAST, MOST, SPREAD, START
from hookfit.engines.fast.problems import state_problem
from hookfit.engines.fast.sampler import run_chains
from hookfit.errors import FitError
from hookfit.models.base import Draws, Model
from hookfit.numerics.lanes import WIDTH

WARMUP = 120
DRAWS = 250
DOUBLINGS = 7
CARRIES = 2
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
    draws = draws or DRAWS
    for doubling, found in enumerate(sample_all(model, curve, rng, warmup or WARMUP, draws)):
        yield Sample({name: found[name] for name in model.parameters}, draws * 2**doubling)


def sample_all(
    model: Model, curve: Curve, rng: np.random.Generator, warmup: int, draws: int
) -> Iterator[Draws]:
    """As `sample`, but bare draws, with each series' level as `series_level`."""
    problem, names = state_problem(model, curve)
    history, kept = _starting_points(problem, rng), None
    steps = [round(share * warmup) for share in _WARMUP_STAGES]
    stages = [(count, 1, 0) for count in (*steps, draws)]
    carries = CARRIES if len(problem.bounded) else None
    for doubling in range(DOUBLINGS + 1):
        history, new = run_chains(problem, history, np.array(stages), carries, rng)
        if not np.isfinite(new).all():
            raise FitError("the sampler failed (its draws are not finite)")
        kept = new if kept is None else np.concatenate([kept[..., ::2], new], axis=-1)
        vectors = kept[len(names) + 1 :].transpose(1, 2, 0)
        yield dict(zip((*names, "mu"), kept, strict=False)) | {
            "dose_mean": vectors[..., : len(curve.doses)],
            "series_level": vectors[..., len(curve.doses) :],
        }
        # Leaps are dear, so they are kept for chains that one doubling has not settled.
        stages = [(draws // 2, 2 ** (doubling + 1), int(doubling > 0))]


def _starting_points(problem: Problem, rng: np.random.Generator) -> Array:
    """A history of dispersed positions, with ordinary residuals and nothing hidden."""
    start, spread, least, most = problem.priors.T[[START, SPREAD, LEAST, MOST], :, None]
    positions = start + spread * rng.standard_normal((4, len(start), WIDTH))
    is_allowed = (least < np.exp(positions)) & (np.exp(positions) < most)
    residuals = np.ones((4, len(problem.readings), WIDTH))
    hidden = np.zeros((4, len(problem.series_centres) + len(problem.bounded), WIDTH))
    return np.hstack([np.where(is_allowed, positions, start), residuals, hidden])
