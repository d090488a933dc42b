"""Fit and rank PROTAC concentration-response curves, hook and all.

```python
import hookfit

results = hookfit.fit("wells.csv", unit="nM", response="degradation")
results.summary
results.rank(alpha=0.7).table
figure = results.plot()
```
"""

# Lazy, so that the command and its workers pay only for what they use.
lazy from importlib.metadata import version

lazy from hookfit.assay import Assay, read
lazy from hookfit.curves import Curve
lazy from hookfit.errors import HookfitError, InputError
lazy from hookfit.fitting import CurveFit, fit_curve
lazy from hookfit.ranking import Ranking
lazy from hookfit.results.analysis import fit
lazy from hookfit.results.results import Results, load
lazy from hookfit.settings import Settings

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


def __getattr__(name: str) -> str:
    if name == "__version__":
        return version("hookfit")
    raise AttributeError(f"module 'hookfit' has no attribute {name!r}")
