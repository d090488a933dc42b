"""What is needed to repeat a screen, and to tell whether it is the same one."""

import platform
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from hookfit.curves import Curve
from hookfit.settings import Analysis, Settings
from hookfit.store.keys import code_digest, curve_digest, digest

_LIBRARIES = ("hookfit", "numpy", "scipy", "numba", "pandas", "arviz-stats")


def describe_request(curves: list[Curve], settings: Settings, analysis: Analysis) -> dict[str, str]:
    """A hash of each thing that decides the results, under the name that errors give it."""
    return {
        "data": digest([[curve_digest(curve), curve.flags] for curve in curves]),
        "fit settings": digest(asdict(settings)),
        "ranking options": digest(asdict(analysis)),
        "fitting code": code_digest(),
    }


def record_provenance(
    inputs: dict[str, str], settings: Settings, analysis: Analysis, command: str | None
) -> dict[str, Any]:
    """`Results.provenance`."""
    versions = {"python": platform.python_version()}
    for name in (*_LIBRARIES, *["cmdstanpy"] * (settings.engine == "stan")):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return {
        "inputs": inputs,
        "settings": asdict(settings) | asdict(analysis),
        "versions": versions | {"fitting code": code_digest()},
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": command,
    }
