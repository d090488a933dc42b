import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from hookfit.fitting.diagnostics import check_convergence


def autoregressive(seed, draws, memory):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(4, draws)))


@given(
    seed=st.integers(0, 1000),
    draws=st.integers(50, 400),
    memory=st.floats(-0.6, 0.999),
    offset=st.floats(0, 3),
    censored=st.sampled_from([0, 0.3, 0.9]),
)
def test_r_hat_and_ess_are_arviz_s(seed, draws, memory, offset, censored):
    values = autoregressive(seed, draws, memory)
    values[0] += offset
    values = np.maximum(values, np.quantile(values, censored))
    found = check_convergence([values])
    assert found.r_hat == pytest.approx(array_stats.rhat(values), rel=1e-9)
    assert found.ess == pytest.approx(array_stats.ess(values), rel=1e-9)


def test_the_worst_quantity_decides():
    good, slow = autoregressive(1, 500, 0), autoregressive(2, 500, 0.9)
    assert check_convergence([good]).converged
    assert "not converged" in check_convergence([good, slow]).problems[0]


def test_a_chain_with_another_spread_is_caught():
    assert not check_convergence([autoregressive(1, 500, 0) * [[3], [1], [1], [1]]]).converged


def test_a_divergence_is_a_problem():
    assert check_convergence([autoregressive(1, 500, 0)], 2).problems == (
        "divergent transitions (2)",
    )


def test_a_wholly_censored_quantity_is_passed_over_but_a_frozen_fit_is_not():
    constant = np.full((4, 500), -9.0)
    assert check_convergence([autoregressive(1, 500, 0), constant]).converged
    assert not check_convergence([constant]).converged
    assert not check_convergence([constant + np.arange(4)[:, None]]).converged
