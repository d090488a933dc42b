import numpy as np
import pandas as pd
import pytest
from scipy import stats

from book.beyond import real_hooks as hooks
from hookfit import datasets
from hookfit.notebooks import prose


def test_a_series_is_the_ratio_of_its_two_reads_against_its_own_vehicle(public_data):
    wells = pd.read_csv(public_data / "ivanov-fret" / "tidy.csv.gz")
    wells = wells.query("compound == 'dBET6' and substrate_nM == 400 and time_h == 1")
    ratio = wells.pivot(index="concentration_nM", columns="replicate", values="response")
    expected = 100 * (ratio / ratio.loc[0] - 1).drop(0)
    series = hooks.series_at(datasets.ivanov_fret(), [1.0])["dBET6", 400, 1.0]
    assert np.transpose([curve.response for curve in series]) == pytest.approx(expected, abs=0.01)


def test_reads_of_the_same_wells_count_once_in_a_margin():
    scores = np.random.default_rng(1).normal(size=(6, 2))
    levels = [["A", "B"], [200, 400, 600], [0.5, 1, 2], [hooks.OURS, "rival"]]
    index = pd.MultiIndex.from_product(levels, names=[*hooks.Condition._fields, "method"])
    thrice = pd.Series(scores.repeat(3, axis=0).ravel(), index)
    rival = hooks.against_ours(thrice).loc["rival"]
    low, high = stats.ttest_rel(scores[:, 1], scores[:, 0]).confidence_interval()
    assert [rival.excess - rival.margin, rival.excess + rival.margin] == pytest.approx([low, high])


def test_without_the_files_the_wells_are_simulated_and_a_banner_says_so(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(prose, "_display", lambda text, _: shown.append(text))
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setenv("HOOKFIT_DATA", "")
    monkeypatch.setenv("HOOKFIT_DATA_URL", "file:///nowhere")
    wells, is_real = hooks.load_wells("These are simulated.", seed=1)
    assert not is_real
    assert wells.compound.str.startswith("SIM").all()
    assert "These are simulated." in shown[0]
