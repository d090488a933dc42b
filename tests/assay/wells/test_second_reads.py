"""Dividing by a second read, and setting aside wells whose cells have died."""

import numpy as np
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

SAME_WELLS = {
    "viability-columns.csv": {"viability": "CTF"},
    "viability-long.csv": {"viability": "CTF"},
    "viability-plate.csv": {"viability": "FI", "layout": "viability-map.csv"},
}


@pytest.fixture
def ratio(lab):
    """Noiseless acceptor and donor reads, each with a background and uneven cells."""
    table = lab.table(lab.series("A", gain=1, cv=0), lab.vehicle(1, cv=0), lab.vehicle(0, wells=2))
    table.loc[28:, ["compound", "concentration_nM"]] = "blank", np.nan
    cells = lab.rng.uniform(0.5, 1.5, len(table)) * (table.compound != "blank")
    table["well"] = [f"{'ABC'[n // 12]}{n % 12 + 1}" for n in range(len(table))]
    return table.assign(acceptor=900 * cells * table.pop("signal") + 70, donor=5000 * cells + 800)


def test_background_comes_off_each_read_first(lab, ratio):
    lab.check(*read(ratio, read="acceptor", divide_by="donor").curves(), points=1e-4)


def test_wells_without_acceptor_are_subtracted_as_a_ratio(lab, ratio):
    ratio["donor"] = ratio.donor - 800 + 5000 * (ratio.compound == "blank")
    ratio["acceptor"] += 0.03 * ratio.donor - 70
    lab.check(*read(ratio, read="acceptor", divide_by="donor").curves(), points=1e-4)


def test_reads_in_rows_of_their_own_are_paired_by_well(lab, ratio):
    long = ratio.melt(["compound", "concentration_nM", "well"], var_name="read", value_name="RLU")
    long = long.assign(gain=long.read.map({"donor": 60, "acceptor": 90}))
    shuffled = long.sample(frac=1, random_state=0)
    lab.check(*read(shuffled, divide_by="donor").curves(), points=1e-4)
    assay = read(shuffled.drop(index=30), divide_by="donor")
    assert assay.left_out.set_index("well").left_out["A01"] == "no reading of donor"


def test_a_bound_on_the_divisor_is_turned_round(ratio):
    ratio = ratio.astype({"donor": object})
    ratio.loc[0, "donor"] = ">9000"
    assert read(ratio, read="acceptor", divide_by="donor").wells.bound[0] == -1


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"read": "donor", "divide_by": "donor"}, "is the response itself"),
        (
            {"read": "acceptor", "divide_by": "donnor"},
            "no read or column of readings has that name",
        ),
        ({"divide_by": "donor", "response": "remaining"}, "Drop --response"),
    ],
)
def test_mistaken_options(ratio, options, problem):
    with pytest.raises(InputError, match=problem):
        read(ratio, **options)


def test_a_plate_without_the_second_read(ratio):
    long = ratio.melt(["compound", "concentration_nM", "well"], var_name="read", value_name="RLU")
    plates = [long.assign(plate="P1"), long[long.read == "acceptor"].assign(plate="P2")]
    with pytest.raises(InputError, match='"donor" has no readings for plate "P2"'):
        read(pd.concat(plates), divide_by="donor")


def test_blots_with_a_loading_control(lab):
    table = pd.read_csv(lab.samples / "blots.csv")
    lanes = (table.BRD4 / table.GAPDH)[table["Biological replicate"] == 1]
    curve = read(lab.samples / "blots.csv", divide_by="GAPDH").curves()[0]
    np.testing.assert_allclose(
        curve.response, 100 * lanes[1:7] / lanes[[0, 7]].mean() - 100, atol=1e-5
    )


def test_viability_as_a_column_a_read_or_a_grid(lab, monkeypatch):
    monkeypatch.chdir(lab.samples)
    table = pd.read_csv("viability-columns.csv").set_index("well")
    cells = 100 * table.CTF / table.CTF[table.compound == "DMSO"].median()
    for name, options in SAME_WELLS.items():
        wells = read(name, **options).wells.set_index("well").loc[table.index]
        np.testing.assert_allclose(wells.viability, cells, atol=0.02)
        assert list(wells.left_out == "too few cells to tell") == list(cells < 25)
        np.testing.assert_allclose(wells.signal, table.HiBiT, atol=1)


@pytest.mark.parametrize(
    ("scale", "to_scale"),
    [
        ("signal", lambda left: 5000 * left),
        ("remaining", lambda left: 100 * left),
        ("degradation", lambda left: 100 - 100 * left),
    ],
)
def test_death_is_taken_out_on_any_scale(lab, scale, to_scale):
    table = lab.table(lab.series("A", 10, 60, gain=1, cv=0), lab.vehicle(1, cv=0))
    alive = lab.left(table.concentration_nM, 2000, 100)
    table = table.assign(signal=to_scale(table.signal * alive), CTF=700 * alive)
    assay = read(table, viability="CTF", response=scale)
    (curve,), (cells,) = assay.curves(), assay.viability_curves()
    lab.check(curve, 10, 60, points=1e-3)
    lab.check(cells, 2000, 100, points=1e-3)
    assert (len(curve.doses), len(cells.doses)) == (9, 10)


def test_a_ratio_is_not_divided_by_the_cells_again(lab, ratio):
    ratio["CTF"] = ratio.donor
    assay = read(ratio, read="acceptor", divide_by="donor", viability="CTF")
    lab.check(*assay.curves(), points=1e-4)


def test_a_read_of_dead_cells_is_no_viability(lab):
    table = lab.table(lab.series("A"), lab.vehicle())
    table["dead"] = lab.rng.normal(0, 3, len(table))
    with pytest.raises(InputError, match="does not count living cells"):
        read(table, viability="dead")
