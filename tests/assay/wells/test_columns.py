"""A column that no option uses stops the run if, and only if, it sets wells apart."""

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError
from studies.unused_columns import simulate_table, stops


@pytest.mark.parametrize("header", ["Destination Plate", "Assay Plate Barcode", "cell_plate_id"])
def test_a_plate_column_of_another_name_is_the_plate(lab, header):
    table = lab.table(
        lab.series("A", **{header: "P1"}),
        lab.vehicle(**{header: "P1"}),
        lab.series("Inert", dmax=0, gain=35_000, **{header: "P2"}),
        lab.vehicle(35_000, **{header: "P2"}),
    )
    active, inert = read(table).curves()
    lab.check(active)
    lab.check(inert, dmax=0)


@pytest.mark.parametrize("header", ["Tray", "replicate", "operator"])
def test_a_column_that_splits_the_vehicle(lab, header):
    table = lab.table(
        *(lab.series("A", **{header: 1}), lab.vehicle(**{header: 1})),
        *(
            lab.series("Inert", dmax=0, gain=35_000, **{header: 2}),
            lab.vehicle(35_000, **{header: 2}),
        ),
    )
    advice = lab.advice(table, "splits the vehicle wells")
    for option in (f"--column plate={header}", f"--column run={header}", f"--by {header}"):
        lab.check(advice[option].curves()[1], dmax=0)
    assert len(advice[f"--ignore-column {header}"].qc) == 1


def test_days_are_runs(lab):
    advice = lab.advice(lab.samples / "day-column.csv", 'unused column "day"')
    for curve, dc50 in zip(advice["--column run=day"].curves(), (30, 55, 42), strict=True):
        lab.check(curve, dc50, points=11)


@pytest.mark.parametrize(
    ("header", "values"),
    [("foo", ("HeLa", "MCF7")), ("t", (6, 24)), ("set", (1, 2)), ("notes", ("DMSO", "+MG132"))],
)
def test_a_column_that_splits_a_curve(lab, header, values):
    parts = [
        part
        for value, dmax in zip(values, (90, 35), strict=True)
        for part in (lab.series("A", dmax=dmax, **{header: value}), lab.vehicle(**{header: value}))
    ]
    advice = lab.advice(lab.table(*parts), f'"{header}" splits the wells of "A"')
    curves = {dict(c.group)[header]: c for c in advice[f"--by {header}"].curves()}
    lab.check(curves[str(values[0])])
    lab.check(curves[str(values[1])], dmax=35)
    assert len(advice[f"--ignore-column {header}"].curves()) == 1


def test_a_condition_that_changes_with_the_run(lab):
    def runs(dmax):
        return lab.table(
            *(lab.series("A", run=1, foo="WT"), lab.vehicle(run=1, foo="WT")),
            *(lab.series("A", dmax=dmax, run=2, foo="KO"), lab.vehicle(run=2, foo="KO")),
        )

    assert len(lab.advice(runs(10), '"foo"')["--by foo"].curves()) == 2
    assert len(read(runs(85)).curves()) == 2


def test_wells_without_ligand(lab):
    advice = lab.advice(
        lab.samples / "no-ligand-wells.csv", "With ligand", direction="up", response="signal"
    )
    (ignored,) = advice["--role With ligand:False=ignore"].curves()
    (subtracted,) = advice["--role With ligand:False=blank"].curves()
    assert ignored.dose_medians[-1] == pytest.approx(100 * (15.64 / 3.96 - 1), abs=1)
    assert subtracted.dose_medians[-1] == pytest.approx(100 * (15.64 - 3.96) / (3.96 - 2.57), abs=5)


def test_vehicle_without_ligand(lab):
    table = lab.table(
        lab.series("A", ligand_added="yes"),
        lab.vehicle(ligand_added="yes"),
        lab.vehicle(2000, ligand_added="no"),
    )
    advice = lab.advice(table, "splits the vehicle", response="signal")
    lab.check(advice["--role ligand_added:no=ignore"].curves()[0])
    with pytest.raises(InputError, match='no such value, only "yes", "no"'):
        read(table, roles="ligand_added:none=blank")


@pytest.mark.parametrize("header", ["Technician", "day", "Tip box", "operator", "replicate"])
def test_a_column_that_changes_nothing_is_harmless(lab, header):
    parts = [
        part
        for value in ("first", "second")
        for part in (lab.series("A", **{header: value}), lab.vehicle(**{header: value}))
    ]
    lab.check(*read(lab.table(*parts)).curves())


def test_a_remark_on_bad_wells_is_harmless(lab):
    table = lab.table(lab.series("A", wells=4, comment=""), lab.vehicle(comment=""))
    table.loc[[38, 39], ["signal", "comment"]] = 100, "bubble"
    assert len(read(table).curves()[0].response) == 40


def test_plates_with_uneven_rows_are_seldom_stopped():
    rng = np.random.default_rng(3)
    assert sum(stops(simulate_table(rng, 3, 1, 0.05)) for _ in range(20)) <= 1
    assert all(stops(simulate_table(rng, 3, 1, 0.05, "half the Dmax")) for _ in range(3))


def test_the_column_that_tells_repeated_wells_apart_is_named(lab):
    wells = [f"{row}{column}" for row in "BC" for column in range(1, 13)]
    trays = [
        lab.table(lab.series("A", gain=gain), lab.vehicle(gain, wells=4)).assign(well=wells, Tray=n)
        for n, gain in (("x", 50_000), ("y", 20_000))
    ]
    advice = lab.advice(lab.table(*trays), "there twice", response="signal")
    lab.check(*advice["--column plate=Tray"].curves())


def test_blots_with_one_vehicle_lane_each(lab):
    blots = [
        lab.series("A", wells=1, zeros=1, gain=gain, replicate=number)
        for number, gain in enumerate((5e4, 2e4, 9e4), 1)
    ]
    advice = lab.advice(lab.table(*blots), "splits the vehicle", response="signal")
    (curve,) = advice["--column plate=replicate"].curves()
    assert np.ptp(curve.response[:3]) < 20


def test_a_plate_of_another_name_does_not_borrow_a_vehicle(lab):
    table = lab.table(
        lab.series("A", dest_plate="1"),
        lab.vehicle(dest_plate="1"),
        lab.series("Inert", dmax=0, gain=30_000, dest_plate="2"),
    )
    lab.check(read(table, response="signal").curves()[1], dmax=0)
