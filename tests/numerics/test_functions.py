import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit
from scipy import special

from hookfit.numerics.functions import exp, log, logistic, solve
from hookfit.numerics.lanes import HALF, WIDTH, join, twice, view


@njit
def elementwise(values):
    out = np.empty((3, WIDTH))
    x = view(values)[0]
    view(out)[0], view(out)[1], view(out)[2] = exp(x), logistic(x), log(view(values)[1])
    return out


@njit
def solve_in_place(matrix):
    solve(view(matrix), matrix.shape[1])


@given(
    arrays(float, WIDTH, elements=st.floats(-150, 150)),
    arrays(float, WIDTH, elements=st.floats(1e-300, 1e300)),
)
def test_elementary_functions_match_numpy(x, positive):
    found = elementwise(np.array([x, positive]))
    np.testing.assert_allclose(found[:2], [np.exp(x), special.expit(x)], rtol=1e-11)
    np.testing.assert_allclose(found[2], np.log(positive), rtol=1e-11, atol=1e-12)


def test_a_failed_lane_stays_failed_and_spares_the_others():
    found = elementwise(np.tile([[np.nan, 0, 1e9, -1e9], [np.nan, 1, 1, 1]], 2))
    assert np.isnan(found[:, 0]).all()
    assert found[1, 1:4] == pytest.approx([0.5, 1, 0])


def test_halves_are_copied_and_joined():
    @njit
    def shuffled(values):
        x, y, out = view(values)[0], view(values)[1], np.empty((3, WIDTH))
        for half in range(2):
            view(out)[half] = twice(x, half)
        view(out)[2] = join(x, y)
        return out

    x, y = values = np.arange(2.0 * WIDTH).reshape(2, WIDTH)
    expected = [np.tile(x[:HALF], 2), np.tile(x[HALF:], 2), [*x[:HALF], *y[HALF:]]]
    np.testing.assert_array_equal(shuffled(values), expected)


@given(size=st.integers(1, 30), seed=st.integers(0, 99))
def test_solve_matches_lapack_in_every_lane(size, seed):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(WIDTH, size, size + 3))
    covariances, right = roots @ roots.swapaxes(1, 2), rng.normal(size=(WIDTH, 1, size))
    matrix = np.concatenate([np.tril(covariances), right], axis=1).transpose(1, 2, 0).copy()
    solve_in_place(matrix)
    expected = np.linalg.solve(covariances, right.swapaxes(1, 2))[..., 0]
    np.testing.assert_allclose(matrix[-1].T, expected, rtol=1e-7, atol=1e-10)
