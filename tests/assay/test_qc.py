"""Normalisation and plate QC, on simulated 384-well plates."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import median_abs_deviation

from hookfit.assay import read
from hookfit.errors import InputError


def plate(name="P1", seed=0, noise=0.04, shift=0.0, gain=1000.0):
    """Sixteen compounds, a row each, as two series of ten doses; controls in four columns."""
    row, column = np.mgrid[:16, :24].reshape(2, -1)
    role = np.select(
        [np.isin(column, (0, 11)), column == 22, column == 23],
        ["vehicle", "max", "blank"],
        "sample",
    )
    dose = np.where(role == "sample", 10 ** (0.5 * ((column - 1) % 11) - 1), 0)
    level = np.select(
        [role == "max", role == "blank"], [0.2, 0.1], 1 - 0.8 * dose / (dose + 10 ** (2 + shift))
    )
    return pd.DataFrame(
        {
            "plate": name,
            "row": row + 1,
            "column": column + 1,
            "role": role,
            "compound": np.where(role == "sample", [f"C-{r:02d}" for r in row], ""),
            "conc_nM": dose,
            "signal": gain * level * (1 + noise * np.random.default_rng(seed).normal(size=384)),
        }
    )


def median(wells, role):
    return wells.signal[wells.role == role].median()


@pytest.mark.parametrize(
    ("dropped", "floor", "said"),
    [
        ([], "max", "maximal-effect"),
        (["max"], "blank", "less blanks"),
        (["max", "blank"], None, "vehicle alone"),
    ],
)
def test_each_plate_is_normalised_on_its_own(dropped, floor, said):
    plates = [p[~p.role.isin(dropped)] for p in (plate(), plate("P2", 1, gain=350))]
    assay = read(pd.concat(plates))
    expected = [
        100
        * (p.signal - median(p, "vehicle"))
        / (median(p, "vehicle") - (median(p, floor) if floor else 0))
        for p in plates
    ]
    np.testing.assert_allclose(assay.wells.response, np.concatenate(expected), atol=1e-8)
    assert said in assay.scale


def test_plates_of_a_group_share_one_method():
    second = plate("P2", 1)
    assay = read(pd.concat([plate(), second[second.role != "max"]]))
    assert set(assay.qc.normalisation) == {"against vehicle, less blanks"}
    assert "some plates have none" in assay.scale


def test_a_curve_has_the_vehicle_of_its_own_plates():
    other = plate("P2", 1).replace({"compound": {"C-00": "only here"}})
    assay = read(pd.concat([plate(), other]), response="signal")
    curves = {curve.compound: curve for curve in assay.curves()}
    vehicle = assay.wells[(assay.wells.role == "vehicle") & (assay.wells.plate == "P2")]
    np.testing.assert_allclose(curves["only here"].controls, np.sort(vehicle.response), atol=1e-6)
    assert len(curves["C-01"].controls) == 64
    assert curves["C-01"].controls is curves["C-02"].controls


def test_unlabelled_vehicle_is_not_shared_between_cell_lines():
    wells = plate()
    wells["cell line"] = np.where(
        wells.role == "sample", np.where(wells.row < 9, "HeLa", "MCF7"), ""
    )
    with pytest.raises(InputError, match="vehicle well has no cell line"):
        read(wells, by="cell line")
    wells["cell line"] = np.where(wells.row < 9, "HeLa", "MCF7")
    assert read(wells, by="cell line").qc.n_vehicle.tolist() == [16, 16]
    with pytest.raises(InputError, match="vehicle wells of one plate"):
        read(wells)


def test_a_titrated_positive_control_is_a_compound():
    wells = plate()
    wells = wells[wells.role != "max"]
    wells.loc[wells.compound == "C-03", "role"] = "Positive control"
    wells.loc[(wells.row == 4) & (wells.column == 1), ["compound", "role"]] = "C-03", "max"
    assay = read(wells)
    assert assay.qc.n_vehicle[0] == 32
    assert "C-03" in [curve.compound for curve in assay.curves()]
    assert "less blanks" in assay.scale


def test_rising_assays_are_unbounded():
    wells = plate()
    wells["signal"] = np.where(wells.role == "blank", 100, 100 + 1e8 / wells.signal**2)
    assay = read(wells, direction="up")
    vehicle = median(wells, "vehicle")
    np.testing.assert_allclose(
        assay.wells.response, 100 * (wells.signal - vehicle) / (vehicle - 100), atol=1e-8
    )
    assert assay.curves()[0].direction == "up"
    assert "percent above vehicle" in assay.scale
    with pytest.raises(InputError, match="--direction"):
        read(wells)


def test_z_prime_and_cv():
    wells = plate()
    vehicle, top = (wells.signal[wells.role == role] for role in ("vehicle", "max"))
    spread = [median_abs_deviation(values, scale="normal") for values in (vehicle, top)]
    (qc,) = read(wells).qc.itertuples()
    assert qc.z_prime == pytest.approx(
        1 - 3 * sum(spread) / (vehicle.median() - top.median()), abs=1e-4
    )
    assert qc.vehicle_cv == pytest.approx(100 * spread[0] / vehicle.median(), abs=1e-3)
    assert (qc.format, qc.status) == (384, "pass")


def test_a_failing_plate_flags_its_own_curves():
    noisy = plate("P2", 1, noise=0.3)
    noisy["compound"] = noisy.compound.str.replace("C", "N")
    curves = read(pd.concat([plate(), noisy])).curves()
    assert [any("P2 fails QC (Z′" in flag for flag in c.flags) for c in curves] == [False] * 16 + [
        True
    ] * 16


def test_one_dead_plate_does_not_stop_the_rest():
    dead = plate("P2", 1)
    dead.loc[dead.role == "max", "signal"] = 1100.0
    assert read(pd.concat([plate(), dead])).qc.status.tolist() == ["pass", "fail"]


def test_effects_of_position():
    def dimmed(where):
        wells = plate()
        wells.loc[where(wells), "signal"] *= 0.75
        return read(wells)

    edge = dimmed(lambda w: w.row.isin([1, 16]) | w.column.isin([1, 24])).qc.iloc[0]
    assert edge.edge_effect < -25
    assert (edge.status, "edge wells" in edge.problems) == ("fail", True)
    column = dimmed(lambda w: w.column == 3)
    assert "column 3" in column.qc.uneven[0]
    assert abs(column.qc.column_effect[0]) == pytest.approx(31, abs=5)
    row = dimmed(lambda w: w.row == 5)
    assert row.qc.row_effect[0] == pytest.approx(-31, abs=8)
    assert [curve.compound for curve in row.curves() if curve.flags] == ["C-04"]


def test_plates_that_disagree_about_a_compound():
    second = plate("P2", 1)
    is_odd = second.compound == "C-05"
    second.loc[is_odd] = plate("P2", 1, shift=1.5)[is_odd]
    flagged = {c.compound: c.flags for c in read(pd.concat([plate(), second])).curves() if c.flags}
    assert list(flagged) == ["C-05"]
    assert "plates P1, P2 disagree" in flagged["C-05"][0]


def test_sound_plates_are_seldom_flagged():
    plates = [plate(f"P{n}", n, noise=0.08).assign(run=n // 2) for n in range(40)]
    curves = read(pd.concat(plates)).curves()
    assert np.mean([bool(curve.flags) for curve in curves]) < 0.06


def test_row_order_does_not_matter():
    wells = pd.concat([plate(noise=0.2), plate("P2", 1, shift=1)])
    wells["conc_nM"] *= np.random.default_rng(0).uniform(0.99, 1.01, len(wells))
    one, other = read(wells), read(wells.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(one.qc, other.qc, check_exact=True)
    for a, b in zip(one.curves(), other.curves(), strict=True):
        np.testing.assert_equal(vars(a), vars(b))


def side_by_side(gains, replicates):
    """Like compounds in a wide table of raw signal, each with its own wells at dose 0."""
    doses = np.array([0, 0.1, 1, 10, 100, 1000])
    left = 1 - 0.8 * doses / (doses + 30)
    series = {
        f"C{number} rep {replicate + 1}": 50_000 * gain * left
        for number, gain in enumerate(gains)
        for replicate in range(replicates)
    }
    return pd.DataFrame({"dose_nM": doses, **series}), 100 * left[1:] - 100


@pytest.mark.parametrize("replicates", [1, 3])
@pytest.mark.parametrize("gains", [(1, 1, 0.5), (1, 1, 3), (1, 0.4), (0.1, 1, 10)])
def test_series_from_plates_of_other_brightness_keep_their_response(gains, replicates):
    table, expected = side_by_side(gains, replicates)
    assay = read(table, response="signal")
    for curve in assay.curves():
        assert curve.response == pytest.approx(np.repeat(expected, replicates), abs=1e-3)
    assert any("normalised against its own" in note for note in assay.notes)
    assert assay.wells.signal.max() == 50_000 * max(gains)


def test_one_odd_vehicle_well_does_not_rescale_its_series():
    table, expected = side_by_side((1, 1, 1), 1)
    table.iloc[0, 1] *= 0.5
    assert read(table, response="signal").curves()[0].response == pytest.approx(expected, abs=1e-3)


def judged(factor, **options):
    wells = plate(**options)
    wells["signal"] *= factor(wells)
    assay = read(wells, response="signal")
    return assay.qc.iloc[0], assay.curves()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("factor", "said"),
    [
        (lambda w: np.where(w.row % 2, 1, 0.8), "alternate rows"),
        (lambda w: np.where((w.row % 2 == 0) & (w.column <= 15), 0.72, 1), "alternate rows"),
        (lambda w: np.where(w.column % 2, 0.78, 1), "alternate columns"),
        (lambda w: 1 - 0.15 * w.column / 24, "across the columns"),
        (lambda w: 1 + 0.2 * w.row / 16, "across the rows"),
    ],
)
def test_a_pattern_fails_the_plate_and_flags_its_curves(factor, said, seed):
    qc, curves = judged(factor, seed=seed)
    assert (qc.status, said in qc.problems) == ("fail", True)
    assert all(curve.flags[0].kind == "plate_failed" for curve in curves)


@pytest.mark.parametrize("brightness", [0.7, 1.3, 1.8])
def test_inert_doses_replace_a_vehicle_that_they_contradict(brightness):
    qc, curves = judged(lambda w: np.where(w.role == "vehicle", brightness, 1))
    assert (qc.status, "inert doses read" in qc.problems) == ("fail", True)
    for curve, sound in zip(curves, read(plate()).curves(), strict=True):
        assert curve.response == pytest.approx(sound.response, abs=3)


def test_a_small_gap_between_vehicle_and_inert_doses_is_flagged_and_left():
    qc, curves = judged(lambda w: np.where(w.role == "vehicle", 0.93, 1))
    assert (qc.status, qc.inert_offset) == ("pass", pytest.approx(9, abs=3))
    assert {flag.kind for curve in curves for flag in curve.flags} == {"inert_offset"}


@pytest.mark.parametrize("shift", [-2.6, -3.2, -6])
def test_a_plate_of_potent_compounds_keeps_its_vehicle(shift):
    qc, _ = judged(lambda w: 1, shift=shift)
    assert (qc.status, qc.problems) == ("pass", "")


def test_the_level_of_no_signal_follows_the_controls():
    wells = plate(noise=0.001)
    assert read(wells).curves()[0].no_signal == pytest.approx(-100 * 0.9 / 0.8, abs=0.5)
    assert read(wells[wells.role != "max"]).curves()[0].no_signal == -100
    table = pd.DataFrame({"dose_nM": [1, 10, 100, 1000, 10000], "A": [100, 80, 20, -30, -35]})
    assert read(table, response="remaining").curves()[0].no_signal == -100
    several = table.assign(B=table.A + 1, C=table.A - 1)
    assert read(several, response="remaining").curves()[0].no_signal is None
