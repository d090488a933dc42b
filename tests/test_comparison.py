from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hookfit import comparison
from hookfit.curves import Curve
from hookfit.errors import InputError
from hookfit.fitting import fit_curve
from hookfit.models.bells import fit_bell
from hookfit.models.least_squares import fit_least_squares
from hookfit.settings import Settings
from hookfit.simulate import Noise, Truth, hill, measure, ternary

GP = partial(fit_curve, settings=Settings(model="paper"))


def simulated(effect, **layout):
    return measure(Truth("any", effect), Noise(sd=3), np.random.default_rng(1), **layout)


@pytest.mark.parametrize("folds", [None, 2, 3, 50])
def test_each_inner_dose_is_hidden_whole_exactly_once(folds):
    curve, hidden = simulated(hill(80, -8)), []

    def watched(rest):
        assert len(rest.response) == 2 * len(rest.doses)
        hidden.extend(np.setdiff1d(curve.doses, rest.doses))
        return fit_least_squares(rest)

    table = comparison.leave_doses_out(curve, {"4pl": watched}, folds=folds)
    assert sorted(hidden) == table.log10_conc.tolist() == curve.doses[1:-1].tolist()


def test_a_hidden_dose_has_no_pull_on_its_own_prediction():
    curve = simulated(hill(80, -8))
    moved = replace(curve, response=curve.response + 30 * (curve.dose_index == 5))
    before, after = (comparison.leave_doses_out(c, {"gp": GP}, folds=2) for c in (curve, moved))
    assert after.error[4] == pytest.approx(before.error[4] - 30)
    assert after.log_density[4] < before.log_density[4] - 3


def test_a_sigmoid_predicts_a_hook_worse_than_the_gp():
    curve = simulated(ternary(85, -7, 0.6, 1))
    held_out = comparison.leave_doses_out(curve, {"gp": GP, "4pl": fit_least_squares}, folds=3)
    table = comparison.compare_predictions(held_out, "gp")
    assert table.error_gap["4pl"] > 2 * table.error_gap_se["4pl"]
    assert table.log_density.isna().tolist() == [False, True]


def test_scores_are_paired_by_dose():
    held_out = pd.DataFrame(
        {
            "compound": "x",
            "method": [*"aaabbb"],
            "log10_conc": [1, 2, 3, 3, 2, 1],
            "error": [1, -2, 9, -12, 4, 2],
            "log_density": [-1, -2, -9, -12, -4, -2],
        }
    )
    row = comparison.compare_predictions(held_out, "a").loc["b"]
    assert row.tolist() == pytest.approx([6, 2, 1 / np.sqrt(3), -18, -6, np.sqrt(3)])


@pytest.mark.parametrize(("doses", "folds"), [(4, None), (6, 1), (5, 2)])
def test_too_few_doses_or_folds_are_refused(doses, folds):
    with pytest.raises(InputError, match="folds"):
        comparison.leave_doses_out(simulated(hill(80, -8), doses=doses), {"gp": GP}, folds=folds)


def test_flat_wells_have_the_controls_mean_and_a_tenth_more_spread():
    like = replace(simulated(hill(80, -8), replicates=2000), controls=[-1, 4, 9])
    flat = comparison.simulate_flat(like, np.random.default_rng(1))
    assert flat.response.mean() == pytest.approx(4, abs=0.15)
    assert flat.response.std() == pytest.approx(5.5, abs=0.1)
    with pytest.raises(InputError, match="controls"):
        comparison.simulate_flat(replace(like, controls=[]), np.random.default_rng(1))


@pytest.mark.parametrize("inflation", [1.1, 20])
def test_false_actives_are_counted_with_an_exact_bound(inflation):
    methods = {"gp": GP, "squares": fit_least_squares}
    like = simulated(hill(80, -8))
    fits = comparison.fit_flat_curves(like, methods, repeats=15, seed=1, inflation=inflation)
    rates = comparison.false_active_rates(fits)
    active = int((fits[fits.method == "squares"].status == "active").sum())
    bound = stats.binomtest(active, 15, alternative="less").proportion_ci().high
    assert (active > 0) == (inflation == 20)
    assert rates.loc["squares", ["active", "active_hi"]].tolist() == pytest.approx(
        [100 * active / 15, 100 * bound]
    )


def test_ripple_is_the_distance_doubled_back():
    curves = np.array([[0, -5, -9, -9], [0, -10, -7, -12], [0, -4, 6, 6]])
    assert comparison.ripple(curves).tolist() == [0, 3, 4]


def test_the_papers_dc50_rule_can_land_on_a_rebound_or_on_no_effect_at_all():
    falling, hooked, rising = [0, -10, -45, -80, -80], [0, -10, -70, -80, -41], [0, 0, 1, 5, 9]
    found = comparison.nearest_halfway(np.arange(5), np.array([falling, hooked, rising]))
    assert found.tolist() == [2, 4, 0]


def test_a_bell_predicts_the_hidden_doses_of_its_own_shape():
    doses = np.linspace(-10, -5, 11)
    wells = -80 * 6 / (4 + 10 ** (doses + 7) + 10 ** -(doses + 7))
    held_out = comparison.leave_doses_out(
        Curve("A", doses, wells), {"bell": partial(fit_bell, shape="ternary")}
    )
    assert held_out.error.abs().max() < 0.01
