"""Exports that were simulated apart from hookfit's own simulator, and real ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hookfit
from hookfit import datasets

SAMPLES = Path(__file__).with_name("samples")
BASAL = 0.08
# The greatest induced rate an hour, and the dose (nM) for half of it.
RATES = {"K-1": (2, 30), "K-2": (0.35, 10), "K-3": (1.5, 20), "K-5": (0.12, 20), "K-8": (3, 5)}


def read(name):
    return hookfit.read(SAMPLES / f"{name}.csv.gz", layout=SAMPLES / "kinetic-map.csv")


@pytest.fixture(scope="module")
def results():
    return hookfit.fit(read("kinetic-table"), at=[6, 24], jobs=1)


@pytest.fixture(scope="module")
def rows(results):
    return results.summary.set_index("compound")


def test_a_table_and_a_grid_for_each_cycle_give_the_same_wells(results):
    columns = ["well", "compound", "response", "rate_per_h"]
    table, cycles = (a.wells[columns] for a in (results.assay, read("kinetic-cycles")))
    pd.testing.assert_frame_equal(table, cycles)


def test_a_well_counts_once_however_often_it_was_read(results):
    assert results.runs.wells.eq(27).all()


@pytest.mark.parametrize("name", RATES)
def test_the_greatest_rate_and_the_dose_for_half_of_it(rows, name):
    rate, half = RATES[name]
    assert rows.rate_per_h[name] == pytest.approx(rate * 1000 / (1000 + half), rel=0.07)
    assert rows.rate50_nm[name] == pytest.approx(half, rel=0.15)


@pytest.mark.parametrize("name", ["K-1", "K-2"])
def test_depth_and_timing_follow_from_the_rate_and_the_proteins_turnover(rows, name):
    rate, half = RATES[name]
    top = rate * 1000 / (1000 + half)
    assert rows.dmax[name] == pytest.approx(100 * top / (top + BASAL), abs=1)
    assert rows.time_to_dmax_h[name] == pytest.approx(np.log(20) / (top + BASAL), rel=0.1)
    assert rows.recovery[name] < 2


def test_a_rate_that_still_grows_at_the_top_dose_is_a_bound(rows):
    assert rows.loc["K-7", ["rate_qualifier", "rate50_qualifier"]].tolist() == [">", ">"]


def test_an_inactive_compound_has_no_rate(rows):
    assert rows.status["K-6"] == "inactive"
    assert rows.loc["K-6", ["rate_per_h", "rate50_nm", "time_to_dmax_h", "recovery"]].isna().all()


def test_recovery_is_flagged_and_shows_at_the_later_time(results, rows):
    assert rows.index[rows["flags"].str.contains("recovers")].tolist() == ["K-3"]
    dc50 = results.times.pivot(index="compound", columns="time_h", values="dc50_nm")
    assert dc50.index[dc50[24] > 2 * dc50[6]].tolist() == ["K-3", "K-8"]


def test_three_reads_give_depth_at_each_time_but_no_rate():
    results = hookfit.fit(SAMPLES / "softmax-kinetic.txt", layout=SAMPLES / "map.csv", jobs=1)
    assert results.summary.status.eq("active").all()
    assert results.summary.rate_per_h.isna().all()
    first = results.times[results.times.compound == "KX-1"].set_index("time_h")
    assert first.dmax.to_dict() == pytest.approx({2: 50, 6: 90}, abs=2)
    assert first.dc50_nm[6] == pytest.approx(3, rel=0.2)


def test_repeats_without_times_are_neither_a_time_course_nor_replicates():
    with pytest.raises(hookfit.InputError, match=r"2 reads.*--read"):
        hookfit.read(SAMPLES / "envision-repeats.csv", layout=SAMPLES / "map.csv")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Kinetic_Analysis_Mean_Slope_and_Standard_Curve_tab.txt", {}),
        ("spectramax340_kinetic_partial_plate.txt", {}),
        ("fl_kinetic_plates.txt", {"read": "Lm1"}),
        ("kinetic_helper_gene_growth_curve.txt", {"response": "change"}),
    ],
)
def test_a_real_kinetic_export_is_a_time_course(public_data, name, options):
    folder = public_data / "reader-exports"
    expected = pd.read_csv(folder / "expected.csv.gz").loc[lambda e: e.file.str.endswith(name)]
    wells = np.unique(expected.well)
    # The files have no map, so these doses are made up.
    doses = np.resize([0, 1, 3, 10, 30, 100], len(wells))
    layout = pd.DataFrame({"well": wells, "compound": "X", "concentration_nM": doses})
    results = hookfit.fit(folder / expected.file.iloc[0], layout=layout, jobs=1, **options)
    assert results.runs.wells.tolist() == [np.count_nonzero(doses)]
    assert results.times.time_h.max() == pytest.approx(expected.time_s.max() / 3600, rel=0.01)


def test_real_traces_have_a_hook_in_depth_and_in_rate(public_data):
    reads = datasets.ivanov_fret().query("compound == 'dBET1' and substrate_nM == 800")
    results = hookfit.fit(reads, read="acceptor", divide_by="donor", at=1, jobs=1)
    (row,) = results.summary.to_dict("records")
    ratio = (reads.acceptor / reads.donor)[reads.time_h.between(0.8, 1.2)]
    by_dose = ratio.groupby(reads.concentration_nM).mean()
    assert row["dmax"] == pytest.approx(100 * (1 - by_dose.min() / by_dose[0]), abs=3)
    assert row["p_hook"] > 0.9 and results.part("rates").summary.p_hook[0] > 0.9
    assert any("min before 0 h" in note for note in results.notes)
