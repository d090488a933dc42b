from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from hookfit.curves import Curve
from hookfit.errors import FitError
from hookfit.fitting import fit_curve
from hookfit.models import Paper, Screen
from hookfit.simulate import Noise, Truth, hill, measure, simulate_curves, ternary
from hookfit.simulate.scoring import accuracy_by_shape, call_rates
from studies.accuracy import score_method
from studies.agreement import agreement, fit_apart, fret, pairs_with_dc50, sarcoma

HILL = Truth("sigmoid", hill(80, -7.5))


def measured(truth=HILL, sd=3, **layout):
    return measure(truth, Noise(sd=sd), np.random.default_rng(5), **layout)


@pytest.mark.parametrize("odd", [0, 1])
def test_predictions_follow_the_exact_gaussian_conditional(odd):
    model = Screen(usual_level=(-0.6, 0.2), usual_second=(0.5, 0.1), usual_tilt=-0.8, dilution_sd=0)
    curve, count = measured(doses=7), 20_001
    scales, grid = model.scales(curve), curve.grid(19)
    fixed = {"theta": -8, "g": 2, "gap": 2, "g2": 3, "eta": 0.2, "tau": 0.05, "noise": 0.1}
    fixed |= {"shared": 0.4, "shrink": 0.5, "odd": odd, "mu": 0.04}
    means = np.array([0, 0, -0.3, -0.5, -0.4, -0.2, -0.3])
    draws = {name: np.full(count, float(value)) for name, value in fixed.items()}
    draws["dose_mean"] = np.tile(means, (count, 1))

    x = np.concatenate([curve.doses, grid])
    w, v = expit(2 * (x + 8)), expit(3 * (x + 6))
    level, second, tilt = ((-0.7, 0.3), (0.3, 0.55), 0) if odd else ((-0.6, 0.2), (0.5, 0.1), -0.8)
    mean = 0.04 * (1 - w) + w * (level[0] + second[0] * v)
    smooth = 0.2**2 * np.exp(-(np.subtract.outer(x, x) ** 2) / model.rho**2)
    after = level[1] ** 2 * np.outer(1 + tilt * v, 1 + tilt * v) + second[1] ** 2 * np.outer(v, v)
    after += smooth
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
    simulated = list(simulate_curves(120, seed=21))
    records = score_method("screen", simulated)
    ours = accuracy_by_shape(records).iloc[-1]
    theirs = accuracy_by_shape(score_method("4PL, masked", simulated)).iloc[-1]
    assert min(ours.dc50_coverage, ours.dmax_coverage) >= 92
    assert ours.dc50_error <= 0.8 * theirs.dc50_error
    assert ours.dmax_error <= 0.8 * theirs.dmax_error
    # A curve that is equally dim at every dose, by under about 60%, is rightly inconclusive.
    rates = call_rates(records[(records["shape"] != "saturated") | (records.true_dmax > 70)])
    assert rates["flat_called_active"] <= 1 < 97 <= rates["deep_called_active"]
    assert rates["sigmoids_called_hooked"] <= 2 < 90 <= rates["hooks_called"]


@pytest.mark.parametrize("data", [fret, lambda: sarcoma(1, seed=1)], ids=["FRET", "sarcoma"])
def test_real_replicates_agree_and_lie_closer_than_a_masked_sigmoids(public_data, data):
    experiments = data()
    sigmoids = fit_apart("4PL, masked", experiments)
    pairs = pairs_with_dc50(experiments, sigmoids)
    found = agreement(fit_apart("screen", experiments), pairs)
    assert found["dc50_gap"] <= agreement(sigmoids, pairs)["dc50_gap"]
    assert found["dc50_agree"] >= 90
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


def test_dilution_errors_add_up_from_the_top_dose():
    def spread(log10_dc50, dilution_sd):
        curve = measured(Truth("sigmoid", hill(80, log10_dc50, 2)), sd=0.3, doses=13, replicates=6)
        return fit_curve(curve, model=Screen(dilution_sd=dilution_sd)).estimates["log10_dc50"].std()

    assert spread(-9, 0) < 0.01
    assert spread(-9, 0.05) == pytest.approx(0.05 * np.sqrt(9), rel=0.1)
    assert spread(-6.5, 0.05) == pytest.approx(0.05 * np.sqrt(4), rel=0.1)


def test_replicate_series_at_different_levels_are_not_taken_for_noise():
    doses = np.tile(np.linspace(-10, -5, 11), 2)
    noise = np.random.default_rng(3).normal(1, 0.015, 22)
    response = (100 - HILL.effect(doses)) * np.repeat([0.88, 1.12], 11) * noise - 100
    known, unknown = (
        fit_curve(Curve("a", doses, response, series=series))
        for series in (np.repeat(["dim", "bright"], 11), [])
    )
    assert np.median(known.parameters["noise"]) < np.median(unknown.parameters["noise"]) / 3
    assert known.summary()["dmax"] == pytest.approx(80, abs=1)


def test_the_vehicle_wells_of_its_row_set_the_baseline_of_a_saturated_curve():
    rows = np.repeat(list("ABCDEFGH"), 2)
    curve = Curve(
        "a",
        np.linspace(-9, -5, 8),
        -70 + np.random.default_rng(1).normal(0, 1, 8),
        np.repeat([-12, 8, -8, 12, -4, 4, 0, 0], 2),
        well=[f"A{column:02}" for column in range(1, 9)],
        control_well=[f"{row}{23 + number % 2}" for number, row in enumerate(rows)],
    )
    model = Screen(row_weight=0.9, tau_prior=(np.log(0.01), 0.3))
    assert fit_curve(curve, model=model).parameters["mu"].mean() == pytest.approx(-0.108, abs=0.01)


def test_steep_steps_get_intervals_that_hold_the_truth():
    rng, held = np.random.default_rng(8), []
    for _ in range(60):
        truth = Truth("step", hill(98, rng.uniform(-8.5, -6.5), rng.uniform(5, 15)))
        row = fit_curve(measure(truth, Noise(sd=2), rng, replicates=3)).summary()
        held.append(row["pdc50_lo"] <= -truth.log10_dc50 <= row["pdc50_hi"])
    assert np.mean(held) >= 0.88


def below(curve, limit):
    is_below = curve.response < limit
    return replace(curve, response=np.maximum(curve.response, limit), bound=-1 * is_below)


def test_readings_below_a_limit_count_as_bounds():
    curve = below(measured(Truth("sigmoid", hill(95, -7.5))), -70)
    fit = fit_curve(curve)
    row, (low, high) = fit.summary(), np.quantile(-fit.predict().min(axis=1), [0.025, 0.975])
    assert 70 < low < 95 < high
    assert (row["dmax_qualifier"], row["dmax"]) == (">", pytest.approx(70, abs=2))
    assert row["pdc50_lo"] < 7.5 < row["pdc50_hi"]
    assert fit_curve(replace(curve, bound=[])).summary()["dmax_hi"] < 80


def test_the_papers_model_takes_bounds_only_where_readings_follow_them():
    curve = below(measured(Truth("hook", ternary(90, -7, 0.6, 1))), -70)
    deepest = fit_curve(curve, model=Paper()).predict().min(axis=1)
    assert np.median(deepest) == pytest.approx(-90, abs=10)
    with pytest.raises(FitError, match="use the model screen"):
        fit_curve(below(measured(), -70), model=Paper())
