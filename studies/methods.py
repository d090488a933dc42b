"""The ways of fitting a curve that the accuracy and replicate studies compare."""

from collections.abc import Callable
from functools import partial

from hookfit.curves import Curve
from hookfit.fitting import CurveFit, fit_curve
from hookfit.models.least_squares import LeastSquaresFit, fit_least_squares
from hookfit.settings import Settings

METHODS: dict[str, Callable[[Curve], CurveFit | LeastSquaresFit]] = {
    "paper as published": partial(fit_curve, settings=Settings(model="paper", curve="mean")),
    "paper, full draws": partial(fit_curve, settings=Settings(model="paper")),
    "screen": fit_curve,
    "4PL": fit_least_squares,
    "4PL, masked": partial(fit_least_squares, mask=True),
}
