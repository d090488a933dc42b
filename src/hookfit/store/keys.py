"""A fit is stored under a hash of all that decides it, so a stale one can never be found."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from hookfit.curves import Curve
from hookfit.settings import Settings

ANY_DIGEST = "[0-9a-f]" * 32
"""A glob pattern for what `digest` returns."""

_PACKAGE = Path(__file__).parents[1]
_FITTING_CODE = (
    *("calls.py", "curves.py", "diagnostics.py", "estimates.py", "fitting.py", "settings.py"),
    *("flags.py", "worker.py", "engines/**/*.py", "models/**/*.py", "numerics/**/*.py"),
)


def digest(value: Any, *blobs: bytes) -> str:
    """A short hash of JSON data and raw bytes."""
    found = hashlib.sha256(json.dumps([value, [len(b) for b in blobs]], sort_keys=True).encode())
    for blob in blobs:
        found.update(blob)
    return found.hexdigest()[:32]


@cache
def code_digest() -> str:
    """A hash of the Python and Stan source that fits a curve."""
    paths = [path for pattern in _FITTING_CODE for path in sorted(_PACKAGE.glob(pattern))]
    # The Stan programs lie inside an installed package, and at the top of a checkout.
    for folder in (_PACKAGE / "stan", _PACKAGE.parents[1] / "stan"):
        if programs := sorted(folder.rglob("*.stan*")):
            paths += programs
            break
    return digest([path.read_text("utf-8") for path in paths])


def fit_keys(curves: Iterable[Curve], settings: Settings) -> list[str]:
    """One key for each curve's fit under these settings and this code."""
    method = digest([asdict(settings), code_digest()])
    return [digest([method, curve_digest(curve)]) for curve in curves]


def curve_digest(curve: Curve) -> str:
    """A hash of a curve's name and wells."""
    labels = [curve.compound, curve.group, curve.run, curve.direction]
    return digest(
        labels, *(a.tobytes() for a in (curve.log10_conc, curve.response, curve.controls))
    )
