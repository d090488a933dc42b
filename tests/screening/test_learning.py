from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit.models import Paper, Screen
from hookfit.screening import learning, parallel
from hookfit.screening.priors import LEAST_CURVES, learn_priors
from hookfit.screening.reweighting import Candidates, choose_priors, lognormal
from hookfit.simulate import hill
from hookfit.simulate.plates import Bench, draw_truths, measure_plates


def plates(count=12, seed=1, run="1", **bench):
    rng = np.random.default_rng(seed)
    effects = [truth.effect for truth in draw_truths("PROTACs", count, rng)]
    return measure_plates(effects, Bench(**bench), rng).assign(run=run)


@pytest.fixture
def learnt(monkeypatch):
    """The runs that this process has learnt from so far."""
    runs = []

    def counting(sample, seed):
        runs.append(sample[0].run)
        return learn_priors(sample, seed)

    monkeypatch.setattr(learning, "learn_priors", counting)
    return runs


def test_reweighting_finds_the_spread_of_true_values_behind_noisy_ones():
    rng = np.random.default_rng(0)
    seen = rng.normal(0.7, 0.3, 3000) + rng.normal(0, 0.5, 3000)
    # The exact posterior under the prior N(0, 1).
    draws = np.exp(rng.normal(0.8 * seen[:, None], np.sqrt(0.2), (3000, 300)))
    family = Candidates(lognormal, np.linspace(-1, 1, 41), np.linspace(0.1, 1, 19), (0.01, 100))
    under = np.tile([0.0, 1.0], (3000, 1))
    chosen = choose_priors({"x": family}, {"x": draws}, {"x": under}, {"x": (0.0, 1.0)})
    assert chosen["x"] == pytest.approx((0.7, 0.3), abs=0.06)


@pytest.mark.parametrize(("cv", "row_sd", "slope"), [(0.03, 0.1, 2.0), (0.1, 0.0, 0.8)])
def test_what_is_learnt_is_what_was_simulated(cv, row_sd, slope):
    rng = np.random.default_rng(2)
    effects = [hill(rng.uniform(60, 90), rng.uniform(-8, -7), slope) for _ in range(48)]
    wells = measure_plates(effects, Bench(cv=cv, row_sd=row_sd), rng)
    [row] = hookfit.fit(wells, jobs=1).tables()["learnt"].to_dict("records")
    assert row["curves_learnt_from"] == 48
    assert row["noise_percent"] == pytest.approx(100 * cv, rel=0.25)
    assert row["noise_follows_signal"] > 0.75
    assert row["usual_slope"] == pytest.approx(slope, rel=0.15)
    assert row["row_weight"] == pytest.approx(row_sd**2 / (row_sd**2 + cv**2 / 2), abs=0.2)


def test_order_and_workers_change_nothing(monkeypatch):
    monkeypatch.setattr(parallel, "TASKS_A_WORKER", 1)
    wells = pd.concat([plates(8), plates(8, seed=2, run="2")])
    one, other = (
        hookfit.fit(wells, jobs=1),
        hookfit.fit(wells.sample(frac=1, random_state=1), jobs=2),
    )
    assert len(one.tables()["learnt"]) == 2
    for name in ("learnt", "runs"):
        assert_frame_equal(one.tables()[name], other.tables()[name], check_exact=True)


def test_a_new_run_leaves_the_others_alone(tmp_path, fitted, learnt):
    first = hookfit.fit(plates(), out=tmp_path, jobs=1)
    fitted.clear()
    wells = pd.concat([plates(), plates(9, seed=2, run="2")])
    both = hookfit.fit(wells, out=tmp_path, overwrite=True, jobs=1)
    assert (learnt, len(fitted)) == (["1", "2"], 9)
    assert_frame_equal(both.tables()["learnt"][:1], first.tables()["learnt"])


def test_what_was_learnt_is_stored_and_learnt_again_only_if_lost(tmp_path, fitted, learnt):
    results = hookfit.fit(plates(), out=tmp_path, jobs=1)
    [fit], loaded = results.fits("simulated 00001"), hookfit.load(tmp_path)
    assert loaded.fits("simulated 00001")[0].model == fit.model != Screen()
    assert_frame_equal(loaded.tables()["learnt"], results.tables()["learnt"])
    assert (tmp_path / "learnt.csv").exists()

    [stored] = (tmp_path / "draws").glob("learnt-*")
    stored.write_text(stored.read_text()[:50])
    assert_frame_equal(hookfit.fit(plates(), out=tmp_path, jobs=1).summary, results.summary)
    assert (len(learnt), len(fitted)) == (2, 12)
    hookfit.fit(plates(), out=tmp_path, jobs=1, learn=False, overwrite=True)
    assert not [*tmp_path.rglob("learnt*")]


@pytest.mark.parametrize(
    ("count", "options", "model"),
    [
        (LEAST_CURVES - 1, {}, Screen()),
        (12, {"learn": False}, Screen()),
        (12, {"model": "paper"}, Paper()),
    ],
)
def test_nothing_is_learnt_from_few_curves_or_when_it_is_not_wanted(count, options, model):
    results = hookfit.fit(plates(count), jobs=1, **options)
    assert results.fits("simulated 00001")[0].model == model
    assert "learnt" not in results.tables()


def test_inactive_curves_teach_noise_but_no_shapes():
    wells = measure_plates([np.zeros_like] * 16, Bench(), np.random.default_rng(1))
    model = learn_priors(hookfit.read(wells).curves(), seed=1)
    assert (model.learnt_from, model.odd_share, model.usual_g) == (16, 1, Screen.g_prior)


def test_curves_that_cannot_be_fitted_are_passed_over():
    curves = hookfit.read(plates()).curves()
    curves[0] = curves[0].select(np.zeros(22, bool))
    curves[1] = replace(curves[1], response=np.zeros(22))
    results = hookfit.fit(curves, jobs=1)
    assert results.tables()["learnt"].curves_learnt_from.tolist() == [10]
    assert (results.summary.status == "failed").sum() == 2


def test_the_few_active_curves_of_a_large_screen_are_in_its_sample():
    effects = [np.zeros_like] * 190 + [hill(80, -7)] * 10
    curves = hookfit.read(measure_plates(effects, Bench(), np.random.default_rng(1))).curves()
    sample = learning.choose_sample(curves)
    assert len(sample) == learning.SAMPLE
    assert set(curves[190:]) <= set(sample)
