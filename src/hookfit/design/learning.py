"""What a finished screen says about the assay: its noise, and the shapes of its curves."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from hookfit.curves import Array
from hookfit.errors import InputError
from hookfit.models import Screen
from hookfit.simulate import Noise, Truth
lazy from hookfit.fitting.fit import CurveFit
lazy from hookfit.results.results import Results

TYPICAL = Noise(shared=0.2, row_sd=0.03, outliers=0.015)
"""What is assumed of an assay, beyond the SD of its wells, where nothing can be learnt."""

_DRAWS = 200
_MOST_COMPOUNDS = 150
_OUTLIER_POINTS, _OUTLIER_SDS = 25.0, 3.5
_UNMOVED_POINTS = 2.0


def sample_fits(
    screen: Results, rows: pd.DataFrame, seed: int, most: int = _MOST_COMPOUNDS
) -> list[CurveFit]:
    """The fits behind these rows of the summary, or behind a random sample if they are many."""
    rows = rows[rows["runs"] > 0].sort_values([*screen.by, "compound"])
    rows = rows.sample(min(len(rows), most), random_state=np.random.default_rng(seed))
    return [
        fit
        for row in rows.to_dict("records")
        for fit in screen.fits(row["compound"], **{column: row[column] for column in screen.by})
    ]


def learn_truth(fit: CurveFit) -> Truth:
    """The fitted curve as a true one: without its series' offset, and level beyond its doses."""
    curve, grid = fit.curve, fit.curve.grid(fit.settings.grid_points)
    median = np.median(fit.predict(grid, at_most=_DRAWS), axis=0)
    baseline = float(np.median(baselines(fit)))
    effect = curve.orientation * 100 * (baseline - median) / max(100 + baseline, 50)
    return Truth("learnt", lambda dose: np.interp(dose, grid, effect), grid[0], grid[-1])


def learn_noise(fits: Iterable[CurveFit]) -> Noise:
    """The noise of the assay that gave these fits, by moments of their residuals.

    With one well a dose, the share of noise that replicates have in common cannot be seen, and is
    taken from `TYPICAL`.
    """
    tables = [_residuals(fit).assign(curve=number) for number, fit in enumerate(fits)]
    if not tables:
        raise InputError("The screen has no fitted curve to learn the noise from.")
    wells = pd.concat(tables, ignore_index=True)
    size = wells["residual"].abs()
    gross = size > max(_OUTLIER_POINTS, _OUTLIER_SDS * 1.4826 * size.median())
    wells = wells[~gross]
    doses = wells.groupby(["curve", "dose"]).agg(
        count=("response", "size"),
        mean=("response", "mean"),
        within=("response", "var"),
        total=("squared", "mean"),
        signal=("signal", "first"),
        unmoved=("unmoved", "first"),
    )
    replicated = doses["count"] > 1
    series = _series_variance(doses[doses["unmoved"]])
    if replicated.any():
        series = min(series, doses["within"].sum() / (doses["signal"][replicated] ** 2).sum())
    from_series = series * doses["signal"] ** 2
    # The fitted baseline absorbs the mean of the series' factors, but not their differences.
    left = from_series * (1 - 1 / doses["count"])

    floors = np.linspace(0.1, 1, 19)[:, None]
    shapes = (floors + (1 - floors) * doses["signal"].to_numpy()) ** 2
    variances = ((doses["total"] - left).to_numpy() / shapes).mean(axis=1).clip(min=0.01)
    expected = variances[:, None] * shapes + left.to_numpy()
    best = np.argmin((np.log(expected) + doses["total"].to_numpy() / expected).sum(axis=1))

    shared = TYPICAL.shared
    if replicated.any():
        own = ((doses["within"] - from_series) / shapes[best]).mean()
        shared = float(np.clip(1 - own / variances[best], 0, 0.9))
    return Noise(
        sd=float(np.sqrt(variances[best])),
        floor=float(floors[best, 0]),
        shared=shared,
        row_sd=float(np.sqrt(series) / 100),
        outliers=float(gross.mean()),
    )


def describe_noise(noise: Noise) -> str:
    """The noise, in words that finish a sentence."""
    fading = f" ({noise.sd * noise.floor:.1f} with no signal left)" if noise.floor < 0.99 else ""
    return (
        f"wells scatter with an SD of {noise.sd:.1f} points{fading}, {noise.shared:.0%} of that "
        f"variance is common to the wells of a dose, replicate series differ by "
        f"{noise.row_sd:.1%}, and {noise.outliers:.1%} of wells are outliers"
    )


def baselines(fit: CurveFit) -> Array:
    """Each drawn curve's level before any effect, on the scale of `CurveFit.predict`."""
    flat = {name: np.concatenate(chains) for name, chains in fit.parameters.items()}
    return fit.model.baseline(fit.curve, flat) * fit.curve.orientation


def _residuals(fit: CurveFit) -> pd.DataFrame:
    curve = fit.curve
    if isinstance(fit.model, Screen):  # the wells follow the doses as they were really made
        fit = replace(fit, model=replace(fit.model, dilution_sd=0.0))
    drawn: Array = fit.predict(curve.doses, at_most=_DRAWS)
    level = np.median(drawn, axis=0)
    moved = np.maximum.accumulate(curve.orientation * (np.median(baselines(fit)) - level))
    residual = curve.response - level[curve.dose_index]
    return pd.DataFrame(
        {
            "dose": curve.dose_index,
            "response": curve.response,
            "residual": residual,
            # The curve's own variance gives back the noise that fitting absorbed.
            "squared": residual**2 + drawn.var(axis=0)[curve.dose_index],
            "signal": (1 + level / 100).clip(min=0)[curve.dose_index],
            "unmoved": (moved < _UNMOVED_POINTS)[curve.dose_index],
        }
    )


def _series_variance(unmoved: pd.DataFrame) -> float:
    """Doses without effect share only their series' offset, so their products average to it."""
    offsets = unmoved["mean"] * np.sqrt(unmoved["count"])
    by_curve = offsets.groupby("curve")
    pairs = by_curve.size() * (by_curve.size() - 1)
    products = (by_curve.sum() ** 2 - (offsets**2).groupby("curve").sum())[pairs > 0]
    if products.empty:
        return (100 * TYPICAL.row_sd) ** 2
    return max(float((products / pairs[pairs > 0]).mean()), 0.0)
