"""A fit is stored under a hash of all that decides it, so a stale one can never be found."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from typing import Any

from hookfit.curves import WELL_DETAILS, Curve
from hookfit.engines.stan_compile import PROGRAMS
from hookfit.numerics.sources import source_with_imports
from hookfit.settings import Settings

ANY_DIGEST = "[0-9a-f]" * 32
"""A glob pattern for what `digest` returns."""


def digest(value: Any, *blobs: bytes) -> str:
    """A short hash of JSON data and raw bytes."""
    found = hashlib.sha256(json.dumps([value, [len(b) for b in blobs]], sort_keys=True).encode())
    for blob in blobs:
        found.update(blob)
    return found.hexdigest()[:32]


@cache
def code_digest() -> str:
    """A hash of the Python and Stan source that fits a curve."""
    programs = [path.read_text("utf-8") for path in sorted(PROGRAMS.rglob("*.stan"))]
    return digest([source_with_imports("hookfit.screening.worker"), programs])


def fit_keys(curves: Iterable[Curve], settings: Settings) -> list[str]:
    """One key for each curve's fit under these settings and this code."""
    method = digest([asdict(settings), code_digest()])
    return [digest([method, curve_digest(curve)]) for curve in curves]


def curve_digest(curve: Curve) -> str:
    """A hash of a curve's name and wells."""
    labels = [curve.compound, curve.group, curve.run, curve.direction]
    arrays = ("log10_conc", "response", "controls")
    details = [getattr(curve, name).tolist() for name in WELL_DETAILS]
    return digest([labels, details], *(getattr(curve, name).tobytes() for name in arrays))
