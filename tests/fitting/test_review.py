"""Each kind of artefact on fresh simulated curves, and whether its call lasts."""

from dataclasses import replace

import numpy as np
import pytest

import hookfit
from hookfit.fitting.evidence import Evidence
from hookfit.fitting.phases import moves_wrong_way
from hookfit.simulate import Noise, Truth, hill, measure, simulate_curves

QUIET = Noise(sd=3)


def wells(effect, name="c", *, seed=0, replicates=2, run=""):
    rng = np.random.default_rng([seed, *name.encode()])
    curve = measure(Truth("", effect), QUIET, rng, replicates=replicates, compound=name)
    return replace(curve, run=run)


def level(percent):
    return lambda dose: np.full_like(dose, percent)


def with_wild_top_well(curve):
    return replace(curve, response=np.append(curve.response[:-1], -97))


def rising(curve, fold=1.0):
    """The mirror image, `fold` times as large."""
    return replace(curve, response=-fold * curve.response, controls=-curve.controls, direction="up")


def judged(curve):
    fit = hookfit.fit_curve(curve)
    return fit.summary(), {flag.kind: flag.figures for flag in fit.flags}


def test_curves_that_go_the_stated_way_are_seldom_said_not_to():
    flagged = [moves_wrong_way(Evidence(curve), 20) for _, curve in simulate_curves(60, seed=1)]
    assert np.mean(flagged) < 0.005


@pytest.mark.parametrize("log10_ec50", [-12, -8, -5.5])
@pytest.mark.parametrize("replicates", [1, 3])
def test_a_rise_is_flagged_only_in_a_falling_assay(log10_ec50, replicates):
    curve = wells(hill(-70, log10_ec50), replicates=replicates)
    assert judged(curve)[1]["wrong_way"]["moves"] == "rises above"
    assert not moves_wrong_way(Evidence(replace(curve, direction="up")), 20)
    assert judged(rising(curve))[1]["wrong_way"]["moves"] == "falls below"


@pytest.mark.parametrize("replicates", [1, 2])
def test_one_stray_well_is_not_a_rise(replicates):
    curve = wells(np.zeros_like, replicates=replicates)
    for jump in 200 * np.eye(len(curve.response)):
        assert not moves_wrong_way(Evidence(replace(curve, response=curve.response + jump)), 20)


@pytest.mark.parametrize("seed", range(4))
def test_an_effect_needs_two_wells(seed):
    lone = with_wild_top_well(wells(np.zeros_like, seed=seed, replicates=1))
    assert judged(lone)[0]["status"] != "active"
    assert judged(rising(lone, 5))[0]["status"] != "active"
    row, found = judged(wells(hill(90, -5, 2), seed=seed, replicates=1))
    assert (row["status"], found) == ("active", {})


@pytest.mark.parametrize(
    ("percent", "status", "kinds"),
    [
        (30, "inconclusive", ["equally_dim"]),
        (55, "inconclusive", ["equally_dim"]),
        (70, "active", []),
        (104, "active", []),
        (140, "inconclusive", ["impossible"]),
    ],
)
def test_the_same_level_at_every_dose(percent, status, kinds):
    row, found = judged(wells(level(percent)))
    assert (row["status"], list(found)) == (status, kinds)


@pytest.mark.parametrize(("percent", "status"), [(80, "inconclusive"), (400, "active")])
def test_an_equally_bright_series_is_judged_by_its_fold(percent, status):
    assert judged(rising(wells(level(percent))))[0]["status"] == status


def test_a_dim_row_does_not_make_a_compound_that_raises_the_signal_active():
    row, found = judged(wells(lambda dose: 40 - hill(110, -6)(dose)))
    assert (row["status"], list(found)) == ("inconclusive", ["wrong_way", "no_onset"])
    assert judged(wells(lambda dose: 50 - hill(45, -6)(dose)))[0]["status"] == "active"


def test_a_first_phase_that_the_model_takes_for_noise_does_not_hide_the_real_fall():
    curve = wells(hill(95, -5.3, 2), replicates=1)
    row, _ = judged(replace(curve, response=curve.response - 50 * np.isin(range(12), [1, 2])))
    assert row["status"] != "inactive"


def test_a_dim_row_gives_a_real_compound_no_false_potency():
    row, found = judged(wells(lambda dose: 45 + 0.55 * hill(80, -6.5, 1.5)(dose)))
    assert (row["status"], list(found)) == ("active", ["starts_dim"])
    assert (row["dc50_nm"], row["dmax"]) == (pytest.approx(316, rel=0.4), pytest.approx(80, abs=8))


@pytest.mark.parametrize(
    ("no_signal", "status", "kinds"),
    [
        (-100, "inconclusive", ["impossible"]),
        (-150, "active", []),
        (None, "active", ["past_control"]),
    ],
)
def test_a_fall_past_100_percent_depends_on_the_scale(no_signal, status, kinds):
    row, found = judged(replace(wells(hill(140, -8)), no_signal=no_signal))
    assert (row["status"], list(found)) == (status, kinds)


@pytest.mark.parametrize("replicates", [1, 2])
@pytest.mark.parametrize("fold", [None, 20])
def test_a_second_fall_after_a_hook_is_not_read(replicates, fold):
    first = Truth("", lambda x: hill(65, -9)(x) * (1 - hill(0.9, -6.5, 1.3)(x)))
    late = hill(1, -4.8, 4)
    curve = wells(lambda x: first.effect(x) * (1 - late(x)) + 98 * late(x), replicates=replicates)
    row, found = judged(rising(curve, fold) if fold else curve)
    assert "second_fall" in found
    assert row["dmax"] / (fold or 1) == pytest.approx(first.dmax, abs=7)
    assert row["pdc50"] == pytest.approx(-first.log10_dc50, abs=0.25)
    assert (row["dmax_qualifier"], row["p_hook"] > 0.5) == ("=", True)


@pytest.mark.parametrize(("percent", "log10_dose"), [(30, -9), (45, -8.5), (60, -9.2)])
def test_two_phases_give_the_first_ones_dose_and_depth(percent, log10_dose):
    first, second = hill(percent, log10_dose, 1.3), hill(95 - percent, -5.5, 1.6)
    figures = judged(wells(lambda x: first(x) + second(x)))[1]["two_phases"]
    assert figures["percent"] == pytest.approx(percent, abs=6)
    assert np.log10(figures["nm"]) - 9 == pytest.approx(log10_dose, abs=0.3)


@pytest.mark.parametrize("dose", [2, 6, 9])
def test_replicates_that_agree_against_the_curve_are_flagged_but_one_well_is_not(dose):
    curve = wells(hill(50, -8), replicates=3)
    here = curve.dose_index == dose
    assert "misfit" in judged(replace(curve, response=curve.response - 40 * here))[1]
    one = np.arange(len(here)) == here.argmax()
    assert not judged(replace(curve, response=curve.response - 40 * one))[1]


def test_sound_curves_are_seldom_flagged():
    shapes = ("sigmoid", "steep", "full hook", "partial hook", "weak", "flat")
    flagged = [bool(judged(curve)[1]) for _, curve in simulate_curves(10, seed=7, shapes=shapes)]
    assert np.mean(flagged) < 0.05


def test_calls_hold_when_pooled_reloaded_and_ranked_again(tmp_path):
    def in_runs(name, *effects):
        return [
            wells(effect, name, seed=run, run=str(run), replicates=1)
            for run, effect in enumerate(effects)
        ]

    flat, weak = np.zeros_like, hill(45, -6)
    wild, quiet = in_runs("wild once", flat, flat)
    curves = [
        *in_runs("weak", weak, weak),
        *in_runs("dim", level(50), level(50)),
        *in_runs("impossible once", level(140), weak),
        *(with_wild_top_well(wild), quiet),
    ]
    hookfit.fit(curves, out=tmp_path, jobs=1)
    results = hookfit.load(tmp_path)
    rows = results.summary.set_index("compound")
    assert set(rows.index[rows.status == "active"]) == {"weak", "impossible once"}
    assert rows.dmax["impossible once"] == pytest.approx(45, abs=8)
    assert rows["flags"]["impossible once"].startswith("run 0: ")
    for options in ({"alpha": 0}, {"alpha": 1}, {"min_dmax": 48}, {"threshold": 30}):
        ranking = results.rank(**options)
        assert set(ranking.compounds[:2]) == {"weak", "impossible once"}
        assert ranking.p_top(2).iloc[2:].sum() == 0
