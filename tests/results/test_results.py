"""Two targets, the first of them in two runs."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import InputError
from hookfit.simulate import Noise, Truth, hill, measure


@pytest.fixture(scope="module")
def curves():
    flat, rng = np.zeros_like, np.random.default_rng(1)
    effects = {
        "selective": (hill(90, -8), hill(90, -7)),
        "specific": (hill(90, -8), flat),
        "off target": (flat, hill(90, -8)),
        "too potent": (hill(90, -12), hill(90, -8)),
        "both beyond": (hill(90, -12), hill(90, -12)),
        "neither": (flat, flat),
    }
    return [
        replace(
            measure(Truth("", effect), Noise(sd=3), rng),
            compound=name,
            group=(("target", target),),
            run=str(run),
        )
        for name, pair in effects.items()
        for target, effect in zip("AB", pair, strict=True)
        for run in ((1, 2) if target == "A" else (1,))
    ]


@pytest.fixture(scope="module")
def results(curves):
    return hookfit.fit(curves, reference="selective")


def test_groups_share_nothing(curves, results):
    for target in "AB":
        own = [curve for curve in curves if curve.group[0][1] == target]
        together = results.summary[results.summary.target == target].reset_index(drop=True)
        assert_frame_equal(together, hookfit.fit(own, reference="selective").summary)


def test_runs_are_kept_and_pooled(results):
    assert (len(results.summary), len(results.runs)) == (12, 18)
    runs = results.fits("selective", target="A")
    pooled = results.draws("selective", target="A")
    assert [fit.curve.run for fit in runs] == ["1", "2"]
    assert pooled.keys() == runs[0].estimates.keys()
    assert pooled["log10_dc50"].std() > runs[0].estimates["log10_dc50"].std()
    assert results.variation.target.tolist() == ["A"]
    assert results.drift.reference_dc50_nm.tolist() == pytest.approx([10, 10], rel=0.3)
    assert "There is one run for B" in results.notes[-1]


def test_selectivity_respects_bounds_and_inactivity(results):
    table = results.selectivity().query("target == 'B'").set_index("compound")
    assert table.fold_qualifier.to_dict() == {
        "selective": "=",
        "specific": ">",
        "off target": "<",
        "too potent": ">",
        "both beyond": "",
        "neither": "",
    }
    assert table.fold_lo["selective"] < 10 < table.fold_hi["selective"]
    assert table.fold["specific"] == pytest.approx(10**3.5, rel=0.3)
    wide = results.selectivity("B", wide=True).set_index("compound")
    assert wide["A fold_vs_B"]["selective"] == pytest.approx(1 / table.fold["selective"], 1e-3)


def test_a_group_must_be_named(results):
    with pytest.raises(InputError, match="target='A' or target='B'"):
        results.rank()


def test_a_failed_run_is_named_and_the_rest_still_count(curves):
    broken = replace(curves[1], response=curves[1].response * 0)
    row = hookfit.fit([curves[0], broken, *curves[3:5]]).summary.set_index("compound")
    assert row.status["selective"] == "active"
    assert "run 2: not fitted: constant readings" in row["flags"]["selective"]


def test_selectivity_holds_the_other_by_columns_equal(tmp_path):
    rng = np.random.default_rng(2)
    potencies = {("A", "2 h"): -7, ("B", "2 h"): -6, ("A", "24 h"): -8.5, ("B", "24 h"): -6.5}
    curves = [
        replace(
            measure(Truth("", hill(-200, potency)), Noise(sd=2), rng),
            group=(("target", target), ("time point", time)),
            direction="up",
        )
        for (target, time), potency in potencies.items()
    ]
    results = hookfit.fit(curves, out=tmp_path)
    wide = results.tables()["selectivity"].set_index("time point")
    assert wide["B fold_vs_A"].to_dict() == pytest.approx({"2 h": 10, "24 h": 100}, rel=0.25)
    assert wide["A ec50_nm"]["2 h"] == pytest.approx(100, rel=0.2)
    late = results.selectivity("24 h", wide=True).set_index("target")
    assert late["2 h fold_vs_24 h"]["A"] == pytest.approx(10**1.5, rel=0.25)
