import numpy as np
import pytest
from arviz_stats.base import array_stats

from hookfit.fitting import fit_curve
from hookfit.settings import Settings
from hookfit.simulate import SHAPES, simulate_curves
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
    fast = quantities(fit_curve(curve, Settings(model=model, engine="fast", draws=4000)))
    # About 800 comparisons in all, so 4.5 standard errors is passed by chance once in 200 seeds.
    found = {name: largest_discrepancy(stan[name], fast[name]) for name in stan}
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
    [("paper", "broken: counts wells twice"), ("screen", "broken: forgets a Jacobian")],
)
def test_calibration_catches_a_broken_sampler(model, sampler):
    assert not passes(calibrate(model, sampler, repeats=100, seed=1))


@pytest.mark.parametrize("model", MODELS)
def test_nearly_every_curve_converges_by_itself(model):
    fits = [fit_curve(curve, Settings(model=model)) for _, curve in simulate_curves(12, seed=12)]
    assert np.mean([fit.convergence.converged for fit in fits]) >= 0.98
    assert {fit.estimates["dmax"].shape[0] for fit in fits} == {4}
