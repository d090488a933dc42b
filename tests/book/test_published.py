"""The authors' own compound gives the authors' own numbers."""

import numpy as np
import pandas as pd
import pytest

from book.common import published
from hookfit.curves import Curve
from hookfit.fitting import fit_curve
from hookfit.settings import Settings

pytestmark = pytest.mark.stan


@pytest.fixture(scope="module")
def curve(paper_files):
    wells, controls = map(pd.read_csv, paper_files)
    return Curve("authors", np.log10(wells.concentration) - 6, wells.activity, controls.Normalized)


@pytest.fixture(scope="module", params=[1, 2])
def fit(curve, request):
    return fit_curve(
        curve, Settings(model="paper", engine="stan", curve="mean", seed=request.param)
    )


def test_dc50_dmax_and_pod_match_at_the_centre_and_both_ends(fit):
    gaps = (published.estimates_as_published(fit) - published.ESTIMATES).abs().max(axis=1)
    assert fit.convergence.converged
    assert gaps["log10_dc50"] < 0.04
    assert gaps["dmax"] < 1
    assert gaps["log10_pod"] < 0.15


@pytest.mark.parametrize("name", published.PARAMETERS.index)
def test_parameter_mean_and_sd_match(fit, name):
    mean, sd = published.PARAMETERS.loc[name]
    rounding = 0.005
    assert fit.parameters[name].mean() == pytest.approx(mean, abs=0.1 * sd + rounding)
    assert fit.parameters[name].std() == pytest.approx(sd, abs=0.15 * sd + rounding)


def test_full_draws_widen_dc50_and_dmax_but_leave_pod(curve):
    fit = fit_curve(curve, Settings(model="paper", engine="stan"))
    ours, theirs = published.estimates_as_published(fit), published.ESTIMATES
    wider = (ours["high"] - ours["low"]) / (theirs["high"] - theirs["low"])
    assert wider["log10_dc50"] > 1.8
    assert wider["dmax"] > 2.5
    assert wider["log10_pod"] == pytest.approx(1, abs=0.1)
