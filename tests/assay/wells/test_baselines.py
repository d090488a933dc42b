"""What stands for 100%: the plate's vehicle, a compound's own, or its level low doses."""

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError


def test_own_vehicles_that_differ(lab):
    curves = read(lab.samples / "own-vehicles.csv", direction="up", response="signal").curves()
    assert [curve.dose_medians[-1] for curve in curves] == pytest.approx([60, 139, 295], abs=1)


@pytest.mark.parametrize("gains", [(1, 1.15, 0.88), (1, 1.1, 1.45), (1, 1, 1, 1, 1, 0.6)])
def test_each_series_is_right_whatever_its_brightness(lab, gains):
    table = lab.table(
        *(lab.series(f"C{n}", gain=5e4 * g, zeros=3, cv=0.02) for n, g in enumerate(gains))
    )
    for curve in read(table).curves():
        lab.check(curve, points=6)


def test_own_vehicles_that_agree_are_pooled(lab):
    for _ in range(10):
        table = lab.table(*(lab.series(f"C{n}", zeros=2, cv=0.06) for n in range(4)))
        assert not read(table).wells.baseline.any()


def test_a_lost_vehicle_is_not_borrowed_from_unlike_series(lab):
    *_, lost = read(lab.samples / "lost-vehicle.csv").curves()
    assert (lost.compound, len(lost.response)) == ("PEP-4", 0)
    others = [lab.series(f"C{n}", gain=gain, zeros=3) for n, gain in enumerate((9e4, 4e5, 2e4))]
    *_, curve = read(lab.table(*others, lab.series("Lost", 300, gain=6000))).curves()
    lab.check(curve, 300)
    assert [flag.kind for flag in curve.flags] == ["no_vehicle"]


def test_a_potent_compound_keeps_the_vehicle_of_like_series(lab):
    others = [lab.series(f"C{n}", zeros=3) for n in range(3)]
    *_, potent = read(lab.table(*others, lab.series("Potent", 0.001))).curves()
    lab.check(potent, 0.001)


def test_level_low_doses_stand_in_for_the_vehicle(lab):
    (curve,) = read(lab.samples / "no-vehicle.csv", response="signal").curves()
    lab.check(curve, 300, 87, points=7)
    assert [flag.kind for flag in curve.flags] == ["no_vehicle"]


def test_low_doses_that_already_act_do_not(lab):
    with pytest.raises(InputError, match="no vehicle wells.*no curve starts level"):  # noqa: RUF043
        read(lab.series("A", 3))
    table = lab.table(
        lab.series("A", 3), lab.series("B", 300), lab.series("C", 1e-4), lab.series("D", 500)
    )
    assert [len(curve.response) for curve in read(table).curves()] == [0, 20, 0, 20]


def test_only_the_plate_without_vehicle_is_flagged(lab):
    table = lab.table(
        lab.series("A", plate="P1"),
        lab.vehicle(plate="P1"),
        lab.series("B", 300, gain=900, plate="P2"),
    )
    first, second = read(table, response="signal").curves()
    lab.check(second, 300)
    assert (len(first.flags), len(second.flags)) == (0, 1)


@pytest.mark.parametrize("vehicle", [15_000, 200_000])
def test_a_vehicle_from_another_plate(lab, vehicle):
    table = lab.table(lab.series("A", 300), lab.series("B", 500), lab.vehicle(vehicle))
    (assay,) = lab.advice(table, "seems to be another plate's", response="signal").values()
    lab.check(assay.curves()[0], 300)


def test_a_control_is_dropped_by_its_role_however_it_is_spelt(lab):
    wrong = lab.vehicle(60_000).assign(compound="Positive control", concentration_nM=np.nan)
    advice = lab.advice(lab.table(lab.series("A"), lab.vehicle(), wrong), "maximal-effect")
    lab.check(*advice["--role max=ignore"].curves())


def test_a_lost_vehicle_shows_in_a_level_start_far_from_the_others(lab):
    _, curve = read(lab.table(lab.series("A", zeros=3), lab.series("B", 300, gain=6000))).curves()
    lab.check(curve, 300)


def test_the_plateau_before_a_hook_is_no_baseline(lab):
    signal = np.repeat([40, 25, 15, 10, 10, 10, 10, 10, 10, 10], 2) * 500
    hooked = [lab.series(name).assign(signal=signal) for name in "AB"]
    assert read(lab.table(*hooked, lab.vehicle(cv=0))).curves()[0].dose_medians[0] == -90
    with pytest.raises(InputError, match="no vehicle wells"):
        read(hooked[0])
