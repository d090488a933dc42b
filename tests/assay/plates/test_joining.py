"""Reader files, maps and Echo reports: joined rightly, or refused."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

ECHO = Path(__file__).parents[1] / "echo-run"
BOOKS = sorted(ECHO.glob("*.xlsx"))


def dimmer(well):
    return well[2] * 200


@pytest.mark.parametrize("shape", [(8, 12), (16, 24), (32, 48), (4, 6)])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_grids_of_any_size_under_any_preamble(bench, shape, separator):
    rows = [
        ["User: x", "Date: 1/2/2027"],
        ["Cycles", 1, 2, 3],
        [],
        *bench.grid(shape=shape),
        [],
        ["End"],
    ]
    assay = read(bench.text("p.csv", rows, separator), layout=bench.map())
    bench.check(assay.curves())
    assert len(assay.wells) == shape[0] * shape[1]
    assert set(assay.left_out.left_out) <= {"not in the plate map"}


def test_other_reader_layouts(bench):
    grid = bench.grid()
    listed = [
        [f"{row[0]}{c:02d}", row[0], c, v] for row in grid[1:] for c, v in enumerate(row[1:], 1)
    ]
    gen5 = [grid[0]] + [r for row in grid[1:] for r in ([*row, "Lum"], ["", *[1] * 12, "Abs"])]
    for rows, options in (
        ([["", "Temperature", *grid[0][1:]], *(["", "", *row[1:]] for row in grid[1:])], {}),
        ([row[1:] for row in grid[1:]], {}),
        ([[str(row[0]).lower(), *row[1:]] for row in grid], {}),
        ([row[:4] for row in grid] + [[]] + [row[:1] + row[4:] for row in grid], {}),
        ([["Well", "RLU"], *(row[::3] for row in listed)], {}),
        ([["Row", "Col", "Nluc"], *(row[1:] for row in listed)], {}),
        (gen5, {"sheet": "Lum"}),
    ):
        bench.check(read(bench.text("p.csv", rows), layout=bench.map(), **options).curves())


def test_a_map_of_grids(bench):
    names = bench.grid(lambda well: well[0], "Compound", unused="")
    doses = bench.grid(lambda well: well[1], unused="")
    plate = bench.text("p.csv", bench.grid())
    for layout in (
        bench.text("stacked.csv", [["My map"], *names, [], ["Concentration (nM)"], *doses]),
        bench.text(
            "beside.csv",
            [[""] * 14 + ["Dose (nM)"], *([*a, "", *b] for a, b in zip(names, doses, strict=True))],
        ),
        bench.book("map.xlsx", {"Read me": [["hello"]], "compounds": names, "conc_nM": doses}),
        [bench.text("compound.csv", names), bench.text("conc_nM.csv", doses)],
    ):
        bench.check(read(plate, layout=layout).curves())
    with pytest.raises(InputError, match="grid labelled compound and one labelled concentration"):
        read(plate, layout=bench.text("map.csv", names))


def test_a_map_grid_of_cell_lines(bench):
    fields = {"compound": lambda w: w[0], "conc_nM": lambda w: w[1], "cell line": lambda w: "HeLa"}
    rows = [row for label, value in fields.items() for row in bench.grid(value, label, unused="")]
    assay = read(
        bench.text("p.csv", bench.grid()), layout=bench.text("m.csv", rows), by="cell_line"
    )
    bench.check(assay.curves())
    assert assay.curves()[0].group == (("cell_line", "HeLa"),)


def test_a_map_with_blocks_of_wells(bench):
    rows = [
        ["wells", "compound", "conc_nM", "role"],
        ["A6:D6", "", "", "Vehicle"],
        ["H", "", "", "empty"],
    ] + [
        [f"{a}{c}-{b}{c}", name, dose, ""]
        for name, (a, b) in zip(bench.remaining, ("AB", "CD"), strict=True)
        for c, dose in enumerate(bench.doses_nm, 1)
    ]
    bench.check(read(bench.text("p.csv", bench.grid()), layout=bench.text("m.csv", rows)).curves())


@pytest.mark.parametrize("named", [("",), ("P-1", "P-10")])
def test_plates_are_joined_by_barcode_sheet_or_file_name(bench, named):
    first, second = bench.grid(), bench.grid(dimmer)
    plates = bench.text("plates.csv", "barcode,run\np-1,a\nP-10,b\n")
    for sources in (
        [bench.text("1.csv", [["ID1: P-1"], *first, ["ID1: P-10"], *second])],
        [bench.text("2.csv", [["Barcode", "", "P-10"], *second, ["Barcode:", "P-1"], *first])],
        [bench.text("3.csv", [*first, ["Barcode: P-1"], *second, ["Barcode: P-10"]])],
        [bench.text("4.csv", [["P-1"], *first, [], ["P-10"], *second])],
        [
            bench.text(
                "5.csv",
                [
                    r
                    for n, g in (("P-1", first), ("P-10", second))
                    for r in (["Plate", "Repeat", "Barcode"], [1, 1, f'="{n}"'], *g)
                ],
            )
        ],
        [bench.book("6.xlsx", {"P-10": second, "P-1": first})],
        [
            bench.text("2027-01-04_P-1_lum.csv", first),
            bench.text("P-10.csv", [["ID1: test"], *second]),
        ],
    ):
        assay = read(sources, layout=bench.map(named), plates=plates)
        assert dict(zip(assay.qc.run, assay.qc.vehicle_median, strict=True)) == {
            "a": 40000,
            "b": 20000,
        }
        bench.check(assay.curves()[::2])
        bench.check(assay.curves()[1::2])


def test_a_plate_type_is_no_barcode(bench):
    preamble = [["Plate", "Greiner 96 Flat White"]]
    assay = read(bench.text("P1.csv", preamble + bench.grid()), layout=bench.map())
    assert assay.qc.plate.tolist() == ["P1"]


def test_plates_are_never_guessed(bench):
    first, second, layout = bench.grid(), bench.grid(dimmer), bench.map(("P1", "P2"))
    for sources, message in (
        ([bench.text("P2.csv", [["ID1: P1"], *first])], "point to different plates"),
        ([bench.text("P3.csv", first)], 'no wells for plate "P3"'),
        ([bench.text("P1.csv", first)], 'mapped on plate "P2" have no reading'),
        ([bench.text("a/P1.csv", first), bench.text("b/P1.csv", second)], "readings that disagree"),
        ([bench.text("x.csv", [["ID1: P1"], *first, ["ID1: P2"], *first])], "one is a copy"),
        ([bench.text("y.csv", first)] * 2, "the same file"),
        ([bench.text("z.csv", bench.long())], "no readings by well"),
    ):
        with pytest.raises(InputError, match=message):
            read(sources, layout=layout)
    with pytest.raises(InputError, match="--layout"):
        read(bench.text("p.csv", first), unit="nM")


def test_a_map_whose_wells_lack_readings(bench):
    cut = bench.text("p.csv", bench.grid()[:4])
    with pytest.raises(
        InputError, match=r'6 of the wells mapped on plate "p" have no reading \("D01"'
    ):
        read(cut, layout=bench.map())
    assay = read(
        cut, layout=bench.map(), exclude=bench.text("x.csv", "wells,reason\nrow D,not read")
    )
    assert (assay.wells.left_out == "excluded: not read").sum() == 6


def test_grids_that_disagree(bench):
    grids = [["Donor 460"], *bench.grid(lambda well: 900), ["Acceptor 618"], *bench.grid()]
    path = bench.text("p.csv", grids)
    with pytest.raises(InputError, match=r"2 reads.*Acceptor 618.*Donor 460.*--read"):
        read(path, layout=bench.map())
    assay = read(path, layout=bench.map(), sheet="acceptor")
    bench.check(assay.curves())
    assert any(note.startswith("Skipped") and "Donor" in note for note in assay.notes)

    sheets = {"edited": [["ID1: P"], *bench.grid(dimmer)], "raw": [["ID1: P"], *bench.grid()]}
    with pytest.raises(InputError, match=r"disagree.*edited.*raw.*--sheet"):
        read(bench.book("p.xlsx", sheets), layout=bench.map())
    assert read("p.xlsx", layout=bench.map(), sheet="raw").qc.vehicle_median[0] == 40000


def test_recurring_compounds_get_a_table_to_fill_in(bench):
    files = [bench.text("=a.csv", bench.grid()), bench.text("b.csv", bench.grid(dimmer))]
    mine = bench.text("plates-to-fill.csv", "mine")
    for _ in range(2):
        with pytest.raises(InputError, match=r"2 of 2 compounds recur.*plates-to-fill-2\.csv"):
            read(files, layout=bench.map())
    assert mine.read_text() == "mine"
    template = pd.read_csv("plates-to-fill-2.csv")
    assert template.plate.tolist() == ['="=a"', "b"]
    with pytest.raises(InputError, match="compounds recur"):
        read(files, layout=bench.map(), plates="plates-to-fill-2.csv")
    replicates = read(files, layout=bench.map(), plates=template.assign(run=1))
    assert [len(curve.response) for curve in replicates.curves()] == [20, 20]
    with pytest.raises(InputError, match='--by "target"'):
        read(files, layout=bench.map(), plates=template.assign(target=["X", "Y"]))
    with pytest.raises(InputError, match='no row for plate "b"'):
        read(files, layout=bench.map(), plates=template[:1])


def test_exclusions(bench):
    def excluded(text):
        assay = read(
            bench.text("P1.csv", bench.grid()),
            layout=bench.map(),
            exclude=bench.text("x.csv", text),
        )
        return assay, assay.wells[assay.wells.left_out.str.startswith("excluded")]

    _, wells = excluded('plate,wells,reason\np1,"a1, B2:C3",bubble\n')
    assert sorted(wells.well) == ["A01", "B02", "B03", "C02", "C03"]
    assert set(wells.left_out) == {"excluded: bubble"}
    assert excluded("plate,wells,reason\n")[1].empty
    empty = excluded("compound,reason\n007,precipitated\n")[0].curves()[0]
    assert (empty.compound, len(empty.response)) == ("007", 0)
    assert empty.flags == ("every well was left out (excluded: precipitated)",)
    for text, message in (
        ("plate,wells\nP9,A1", "row 2 matches no well"),
        ("plate,wells\nP1,A1 Z20", "Z20"),
        ("plate,wells\nP1,A0", "not a well"),
        ("plate,position no\nP1,A1", "position no"),
    ):
        with pytest.raises(InputError, match=message):
            excluded(text)


def read_echo(layout=ECHO / "transfers.csv", books=BOOKS):
    return read(books, layout=layout, plates=ECHO / "plates.csv", by="target")


def test_the_echo_run():
    assay = read_echo()
    curves = {(c.group[0][1], c.run, c.compound): c for c in assay.curves()}
    assert len(curves) == 21
    assert {(len(c.doses), len(c.controls), c.flags) for c in curves.values()} == {(10, 28, ())}
    lost = assay.left_out[assay.left_out.role != "ignore"]
    assert lost[["plate", "well", "left_out"]].to_numpy().tolist() == [
        ["KIN1-01", "B03", "failed transfer (Transfer failed)"]
    ]
    # 007 is in rows D and E, and vehicle in columns 12 and 23, of the instrument's own sheet.
    sheet = openpyxl.load_workbook(BOOKS[0])["Microplate End point"]
    grid = np.array([row[1:] for row in sheet.iter_rows(min_row=10, values_only=True)], float)
    expected = 100 * grid[3:5, 1:11] / np.median(grid[1:15, [11, 22]]) - 100
    np.testing.assert_allclose(
        np.sort(curves["KIN1", "1", "007"].response), np.sort(expected.ravel()), atol=1e-6
    )
    assert sum("my working" in note and "Skipped" in note for note in assay.notes) == 3
    assert len(assay.inputs) == 5


def test_the_lock_file_of_an_open_workbook(bench):
    assert len(read_echo(books=[*BOOKS, bench.text("~$KIN1-01.xlsx", "owner")]).curves()) == 21


def test_echo_mishaps(bench):
    lines = (ECHO / "transfers.csv").read_text().splitlines()
    header, intermediate, dosed = lines[6], lines[7], lines[14]

    def lost(lines):
        wells = read_echo(bench.text("t.csv", "\n".join(lines))).left_out
        return wells[wells.role == "sample"].well.tolist()

    exception = ["[EXCEPTIONS]", header, dosed.replace(",25,25,", ",25,0,"), ""]
    assert lost([*lines[:5], *exception, *lines[5:14], *lines[15:]]) == ["B02", "B03"]
    via_mid = dosed.replace("SRC-1", "MID-1")
    failed = intermediate.replace(",25,25,", ",25,0,")
    assert lost([*lines[:7], failed, *lines[8:14], via_mid, *lines[15:]]) == ["B02", "B03"]
    with pytest.raises(InputError, match=r"B02.*more than once"):
        lost([*lines[:15], dosed.replace("REF-1", "MG132"), *lines[15:]])
    with pytest.raises(InputError, match='plate "KIN2-01" have no reading'):
        read_echo(books=BOOKS[:2])
    assert len(read(BOOKS[0], layout=ECHO / "transfers.csv").curves()) == 7


def test_working_sheets_beside_an_export_are_skipped(bench):
    sheets = {
        "normalised": bench.grid(dimmer),
        "Microplate End point": [["ID1: P1"], *bench.grid()],
        "picks": [["Well", "RLU"], ["A1", 5], ["A1", 6]],
    }
    assay = read(bench.book("export.xlsx", sheets), layout=bench.map(("P1",)))
    assert assay.qc.vehicle_median.tolist() == [40000]
    assert sum(note.startswith("Skipped") for note in assay.notes) == 2
