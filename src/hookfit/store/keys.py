"""A fit is stored under a hash of all that decides it, so a stale one can never be found."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from functools import cache
from typing import Any

import numpy as np

from hookfit.curves import Curve
from hookfit.engines.stan_compile import PROGRAMS
from hookfit.models import Model
from hookfit.numerics.sources import source_with_imports
from hookfit.settings import Settings
from hookfit.store.models import model_to_json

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


def fit_keys(curves: Iterable[Curve], models: Iterable[Model], settings: Settings) -> list[str]:
    """One key for each curve's fit with its model, under these settings and this code."""

    @cache
    def method(model: Model) -> str:
        return digest([model_to_json(model), asdict(settings), code_digest()])

    return [digest([method(m), curve_digest(c)]) for c, m in zip(curves, models, strict=True)]


def curve_digest(curve: Curve) -> str:
    """A hash of a curve's name and wells."""
    given = {f.name: getattr(curve, f.name) for f in fields(curve) if f.name != "flags"}
    given["compound"] = curve.batch_of or curve.compound
    # A table's plate is named after its file once a second file joins it, which changes no fit.
    given["plate"] = _numbered([*curve.plate.tolist(), *given.pop("control_plate").tolist()])
    given["series"] = [bool(curve.series.any()), _numbered(curve.series.tolist())]
    # Arrays of text are padded to the longest name in the whole input.
    given |= {
        k: v.tolist() for k, v in given.items() if isinstance(v, np.ndarray) and v.dtype.kind == "U"
    }
    arrays = [given.pop(k) for k, value in list(given.items()) if isinstance(value, np.ndarray)]
    return digest(given, *(array.tobytes() for array in arrays))


def _numbered(labels: list[str]) -> list[int]:
    """Which labels are alike, whatever they say."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
