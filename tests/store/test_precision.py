import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hookfit.store.precision import STEPS, from_planes, rounded, to_planes


@given(arrays(np.float32, (3, 20), elements=st.floats(-1e6, 1e6, width=32)))
def test_no_draw_moves_by_more_than_half_a_step_or_past_the_ends(rows):
    found = rounded(rows)
    assert (np.abs(found - rows) <= np.ptp(rows, axis=1, keepdims=True) / STEPS / 2 * 1.001).all()
    assert np.array_equal(found.min(axis=1), rows.min(axis=1))
    assert np.array_equal(found.max(axis=1), rows.max(axis=1))


def test_censoring_constants_and_missing_values_are_kept_exactly():
    rows = np.array(
        [[-1, 0, 1, 0], [0.3, 0.3, 0.3, 0.3], [0.1, np.nan, 0.7, 2], [0.1, 0.2, 3, np.inf]], "f4"
    )
    assert np.array_equal(from_planes(to_planes(rounded(rows))), rows, equal_nan=True)


def test_medians_and_intervals_move_far_less_than_their_monte_carlo_error():
    rows = np.random.default_rng(1).normal(-8, 0.1, (200, 1000))
    before, after = (np.quantile(r, [0.025, 0.5, 0.975], axis=1) for r in (rows, rounded(rows)))
    assert 0 < np.abs(after - before).max() < 0.1 * 0.01
