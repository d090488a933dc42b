from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hookfit
from hookfit.design import candidate_layouts, compare_layouts, learn_noise, merge_runs, thin
from hookfit.design.comparison import recommend, tabulate
from hookfit.design.scoring import average_scores, rank_recovery
from hookfit.errors import InputError
from hookfit.simulate import SHAPES, Noise, Truth, draw_truth, hill, measure


@given(st.integers(5, 192))
def test_candidates_keep_to_the_budget_and_none_is_part_of_another(wells):
    layouts = candidate_layouts(wells)
    assert layouts and all(doses * replicates <= wells for doses, replicates in layouts)
    assert all(a[0] > b[0] and a[1] < b[1] for a, b in combinations(layouts, 2))


def test_the_layouts_of_24_wells():
    assert candidate_layouts(24) == [(24, 1), (12, 2), (8, 3), (6, 4)]


@given(st.permutations(range(11)))
def test_rank_recovery_matches_counting_every_pair_and_panel(ranks):
    found = rank_recovery(np.array(ranks), np.arange(11.0))
    pairs = [ranks[i] < ranks[j] for i, j in combinations(range(11), 2)]
    panels = [min(panel, key=ranks.__getitem__) == panel[0] for panel in combinations(range(11), 9)]
    assert found == pytest.approx({"pairs_right": np.mean(pairs), "best_found": np.mean(panels)})


def made_up_scores(rng, error=1.0, size=200):
    true = rng.normal(size=size)
    ranks = (true + rng.normal(0, 0.4, size)).argsort().argsort()
    errors = dict.fromkeys(["error", "dc50_error", "dmax_error"], rng.exponential(error, size))
    covered = {"dc50_covered": True, "dmax_covered": rng.random(size) < 0.5}
    return pd.DataFrame(errors | covered | {"rank": ranks, "true_score": true})


def test_monte_carlo_errors_match_the_scatter_between_repeats():
    rng = np.random.default_rng(1)
    repeats = pd.DataFrame(average_scores(made_up_scores(rng), seed) for seed in range(60))
    for name in ("error", "pairs_right", "best_found"):
        assert repeats[f"{name}_se"].mean() == pytest.approx(repeats[name].std(), rel=0.35)


def test_the_advice_tells_real_differences_from_chance_and_owns_up_to_poor_coverage():
    rng = np.random.default_rng(2)
    best = made_up_scores(rng)
    twin = best.assign(error=best["error"].to_numpy()[::-1] + 0.01)
    table = tabulate({(6, 4): made_up_scores(rng, 3), (12, 2): twin, (24, 1): best}, seed=1)
    assert table["verdict"].tolist() == ["best", "too close to call", "worse"]
    advice = recommend(table, "down")
    assert "Use 24 doses × 1 well:" in advice and "beats 6 × 4" in advice
    assert "12 × 2 is within Monte Carlo error" in advice
    assert "true Dmax only" in advice and "true DC50 only" not in advice


def test_many_wells_beat_few_and_a_seed_fixes_the_result():
    options = {"noise": 6, "curves": 30, "jobs": 1}
    comparison = compare_layouts([(5, 1), (16, 4)], **options)
    assert comparison.recommended == (16, 4)
    assert comparison.table["verdict"].tolist() == ["best", "worse"]
    alone = compare_layouts([(5, 1)], **options).table
    assert alone["error"].item() == comparison.table["error"].iloc[1]


@pytest.mark.parametrize(
    ("noise", "replicates"),
    [
        (Noise(sd=6, floor=0.4, shared=0.4, row_sd=0.05, outliers=0.02), 2),
        (Noise(sd=3), 3),
        (Noise(sd=8, shared=0.2, row_sd=0.04), 1),
    ],
)
def test_the_noise_of_a_simulated_assay_is_recovered(noise, replicates):
    rng = np.random.default_rng(3)
    truths = [draw_truth(shape, rng) for shape in SHAPES * 8]
    curves = [measure(truth, noise, rng, replicates=replicates) for truth in truths]
    learnt = learn_noise(map(hookfit.fit_curve, curves))
    assert learnt.sd == pytest.approx(noise.sd, rel=0.2)
    assert learnt.floor == pytest.approx(noise.floor, abs=0.25)
    assert learnt.shared == pytest.approx(noise.shared, abs=0.2)
    assert learnt.row_sd == pytest.approx(noise.row_sd, abs=0.02)
    assert learnt.outliers == pytest.approx(noise.outliers, abs=0.01)


@pytest.mark.parametrize(("direction", "height"), [("down", 80), ("up", -250)])
def test_a_finished_screen_supplies_range_noise_and_curves(direction, height):
    rng = np.random.default_rng(4)
    truths = [Truth("", hill(height, dc50), -9, -5) for dc50 in np.linspace(-8, -6.5, 8)]
    curves = [measure(t, Noise(sd=3), rng, compound=str(n)) for n, t in enumerate(truths)]
    screen = hookfit.fit([replace(curve, direction=direction) for curve in curves], jobs=1)
    comparison = compare_layouts([(12, 2)], screen=screen, curves=24, jobs=1)
    assert "8 active curves" in comparison.advice and "1 nM to 10 µM" in comparison.advice
    assert ("EC50" in comparison.advice) == (direction == "up")
    assert comparison.noise.sd == pytest.approx(3, rel=0.35)
    assert comparison.table["dc50_error"].item() < 0.1
    assert comparison.table["dmax_error"].item() < 0.05 * abs(height)
    with pytest.raises(InputError, match="No active curve"):
        compare_layouts(24, screen=screen, dose_range_nm=(0.001, 0.1))


@pytest.mark.parametrize(
    ("wells", "options", "message"),
    [
        (24, {}, "noise level, or a finished screen"),
        (4, {"noise": 5}, "one compound is 4"),
        (384, {"noise": 5}, "one compound is 384"),
        ([(30, 1)], {"noise": 5}, "doses is 30"),
        ((12, 2), {"noise": 5}, "list of"),
        (24, {"noise": 0.05}, "5% is 5"),
        (24, {"noise": 5, "dose_range_nm": (0, 100)}, "above 0"),
        (24, {"noise": 5, "dose_range_nm": (-9, -5)}, "above 0"),
        (24, {"noise": 5, "curves": 10**6}, "curves is"),
        (24, {"noise": 5, "alpha": 2}, "alpha is 2"),
    ],
)
def test_mistakes_are_named(wells, options, message):
    with pytest.raises(InputError, match=message):
        compare_layouts(wells, **options)


def test_thinning_keeps_the_top_dose_and_nested_wells():
    curve = hookfit.Curve("x", np.arange(18).repeat(4), np.arange(72))
    half = thin(curve, every=2, replicates=3)
    assert half.log10_conc.tolist() == [dose for dose in range(1, 18, 2) for _ in range(3)]
    assert (half.response // 4 == half.log10_conc).all()
    assert set(thin(curve, every=2, replicates=1).response) < set(half.response)


def test_merging_joins_runs_but_never_groups():
    def run(name, target, dose):
        return hookfit.Curve("x", [dose], [-dose], [dose], group=(("target", target),), run=name)

    both, other = merge_runs([run("1", "A", 1), run("1", "B", 2), run("2", "A", 3)])
    assert (both.response.tolist(), both.controls.tolist()) == ([-1, -3], [1, 3])
    assert other.response.tolist() == [-2]
