import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats

import hookfit
from hookfit.curves import Curve
from hookfit.engines import fast
from hookfit.engines.fast import problems
from hookfit.fitting import fit_curve
from hookfit.models import Paper, Screen
from hookfit.settings import Settings
from hookfit.simulate import SHAPES, simulate_curves, ternary
from hookfit.simulate.plates import Bench, measure_plates
from studies.calibration import calibrate, passes

MODELS = ("screen", "paper")


def largest_discrepancy(one, other):
    """In Monte Carlo standard errors: the shares of draws below three pooled quantiles."""
    worst = 0.0
    for cut in np.quantile(np.concatenate([one, other], axis=None), [0.1, 0.5, 0.9]):
        below = [(draws <= cut).astype(float) for draws in (one, other)]
        share = np.concatenate(below, axis=None).mean()
        if 0.02 < share < 0.98:  # else the cut is a censored value's bound
            sizes = [array_stats.ess(draws, method="mean") for draws in below]
            error = np.sqrt(share * (1 - share) * sum(1 / size for size in sizes))
            worst = max(worst, abs(below[0].mean() - below[1].mean()) / error)
    return worst


def quantities(fit):
    means = fit.parameters["dose_mean"]
    found = fit.parameters | {"dose_mean": means[..., len(fit.curve.doses) // 2]}
    found["top_dose_mean"] = means[..., -1]
    return found | {
        name: fit.estimates[name] for name in ("log10_dc50", "dmax", "log10_pod", "hook")
    }


@pytest.mark.stan
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", SHAPES)
def test_it_agrees_with_stan(model, shape):
    [(_, curve)] = simulate_curves(1, seed=11, shapes=[shape])
    stan = quantities(fit_curve(curve, Settings(model=model, engine="stan")))
    ours = quantities(fit_curve(curve, Settings(model=model, engine="fast", draws=4000)))
    # About 800 comparisons in all, so 4.5 standard errors is passed by chance once in 200 seeds.
    found = {name: largest_discrepancy(stan[name], ours[name]) for name in stan}
    assert max(found.values()) < 4.5, found


LEARNT = Screen(
    usual_g=(np.log(2.8), 0.12),
    usual_gap=(np.log(2.0), 0.4),
    odd_share=0.3,
    usual_level=(-0.75, 0.2),
    usual_second=(0.7, 0.12),
    usual_tilt=-0.8,
    row_weight=0.5,
)


@pytest.mark.stan
@pytest.mark.parametrize("model", [LEARNT, Paper()], ids=["learnt", "paper"])
@pytest.mark.parametrize("limit", [-100, -60], ids=["series", "series and bounds"])
def test_it_agrees_with_stan_on_plates(model, limit):
    effect = ternary(75, -6.6, 0.7, 2)
    plates = measure_plates([effect] * 8, Bench(row_sd=0.12, cv=0.05), np.random.default_rng(2))
    curve = hookfit.read(plates).curves()[0]
    assert len(set(curve.series)) == 2
    is_below = curve.response < limit
    curve = replace(curve, response=np.maximum(curve.response, limit), bound=-1 * is_below)
    stan = quantities(fit_curve(curve, Settings(engine="stan"), model=model))
    ours = quantities(fit_curve(curve, Settings(engine="fast", draws=4000), model=model))
    found = {name: largest_discrepancy(stan[name], ours[name]) for name in stan}
    assert max(found.values()) < 4.5, found


@pytest.mark.parametrize("shape", ["full hook", "two-step"])
def test_the_algebra_for_many_doses_gives_the_same_posterior(shape, monkeypatch):
    [(_, curve)] = simulate_curves(1, seed=3, shapes=[shape], doses=22, replicates=1)
    model, found = replace(LEARNT, eta_prior=(np.log(0.03), 1.0)), []
    for is_quicker in (lambda basis: True, lambda basis: False):
        monkeypatch.setattr(problems, "is_quicker", is_quicker)
        found.append(quantities(fit_curve(curve, Settings(draws=4000), model=model)))
    many, few = found
    assert not np.array_equal(many["nu"], few["nu"])
    found = {name: largest_discrepancy(many[name], few[name]) for name in few}
    assert max(found.values()) < 4.5, found


def test_the_comparison_notices_a_fifth_of_a_standard_deviation():
    one, other = np.random.default_rng(0).normal(size=(2, 4, 1500))
    assert largest_discrepancy(one, other) < 4.5 < largest_discrepancy(one, other + 0.2)


@pytest.mark.parametrize("model", MODELS)
def test_it_is_calibrated(model):
    table = calibrate(model, "as shipped", repeats=250, seed=1)
    assert passes(table), table


@pytest.mark.parametrize(
    ("model", "sampler"),
    [
        ("paper", "broken: counts wells twice"),
        ("screen", "broken: forgets a Jacobian"),
        ("screen", "broken: takes bounds as readings"),
    ],
)
def test_calibration_catches_a_broken_sampler(model, sampler):
    assert not passes(calibrate(model, sampler, repeats=100, seed=1))


@pytest.mark.parametrize("model", MODELS)
def test_nearly_every_curve_converges_by_itself(model):
    fits = (fit_curve(curve, Settings(model=model)) for _, curve in simulate_curves(30, seed=12))
    found = np.array([(fit.convergence.converged, len(fit.estimates["dmax"])) for fit in fits])
    assert found[:, 0].mean() >= 0.98
    assert set(found[:, 1]) == {4}


@pytest.mark.parametrize(("between", "within"), [(1, 0.05), (20, 0.05), (300, 0.2), (1, 30)])
def test_the_two_levels_of_noise_are_told_apart_whatever_their_ratio(between, within):
    rng = np.random.default_rng(4)
    doses = np.repeat(np.linspace(-10, -5, 12), 2)
    wells = np.repeat(rng.normal(0, between, 12), 2) + rng.normal(0, within, 24)
    curve = Curve("simulated", doses, wells, rng.normal(0, np.hypot(between, within), 8))
    chains = fit_curve(curve, model=Paper(fixed_scale=1.0)).parameters["sigma_rep"]
    assert np.abs(np.log(np.median(chains, axis=1) / within)).max() < np.log(2)


@pytest.mark.parametrize("draws", [50, 51])
def test_extending_doubles_the_chains_and_keeps_every_other_draw(draws):
    [(_, curve)] = simulate_curves(1, seed=1, shapes=["sigmoid"])
    samples = fast.sample(Screen(), curve, np.random.default_rng(1), draws=draws)
    first, second = next(samples), next(samples)
    assert second.iterations == 2 * first.iterations
    for name, values in first.parameters.items():
        assert second.parameters[name].shape == values.shape
        np.testing.assert_array_equal(
            second.parameters[name][:, : (draws + 1) // 2], values[:, ::2]
        )


@pytest.mark.parametrize("model", MODELS)
def test_leaps_leave_the_posterior_as_it_is(model, monkeypatch):
    [(_, curve)] = simulate_curves(1, seed=5, shapes=["sigmoid"], doses=6, replicates=1, controls=4)
    curve = replace(curve, response=curve.response + 45 * np.eye(6)[-1])  # a hook, or an outlier
    settings, run_chains = Settings(model=model, draws=20_000, warmup=1000), fast.run_chains
    without = quantities(fit_curve(curve, settings))

    def leaping(problem, history, stages, *others):
        stages[-1, 2] = 15
        return run_chains(problem, history, stages, *others)

    monkeypatch.setattr(fast, "run_chains", leaping)
    found = quantities(fit_curve(curve, settings))
    assert not np.array_equal(found["nu"], without["nu"])
    found = {name: largest_discrepancy(found[name], without[name]) for name in found}
    assert max(found.values()) < 4.5, found


def test_it_gives_the_same_draws_without_the_compiler():
    script = """if True:
        import numpy as np
        from hookfit.curves import Curve
        from hookfit.engines.fast import sample_all
        from hookfit.models import Paper, Screen

        wells = [2, -3, -20, -26, -60, -60, -45, -52]
        doses, bound = np.repeat([-9, -8, -7, -6], 2), [0, 0, 0, 0, -1, -1, 0, 0]
        curve = Curve("a", doses, wells, series=[*"AB" * 4], bound=bound)
        for model in (Screen(odd_share=0.5), Paper()):
            rng = np.random.default_rng(1)
            draws = {k: v[0] for k, v in next(sample_all(model, curve, rng, 12, 4)).items()}
            print(*model.predict(curve, draws, curve.grid(5), rng, full=True).ravel())
    """
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": disabled}
        ).split()
        for disabled in "01"
    )
    assert len(plain) == 40
    assert np.array(plain, float) == pytest.approx(np.array(compiled, float), abs=1e-3)
