"""Time courses from end to end, on simulated plates."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from openpyxl import load_workbook
from scipy.integrate import solve_ivp

import hookfit
from hookfit import examples, plots
from hookfit.report import write_report
from hookfit.simulate.time_courses import Degrader, LiveCells, TrueCourse, simulate_plate
from hookfit.wording import interval

LASTING, FADING = Degrader(rate=1.2, k_nm=100), Degrader(rate=1, k_nm=30, basal=0.12, loss=0.45)
CELLS = LiveCells(reads=49, interval_h=0.5)
HOSTILE = "<b>$x^$</b>"


def plate(seed, degraders=None, cells=CELLS, **labels):
    degraders = degraders or {"A": LASTING, HOSTILE: FADING}
    return simulate_plate(degraders, np.random.default_rng(seed), cells, f"P{seed}").assign(
        **labels
    )


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return hookfit.fit(plate(0), at=[24, 6], out=tmp_path_factory.mktemp("course"), jobs=1)


def test_the_simulator_solves_its_equations():
    one = Degrader(rate=2, k_nm=20, hook_nm=500, uptake_h=0.5, loss=0.2, spared=0.1)

    def change(now, state):
        inside, protein = state
        bound = inside / (inside + 20) / (1 + inside / 500)
        return (200 * np.exp(-0.2 * now) - inside) / 0.5, 0.08 * (1 - protein) - 2 * bound * protein

    hours = np.array([1.0, 4, 24])
    exact = 0.1 + 0.9 * solve_ivp(change, (0, 24), [0, 1], t_eval=hours, rtol=1e-8).y[1]
    assert one.remaining(np.array([200.0]), hours)[0] == pytest.approx(exact, abs=0.005)


def test_the_example_gives_its_true_values():
    truth = examples.truth("time-course").drop("SIM-INERT")
    rows = hookfit.fit(examples.path("time-course"), at=6, jobs=1).summary.set_index("compound")
    assert rows.status["SIM-INERT"] == "inactive"
    rows = rows.loc[truth.index]
    assert (-rows.pdc50).tolist() == pytest.approx(truth.log10_dc50.tolist(), abs=0.12)
    assert rows.dmax.tolist() == pytest.approx(truth.dmax.tolist(), abs=2.5)
    assert rows.rate_per_h.tolist() == pytest.approx(truth.rate_per_h.tolist(), rel=0.15)
    assert rows.rate50_nm.tolist() == pytest.approx(truth.rate50_nm.tolist(), rel=0.25)


def test_times_has_a_row_for_each_compound_and_time(stored):
    times = pd.read_csv(stored.folder / "times.csv").set_index(["compound", "time_h"])
    assert sorted(times.index) == [(HOSTILE, 6), (HOSTILE, 24), ("A", 6), ("A", 24)]
    for hours in (6, 24):
        dc50, dmax = TrueCourse(FADING, 24).at(hours)
        assert times.dc50_nm[HOSTILE, hours] == pytest.approx(dc50, rel=0.35)
        assert times.dmax[HOSTILE, hours] == pytest.approx(dmax, abs=4)


def test_stored_results_load_plot_and_resume_with_no_refit(stored, fitted):
    loaded = hookfit.load(stored.folder)
    pd.testing.assert_frame_equal(loaded.times, stored.times)
    course = loaded.time_course("A")
    rates = plots.plot_rates(course).collections[-1].get_offsets()[:, 1]
    wells = loaded.assay.wells.query("compound == 'A'")
    assert np.sort(rates).tolist() == pytest.approx(np.sort(wells.rate_per_h), abs=1e-6)
    loaded.plot_time_course(HOSTILE).canvas.draw()
    plt.close("all")
    again = hookfit.fit(plate(0), at=[6, 24], out=stored.folder, jobs=1)
    pd.testing.assert_frame_equal(again.summary, stored.summary)
    assert fitted == []


def test_the_report_and_workbook_have_the_time_course(stored):
    page = write_report(stored).read_text("utf-8")
    assert "Greatest rate" in page and HOSTILE not in page
    assert len(list(stored.folder.glob("figures/time-course-*.svg"))) == 2
    assert load_workbook(stored.folder / "results.xlsx")["times"].max_row == 5


def test_groups_are_kept_apart_and_runs_are_pooled():
    speeds = {("quick", 1): 1.4, ("quick", 2): 0.9, ("slow", 1): 0.3}
    reads = [
        plate(seed, {"A": Degrader(rate=rate, k_nm=100)}, line=line, run=run)
        for seed, ((line, run), rate) in enumerate(speeds.items())
    ]
    results = hookfit.fit(pd.concat(reads), by="line", at=6, jobs=1)
    quick, slow = results.summary.to_dict("records")
    assert slow["rate_per_h"] == pytest.approx(0.3, rel=0.1)
    for name, value in (("rate", 1.15), ("time_to_dmax", np.log(20) / (1.15 + 0.08))):
        _, low, high = interval(quick, name)
        # The runs differ by half, which one run's interval would never show.
        assert low < value < high and high / low > 1.3
    assert results.times.line.tolist() == ["quick", "slow"]
    assert len(results.time_course("A", line="quick").rates) == 2


def test_a_run_that_stopped_early_is_flagged_and_gives_no_recovery():
    short = plate(1, cells=LiveCells(reads=13, interval_h=0.5), run=2)
    results = hookfit.fit(pd.concat([plate(0, run=1), short]), at=24, jobs=1)
    row = results.summary.set_index("compound").loc[HOSTILE]
    assert "read for only 6 h" in row["flags"]
    assert row.recovery == pytest.approx(TrueCourse(FADING, 24).timing(row.best_dose_nm)[1], abs=8)
    assert results.times.runs.eq(1).all()


def test_a_fall_between_two_reads_has_only_a_bound_for_its_rate():
    reads = plate(0, {"A": Degrader(rate=3, k_nm=30)}, LiveCells(reads=7, interval_h=4))
    (row,) = hookfit.fit(reads, at=4, jobs=1).summary.to_dict("records")
    assert (row["rate_qualifier"], row["time_to_dmax_qualifier"]) == (">", "<")
    assert row["rate_per_h"] < 3 and row["time_to_dmax_h"] >= 1 and np.isnan(row["rate50_nm"])


def test_a_rising_time_course_has_the_rate_of_its_rise():
    reads = plate(0, {"A": Degrader(rate=0, k_nm=1)})
    height = reads.concentration_nM / (reads.concentration_nM + 50)
    reads["signal"] = reads.signal * (1 - height * np.expm1(-0.3 * reads.time_h))
    results = hookfit.fit(reads, direction="up", at=6, jobs=1)
    found = results.summary.loc[0, ["emax", "ec50_nm", "rate_per_h", "time_to_dmax_h"]]
    assert found.tolist() == pytest.approx([100, 50, 0.28, np.log(20) / 0.3], rel=0.25)
    plt.close(results.plot_time_course("A"))


@pytest.mark.parametrize(
    ("at", "message"), [(30, "from 0 to 24 h"), (0, "after dosing"), ("soon", "as numbers")]
)
def test_a_time_that_was_not_read_is_refused(at, message):
    with pytest.raises(hookfit.InputError, match=message):
        hookfit.fit(plate(0), at=at)


def test_an_end_point_has_no_times():
    with pytest.raises(hookfit.InputError, match="--at needs a time course"):
        hookfit.fit(examples.path("screen"), at=6)


def test_cells_that_die_are_no_loss_at_any_time():
    reads = plate(0, {"A": LASTING, "KILLER": Degrader(rate=0, k_nm=1)})
    dose = reads.concentration_nM.where(reads.compound == "KILLER", 0)
    alive = np.exp(-0.05 * reads.time_h * dose / (dose + 100))
    noise = np.random.default_rng(0).normal(1, 0.02, len(reads))
    reads = reads.assign(signal=reads.signal * alive, cells=1000 * alive * noise)
    results = hookfit.fit(reads, viability="cells", at=[12, 24], jobs=1)
    assert results.summary.status.tolist() == ["active", "toxic"]
    assert results.times.status.tolist() == ["active", "active", "inactive", "inactive"]
    assert results.summary.rate_per_h.notna().tolist() == [True, False]
