from dataclasses import replace

import numpy as np
import pytest
from arviz_stats import ess, rhat
from hypothesis import given, settings
from hypothesis import strategies as st

from hookfit.curves import Curve
from hookfit.engines import fast
from hookfit.errors import FitError, InputError
from hookfit.fitting import fit_curve
from hookfit.settings import Settings
from hookfit.simulate import simulate_curves

[(_, CURVE)] = simulate_curves(1, seed=3, shapes=["partial hook"])


@settings(max_examples=5)
@given(seed=st.integers(0, 99))
def test_row_order_and_rounding_error_change_nothing(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(CURVE.response))
    shuffled = replace(
        CURVE,
        log10_conc=np.log10(10 ** CURVE.log10_conc[order] * 1e9) - 9,
        response=(CURVE.response[order] / 100 + 1) * 100 - 100,
        controls=rng.permutation(CURVE.controls),
    )
    assert fit_curve(shuffled).summary() == fit_curve(CURVE).summary()


def test_each_seed_and_compound_has_its_own_draws():
    fits = [fit_curve(CURVE), fit_curve(CURVE, Settings(seed=2))]
    fits += [fit_curve(replace(CURVE, compound="other")), fit_curve(replace(CURVE, run="2"))]
    correlation = np.corrcoef([fit.estimates["dmax"].ravel() for fit in fits])
    assert np.abs(np.triu(correlation, 1)).max() < 0.2


def test_redrawn_curves_are_those_that_the_estimates_came_from():
    fit = fit_curve(CURVE, Settings(model="paper"))
    assert -fit.predict().min(axis=1) == pytest.approx(fit.estimates["dmax"].ravel())
    assert len(fit.predict(at_most=100)) == 100


def test_arviz_finds_the_reported_diagnostics():
    fit = fit_curve(CURVE)
    tree, names = fit.to_arviz(), ["dmax", "log10_dc50"]
    assert max(rhat(tree)[name] for name in names) == pytest.approx(fit.convergence.r_hat)
    assert min(ess(tree)[name] for name in names) == pytest.approx(fit.convergence.ess)
    assert list(tree.posterior.dose_mean.dose) == list(CURVE.doses)


def test_a_fit_is_extended_and_then_flagged(monkeypatch):
    fit = fit_curve(CURVE, Settings(draws=60))  # too few ever to reach an ESS of 400
    assert fit.iterations == 60 * 2**fast.DOUBLINGS
    assert fit.flags[0].startswith("not converged")

    def stuck_at_first(*arguments, **options):
        sample = next(fast.sample(*arguments, draws=2000))
        stuck = {name: np.repeat(v[:, :20], 100, axis=1) for name, v in sample.parameters.items()}
        yield replace(sample, parameters=stuck, iterations=1)
        yield replace(sample, iterations=2)
        yield replace(sample, iterations=3)

    monkeypatch.setattr("hookfit.fitting.fit.load_engine", lambda name: stuck_at_first)
    fit = fit_curve(CURVE)
    assert (fit.iterations, fit.flags) == (2, ())


@pytest.mark.parametrize(
    ("doses", "response", "reason"),
    [
        ([-9, -8, -7, -7], [0, -20, -50, -55], "too few doses"),
        ([-9, -8, -7, -6], [-5, -5, -5, -5], "constant readings"),
        ([-9, -8, -7, -6], [0, np.nan, -50, -60], "not a finite number"),
    ],
)
def test_a_curve_that_cannot_be_fitted_says_why(doses, response, reason):
    with pytest.raises(FitError, match=reason):
        fit_curve(Curve("a", doses, response))


@pytest.mark.parametrize(
    "wrong",
    [{"engine": "Stan"}, {"curve": "median"}, {"seed": -1}, {"model": "4pl", "engine": "fast"}],
)
def test_wrong_settings_are_named(wrong):
    with pytest.raises(InputError, match=list(wrong)[-1]):
        fit_curve(CURVE, Settings(**wrong))
