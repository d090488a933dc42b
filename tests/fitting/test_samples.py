"""One simulated file for each kind of artefact, from the file to the summary."""

from pathlib import Path

import pytest

import hookfit

FOLDER = Path(__file__).parent / "curves"


def fit(name, **options):
    """The summary by compound, best first, with each row's flags by their kind."""
    results = hookfit.fit(FOLDER / f"{name}.csv", jobs=1, **options)
    found = [{flag.kind: flag for flag in flags} for flags in results.flags]
    return results.summary.assign(found=found).set_index("compound")


def holds(row, column, truth):
    return row[f"{column}_lo"] <= truth <= row[f"{column}_hi"]


def test_one_wild_well():
    rows = fit("one-wild-well")
    assert rows.status.to_dict() == {"Real": "active", "Inert": "inconclusive"}
    assert rows.index[0] == "Real"
    assert "one_well" in rows.found["Inert"]


def test_a_hook_of_one_well():
    row = fit("one-well-hook").loc["A"]
    assert row.status == "active"
    assert "a hook or an outlier" in row["flags"]


def test_a_bright_vehicle():
    rows = fit("bright-vehicle")
    assert rows.dc50_nm[:2].to_dict() == pytest.approx({"VP-1": 20, "VP-2": 200}, rel=0.3)
    assert set(rows.status[2:]) == {"inactive"}
    assert all("inert doses read" in found["plate_failed"] for found in rows.found)


def test_a_striped_plate():
    rows = fit("striped-plate")
    assert all("alternate rows" in found["plate_failed"] for found in rows.found)
    assert all(holds(rows.loc[f"ST-{n + 1}"], "dc50_nm", 8 * 1.7**n) for n in range(7))


def test_a_level_below_no_signal():
    rows = fit("flat-beyond-zero", response="remaining")
    assert list(rows.status.items()) == [("GOOD-1", "active"), ("FLAT-1", "inconclusive")]
    assert list(rows.found["FLAT-1"]) == ["impossible"]


def test_a_hook_and_then_toxicity():
    rows = fit("hook-then-toxic")
    assert list(rows.index) == ["CLEAN-1", "HT-1"]
    assert rows.dmax["HT-1"] == pytest.approx(66, abs=4)
    assert set(rows.found["HT-1"]) == {"hook", "second_fall"}
    assert not rows.found["CLEAN-1"]


def test_two_phases():
    first = fit("second-fall").found["SF-1"]["two_phases"].figures
    assert first["percent"] == pytest.approx(42, abs=4)
    assert first["nm"] == pytest.approx(4, rel=0.4)


def test_a_rise_and_then_a_fall():
    row = fit("rise-then-fall").loc["RF-A"]
    assert row.status == "active"
    assert "wrong_way" in row.found


def test_a_plateau_is_no_bound():
    rows = fit("plateau-reached")
    assert ((rows.dmax_qualifier == ">") | (rows.dc50_qualifier == ">")).mean() <= 0.05


def test_the_plateau_of_a_large_rise_is_neither_a_bound_nor_a_hook():
    rows = fit("rising-plateau", direction="up")
    assert set(rows.emax_qualifier) == set(rows.ec50_qualifier) == {"="}
    assert set(rows["flags"]) == {""}


def test_wells_below_the_readers_range():
    row = fit("below-limit").loc["Steep"]
    assert (row.status, row.dmax_qualifier) == ("active", ">")
    assert row.dmax == pytest.approx(80, abs=2)
    assert list(row.found) == ["beyond_range"]


def test_wells_above_the_readers_range():
    rows = fit("over-range", direction="up")
    assert rows.emax_qualifier.to_dict() == {"Bell": ">", "Half": "="}
    assert rows.emax["Half"] < rows.emax["Bell"] < 4900
