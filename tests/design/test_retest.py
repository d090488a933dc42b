from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import hookfit
from hookfit import examples
from hookfit.cli import app
from hookfit.design import choose_doses, merge_runs, plan_retest
from hookfit.errors import InputError
from hookfit.simulate import Noise, Truth, hill, measure, ternary

NOISE = Noise(sd=5)


def curve(name, effect, seed=1, **fields):
    wells = measure(Truth("", effect), NOISE, np.random.default_rng(seed), compound=name)
    return replace(wells, **fields)


@pytest.fixture(scope="module")
def hooked():
    return hookfit.fit_curve(curve("hooked", ternary(80, -7, 0.7, 1)))


def test_doses_go_to_the_midpoint_for_dc50_and_to_the_peak_for_dmax(hooked):
    (for_dc50,), _ = choose_doses([hooked], NOISE, doses=1, alpha=1)
    (for_dmax,), _ = choose_doses([hooked], NOISE, doses=1, alpha=0)
    assert for_dc50 == pytest.approx(-hooked.summary()["pdc50"], abs=0.4)
    assert for_dmax == pytest.approx(-7, abs=0.6)


def test_the_gain_is_what_regression_on_simulated_readings_gives_and_no_pair_beats_it(hooked):
    rng, dc50 = np.random.default_rng(1), np.tile(hooked.estimates["log10_dc50"].ravel(), 10)
    grid = hooked.curve.grid(hooked.settings.grid_points)
    drawn = np.tile(hooked.predict(), (10, 1))

    def bits(doses):
        true = drawn[:, np.abs(grid[:, None] - doses).argmin(axis=0)]
        readings = np.c_[np.ones(len(true)), true + rng.normal(0, 5 / np.sqrt(2), true.shape)]
        left = dc50 - readings @ np.linalg.lstsq(readings, dc50, rcond=None)[0]
        return np.log2(dc50.std() / left.std())

    doses, gain = choose_doses([hooked], NOISE, doses=2, replicates=2, alpha=1)
    assert gain == pytest.approx(bits(doses), abs=0.04)
    assert gain > max(bits(np.array(pair)) for pair in combinations(grid[::9], 2)) - 0.04


def test_chosen_doses_narrow_dc50_more_than_even_ones():
    rng, widths = np.random.default_rng(2), []
    for dc50 in np.linspace(-9, -6, 12):
        truth = Truth("", hill(80, dc50))
        first = hookfit.fit_curve(measure(truth, NOISE, rng, replicates=1))
        for doses in (choose_doses([first], NOISE)[0], np.linspace(-9.75, -5.25, 4)):
            (both,) = merge_runs([first.curve, measure(truth, NOISE, rng, doses=doses)])
            widths.append(hookfit.fit_curve(both).estimates["log10_dc50"].std())
    assert np.mean(widths[::2]) < 0.9 * np.mean(widths[1::2])


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    effects = {"star": hill(98, -9.5), "weak": hill(40, -6), "flat": np.zeros_like}
    effects |= {"=twin": hill(80, -8), "<b>twin</b>": hill(80, -8)}
    one, two = (("target", "A"),), (("target", "B"),)
    curves = [curve(name, effect, group=one) for name, effect in effects.items()]
    curves += [curve(name, hill(80, -13), group=two) for name in "xyz"]
    curves.append(hookfit.Curve("broken", [-8.0], [-50.0], group=two))
    return hookfit.fit(curves, jobs=1, out=tmp_path_factory.mktemp("screen"))


def test_only_compounds_on_the_edge_of_the_top_are_listed(screen):
    plan = plan_retest(screen, top=2, target="A")
    assert set(plan.table["compound"]) == {"=twin", "<b>twin</b>"}
    assert plan.wells.groupby(["compound", "concentration_nM"]).size().tolist() == [2] * 8
    assert "<b>" not in plan._repr_html_() and "could not be fitted" not in plan.advice
    settled = plan_retest(screen, top=3, target="A")
    assert settled.table.empty and "No place in the top 3" in repr(settled)


def test_groups_are_planned_apart_and_a_saturated_curve_gets_lower_doses(screen):
    plan = plan_retest(screen, top=2, limit=2)
    assert plan.table["target"].tolist() == ["A", "A", "B", "B"]
    assert "less doubt: 1." in plan.advice and "whole new series: 1." in plan.advice
    lowest = plan.wells.groupby("target")["concentration_nM"].min()
    assert lowest["B"] < 0.01 < 0.03 < lowest["A"]


def test_an_inconclusive_contender_is_listed():
    doses, noise = np.linspace(-10, -5, 11).repeat(2), np.tile([3, -3], 11)
    effects = {"faint": hill(20, -8.5), "feeble": hill(45, -6)}
    curves = [hookfit.Curve(name, doses, noise - f(doses), noise) for name, f in effects.items()]
    table = plan_retest(hookfit.fit(curves, alpha=1, jobs=1), top=1).table.set_index("compound")
    assert table.loc["faint", "rank"] == 2 and "activity" in table.loc["faint", "reason"]
    assert table["p_top"].to_dict() == {"faint": 0}


def test_an_inconclusive_compound_that_would_surely_lead_is_listed():
    doses, noise = np.linspace(-10, -5, 11).repeat(2), np.tile([2, -2], 11)
    effects = {"dim": lambda dose: 50 + 0 * dose, "feeble": hill(45, -6)}
    curves = [hookfit.Curve(name, doses, noise - f(doses), noise) for name, f in effects.items()]
    (row,) = plan_retest(hookfit.fit(curves, alpha=1, jobs=1), top=1).table.itertuples()
    assert (row.compound, row.status, row.p_top) == ("dim", "inconclusive", 0)
    assert "would give > 99%" in row.reason


def test_the_planned_wells_read_back_as_a_new_plate_and_narrow_the_interval():
    wells = pd.read_csv(examples.path("screen"))
    wells = wells[wells["compound"].isin(["SIM-004", "SIM-016"]) | (wells["role"] != "sample")]
    before = hookfit.fit(wells, jobs=1)
    planned = plan_retest(before, top=1, alpha=1).wells
    expected = {name: before.fits(name)[0] for name in set(planned["compound"])}
    change = [
        np.median(expected[name].predict(np.log10([nm]) - 9)) for name, nm in planned.to_numpy()
    ]
    controls = wells[(wells["role"] != "sample") & (wells["plate"] == "SIM-PLATE-1")]
    plate = planned.assign(role="sample", signal=1500 + 210 * (100 + np.array(change)))
    plate = pd.concat([plate, controls]).assign(plate="RETEST")
    after = hookfit.fit(pd.concat([wells, plate]), jobs=1)
    assert len(expected) == 2
    for name in expected:
        assert after.draws(name)["log10_dc50"].std() < before.draws(name)["log10_dc50"].std()


@pytest.mark.parametrize("doses", [1, 2, 4, 8, 12])
def test_each_series_is_one_dilution_of_a_round_dose_within_the_tested_range(screen, doses):
    plan = plan_retest(screen, top=2, doses=doses, target="A")
    tested = 10 ** (screen.curves[0].doses + 9)
    assert len(plan.table) == 2
    for row in plan.table.itertuples():
        series = plan.wells.query("compound == @row.compound")["concentration_nM"].unique()
        assert f"{row.top_nm:.1e}"[:3] in ("1.0", "3.0", "5.0")
        assert series[::-1] == pytest.approx(row.top_nm / row.dilution ** np.arange(doses), 0.005)
        assert 0.97 * tested[0] < series[0] <= series[-1] < 1.03 * tested[-1]
        assert 0.5 * row.best_gain_bits < row.gain_bits <= row.best_gain_bits


def test_the_stated_cost_is_how_much_wider_regression_leaves_the_interval(screen):
    plan = plan_retest(screen, top=2, doses=8, alpha=1, target="A")
    row, rng = plan.table.iloc[0], np.random.default_rng(1)
    (fit,) = screen.fits(row["compound"], target="A")
    grid = fit.curve.grid(fit.settings.grid_points)
    drawn, dc50 = np.tile(fit.predict(), (20, 1)), np.tile(fit.estimates["log10_dc50"].ravel(), 20)

    def spread_left(doses_nm):
        doses = np.log10(np.array(doses_nm.split(","), float)) - 9
        true = drawn[:, np.abs(grid[:, None] - doses).argmin(axis=0)]
        readings = np.c_[np.ones(len(true)), true + rng.normal(0, 5 / np.sqrt(2), true.shape)]
        return np.std(dc50 - readings @ np.linalg.lstsq(readings, dc50, rcond=None)[0])

    wider = spread_left(row["doses_nm"]) / spread_left(row["best_doses_nm"]) - 1
    stated = plan.readable()["against the best doses"].iloc[0]
    assert float(stated.split()[1].rstrip("%")) == pytest.approx(100 * wider, abs=8)


def test_chances_are_the_rankings_and_the_reference_takes_no_place():
    curves = [curve(name, hill(80, -8)) for name in "ab"] + [curve("ref", hill(98, -9.5))]
    results = hookfit.fit(curves, reference="ref", jobs=1)
    ranks = dict(zip(results.rank().compounds, results.rank().ranks, strict=True))
    chances = plan_retest(results, top=1).table.set_index("compound")["p_top"].to_dict()
    a_first = np.mean(ranks["a"] < ranks["b"])
    assert chances == pytest.approx({"a": a_first, "b": 1 - a_first})


def test_several_runs_inform_one_plan():
    runs = [curve(name, hill(80, -8), seed, run=str(seed)) for name in "ab" for seed in (1, 2)]
    plan = plan_retest(hookfit.fit(runs, jobs=1), top=1)
    assert len(plan.table) == 2 and set(plan.wells["run"]) == {"2"}


@pytest.mark.parametrize("options", [{"top": 0}, {"doses": 99}, {"target": "C"}, {"alpha": -1}])
def test_mistakes_are_refused(screen, options):
    with pytest.raises(InputError, match=next(iter(options))):
        plan_retest(screen, **options)


def design(*arguments):
    return CliRunner().invoke(app, ["design", *map(str, arguments)], catch_exceptions=False)


def test_the_command_writes_both_plans_and_overwrites_nothing_unasked(screen, tmp_path):
    arguments = [screen.folder, "--top", 2, "--wells", 10, "--curves", 20, "-j", 1, "-o", tmp_path]
    output = design(*arguments).output
    assert "Retest 5 compounds" in output and "5 × 2" in output
    assert "'=twin" in pd.read_csv(tmp_path / "retest.csv")["compound"].tolist()
    assert len(pd.read_csv(tmp_path / "retest_wells.csv")) == 5 * 8
    assert len(pd.read_csv(tmp_path / "layouts.csv")) == 2
    with pytest.raises(InputError, match="--overwrite"):
        design(*arguments)


@pytest.mark.parametrize("arguments", [[], ["--noise", 5], ["--wells", 24, "--top", 3]])
def test_the_command_says_what_is_missing(arguments):
    with pytest.raises(InputError, match="--wells with --noise"):
        design(*arguments)
