"""Fit and rank PROTAC concentration-response curves, hook and all.

```python
import hookfit

results = hookfit.fit("wells.csv", unit="nM", response="degradation")
results.summary
results.rank(alpha=0.7).table
figure = results.plot()
```
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hookfit.assay import Assay, read
    from hookfit.curves import Curve
    from hookfit.errors import HookfitError, InputError
    from hookfit.fitting import CurveFit, fit_curve
    from hookfit.ranking import Ranking
    from hookfit.results import Results, load
    from hookfit.screening import fit
    from hookfit.settings import Settings

__all__ = [
    "Assay",
    "Curve",
    "CurveFit",
    "HookfitError",
    "InputError",
    "Ranking",
    "Results",
    "Settings",
    "fit",
    "fit_curve",
    "load",
    "read",
]

# Imported on first use, so that the command and its workers pay only for what they need.
_MODULES = {
    "assay": ("Assay", "read"),
    "curves": ("Curve",),
    "errors": ("HookfitError", "InputError"),
    "fitting": ("CurveFit", "fit_curve"),
    "ranking": ("Ranking",),
    "results": ("Results", "load"),
    "screening": ("fit",),
    "settings": ("Settings",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("hookfit")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"hookfit.{module}"), name)
    raise AttributeError(f"module 'hookfit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
