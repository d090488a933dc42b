import numpy as np
import pytest
from scipy import stats

from hookfit.pooling.variation import learn_variation

PRIOR = 0.2


def learn(values, sd=0.05, seed=0):
    values = np.asarray(values, float)
    return learn_variation(values, values * 0 + sd**2, PRIOR, np.random.default_rng(seed))


def test_matches_the_posterior_from_dense_gaussian_algebra():
    rng = np.random.default_rng(1)
    values = rng.normal(0, 0.1, (5, 3)) + np.array([0.2, -0.1, 0]) + rng.normal(0, 1, (5, 1))
    values[0, 1] = values[3, 2] = np.nan
    compound, run = np.nonzero(np.isfinite(values))
    seen, in_run = values[compound, run], np.eye(3)[run]
    grid = np.linspace(0.005, 0.8, 40)
    weights, means = [], []
    for sd_run in grid:
        for sd_compound in grid:
            covariance = (
                100.0**2 * (compound[:, None] == compound)
                + sd_run**2 * in_run @ in_run.T
                + (sd_compound**2 + 0.05**2) * np.eye(len(seen))
            )
            prior = stats.norm.pdf([sd_run, sd_compound], 0, PRIOR).prod()
            weights.append(prior * stats.multivariate_normal.pdf(seen, cov=covariance))
            shifts = sd_run**2 * in_run.T @ np.linalg.solve(covariance, seen)
            means.append([sd_run, sd_compound, *shifts])

    found = learn(values)
    ours = [found.sd_run.mean(), found.sd_compound.mean(), *found.shifts.mean(axis=1)]
    assert ours == pytest.approx(np.average(means, axis=0, weights=weights), abs=0.012)


def test_tells_shared_shifts_from_each_compounds_own():
    rng = np.random.default_rng(2)
    noise = rng.normal(0, 0.05, (100, 12))
    shared = learn(noise + rng.normal(0, 0.15, 12))
    own = learn(noise + rng.normal(0, 0.15, (100, 12)))
    assert shared.sd_compound.mean() < 0.03 < 0.08 < shared.sd_run.mean()
    assert own.sd_run.mean() < 0.03
    assert own.sd_compound.mean() == pytest.approx(0.15, abs=0.015)


def test_with_no_compound_in_two_runs_the_prior_remains():
    found = learn([[1, np.nan], [np.nan, 2]])
    assert found.compounds == 0
    assert found.sd_run.mean() == pytest.approx(stats.halfnorm.mean(scale=PRIOR), abs=0.02)


def test_one_mixed_up_compound_does_not_widen_the_others():
    values = np.random.default_rng(3).normal(0, 0.08, (15, 2))
    mixed_up = np.vstack([values, [0, 3]])
    assert learn(mixed_up).sd_compound.mean() == pytest.approx(learn(values).sd_compound.mean())
