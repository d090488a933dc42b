from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from hookfit.curves import Curve
from hookfit.fitting import fit_curve
from hookfit.models import Screen
from hookfit.simulate import Noise, Truth, hill, measure, simulate_curves
from hookfit.simulate.scoring import accuracy_by_shape, call_rates
from studies.accuracy import score_method
from studies.agreement import agreement, draw_replicates

HILL = Truth("sigmoid", hill(80, -7.5))


def measured(truth=HILL, sd=3, **layout):
    return measure(truth, Noise(sd=sd), np.random.default_rng(5), **layout)


def test_predictions_follow_the_exact_gaussian_conditional():
    model, curve, count = Screen(), measured(doses=7), 20_001
    scales, grid = model.scales(curve), curve.grid(19)
    fixed = {"theta": -8, "g": 2, "gap": 2, "g2": 3, "eta": 0.2, "tau": 0.05, "noise": 0.1}
    fixed |= {"shared": 0.4, "shrink": 0.5, "nu": 5, "mu": 0.04}
    means = np.array([0, 0, -0.3, -0.5, -0.4, -0.2, -0.3])
    draws = {name: np.full(count, float(value)) for name, value in fixed.items()}
    draws["dose_mean"] = np.tile(means, (count, 1))

    x = np.concatenate([curve.doses, grid])
    w, v = expit(2 * (x + 8)), expit(3 * (x + 6))
    mean = 0.04 * (1 - w) + w * (model.level_prior[0] + model.second_prior[0] * v)
    smooth = 0.2**2 * np.exp(-(np.subtract.outer(x, x) ** 2) / model.rho**2)
    after = model.level_prior[1] ** 2 + model.second_prior[1] ** 2 * np.outer(v, v) + smooth
    prior = np.outer(w, w) * after
    scatter = 0.4 * (model.least_noise + 0.1 * (0.5 + 0.5 * scales.signal)) ** 2
    gain = np.linalg.solve(prior[:7, :7] + np.diag(scatter), prior[:7, 7:]).T
    expected = 100 * (mean[7:] + gain @ (means - mean[:7]))
    spread = 100 * np.sqrt(np.diag(prior[7:, 7:] - gain @ prior[:7, 7:]))

    rng = np.random.default_rng(0)
    assert model.predict(curve, draws, grid, rng, full=False)[-1] == pytest.approx(
        expected, abs=0.05
    )
    curves = model.predict(curve, draws, grid, rng, full=True)
    assert curves.shape == (count, len(grid))
    assert curves.mean(axis=0) == pytest.approx(expected, abs=0.15)
    assert curves.std(axis=0) == pytest.approx(spread, rel=0.03)


def test_intervals_cover_and_beat_masked_least_squares():
    simulated = list(simulate_curves(40, seed=21))
    records = score_method("screen", simulated)
    ours = accuracy_by_shape(records).iloc[-1]
    theirs = accuracy_by_shape(score_method("4PL, masked", simulated)).iloc[-1]
    assert min(ours.dc50_coverage, ours.dmax_coverage) >= 92
    assert ours.dc50_error <= 0.8 * theirs.dc50_error
    assert ours.dmax_error <= 0.8 * theirs.dmax_error
    rates = call_rates(records)
    assert rates["flat_called_active"] <= 1 < 97 <= rates["deep_called_active"]
    assert rates["sigmoids_called_hooked"] <= 2 < 90 <= rates["hooks_called"]


def test_real_replicates_agree(public_data):
    found = agreement("screen", draw_replicates(120, seed=1))
    assert 90 <= found["dc50_agree"] <= 99
    assert found["converged"] >= 98


@pytest.mark.parametrize(("doses", "replicates"), [(5, 1), (5, 8), (24, 1), (24, 8)])
@pytest.mark.parametrize("controls", [0, 1, 3, 500])
def test_any_layout_recovers_the_curve(doses, replicates, controls):
    row = fit_curve(measured(doses=doses, replicates=replicates, controls=controls)).summary()
    assert row["status"] == "active"
    assert row["pdc50"] == pytest.approx(7.5, abs=0.3)
    assert row["dmax"] == pytest.approx(80, abs=8)


def test_missing_and_unequal_replicates():
    curve = measured(replicates=4)
    kept = np.random.default_rng(1).random(len(curve.response)) < 0.5
    uneven = replace(curve, log10_conc=curve.log10_conc[kept], response=curve.response[kept])
    assert fit_curve(uneven).summary()["pdc50"] == pytest.approx(7.5, abs=0.15)


@pytest.mark.parametrize("brightness", [0.78, 1.25])
def test_a_dim_or_bright_row_is_no_hit_and_keeps_its_dmax(brightness):
    def in_row(curve):
        return replace(curve, response=(curve.response + 100) * brightness - 100)

    assert fit_curve(in_row(measured(Truth("flat", np.zeros_like)))).summary()["status"] != "active"
    row = fit_curve(in_row(measured())).summary()
    assert (row["dmax"], row["pdc50"]) == pytest.approx((80, 7.5), rel=0.035)


@pytest.mark.parametrize("rise", [60, 400, 50_000])
def test_a_rising_assay_has_no_ceiling(rise):
    curve = measured()
    scale = -rise / 80
    rising = replace(
        curve, response=scale * curve.response, controls=scale * curve.controls, direction="up"
    )
    row = fit_curve(rising).summary()
    assert row["dmax"] == pytest.approx(rise, rel=0.05)
    assert row["pdc50"] == pytest.approx(7.5, abs=0.12)


def test_readings_without_noise_converge():
    fit = fit_curve(measured(sd=0))
    assert fit.convergence.converged
    assert (fit.summary()["dmax"], fit.summary()["pdc50"]) == pytest.approx((80, 7.5), rel=0.005)


def test_no_more_than_all_of_the_signal_is_removed():
    doses = np.linspace(-10, -5, 11)
    row = fit_curve(Curve("a", doses, [2, -1, 1, 0, -3, -8, -45, -97, -99.5, -99, -90])).summary()
    assert row["dmax_hi"] <= 100 + 1e-9
    assert row["dmax_qualifier"] == "="


@pytest.mark.parametrize("outlier", [-80, 80, 5000, 1e6])
@pytest.mark.parametrize("well", [0, 11, 16, 23])
def test_one_wild_well_changes_little(outlier, well):
    curve = measured()
    wild = replace(curve, response=curve.response + outlier * (np.arange(24) == well))
    row = fit_curve(wild).summary()
    assert row["dmax"] == pytest.approx(80, abs=5)
    assert row["pdc50"] == pytest.approx(7.5, abs=0.15)
    assert row["p_hook"] < 0.9
