import subprocess
import sys

import numpy as np
import pytest
from scipy import signal, stats

from hookfit.errors import InputError
from hookfit.information import (
    autocorrelation_time,
    cpu_seconds,
    divergence,
    entropy,
    independent_draws,
    joint_entropy,
)

BIT = np.log(2)


@pytest.fixture
def rng():
    return np.random.default_rng(4)


@pytest.mark.parametrize(
    "law", [stats.norm(-8, 0.1), stats.uniform(2, 8), stats.gamma(2, scale=10), stats.expon()]
)
def test_entropy_matches_closed_forms(law, rng):
    assert entropy(law.rvs((4, 2000), rng)) == pytest.approx(law.entropy() / BIT, abs=0.06)


def test_entropy_survives_the_repeats_of_a_metropolis_chain(rng):
    chain = np.repeat(rng.normal(size=4000), rng.geometric(0.3, 4000))
    assert entropy(chain) == pytest.approx(stats.norm.entropy() / BIT, abs=0.08)


def test_a_censored_quantity_has_no_finite_entropy(rng):
    assert entropy(np.maximum(rng.normal(size=1000), 0)) == -np.inf


@pytest.mark.parametrize("correlation", [0, 0.999])
def test_joint_entropy_of_a_ridge(correlation, rng):
    law = stats.multivariate_normal(cov=[[100, correlation], [correlation, 0.01]])
    assert joint_entropy(law.rvs(6000, rng)) == pytest.approx(law.entropy() / BIT, abs=0.08)


def test_joint_entropy_is_more_than_a_normal_approximation(rng):
    x = rng.normal(size=6000)
    banana = np.column_stack([x, x**2 + rng.normal(0, 0.5, 6000)])
    expected = (stats.norm.entropy() + stats.norm(0, 0.5).entropy()) / BIT
    assert joint_entropy(banana) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (0, 0.5), (1, 0.01), (-12, 0.3), (12, 0.3)])
def test_divergence_between_normals(mean, sd, rng):
    expected = (-np.log(sd) + (sd**2 + mean**2 - 1) / 2) / BIT
    found = divergence(rng.normal(mean, sd, 8000), stats.norm())
    assert found == pytest.approx(expected, abs=0.05, rel=0.01)


def test_divergence_from_a_uniform_prior_counts_halvings(rng):
    assert divergence(rng.uniform(0, 1, 8000), stats.uniform(0, 8)) == pytest.approx(3, abs=0.05)


def test_divergence_does_not_depend_on_the_scale(rng):
    logs = rng.normal(1, 0.3, 2000)
    assert divergence(np.exp(logs), stats.lognorm(2)) == pytest.approx(
        divergence(logs, stats.norm(0, 2))
    )


def test_nothing_is_learnt_when_the_posterior_is_the_prior(rng):
    heavy = stats.invgamma(1, scale=2)
    assert divergence(heavy.rvs(8000, rng), heavy) < 0.03
    half = np.abs(rng.normal(size=8000))
    assert divergence(half, stats.norm(), lower=0) < 0.03
    assert divergence(half, stats.norm()) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("memory", [0, 0.5, 0.9])
def test_autocorrelation_time_of_an_autoregression(memory, rng):
    chains = signal.lfilter([1], [1, -memory], rng.normal(size=(4, 30000)))
    expected = (1 + memory) / (1 - memory) / 2
    assert autocorrelation_time(chains) == pytest.approx(expected, rel=0.1)
    assert independent_draws(chains) == pytest.approx(chains.size / (2 * expected), rel=0.1)


def test_the_clock_counts_a_child_process():
    before = cpu_seconds()
    spin = "import time\nwhile time.process_time() < 0.2: pass"
    subprocess.run([sys.executable, "-c", spin], check=True)
    assert cpu_seconds() - before > 0.15


def test_unusable_draws_are_refused(rng):
    with pytest.raises(InputError, match="at least 50"):
        entropy([1.0, 2.0])
    with pytest.raises(InputError, match="finite"):
        autocorrelation_time(np.full((4, 100), np.nan))
    with pytest.raises(InputError, match="support"):
        divergence(rng.normal(size=100), stats.expon())
