"""Pooling is given made-up draws whose truth is known, so that no sampler stands in the way."""

import numpy as np
import pandas as pd
import pytest

from hookfit.curves import Curve
from hookfit.fitting.calls import summarise
from hookfit.fitting.estimates import READINGS
from hookfit.pooling.reproducibility import disagreements, drift_rows, variation_row
from hookfit.pooling.runs import Pool, natural_key
from hookfit.ranking import rank_draws
from hookfit.settings import RunPriors

SD = 0.05
NORMAL = np.random.default_rng(0).standard_normal((2, 64, 4, 250))


def pool_of(screen, seed=1):
    """From {compound: [one run's (log10 DC50, Dmax, censoring), or None]}."""
    curves, rows, each = [], [], []
    for compound, runs in screen.items():
        for run, found in enumerate(runs):
            if found is None:
                continue
            dc50, dmax, censor = found
            noise = NORMAL[:, len(each) % 64]
            draws = {name: np.zeros((4, 250)) for name in READINGS}
            draws["log10_dc50"] += dc50 + SD * noise[0] * (censor == 0)
            draws["dc50_censor"] += censor
            draws["dmax"] = draws["effect"] = dmax + 2 * noise[1]
            curves.append(Curve(compound, [], [], run=str(run + 1)))
            moments = {"effect": dmax, "pdc50_sd": SD, "dmax_sd": 2.0}
            rows.append({"compound": compound, "run": str(run + 1)} | summarise(draws) | moments)
            each.append(draws)
    return Pool(curves, pd.DataFrame(rows), each.__getitem__, seed, RunPriors())


def measured(values):
    return {f"c{n}": [(value, 80, 0) for value in runs] for n, runs in enumerate(values)}


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(("compounds", "runs"), [(2, 2), (10, 2), (6, 3), (4, 4)])
def test_intervals_cover_when_runs_differ(shared, compounds, runs):
    rng, covered = np.random.default_rng([compounds, runs]), []
    for seed in range(60):
        shifts = rng.normal(0, 0.15, (1 if shared else compounds, runs))
        pool = pool_of(measured(-8 + shifts + rng.normal(0, SD, (compounds, runs))), seed)
        low, high = np.quantile(pool["c0"]["log10_dc50"], [0.025, 0.975])
        covered.append(low < -8 < high)
        assert high - low < 1.2
    assert np.mean(covered) >= 0.9


def test_one_run_is_passed_on_untouched():
    pool = pool_of(measured([[-8], [-7]]))
    assert np.array_equal(pool["c1"]["log10_dc50"], -7 + SD * NORMAL[0, 1])


def test_a_shared_shift_widens_intervals_but_not_ranks():
    potencies = np.arange(-9, -6, 0.25)[:, None]
    pool = pool_of(measured(potencies + np.array([-0.3, 0.3])))
    assert pool["c3"]["log10_dc50"].std() > 0.15
    assert rank_draws(pool, alpha=1).p_better("c4")["c3"] > 0.99


def test_a_compound_seen_once_is_corrected_for_its_runs_shift():
    screen = measured(np.arange(-9, -6, 0.25)[:, None] + np.array([-0.3, 0.3]))
    draws = pool_of(screen | {"late": [None, (-7.7, 80, 0)]})["late"]["log10_dc50"]
    assert np.median(draws) == pytest.approx(-8, abs=0.03)
    assert draws.std() > 2 * SD


@pytest.mark.parametrize(("censor", "qualifier"), [(-1, "<"), (1, ">")])
def test_a_bound_in_every_run_stays_that_bound(censor, qualifier):
    screen = measured([[-8, -7.9], [-7, -6.8]]) | {"bound": [(-9, 80, censor)] * 2}
    row = summarise(pool_of(screen)["bound"])
    assert row["dc50_qualifier"] == qualifier
    # An unfinished curve's bound also allows for the variation between runs.
    assert (
        0.7 < row["dc50_nm"] < 1
        if qualifier == ">"
        else row["dc50_nm"] == pytest.approx(1, rel=0.01)
    )


def test_a_bound_does_not_drag_a_measurement_that_it_allows():
    pool = pool_of({"c": [(-8, 80, -1), (-9, 80, 0), (-9, 80, 0)]})
    row = summarise(pool["c"])
    assert (row["dc50_qualifier"], row["pdc50"]) == ("=", pytest.approx(9, abs=0.03))
    assert disagreements(pool.table.to_dict("records"), "down") == []


def test_inactive_compounds_stay_inactive_however_much_the_others_vary():
    screen = {f"c{n}": [(-8, 60, 0), (-8, 95, 0)] for n in range(5)}
    assert summarise(pool_of(screen | {"flat": [(-6, 6, 0)] * 2})["flat"])["status"] == "inactive"


def test_runs_that_disagree_on_activity_are_inconclusive_and_say_so():
    pool = pool_of(measured([[-8, -8]] * 8) | {"odd": [(-8, 85, 0), (-5, 3, 0)]})
    row = summarise(pool["odd"])
    assert (row["status"], row["pdc50"]) == ("inconclusive", pytest.approx(8, abs=0.05))
    assert disagreements(pool.table.tail(2).to_dict("records"), "down") == [
        "runs disagree on activity (inactive in run 2)"
    ]


def test_a_compound_whose_runs_are_far_apart_gets_an_interval_that_spans_them():
    pool = pool_of(measured([[-8, -8]] * 8 + [[-9, -7]]))
    row = summarise(pool["c8"])
    assert row["pdc50_lo"] < 7.2 < 8.8 < row["pdc50_hi"]
    (flag,) = disagreements(pool.table.tail(2).to_dict("records"), "up")
    assert flag.startswith("runs disagree on EC50")


def test_pooled_dmax_does_not_pass_complete_loss():
    assert pool_of({"c": [(-8, 92, 0), (-8, 90, 0)]})["c"]["dmax"].max() <= 100


def test_minimum_significant_ratio_matches_its_definition():
    values = np.random.default_rng(4).normal(-8, 0.15, (60, 6))
    row = variation_row(pool_of(measured(values)))
    differences = values[:, ::2] - values[:, 1::2]
    assert row["msr"] == pytest.approx(10 ** (2 * differences.std()), rel=0.12)
    assert np.isnan(variation_row(pool_of({"a": [(-8, 80, 0)], "b": [None, (-8, 80, 0)]}))["msr"])


def test_reference_drift_is_against_its_first_run():
    rows = list(drift_rows(pool_of(measured([[-8, -7.7, -8], [-7, -6.7, -7]])), "c0"))
    assert [row["reference_fold"] for row in rows] == pytest.approx([1, 2, 1], rel=0.05)
    assert rows[1]["reference_fold_lo"] > 1
    assert rows[1]["shift_fold"] > 1.3


def test_runs_sort_as_people_number_them():
    names = ["10", "day 10", "02", "day 9", "1"]
    assert sorted(names, key=natural_key) == ["1", "02", "10", "day 9", "day 10"]
