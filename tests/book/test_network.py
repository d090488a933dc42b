from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special

from book.appendix import network_inference as infer
from book.appendix.network_models import NODES, Reaction, Secretory, ThreeNode
from hookfit.errors import FitError
from hookfit.information import independent_draws


def settle(rates, start):
    path = integrate.solve_ivp(
        lambda _, x: rates(*x), (0, 5000), start, "LSODA", rtol=1e-10, atol=1e-12
    )
    return path.y[:, -1]


@given(st.floats(0, 5), st.floats(0, 1.4), st.floats(0, 3))
def test_three_nodes_settle_where_the_integrator_does(t1, t2, u):
    def rates(x1, x2, x3):
        h = 0.7 * x2**2 / (1 + x2**2)
        return [
            1 - u * t1 * x1 - t2 * x2 - 0.5 * x1,
            1.5 + u * t1 * x1 - h - 2 * x2,
            0.5 - t2 * x1 + h - x3,
        ]

    found = ThreeNode().steady_state(np.array([[t1, t2]]), u)[0]
    assert found == pytest.approx(settle(rates, np.ones(3)), abs=1e-7)


@pytest.mark.parametrize("factor", [0.1, 0.5, 2])  # at 0.1 the loop dies out
@pytest.mark.parametrize("node", NODES)
@pytest.mark.parametrize(("t2", "t8"), [(2, 2.5), (0.9, 4), (2.5, 0.3)])
def test_six_nodes_settle_where_the_integrator_does(t2, t8, node, factor):
    def rates(x1, x2, x3, x4, x5, x6):
        made = np.array([x6, t2 * x1, x2, x3, x4, x5 / (1 + x5)])
        made[NODES.index(node)] *= factor
        return made - [x1, x2, x3, x4 + t8 * x1 * x4 / (1 + x4), 0.5 * x5 + x5 / (1 + x5), 0.2 * x6]

    found = Secretory(experiments=((node, factor),)).steady_states(np.array([[t2, t8]]))[0, 1]
    assert found == pytest.approx(settle(rates, np.ones(6)), abs=1e-6)


def test_fisher_information_is_the_curvature_of_the_ridge_and_singular():
    reaction, at, step = Reaction(noise=0.5), np.array([0.2, 0.7]), 1e-4
    readings = np.full(3, np.exp(0.5))
    fisher = reaction.fisher_information(at, 3)
    for direction in np.array([[1, 0], [0, 1], [1, 1], [1, -1]]):
        below, centre, above = reaction.log_likelihood(
            at + np.outer([-step, 0, step], direction), readings
        )
        curvature = (2 * centre - below - above) / step**2
        assert direction @ fisher @ direction == pytest.approx(curvature, abs=1e-4)
    assert np.linalg.matrix_rank(fisher) == 1


@pytest.fixture(scope="module")
def secretory():
    model = Secretory()
    ratios = model.simulate([2, 2.5], np.random.default_rng(3))
    span = np.linspace(0.01, 8, 400)
    return model, ratios, infer.on_grid(model, ratios, span, span)


def assert_matches(sample, grid):
    """Means, variances and the covariance, each within four Monte Carlo errors."""
    drawn, exact = sample - grid.mean, grid.points - grid.mean
    for powers in [(1, 0), (0, 1), (2, 0), (0, 2), (1, 1)]:
        values = (drawn**powers).prod(axis=-1)
        error = values.std() / np.sqrt(independent_draws(values))
        assert abs(values.mean() - grid.mass.ravel() @ (exact**powers).prod(axis=1)) < 4 * error
    assert independent_draws(sample[..., 0]) > 1000


def test_rejection_matches_the_grid(secretory):
    model, ratios, grid = secretory
    sample, kept = infer.rejection(model, ratios, 8000, np.random.default_rng(1))
    assert_matches(sample, grid)
    assert kept == pytest.approx(grid.evidence, rel=0.05)


@pytest.mark.parametrize(
    "sampler", [infer.metropolis, pytest.param(infer.hamiltonian, marks=pytest.mark.stan)]
)
def test_chains_match_the_grid(sampler, secretory):
    model, ratios, grid = secretory
    rng = np.random.default_rng(1)
    assert_matches(sampler(model, ratios, infer.scattered(grid, rng), 5000, rng)[0], grid)


def test_the_comparison_catches_a_wrong_prior(secretory):
    model, ratios, grid = secretory
    sample, _ = infer.rejection(replace(model, shape=5), ratios, 8000, np.random.default_rng(1))
    with pytest.raises(AssertionError):
        assert_matches(sample, grid)


@pytest.mark.stan
def test_stan_matches_the_grid_at_each_three_node_solution():
    model, rng = ThreeNode(alpha=5, relative_noise=0.02), np.random.default_rng(2)
    ratios = model.simulate([1, 0.1], rng)
    sparse, other = infer.peaks(model, ratios)
    for peak in (sparse, other):
        sample, convergence = infer.hamiltonian(
            model, ratios, infer.scattered(peak, rng), 2000, rng
        )
        assert convergence.converged
        assert_matches(sample, peak)


def test_the_peaks_hold_the_whole_three_node_posterior():
    model = ThreeNode()
    ratios = model.simulate([1, 0.1], np.random.default_rng(2))
    whole = infer.on_grid(model, ratios, np.linspace(0.01, 3, 600), np.linspace(0.001, 3, 1500))
    found = sum(peak.evidence for peak in infer.peaks(model, ratios))
    assert found == pytest.approx(whole.evidence, rel=0.02)


def test_hopeless_rejection_gives_up(monkeypatch):
    monkeypatch.setattr(infer, "MAX_PROPOSALS", infer.BATCH)
    with pytest.raises(FitError, match="kept only 0"):
        infer.rejection(ThreeNode(), np.array([3.1, 0.7]), 10, np.random.default_rng(1))


@pytest.mark.parametrize("experiment", [("CERT", 0.5), ("ceramide", 2), ("CERT", 2)])
def test_expected_gain_matches_nested_monte_carlo(experiment, secretory):
    model, ratios, _ = secretory
    rng = np.random.default_rng(5)
    theta = infer.rejection(model, ratios, 8000, rng)[0][0]
    means = replace(model, experiments=(experiment,)).expected(theta)[:, 0] / model.noise
    errors = rng.normal(size=(1500, 2))
    others = -0.5 * (((means[:1500] + errors)[:, None] - means) ** 2).sum(axis=2)
    nats = -0.5 * (errors**2).sum(axis=1) - special.logsumexp(others, axis=1, b=1 / len(means))
    found = infer.expected_gain(model, theta, experiment, rng)
    assert found == pytest.approx(nats.mean() / np.log(2), abs=0.2)
