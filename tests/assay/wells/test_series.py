"""Which wells of a curve are one dilution series."""

import numpy as np
import pytest

from hookfit.assay import read


def partition(curve):
    return {frozenset(curve.response[curve.series == name]) for name in set(curve.series)}


@pytest.fixture
def table(lab):
    return lab.series("A", gain=100).assign(turn=[0, 1] * 10, step=np.arange(10).repeat(2))


def read_one(table):
    (curve,) = read(
        table.drop(columns=["turn", "step"], errors="ignore"), response="remaining"
    ).curves()
    return curve


def test_doses_along_rows_or_down_columns(table):
    along = read_one(table.assign(row=table.turn + 2, column=table.step + 3, plate="P1"))
    down = read_one(table.assign(row=table.step + 2, column=table.turn + 3))
    assert (set(along.series), set(down.series)) == (
        {"P1 row B", "P1 row C"},
        {"column 3", "column 4"},
    )
    assert partition(along) == partition(down)
    assert all(well[0] == name[-1] for well, name in zip(along.well, along.series, strict=True))


def test_a_replicate_number_is_a_column_of_a_wide_table(table):
    long = read_one(table.assign(replicate=2 - table.turn).sample(frac=1, random_state=0))
    wide = table.pivot_table(index="concentration_nM", columns="turn", values="signal")
    wide = read_one(wide.set_axis(["A rep 1", "A rep 2"], axis=1).reset_index())
    assert len(partition(long)) == 2
    np.testing.assert_array_equal(long.series, wide.series)


def test_replicate_plates(table):
    assert len(partition(read_one(table.assign(plate=table.turn)))) == 2


def test_no_series_is_made_up(lab, table):
    assert not read_one(table).series.any()
    places = lab.rng.choice(384, 20, replace=False)
    assert not read_one(table.assign(row=places // 24 + 1, column=places % 24 + 1)).series.any()


def test_vehicle_wells_keep_their_places(lab):
    vehicle = lab.vehicle(100, wells=4, well=["A1", "B1", "C1", "D1"], plate="P")
    (curve,) = read(
        lab.table(lab.series("A", gain=100, plate="P"), vehicle), response="remaining"
    ).curves()
    order = np.argsort(vehicle.signal.to_numpy())
    assert curve.control_well.tolist() == [f"{'ABCD'[at]}01" for at in order]
    np.testing.assert_allclose(curve.controls, vehicle.signal[order] - 100, atol=1e-6)
