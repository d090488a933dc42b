from dataclasses import replace

import numpy as np
import pytest

from hookfit.fitting.flags import direction_flags
from hookfit.simulate import Noise, Truth, hill, measure, simulate_curves


def test_curves_that_go_the_stated_way_are_seldom_flagged():
    flagged = [bool(direction_flags(curve, 20)) for _, curve in simulate_curves(60, seed=1)]
    assert np.mean(flagged) < 0.005


@pytest.mark.parametrize("log10_ec50", [-12, -8, -5.5])
@pytest.mark.parametrize("replicates", [1, 3])
def test_a_rise_is_flagged_only_in_a_falling_assay(log10_ec50, replicates):
    truth = Truth("rise", hill(-70, log10_ec50))
    curve = measure(truth, Noise(), np.random.default_rng(1), replicates=replicates)
    assert "rises above vehicle" in direction_flags(curve, 20)[0]
    assert direction_flags(replace(curve, direction="up"), 20) == []
    mirrored = replace(curve, response=-curve.response, direction="up")
    assert "falls below vehicle" in direction_flags(mirrored, 20)[0]


def test_one_stray_well_is_not_a_rise():
    curve = measure(Truth("flat", np.zeros_like), Noise(), np.random.default_rng(1), replicates=1)
    for well in range(12):
        stray = curve.response + 200 * (np.arange(12) == well)
        assert direction_flags(replace(curve, response=stray), 20) == []
