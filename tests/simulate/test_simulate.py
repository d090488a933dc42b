import numpy as np
import pytest

from hookfit.simulate import SHAPES, Noise, Truth, draw_truth, hill, measure, simulate_curves
from hookfit.simulate.scoring import covers, score_curve

HILL = Truth("sigmoid", hill(80, -8, 2))


def test_truth_of_a_hill_curve_is_its_parameters():
    assert (HILL.dmax, HILL.log10_dc50, HILL.hook) == pytest.approx((80, -8, 0), abs=0.003)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_what_its_name_says(shape):
    truths = [draw_truth(shape, np.random.default_rng(seed)) for seed in range(30)]
    assert all((truth.hook > 1) == ("hook" in shape) for truth in truths)
    assert all((truth.log10_dc50 < truth.lowest) == (shape == "saturated") for truth in truths)
    assert all((truth.dmax == 0) == (shape == "flat") for truth in truths)


def test_noise_shrinks_with_the_signal_to_its_floor():
    noise, rng = Noise(sd=10, floor=0.5), np.random.default_rng(0)
    curve = measure(HILL, noise, rng, doses=[-12, -4], replicates=5000, controls=5000)
    wells = curve.response.reshape(2, -1)
    assert wells.mean(axis=1) == pytest.approx([0, -80], abs=0.5)
    assert [*wells.std(axis=1), curve.controls.std()] == pytest.approx([10, 6, 10], rel=0.04)


def test_asking_for_more_curves_keeps_the_first():
    few, many = (next(simulate_curves(count, seed=1))[1] for count in (1, 5))
    assert np.array_equal(few.response, many.response)


def test_a_qualifier_opens_one_side_of_an_interval():
    found = [[covers(sign, 1, 2, truth) for truth in (0, 1.5, 3)] for sign in "=<>"]
    assert found == [[False, True, False], [True, True, False], [False, True, True]]


@pytest.mark.parametrize("status", ["active", "inconclusive", "inactive"])
def test_a_curve_that_is_called_inactive_is_a_miss(status):
    row = {"status": status, "dc50_qualifier": "=", "dc50_nm": 20, "dc50_nm_lo": 5}
    row |= {"dc50_nm_hi": 50, "dmax_qualifier": "=", "dmax": 77, "dmax_lo": 70, "dmax_hi": 85}
    record = score_curve(HILL, row)
    assert record["dc50_covered"] == record["dmax_covered"] == (status != "inactive")
    assert (record["dc50_error"], record["dmax_error"]) == pytest.approx((0.301, 3), abs=0.003)
