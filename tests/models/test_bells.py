"""The hook-shaped baselines, against curves written from their sources' own equations."""

from dataclasses import replace

import numpy as np
import pytest

from hookfit.errors import FitError, InputError
from hookfit.models.bells import fit_bell
from hookfit.simulate import Noise, Truth, hill, measure, ternary


def gain_loss(dose):
    nm = 10 ** (dose + 9)
    return 85 / ((1 + (5 / nm) ** 1.4) * (1 + (nm / 2000) ** 0.9))


CASES = [
    ("gain-loss", gain_loss),
    ("gain-loss", hill(70, -7.5, 2)),
    ("ternary", ternary(80, -6.8, 0.7, 3)),
    ("ternary", hill(70, -7.5)),
]


@pytest.mark.parametrize(("shape", "effect"), CASES)
def test_a_curve_of_its_own_shape_is_recovered_in_either_direction(shape, effect):
    truth = Truth(shape, effect)
    curve = measure(truth, Noise(sd=0.01), np.random.default_rng(0))
    rising = replace(curve, response=-curve.response, controls=-curve.controls, direction="up")
    for wells in (curve, rising):
        fit = fit_bell(wells, shape)
        row = fit.summary()
        assert np.log10(row["dc50_nm"]) - 9 == pytest.approx(truth.log10_dc50, abs=0.01)
        assert (row["dmax"], row["hook"]) == pytest.approx((truth.dmax, truth.hook), abs=0.1)
        assert fit.predict(wells.log10_conc) == pytest.approx(wells.response, abs=0.1)


@pytest.mark.parametrize(("shape", "effect"), CASES[::2])
def test_intervals_are_as_wide_as_the_estimates_scatter(shape, effect):
    rng = np.random.default_rng(1)
    curves = [measure(Truth(shape, effect), Noise(), rng) for _ in range(60)]
    rows = [fit_bell(curve, shape).summary() for curve in curves]
    for name, scale in (("dc50_nm", np.log), ("dmax", np.asarray)):
        middle, high = (scale([row[name + end] for row in rows]) for end in ("", "_hi"))
        assert np.mean(high - middle) == pytest.approx(2 * middle.std(), rel=0.3)


def test_flat_wells_are_inactive_and_too_few_are_refused():
    flat = measure(Truth("flat", np.zeros_like), Noise(), np.random.default_rng(2))
    assert fit_bell(flat).summary()["status"] == "inactive"
    with pytest.raises(FitError, match="too few doses"):
        fit_bell(flat.select(flat.dose_index < 4))
    with pytest.raises(InputError, match="gain-loss or ternary"):
        fit_bell(flat, "bell")


@pytest.mark.parametrize("shape", ["gain-loss", "ternary"])
def test_dmax_is_read_among_the_doses_even_if_the_peak_lies_below_them(shape):
    truth = Truth("past its peak", ternary(95, -12, 0.7, 1))
    curve = measure(truth, Noise(sd=0.5), np.random.default_rng(1))
    assert fit_bell(curve, shape).summary()["dmax"] == pytest.approx(truth.dmax, abs=2)
