import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize

from hookfit.fitting.calls import summarise
from hookfit.fitting.estimates import read_estimates
from hookfit.simulate import hill, ternary

GRID = np.linspace(-10, -5, 1001)


def read(effect, baseline=0.0, **options):
    found = read_estimates(GRID, baseline - effect(GRID)[None], np.array([baseline]), **options)
    return {name: values[0] for name, values in found.items()}


def dose_with(effect, points, below):
    return optimize.brentq(lambda dose: effect(dose) - points, GRID[0], below)


@given(dmax=st.floats(55, 99), peak=st.floats(-7.5, -6.5), separation=st.floats(0, 0.7))
def test_a_hook_is_read_on_its_falling_limb(dmax, peak, separation):
    effect = ternary(dmax, peak, separation, 1.0)
    found = read(effect)
    assert found["dmax"] == pytest.approx(dmax, abs=0.01)
    assert found["log10_conc_at_dmax"] == pytest.approx(peak, abs=0.005)
    assert found["log10_dc50"] == pytest.approx(dose_with(effect, dmax / 2, peak), abs=1e-3)
    assert found["log10_abs_dc50"] == pytest.approx(dose_with(effect, 50, peak), abs=1e-3)
    assert found["log10_pod"] == pytest.approx(dose_with(effect, 10, peak), abs=1e-3)
    assert found["hook"] == pytest.approx(dmax - effect(GRID[-1]), abs=0.01)
    assert found["auc"] == pytest.approx(integrate.quad(effect, GRID[0], peak)[0], rel=0.01)
    assert found["top_slope"] > 0
    assert found["dc50_censor"] == found["dmax_censor"] == found["abs_dc50_censor"] == 0


@pytest.mark.parametrize(
    ("effect", "dc50_censor", "dmax_censor"),
    [
        (hill(80, -8), 0, 0),
        (hill(80, -10.5), -1, 0),
        (hill(90, -5.2), 1, 1),
        (hill(100, -5.5, 2), 0, 1),  # too little is left to move DC50
        (hill(103, -5.7, 2), 0, 0),  # nothing is left at all
        (hill(250, -5.2), 1, 1),  # far past −100, so this scale has no floor
        (hill(12, -5, 2), 0, 0),  # has not left its baseline
        (np.zeros_like, 1, 0),
    ],
)
def test_censoring(effect, dc50_censor, dmax_censor):
    found = read(effect)
    assert (found["dc50_censor"], found["dmax_censor"]) == (dc50_censor, dmax_censor)
    assert found["pod_censor"] == (effect(GRID[-1]) < 10) * 1 - (effect(GRID[0]) > 10)
    assert GRID[0] <= found["log10_dc50"] <= GRID[-1]


def test_a_rise_that_has_not_levelled_off_bounds_ec50():
    assert read(hill(100, -5.5, 2), bounded=False)["dc50_censor"] == 1


def test_a_dim_row_counts_against_vehicle_unless_its_baseline_is_the_vehicle():
    effect = hill(0.8 * 60, -8, 3)
    against_controls = read(effect, baseline=-20.0)
    assert (against_controls["dmax"], against_controls["effect"]) == pytest.approx((68, 48))
    against_itself = read(effect, baseline=-20.0, baseline_is_vehicle=True)
    assert against_itself["dmax"] == pytest.approx(60)
    assert against_controls["log10_dc50"] == pytest.approx(against_itself["log10_dc50"])


def summary_of(*effects):
    curves = -np.array([effect(GRID) for effect in effects])
    return summarise(read_estimates(GRID, curves, np.zeros(len(curves))))


@pytest.mark.parametrize(
    ("deep", "status"),
    [(90, "active"), (89, "inconclusive"), (11, "inconclusive"), (10, "inactive")],
)
def test_the_activity_call(deep, status):
    row = summary_of(*[hill(21, -8)] * deep, *[hill(19, -8)] * (100 - deep))
    assert (row["status"], row["p_active"]) == (status, deep / 100)
    assert np.isnan(row["dc50_nm"]) == (status == "inactive") == (row["dc50_qualifier"] == "")


def test_intervals_are_95_percent_and_censored_draws_count():
    row = summary_of(*[hill(80, dose, 3) for dose in np.linspace(-9, -7, 201)])
    found = [row["dc50_nm_lo"], row["dc50_nm"], row["dc50_nm_hi"], row["pdc50_lo"]]
    assert found == pytest.approx([10**0.05, 10, 10**1.95, 7.05], rel=1e-3)
    row = summary_of(hill(80, -11), hill(80, -11), hill(80, -8))
    assert (row["dc50_qualifier"], row["dc50_nm"]) == ("<", pytest.approx(0.1))


@given(dmax=st.floats(92, 100), log10_dc50=st.floats(-8.5, -7.8), slope=st.floats(1.2, 3))
def test_the_slope_dc90_and_window_of_a_hill_curve(dmax, log10_dc50, slope):
    found = read(hill(dmax, log10_dc50, slope))
    half, most = (log10_dc50 + np.log10(level / (dmax - level)) / slope for level in (50, 90))
    assert (found["hill_slope"], found["hill_slope_censor"]) == (pytest.approx(slope, rel=0.01), 0)
    assert (found["log10_dc90"], found["dc90_censor"]) == (pytest.approx(most, abs=1e-3), 0)
    assert found["log10_window"] == pytest.approx(GRID[-1] - half, abs=1e-3)
    assert found["window_censor"] == 1


def test_a_hook_closes_the_window_and_a_weak_compound_has_none():
    effect = ternary(80, -7.2, 0.3, 1.0)
    row = summary_of(effect)
    width = 2 * (-7.2 - dose_with(effect, 50, -7.2))  # the bell is symmetric
    assert (row["window_qualifier"], row["window"]) == ("=", pytest.approx(10**width, rel=0.01))
    assert (row["dc90_qualifier"], row["dc90_nm"]) == (">", pytest.approx(1e4))
    weak = summary_of(hill(45, -8))
    assert (weak["window_qualifier"], np.isnan(weak["window"])) == ("", True)


@pytest.mark.parametrize("slope", [0.5, 0.8, 1.2, 2])
@pytest.mark.parametrize("dmax", [40, 80, 2500])
@pytest.mark.parametrize(("reached", "censor"), [(0.5, 1), (0.8, 1), (0.97, 0)])
def test_a_bound_goes_by_the_share_reached_whatever_the_window(slope, dmax, reached, censor):
    midpoint = GRID[-1] - np.log10(reached / (1 - reached)) / slope
    found = read(hill(dmax, midpoint, slope), bounded=dmax < 100)
    assert found["dmax_censor"] == censor
    if found["dc50_censor"] > 0:
        assert (found["hill_slope_censor"], found["hill_slope"] > slope) == (-1, True)


def test_draws_that_lack_newer_estimates_are_still_summarised():
    draws = read_estimates(GRID, -hill(80, -8)(GRID)[None], np.zeros(1))
    row = summarise({name: values for name, values in draws.items() if "dc90" not in name})
    assert (row["dc90_qualifier"], np.isnan(row["dc90_nm"])) == ("", True)
    assert row["dc50_nm"] == pytest.approx(10, rel=0.01)
