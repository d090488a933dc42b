"""Fit a few curves and pack them: the task of a process here, or of a Dask worker elsewhere."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from hookfit.curves import Curve
from hookfit.errors import FitError, HookfitError
from hookfit.flags import flags_to_json
from hookfit.models import Model
from hookfit.settings import Settings
from hookfit.store.chunks import Record, as_stored, chunk_name, pack_chunk
from hookfit.store.files import write_atomically
from hookfit.store.keys import code_digest
lazy from hookfit import fitting
lazy from hookfit.fitting.fit import CurveFit

Task = dict[str, tuple[Curve, Model]]
"""Curves with their models, by the key of their fit."""


class Batch(NamedTuple):
    """Records and packed draws of the fits that succeeded, and reasons for the rest, by key."""

    records: dict[str, Record]
    chunk: bytes | None
    failures: dict[str, str]


def fit_batch(task: Task, settings: Settings, code: str, directory: Path | None = None) -> Batch:
    """Fit each curve. Only trouble that is no curve's own, such as a full disk, is raised.

    Given the store's `directory`, write the draws there, which is cheaper than sending them back.
    """
    if code != code_digest():
        raise HookfitError(
            "A worker has another version of hookfit than this process. Install the same version "
            "everywhere, and restart both."
        )
    found, failures = {}, {}
    # The matrices are tiny: threads would slow them, and could change the last digits.
    with _thread_pools().limit(limits=1):
        for key, (curve, model) in task.items():
            try:
                found[key] = fitting.fit_curve(curve, settings, model=model)
            except FitError as error:
                failures[key] = str(error)
            except HookfitError, OSError, MemoryError, ImportError:
                raise
            except Exception as error:
                failures[key] = f"the sampler failed ({type(error).__name__}: {error})"
    # The tables should be those of the draws that are stored.
    fits = {key: replace(fit, estimates=as_stored(fit.estimates)) for key, fit in found.items()}
    records = {key: _record(fit) for key, fit in fits.items()}
    chunk = pack_chunk({key: (fits[key], records[key]) for key in fits}) if fits else None
    if chunk and directory:
        write_atomically(directory / chunk_name(fits), chunk)
        chunk = None
    return Batch(records, chunk, failures)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def run_row(fit: CurveFit) -> dict[str, Any]:
    """A fit's summary, with its diagnostics and the moments that pooling needs."""
    estimates = fit.estimates
    return fit.summary() | {
        "effect": float(estimates["effect"].mean()),
        "pdc50_sd": float(estimates["log10_dc50"].std()),
        "dmax_sd": float(estimates["dmax"].std()),
        "divergences": int(fit.convergence.divergences),
        "iterations": int(fit.iterations),
    }


def _record(fit: CurveFit) -> Record:
    flags = [*fit.findings, *fit.convergence.problems]
    return {
        "row": run_row(fit),
        "findings": flags_to_json(fit.findings),
        "flags": flags_to_json(flags),
    }
