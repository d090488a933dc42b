"""A simulated plate with a viability read: three degraders, two killers, and one that does both."""

from pathlib import Path

import pandas as pd
import pytest

import hookfit

PLATE = Path(__file__).parents[1] / "assay/wells/simulated/viability-columns.csv"
DEGRADERS = {"DEG-1": (30, 90), "DEG-2": (200, 85), "DEG-3": (60, 70), "DEGTOX": (10, 60)}
LETHAL_NM = {"TOX-1": 40, "TOX-2": 900, "DEGTOX": 2000}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return hookfit.fit(PLATE, viability="CTF", out=tmp_path_factory.mktemp("viability"), jobs=1)


def test_killers_are_toxic_and_rank_below_every_degrader(results):
    rows = results.summary.set_index("compound")
    assert set(rows.index[:4]) == set(DEGRADERS)
    assert set(rows.index[rows.status == "toxic"]) == {"TOX-1", "TOX-2"}
    assert rows.dc50_nm[rows.status == "toxic"].isna().all()
    for name, (dc50, dmax) in DEGRADERS.items():
        assert rows.status[name] == "active"
        assert 1 / 1.5 < rows.dc50_nm[name] / dc50 < 1.5
        assert rows.dmax[name] == pytest.approx(dmax, abs=8)


def test_the_dose_that_kills_and_the_margin(results):
    rows = results.summary.set_index("compound")
    for name, lethal in LETHAL_NM.items():
        assert rows.cc50_nm[name] == pytest.approx(lethal, rel=0.25)
    assert (rows.margin_qualifier["DEGTOX"], rows.margin["DEGTOX"]) == (
        "=",
        pytest.approx(200, rel=0.5),
    )
    assert (rows.cc50_qualifier["DEG-1"], rows.margin_qualifier["DEG-1"]) == (">", ">")
    assert rows.cc50_nm["DEG-1"] == pytest.approx(10_000)
    assert "kills cells" in rows["flags"]["DEGTOX"]


def test_wells_with_too_few_cells_are_listed_and_still_drawn(results):
    listed = results.tables()["left_out"]
    assert set(listed.compound) == set(LETHAL_NM)
    assert (listed.viability < 25).all()
    assert len(results.viability("TOX-1")) == 20


def test_it_is_stored_and_resumed(results):
    pd.testing.assert_frame_equal(hookfit.load(results.folder).summary, results.summary)
    stored = {path: path.stat().st_mtime_ns for path in results.folder.glob("draws/fits-*")}
    again = hookfit.fit(PLATE, viability="CTF", out=results.folder, jobs=1)
    pd.testing.assert_frame_equal(again.summary, results.summary)
    assert stored == {path: path.stat().st_mtime_ns for path in results.folder.glob("draws/fits-*")}


def test_a_killer_that_leaves_too_few_doses_to_fit():
    wells = pd.read_csv(PLATE).query("compound in ['TOX-1', 'DMSO']")
    wells = wells[~wells.concentration_nM.between(0.1, 10)]
    assert hookfit.fit(wells, viability="CTF", jobs=1).summary.status.tolist() == ["toxic"]


def test_a_degrader_that_leaves_too_few_doses_is_not_called_toxic():
    wells = pd.read_csv(PLATE).query("compound in ['DEGTOX', 'DMSO']")
    wells = wells[~wells.concentration_nM.between(0.1, 200)]
    (row,) = hookfit.fit(wells, viability="CTF", jobs=1).summary.itertuples()
    assert (row.status, row.flags.startswith("also kills cells")) == ("failed", True)
