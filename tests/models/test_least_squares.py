from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from hookfit.curves import Curve
from hookfit.errors import FitError
from hookfit.models.least_squares import fit_least_squares, mask_hook
from hookfit.simulate import SHAPES, Noise, Truth, hill, measure, simulate_curves


def sigmoid(seed):
    return measure(Truth("sigmoid", hill(80, -7.6, 1.3)), Noise(), np.random.default_rng(seed))


@pytest.mark.parametrize("use_controls", [True, False])
def test_estimates_and_intervals_match_scipys_curve_fit(use_controls):
    curve = sigmoid(1)
    controls = curve.controls if use_controls else []
    conc = np.concatenate([10 ** (curve.log10_conc + 9), np.zeros(len(controls))])

    def four_pl(conc, top, bottom, log10_dc50_nm, slope):
        return bottom + (top - bottom) / (1 + (conc / 10**log10_dc50_nm) ** slope)

    wells = np.concatenate([curve.response, controls])
    best, covariance = optimize.curve_fit(four_pl, conc, wells, [0, -70, 1, 1])
    margin = stats.t.ppf(0.975, len(wells) - 4) * np.sqrt(np.diag(covariance))
    row = fit_least_squares(curve, use_controls=use_controls).summary()
    for suffix, side in (("", 0), ("_lo", -1), ("_hi", 1)):
        assert row[f"dc50_nm{suffix}"] == pytest.approx(10 ** (best[2] + side * margin[2]), 1e-3)
        assert row[f"dmax{suffix}"] == pytest.approx(side * margin[1] - best[1], 1e-3)


@pytest.mark.parametrize(
    ("means", "dropped"),
    [
        ([0, -5, -40, -80, -75, -69, -30], [5, 6]),
        ([0, -5, -40, -80, -75, -70, -71], []),
        ([-60, -30, 0, 0, 0, 0, 0], [4, 5, 6]),
        ([0, 20, -10, -30, -50, -60, -70], []),
    ],
)
@pytest.mark.parametrize(("direction", "sign"), [("down", 1), ("up", -1)])
def test_masking_drops_only_doses_that_rebound(means, dropped, direction, sign):
    wells = sign * (np.repeat(means, 2) + np.tile([-8, 8], 7))
    curve = Curve("x", np.repeat(np.arange(7), 2), wells, direction=direction)
    assert np.setdiff1d(curve.doses, mask_hook(curve).doses).tolist() == dropped
    assert fit_least_squares(curve, mask=True).masked.tolist() == dropped


def test_a_rising_curve_is_the_mirror_image():
    curve = sigmoid(2)
    rising = replace(curve, response=-curve.response, controls=-curve.controls, direction="up")
    up, down = fit_least_squares(rising), fit_least_squares(curve)
    assert up.summary() == pytest.approx(down.summary())
    assert up.predict(curve.doses) == pytest.approx(-down.predict(curve.doses))


@pytest.mark.filterwarnings("error")
@given(st.sampled_from(SHAPES), st.integers(0, 999), st.integers(4, 12), st.booleans())
def test_any_curve_gives_ordered_intervals(shape, seed, doses, mask):
    ((_, curve),) = simulate_curves(1, seed=seed, shapes=[shape], doses=doses, replicates=1)
    row = fit_least_squares(curve, mask=mask, use_controls=seed % 2 == 0).summary()
    assert row["dmax_lo"] <= row["dmax"] <= row["dmax_hi"]
    if row["status"] == "active":
        assert row["dc50_nm_lo"] <= row["dc50_nm"] <= row["dc50_nm_hi"]
    else:
        assert np.isnan(row["dc50_nm"])


def test_three_doses_or_a_missing_reading_are_refused():
    with pytest.raises(FitError, match="too few doses"):
        fit_least_squares(Curve("x", [-9, -8, -7], [0, -40, -80]))
    with pytest.raises(FitError, match="not a finite number"):
        fit_least_squares(Curve("x", [-9, -8, -7, -6], [0, -40, np.nan, -80]))
