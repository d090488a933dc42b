import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from hookfit.simulate import hill
from hookfit.simulate.plates import (
    CHEMISTRIES,
    DOSES,
    Bench,
    Chemistry,
    draw_truths,
    measure_plates,
)
from hookfit.simulate.scoring import accuracy_by_shape
from studies.accuracy import score_method, score_rows
from studies.oracle import Oracle
from studies.plates import BEFORE, on_plates
from studies.record import read_table


@pytest.mark.parametrize("log10_conc", [-9.0, -7.0, -5.0])
def test_what_is_left_follows_from_mass_action_and_turnover(log10_conc):
    one = Chemistry().draw(1, np.random.default_rng(1))
    target_kd, ligase_kd, cooperativity, ligase, degradation, turnover, hours = np.ravel(one)
    conc = 10**log10_conc
    free_ligase = brentq(lambda free: free * (1 + conc / ligase_kd) - ligase, 0, 1, xtol=1e-20)
    binary = conc / target_kd
    ternary = binary * free_ligase * cooperativity / ligase_kd
    rate = degradation * ternary / (1 + binary + ternary)
    solved = solve_ivp(
        lambda _, p: turnover * (1 - p) - rate * p, (0, hours), [1.0], rtol=1e-9, atol=1e-12
    )
    assert one.remaining(np.array([log10_conc]))[0, 0] == pytest.approx(solved.y[0, -1], rel=1e-6)


def test_replicates_share_their_dilution_errors_and_no_two_wells_share_a_place():
    exact = Bench(cv=0, row_sd=0, wild=0, dilution_sd=0.02)
    wells = measure_plates([hill(90, -7.5, 0.5)] * 400, exact, np.random.default_rng(1))
    assert not wells.duplicated(["plate", "well"]).any()
    signals = wells[wells.compound != "DMSO"].groupby(["concentration_nM", "compound"]).signal
    assert (signals.size() == 2).all()
    assert (signals.std() == 0).all()
    effect = 100 - signals.mean() / 1000
    doses = -7.5 - 2 * np.log10(90 / effect - 1)
    assert doses.groupby(level=0).std().tolist() == pytest.approx(
        0.02 * np.sqrt(np.arange(len(DOSES)))[::-1], rel=0.12, abs=1e-9
    )


def test_learning_closes_part_of_the_way_to_a_calibrated_oracle():
    rng = np.random.default_rng(3)
    simulated, wells = on_plates(draw_truths("glues", 160, rng), Bench(), rng)
    rows = Oracle(CHEMISTRIES["glues"], Bench()).estimate(wells, rng)
    best, ours, before = (
        accuracy_by_shape(records).iloc[-1]
        for records in (
            score_rows(simulated, rows),
            score_method("screen", simulated),
            score_method(BEFORE, simulated),
        )
    )
    for found in (best, ours):
        assert min(found.dc50_coverage, found.dmax_coverage) >= 90
    assert ours.dmax_error < before.dmax_error
    assert best.dmax_width < ours.dmax_width < 0.7 * before.dmax_width
    assert best.dc50_width < ours.dc50_width < before.dc50_width


def test_the_study_shows_the_gains_that_are_too_fine_for_one_small_run_to_measure():
    means = read_table("plates").groupby("method").mean(numeric_only=True)
    ratios = means.loc["screen"] / means.loc[BEFORE]
    assert ratios.dc50_error <= 0.92
    assert ratios.dmax_error <= 0.85
