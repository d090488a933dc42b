from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hookfit
from hookfit.simulate import Noise, Truth, hill, measure

BASE = hill(90, -8)
CASES = {
    "same": (hill(90, -8), "similar potency; similar depth"),
    "shifted": (hill(90, -7), r"[\d.]+-fold less potent; similar depth"),
    "stronger": (hill(90, -9), r"[\d.]+-fold more potent; similar depth"),
    "shallower": (
        hill(50, -8),
        r"\d+ points shallower; (similar potency|potency cannot be told apart)",
    ),
    "unfinished": (hill(90, -4.7), r"over [\d,]+-fold less potent; depth cannot be told apart"),
    "rescued": (hill(0, -8), "effect lost: inactive here"),
}


@pytest.fixture(scope="module")
def results():
    rng = np.random.default_rng(1)
    curves = [
        replace(
            measure(Truth(name, effect), Noise(sd=3), rng, compound=f"{name} {repeat}"),
            group=(("target", target),),
        )
        for name, (other, _) in CASES.items()
        for repeat in range(6)
        for target, effect in (("A", BASE), ("B", other))
    ]
    return hookfit.fit(curves, jobs=1)


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_difference_gets_its_verdict(results, case):
    table = results.selectivity().query("target == 'B'")
    verdicts = table.verdict[table.compound.str.startswith(case)]
    assert verdicts.str.fullmatch(CASES[case][1]).sum() >= 5, verdicts.tolist()


def test_intervals_hold_the_true_change_in_depth(results):
    table = results.selectivity().query("target == 'B' and dmax_change_qualifier == '='")
    grid = results.curves[0].grid(200)
    depths = {name: np.abs(effect(grid)).max() for name, (effect, _) in CASES.items()}
    truth = table.compound.str.split().str[0].map(depths) - depths["same"]
    assert len(table) >= 25
    assert truth.between(table.dmax_change_lo, table.dmax_change_hi).mean() >= 0.85


def test_swapping_the_primary_mirrors_the_comparison(results):
    there = results.selectivity("A").query("target == 'B'").set_index("compound")
    back = results.selectivity("B").query("target == 'A'").set_index("compound")
    np.testing.assert_allclose(there.dmax_change, -back.dmax_change)
    assert back.verdict["rescued 0"] == "effect gained: active only here"


def test_a_rescue_experiment_is_read_as_one():
    wells = Path(__file__).with_name("simulated-rescue.csv")
    results = hookfit.fit(wells, by="cotreatment", primary="alone")
    table = results.selectivity()
    (blocked,) = table[table.cotreatment.str.contains("MLN4924")].itertuples()
    assert blocked.dmax_change_lo < 35 - 92 < blocked.dmax_change_hi
    assert blocked.verdict.endswith("points shallower; similar potency")
    assert table.verdict.str.startswith("effect lost").sum() == 2
    legend = results.overlay("PRO-1").axes[0].get_legend()
    assert {text.get_text() for text in legend.get_texts()} == set(table.cotreatment)


def test_an_overlay_names_what_it_cannot_find(results):
    with pytest.raises(hookfit.InputError, match="Did you mean 'same"):
        results.overlay("sane 0")
    with pytest.raises(hookfit.InputError, match="target='A'"):
        results.overlay("same 0", target="C")
