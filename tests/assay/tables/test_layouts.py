"""The same wells give the same curves however the table is laid out."""

import gzip

import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError


def down(bench, *headers):
    """Doses down the first column; both replicates of MZ1, then of 007."""
    rows = zip(bench.doses_nm, *bench.remaining.values(), strict=True)
    return [*headers, [0, *bench.vehicle], *([dose, *a, *b] for dose, a, b in rows)]


def across(bench, *headers):
    """A row a replicate: name, vehicle, then the doses."""
    series = [
        (name, [row[r] for row in rows]) for name, rows in bench.remaining.items() for r in (0, 1)
    ]
    return [*headers, *([n, v, *row] for (n, row), v in zip(series, bench.vehicle, strict=True))]


@pytest.mark.parametrize(
    "header",
    [
        ("Compound ID", "Conc. (nM)", "% remaining"),
        (" CPD ", "DOSE [NM]", "Value"),
        ("Sample", "[PROTAC] nM", "HiBiT"),
        ("drug", "concentration, nmol/L", "% of DMSO"),
        ("CompoundName", "FinalConc_nM", "NormalizedResponse"),
        ("Compound", "Concentration N M", "Response"),
        ("Name", "nM", "Mean intensity"),
    ],
)
def test_usual_headers(bench, header):
    bench.check(read(bench.text("a.csv", bench.long(header)), response="remaining").curves())


@pytest.mark.parametrize(
    "headers",
    [
        [["conc_nM", "MZ1", "MZ1", "007", "007"]],
        [["conc_nM", "MZ1", "", "007", ""]],
        [["conc_nM", "MZ1", "Unnamed: 2", "007", "Unnamed: 4"]],
        [["conc_nM", "MZ1", "MZ1.1", "007", "007.1"]],
        [["conc_nM", "MZ1_1", "MZ1_2", "007_1", "007_2"]],
        [["conc_nM", "MZ1 rep 1", "MZ1 rep 2", "007 (rep1)", "007 (rep2)"]],
        [["conc_nM", "MZ1-R1", "MZ1-R2", "007-R1", "007-R2"]],
        [["conc_nM", "MZ1:Y1", "MZ1:Y2", "007:Y1", "007:Y2"]],
        [["", "MZ1", "", "007", ""], ["conc_nM", "rep1", "rep2", "rep1", "rep2"]],
        [["", "MZ1", "", "007", ""], ["conc_nM", "1", "2", "1", "2"]],
        [["", "MZ1", "", "007", ""], ["conc_nM", "A", "B", "A", "B"]],
        [["conc_nM", "MZ1", "", "007", ""], ["", "rep1", "rep2", "rep1", "rep2"]],
        [["conc", "MZ1", "", "007", ""], ["nM", "%", "%", "%", "%"]],
        [["HiBiT, 6 h"], [], ["conc_nM", "MZ1", "MZ1", "007", "007"]],
    ],
)
def test_doses_down_a_column(bench, headers):
    bench.check(read(bench.text("a.csv", down(bench, *headers))).curves())


@pytest.mark.parametrize(
    "names",
    [("rep1", "rep2"), ("1", "2"), ("A", "B"), ("response_1", "response_2")],
)
def test_replicates_beside_a_compound_column(bench, names):
    rows = [["DMSO", 0, *bench.vehicle[:2]], ["DMSO", 0, *bench.vehicle[2:]]] + [
        [name, dose, *pair]
        for name, pairs in bench.remaining.items()
        for dose, pair in zip(bench.doses_nm, pairs, strict=True)
    ]
    rows = [["compound", "dose_nM", *names, "Mean", "SD"]] + [[*row, 50.5, 2.5] for row in rows]
    bench.check(read(bench.text("a.csv", rows)).curves())


@pytest.mark.parametrize(
    "names",
    [
        ["SIM-1", "SIM-2"],
        ["Compound 1", "Compound 2"],
        ["A", "B"],
        ["007", "1E5"],
        ["PR1", "PR2"],
        ["SD-36", "dBET6"],
        ["Cpd_1", "Cpd_2"],
    ],
)
def test_numbered_compounds_are_not_replicates(bench, names):
    rows = [row[:3] for row in down(bench, ["conc_nM", *names])]
    curves = read(bench.text("a.csv", rows), response="remaining").curves()
    assert [curve.compound for curve in curves] == sorted(names)


@pytest.mark.parametrize("names", [["1", "2"], ["ABC_1", "ABC_2"]])
def test_replicates_or_compounds_is_not_guessed(bench, names):
    rows = [row[:3] for row in down(bench, ["conc_nM", *names])]
    with pytest.raises(InputError, match="replicates or different compounds"):
        read(bench.text("a.csv", rows))


@pytest.mark.parametrize(
    ("headers", "options"),
    [
        ([["compound", 0, 0.3, 3, 30, 300, 3000]], {"unit": "nM"}),
        ([["", "DMSO", "300 pM", "3nM", "30 nM", "0.3 µM", "3 uM"]], {}),
        ([["", "Concentration (nM)"], ["ID", 0, 0.3, 3, 30, 300, 3000]], {}),
        ([["Concentration (nM)", 0, 0.3, 3, 30, 300, 3000]], {}),
        ([["compound / nM", 0, 0.3, 3, 30, 300, 3000]], {}),
        (
            [
                ["Conc (nM)", 0, 0.3, 3, 30, 300, 3000],
                ["compound", *(f"Data{i}" for i in range(6))],
            ],
            {},
        ),
        (
            [["Name", *(f"Raw {i}" for i in range(6))]],
            {"doses": "0,0.3,3,30,300,3000", "unit": "nM"},
        ),
        ([["Name", 1, 2, 3, 4, 5, 6]], {"doses": ["0", "0.3 nM", "3 nM", "30 nM", ".3uM", "3uM"]}),
    ],
)
def test_doses_across_the_top(bench, headers, options):
    bench.check(read(bench.text("a.csv", across(bench, *headers)), **options).curves())


def test_repeated_doses_across_the_top(bench):
    header = ["compound", *(dose for dose in bench.doses_nm for _ in "ab")]
    rows = [[name, *sum(pairs, ())] for name, pairs in bench.remaining.items()]
    assay = read(bench.text("a.csv", [header, *rows]), unit="nM", response="remaining")
    bench.check(assay.curves(), controls=False)


def test_doses_for_rows(bench):
    rows = [row[1:] for row in down(bench, ["", "MZ1", "MZ1", "007", "007"])]
    bench.check(read(bench.text("a.csv", rows), doses=[0, *bench.doses_nm], unit="nM").curves())
    with pytest.raises(InputError, match="--doses lists 5 doses"):
        read(bench.text("a.csv", rows), doses=bench.doses_nm, unit="nM")


def test_rows_of_means_are_not_wells(bench):
    rows = [[row[0], n % 2 + 1, *row[1:]] for n, row in enumerate(across(bench))]
    rows[2:2] = [["MZ1", "Mean", *[50] * 6], ["MZ1", "SD", *[2] * 6]]
    header = ["compound", "replicate", 0, *bench.doses_nm]
    bench.check(read(bench.text("a.csv", [header, *rows]), unit="nM").curves())


def test_gzip_excel_and_dataframe(bench):
    rows = bench.long()
    packed = bench.folder / "a.tsv.gz"
    packed.write_bytes(gzip.compress(bench.text("a.tsv", rows, "\t").read_bytes()))
    book = bench.book(
        "a.xlsx", {"Notes": [["Dose response", "6 h"]], "Data": [[], *([None, *r] for r in rows)]}
    )
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    for source in (packed, book, frame, frame.set_index("compound"), frame[::-1]):
        bench.check(read(source).curves())
    assert any("Skipped" in note and "Notes" in note for note in read(book).notes)


def test_merged_cells_and_hidden_sheets(bench):
    def edit(book):
        book["Data"].merge_cells("A2:A11")
        book["Old"].sheet_state = "hidden"

    bench.check(
        read(bench.book("a.xlsx", {"Data": bench.long(), "Old": bench.long()}, edit)).curves()
    )


def test_a_sheet_or_file_for_each_compound(bench):
    sheets = {
        name: [["conc_nM", "response"], *(w[1:] for w in bench.wells() if w[0] in (name, "DMSO"))]
        for name in bench.remaining
    }
    bench.check(read(bench.book("a.xlsx", sheets)).curves())
    bench.check(read([bench.text(f"{name}.csv", rows) for name, rows in sheets.items()]).curves())


def test_a_sheet_for_each_target(bench):
    book = bench.book("a.xlsx", {"BRD4": bench.long(), "BRD2": bench.long()})
    with pytest.raises(InputError, match="replicates or different targets"):
        read(book)
    bench.check(read(book, sheet="brd4").curves())
    curves = read(book, by="sheet").curves()
    assert [curve.group for curve in curves[::2]] == [(("sheet", "BRD2"),), (("sheet", "BRD4"),)]
    with pytest.raises(InputError, match=r"BRD3.*BRD4"):
        read(book, sheet="BRD3")


def test_stacked_tables_under_titles_are_not_pooled(bench):
    path = bench.text("a.csv", [["HeLa"], *bench.long(), [], ["MCF7"], *bench.long()])
    with pytest.raises(InputError, match=r"HeLa.*MCF7"):
        read(path)
    bench.check(read(path, by="heading").curves()[:2])


def prism(bench, attributes='YFormat="replicates"', namespace=""):
    def subcolumn(values):
        return f"<Subcolumn>{''.join(f'<d>{value}</d>' for value in values)}</Subcolumn>"

    x, *columns = zip(*down(bench), strict=True)
    sets = "".join(
        f"<YColumn><Title><B>{name}</B></Title>{subcolumn(a)}{subcolumn(b)}</YColumn>"
        for name, a, b in zip(bench.remaining, columns[::2], columns[1::2], strict=True)
    )
    return (
        f'<?xml version="1.0"?><GraphPadPrismFile {namespace}><Table TableType="XY" {attributes}>'
        f"<Title>Data 1</Title><XColumn><Title>[PROTAC], nM</Title>{subcolumn(x)}</XColumn>{sets}"
        "</Table></GraphPadPrismFile>"
    )


def test_prism(bench):
    bench.check(read(bench.text("a.pzfx", prism(bench))).curves())
    text = prism(bench, namespace='xmlns="http://graphpad.com/prism/Prism.htm"')
    bench.check(read(bench.text("a.pzfx", text.replace("80.5", "80,500"))).curves())
    struck = read(bench.text("a.pzfx", text.replace("<d>80.5", '<d Excluded="1">80.5')))
    assert struck.left_out[["compound", "signal", "left_out"]].to_numpy().tolist() == [
        ["MZ1", 80.5, "struck out"]
    ]
    assert -19.5 not in struck.curves()[1].response
    with pytest.raises(InputError, match=r"means \(SDN\) without their wells"):
        read(bench.text("a.pzfx", prism(bench, 'YFormat="SDN"')))


def test_controls_kept_apart(bench):
    data = bench.text("a.csv", bench.long()[:-4])
    for rows in (
        [["", "Normalized"], *enumerate(bench.vehicle, 1)],
        [["Normalized", ""], *zip(bench.vehicle, range(1, 5), strict=True)],
        [["DMSO"], *zip(bench.vehicle)],
        [["well", "response"], *zip(["A1", "B1", "C1", "D1"], bench.vehicle, strict=True)],
        [["rep1", "rep2"], bench.vehicle[:2], bench.vehicle[2:]],
        [*zip(bench.vehicle)],
    ):
        bench.check(read(data, controls=bench.text("c.csv", rows)).curves())


def test_numbers_under_no_header_are_not_taken_for_replicates(bench):
    for rows in (
        bench.long(),
        down(bench, ["conc_nM", "MZ1", "", "007", ""]),
        across(bench, ["conc_nM", 0, *bench.doses_nm]),
    ):
        rows = [[*rows[0], ""], *([*row, 55.5] for row in rows[1:])]
        with pytest.raises(InputError, match="holds numbers but has no header"):
            read(bench.text("a.csv", rows))


def test_doses_with_no_header(bench):
    rows = down(bench, ["", "MZ1", "MZ1", "007", "007"])
    bench.check(read(bench.text("a.csv", rows), unit="nM").curves())
    rows = [["Treated with", *rows[0][1:]], *([f"{row[0]} nM", *row[1:]] for row in rows[1:])]
    bench.check(read(bench.text("a.csv", rows)).curves())


def test_doses_inside_headers(bench):
    for form in ("conc_{}nM", "{} nM rep 1"):
        rows = across(bench, ["compound", *map(form.format, (0, *bench.doses_nm))])
        bench.check(read(bench.text("a.csv", rows)).curves())


def test_no_compound_side_by_side_is_dropped(bench):
    names = ["H-89", "target-x", "Cell A", "Y", "saturated", "unread"]
    rows = [[*row, "OVRFLW" if n else 100, "N/A", 6] for n, row in enumerate(down(bench))]
    curves = read(bench.text("a.csv", [["conc_nM", *names, "Time (h)"], *rows])).curves()
    assert [curve.compound for curve in curves] == sorted(names)


@pytest.mark.parametrize(
    "names", [["MZ1", "SD", "007", "SD"], ["MZ1 mean", "MZ1 SD", "007_avg", "007_sem"]]
)
def test_means_side_by_side(bench, names):
    with pytest.raises(InputError, match="means without their wells"):
        read(bench.text("a.csv", down(bench, ["conc_nM", *names])))


@pytest.mark.parametrize("doses", [[0, 0.3, "3O", 30, 300, 3000], [0, 0.3, 3, 30, 300, "3 uN"]])
def test_a_mistyped_dose_does_not_lose_its_column(bench, doses):
    with pytest.raises(InputError, match="is no dose"):
        read(bench.text("a.csv", across(bench, ["compound", *doses])), unit="nM")
