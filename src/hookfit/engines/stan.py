"""The reference engine: any Stan program, sampled by CmdStan's Hamiltonian Monte Carlo."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
lazy import cmdstanpy

from hookfit.curves import Curve
from hookfit.engines.base import Sample
from hookfit.engines.stan_compile import compile_program
from hookfit.errors import FitError
from hookfit.models.base import Model
from hookfit.settings import CHAINS

WARMUP = 300
DRAWS = 750
# Each attempt in turn: extra warm-up, extra draws, and the target acceptance rate (adapt_delta).
ATTEMPTS = ((0, 0, 0.8), (100, 250, 0.95), (700, 1250, 0.995))

_STATS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "energy__": "energy",
}


def sample(
    model: Model,
    curve: Curve,
    rng: np.random.Generator,
    *,
    warmup: int | None = None,
    draws: int | None = None,
) -> Iterator[Sample]:
    """Sample a curve's posterior, then afresh with more draws and smaller steps when asked."""
    for extra_warmup, extra_draws, adapt_delta in ATTEMPTS:
        yield run_program(
            model.stan_program,
            model.stan_data(curve),
            seed=int(rng.integers(2**31)),
            warmup=(warmup or WARMUP) + extra_warmup,
            draws=(draws or DRAWS) + extra_draws,
            variables=model.parameters,
            inits=[model.stan_inits(curve, rng) for _ in range(CHAINS)],
            adapt_delta=adapt_delta,
            # Chains start near the data, so they can learn the posterior's scales early.
            adapt_init_phase=15,
            adapt_metric_window=20,
        )


def run_program(
    program: str | Path,
    data: Mapping[str, Any],
    *,
    seed: int,
    warmup: int = WARMUP,
    draws: int = DRAWS,
    chains: int = CHAINS,
    variables: Sequence[str] | None = None,
    optimise: bool = True,
    **options: Any,
) -> Sample:
    """Compile a program if need be (see `compile_program`) and sample it, one chain at a time.

    Keeps `variables`, by default all, with axes (chain, draw, …). `options`, such as `inits`,
    `adapt_delta` and `metric`, go to cmdstanpy's `sample`. No file is left behind.
    """
    executable = compile_program(program, optimise=optimise)
    options = {"parallel_chains": 1, "show_progress": False, **options}
    # Its log lines are about rejected proposals, and divergences, which are returned.
    with tempfile.TemporaryDirectory() as folder, cmdstanpy.disable_logging():
        try:
            fit = cmdstanpy.CmdStanModel(exe_file=executable).sample(
                data=data,
                seed=seed,
                chains=chains,
                iter_warmup=warmup,
                iter_sampling=draws,
                output_dir=folder,
                **options,
            )
        except RuntimeError as error:
            reason = " ".join(str(error).split("Command and output files")[0].split())
            raise FitError(f"the sampler failed ({reason[:300]})") from error
        kept = {name: fit.stan_variable(name) for name in variables or fit.metadata.stan_vars}
        record = fit.method_variables()
    return Sample(
        {name: values.reshape(chains, -1, *values.shape[1:]) for name, values in kept.items()},
        iterations=draws,
        stats={name: record[column].T for column, name in _STATS.items()}
        | {"diverging": record["divergent__"].T.astype(bool)},
    )
