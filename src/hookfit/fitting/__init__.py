"""One curve: its draws, estimates, activity call, flags and diagnostics."""

lazy from hookfit.fitting.fit import CurveFit, fit_curve

__all__ = ["CurveFit", "fit_curve"]
