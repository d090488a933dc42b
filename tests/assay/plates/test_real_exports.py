"""Other people's real exports, against the readings that allotropy finds in them."""

import numpy as np
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError


def padded_rows(expected, found):
    """Rows E to H were not read, and allotropy gives them zeros."""
    is_padding = expected.well.str[0] > "D"
    assert (expected.value[is_padding] == 0).all()
    return expected[~is_padding], found


def relettered_rows(expected, found):
    """The file letters its rows A, E, I and M, and allotropy calls them A to D."""
    letters = expected.well.str[0].map(dict(zip("ABCD", "AEIM", strict=True)))
    return expected.assign(well=letters + expected.well.str[1:]), found


def plates_with_no_raw_read(expected, found):
    """Two plates were exported only as reduced values, and allotropy drops them."""
    assert found.groupby("plate").read.nunique()[found.plate[found.read == "Reduced"]].eq(1).all()
    return expected, found[found.read != "Reduced"]


WHERE_THE_FILE_IS_RIGHT = {
    "MD_SMP_luminescence_endpoint_example03.txt": padded_rows,
    "PE_Envision_luminescence_example01.csv": relettered_rows,
    "MD_SMP_fluorescence_endpoint_example07.txt": plates_with_no_raw_read,
}


def spelt_as_ours(well):
    """BMG's rows a to f come after Z."""
    row = well.rstrip("0123456789")
    return f"{'A' + row.upper() if row.islower() else row}{int(well[len(row) :]):02d}"


def by_plate(plates, wells, seconds, values):
    """Each plate's readings, whatever the plate is called."""
    table = pd.DataFrame({"well": wells, "time": seconds.fillna(-1).round(), "v": values.round(6)})
    return sorted(sorted(own.itertuples(index=False)) for _, own in table.groupby(plates))


def test_every_raw_reading_of_every_export(public_data, readings):
    folder = public_data / "reader-exports"
    files = pd.read_csv(folder / "expected.csv.gz", dtype={"plate": str}).groupby("file")
    assert len(files) == 51
    questions = 0
    for name, expected in files:
        found = readings(folder / name)
        if correct := WHERE_THE_FILE_IS_RIGHT.get(name.rpartition("/")[2]):
            expected, found = correct(expected, found)
        wells = expected.well.map(spelt_as_ours)
        ours = by_plate(found.plate, found.well, 3600 * found.time_h, found.signal)
        assert ours == by_plate(expected.plate, wells, expected.time_s, expected.value), name
        # A question is asked only where a well has several readings at one time.
        has_choice = expected.duplicated(["plate", "well", "time_s"]).any()
        assert (found.groupby("plate").read.nunique().max() > 1) == has_choice, name
        questions += has_choice
    assert questions == 19


def test_an_export_of_absorbance(public_data, readings):
    found = readings(public_data / "plate-readers" / "PHERAstar output file.CSV")
    assert (len(found), found.plate.nunique(), found.read.nunique()) == (96, 1, 1)


def test_real_echo_reports_with_no_doses_say_what_to_export(public_data, simulated):
    reports = sorted((public_data / "reader-exports").glob("beckman_echo*/*.csv"))
    assert len(reports) == 5
    for report in reports:
        with pytest.raises(InputError, match="Export the report as CSV with Sample ID"):
            read(simulated / "reader.csv", layout=report)


def test_time_courses_that_name_no_wells(public_data, readings):
    path = public_data / "ivanov-fret" / "dBET1_BRD4_exp03.txt"
    with pytest.raises(InputError, match=r"96 readings.*--wells"):
        readings(path)
    found = readings(path, wells="A1:L8")
    tidy = pd.read_csv(public_data / "ivanov-fret" / "tidy.csv.gz").query("compound == 'dBET1'")
    tidy = tidy.sort_values(["row", "column", "time_h"])
    for name, column in (("485/20,528/20", "donor"), ("485/20,635/32", "acceptor")):
        own = found[found.read == name].sort_values(["well", "time_h"])
        np.testing.assert_array_equal(own.signal, tidy[column])
        np.testing.assert_allclose(own.time_h, tidy.time_h, atol=1e-4)
