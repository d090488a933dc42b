"""Each layout that readers export gives the same readings, or a message whose advice works."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookfit.assay import read
from hookfit.errors import InputError

ROWS, COLUMNS = "ABCDEFGH", range(1, 13)
WELLS = [f"{row}{column}" for row in ROWS for column in COLUMNS]
CLOCK = {0: "0:00:00", 0.5: "0:30:00", 26: "26:00:00"}


def value(well, hours=0, read=0):
    """A reading that tells its own well, time and read, and is as irregular as a real one."""
    number = 12 * ROWS.index(well[0]) + int(well[1:])
    return int((number * (37 + 16 * read)) % 97 * 1000 + number + 2e5 * hours + 1e7 * read)


def grid(hours=0, read=0, corner=""):
    return [[corner, *COLUMNS]] + [
        [r, *(value(f"{r}{c}", hours, read) for c in COLUMNS)] for r in ROWS
    ]


def line(hours=0, read=0):
    return [value(well, hours, read) for well in WELLS]


def check(found, reads, times=(np.nan,), wells=WELLS):
    assert list(found.read.unique()) == reads
    assert len(found) == len(reads) * len(times) * len(wells)
    np.testing.assert_allclose(np.unique(found.time_h), times)
    assert {f"{well[0]}{int(well[1:])}" for well in found.well} == set(wells)
    rows = found[["well", "time_h", "read"]].fillna(0).to_numpy()
    assert found.signal.tolist() == [value(w, t, reads.index(name)) for w, t, name in rows]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        *((name, "map.csv") for name in ("softmax-group.txt", "softmax-columns.txt", "glomax.csv")),
        *((name, "map.csv") for name in ("envision-bare.csv", "magellan.csv", "reader-utf16.txt")),
        ("reader-cp1252.csv", "map-micro.csv"),
        ("softmax-row-A-unread.txt", "map-rows-B-G.csv"),
        ("softmax-rows-B-G.txt", "map-rows-B-G.csv"),
    ],
)
def test_an_export_gives_the_wells_of_a_plain_grid(simulated, name, layout):
    def used(file):
        wells = read(simulated / file, layout=simulated / layout).wells
        return wells[wells.left_out == ""][["well", "compound", "log10_conc", "signal"]]

    pd.testing.assert_frame_equal(
        used(name).reset_index(drop=True), used("reader.csv").reset_index(drop=True)
    )


@pytest.mark.parametrize(
    ("name", "inactive", "active"),
    [("envision-repeats.csv", "repeat 1", "repeat 2"), ("softmax-kinetic.txt", "at 0 h", "at 6 h")],
)
def test_one_repeat_or_time_can_be_chosen(simulated, name, inactive, active):
    def depths(choice):
        assay = read(simulated / name, layout=simulated / "map.csv", read=choice)
        return np.array([curve.response.min() for curve in assay.curves()])

    assert (depths(inactive) > -15).all()
    assert (depths(active) < -75).all()


KINETIC = {
    "cycles": [
        row
        for n, t in enumerate(CLOCK, 1)
        for row in (
            [f"Cycle {n} ({t * 60:g} min)"],
            ["Raw Data (D)"],
            *grid(t),
            ["Raw Data (A)"],
            *grid(t, 1),
        )
    ],
    "wells across, a table a read": [
        row
        for r, name in enumerate(["Raw Data (D)", "Raw Data (A)"])
        for row in (
            [name],
            [],
            ["Time", f"T° {name}", *WELLS],
            *([clock, 37, *line(t, r)] for t, clock in CLOCK.items()),
            ["0:00:00"],
        )
    ],
    "wells across, in seconds": [
        row
        for r, name in enumerate(["Raw Data (D)", "Raw Data (A)"])
        for row in (
            [name],
            ["Cycle Nr.", "Time [s]", "Temp. [°C]", *WELLS],
            *([n, 3600 * t, 37, *line(t, r)] for n, t in enumerate(CLOCK, 1)),
        )
    ],
    "wells down, under cycles": [
        row
        for r, name in enumerate(["Raw Data (D)", "Raw Data (A)"])
        for row in (
            [name],
            ["Cycle Nr.", 1, 2, 3],
            ["Time [s]", *(3600 * t for t in CLOCK)],
            ["Temp. [°C]", 37, 37.1, 37],
            *([well, *(value(well, t, r) for t in CLOCK)] for well in WELLS),
        )
    ],
    "wells down, under two headers": [
        ["Well Row", "Well Col", "Content", *["Raw Data (D)"] * 3, *["Raw Data (A)"] * 3],
        ["", "", "Time", *["0 h", "0 h 30 min", "26 h"] * 2],
        *([w[0], w[1:], "Sample", *(value(w, t, r) for r in (0, 1) for t in CLOCK)] for w in WELLS),
    ],
    "a row a reading": [
        ["Well", "Read", "Time (min)", "Signal"],
        *(
            [well, name, 60 * t, value(well, t, r)]
            for r, name in enumerate(["Raw Data (D)", "Raw Data (A)"])
            for well in WELLS
            for t in CLOCK
        ),
    ],
}


@pytest.mark.parametrize("layout", KINETIC)
def test_kinetic_layouts_keep_every_read_and_time(bench, readings, layout):
    check(
        readings(bench.text("p.csv", KINETIC[layout])),
        ["Raw Data (D)", "Raw Data (A)"],
        list(CLOCK),
    )


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    rows=st.sets(st.sampled_from(ROWS), min_size=1), first=st.integers(1, 9), kinetic=st.booleans()
)
def test_unread_rows_never_shift_a_plate(tmp_path_factory, readings, rows, first, kinetic):
    def block(hours=0, read=0):
        return [
            [value(f"{r}{c}", hours, read) if r in rows and c >= first else "" for c in COLUMNS]
            for r in ROWS
        ]

    def write(lines):
        path = tmp_path_factory.mktemp("plate") / "p.txt"
        path.write_text("\n".join("\t".join(map(str, cells)) for cells in lines))
        return path

    wells = [well for well in WELLS if well[0] in rows and int(well[1:]) >= first]
    softmax = [
        [
            "Plate:",
            "P",
            1.3,
            "PlateFormat",
            "Kinetic",
            "Luminescence",
            "Raw",
            *[""] * 7,
            2,
            "460 618",
        ],
        ["", "Temperature", *COLUMNS, "", *COLUMNS],
    ]
    for t in CLOCK if kinetic else [0]:
        for r, one, two in zip(ROWS, block(t), block(t, 1), strict=True):
            lead = [CLOCK[t] if kinetic else "", 24] if r == min(rows) else ["", ""]
            softmax.append([*lead, *one, "", *two])
        softmax.append([])
    softmax += [["", "", *COLUMNS], *(["", "", *row] for row in block(3)), ["~End"]]
    times = list(CLOCK) if kinetic else [np.nan]
    check(readings(write(softmax)), ["Luminescence 460", "Luminescence 618"], times, wells)

    envision = [
        ["Plate information"],
        ["Plate", "Repeat", "Barcode", "Label"],
        [1, 1, "P", "LUM"],
        [],
    ]
    check(
        readings(write([*envision, *block(), [], ["Basic assay information"]])),
        ["LUM"],
        wells=wells,
    )


def test_rows_that_lost_their_blank_lines_are_not_guessed(bench, readings, simulated):
    lines = (simulated / "softmax-rows-B-G.txt").read_text().splitlines()
    with pytest.raises(InputError, match="nothing says which 6 rows"):
        readings(bench.text("p.txt", "\n".join(filter(str.strip, lines))))


def test_a_stray_blank_line_does_not_shift_a_bare_plate(bench, readings, simulated):
    lines = (simulated / "envision-bare.csv").read_text().splitlines()
    expected = readings(simulated / "envision-bare.csv")[["well", "signal"]]
    for at in (3, 5):
        path = bench.text("p.csv", "\n".join([*lines[:at], "", *lines[at:]]))
        pd.testing.assert_frame_equal(readings(path)[["well", "signal"]], expected)


def test_dated_repeats_are_a_time_course(bench, readings):
    dates = {0: "04/01/2027 23:00", 0.5: "04/01/2027 23:30", 26: "06/01/2027 01:00"}
    header = ["Plate", "Repeat", "Barcode", "Measurement date"]
    rows = [
        row
        for n, (t, date) in enumerate(dates.items(), 1)
        for row in (header, [1, n, "P", date], ["Results for LUM"], *grid(t))
    ]
    check(readings(bench.text("p.csv", rows)), ["Results for LUM"], list(dates))


def test_a_few_plates_titled_by_time_are_no_time_course(bench, readings):
    found = readings(bench.text("p.csv", [["4 h"], *grid(), ["24 h"], *grid(read=1)]))
    check(found, ["4 h", "24 h"])


def test_tables_worked_out_from_a_read_are_skipped_unless_named(bench, readings):
    less = [grid()[0], *([row[0], *(v - 50 for v in row[1:])] for row in grid()[1:])]
    path = bench.text("p.csv", [["Blank corrected"], *less, ["Lum"], *grid()])
    check(readings(path), ["Lum"])
    named = readings(path, read="blank")
    assert named.signal[named.read == "Blank corrected"].iloc[0] == value("A1") - 50
    # Here the title misleads: the table is another measurement, so the user has a choice.
    path = bench.text("q.csv", [["HiBiT mean"], *grid(), ["CTF"], *grid(read=1)])
    check(readings(path), ["HiBiT mean", "CTF"])


def test_the_steps_of_a_skanit_session_are_one_plate(bench, readings):
    def step(kind, read):
        return [[kind], ["assay.skax"], ["Plate 1"], *grid(read=read, corner="RLU")]

    sheets = {"Luminescence 1": step("Measurement results", 0), "Ratio 1": step("Results", 1)}
    check(readings(bench.book("p.xlsx", sheets)), ["Luminescence 1: RLU"])


def test_numbers_that_name_no_wells(bench, readings, advised):
    inner = [row[2:12] for row in grid()[2:8]]
    with pytest.raises(InputError, match="6 rows of 10 numbers") as error:
        readings(bench.text("p.csv", [["My plate"], *inner]))
    wells = [f"{row}{column}" for row in ROWS[1:7] for column in range(2, 12)]
    check(readings("p.csv", wells=advised(error, "--wells")), ["My plate"], wells=wells)
    with pytest.raises(InputError, match="row 11: nothing says which wells"):
        readings(bench.text("p.csv", [*grid(), [], *inner]))

    course = [["Lum"], *([clock, 25.1, *line(t)] for t, clock in CLOCK.items())]
    with pytest.raises(InputError, match="each time has 96 readings") as error:
        readings(bench.text("k.csv", course))
    check(readings("k.csv", wells=advised(error, "--wells")), ["Lum"], list(CLOCK))
    with pytest.raises(InputError, match="--wells names 60"):
        readings("k.csv", wells="B2:G11")


def test_a_list_of_two_plates_is_no_time_course(bench, readings):
    rows = [
        [plate, well, value(well, read=r), 400 * (96 * r + n)]
        for r, plate in enumerate(["one", "two"])
        for n, well in enumerate(WELLS)
    ]
    path = bench.text("p.csv", [["ID", "WellPosition", "RLU", "Time (ms)"], *rows])
    with pytest.raises(InputError, match=r"listed again.*--column plate="):
        readings(path)
    assert readings(path, columns={"plate": "ID"}).groupby("plate").size().tolist() == [96, 96]


def test_bounds_are_kept(bench, readings):
    rows = grid()
    rows[1][1:4] = "OVRFLW", "<20", "?????"
    found = readings(bench.text("p.csv", rows))[:3]
    assert (found.bound.tolist(), (found.unread != "").tolist()) == ([1, -1, 0], [0, 0, 1])


def test_reads_are_never_chosen_silently(bench, advised):
    lum, other = bench.grid(), bench.grid(lambda well: 900 + well[1])
    long = [[*row, name] for name in ("CTF", "Lum") for row in bench.long()[1:]]
    for row in long[: len(long) // 2]:
        row[2] = 100
    for sources, layout in (
        (bench.text("titles.csv", [["CTF"], *other, ["Lum"], *lum]), bench.map()),
        (bench.text("untitled.csv", [*other, [], *lum]), bench.map()),
        (
            [bench.text(f"{n}.csv", [["ID1: P-1"], *g]) for n, g in (("a", other), ("b", lum))],
            bench.map(),
        ),
        (bench.text("long.csv", [[*bench.long()[0], "read"], *long]), None),
    ):
        with pytest.raises(InputError, match="--read") as error:
            read(sources, layout=layout)
        bench.check(read(sources, layout=layout, read=advised(error, "--read")).curves())
        with pytest.raises(InputError):
            read(sources, layout=layout, read="absent")
    assert len(read("titles.csv", layout=bench.map(), by="read").curves()) == 4
    columns = pd.DataFrame(bench.long()[1:], columns=["compound", "conc_nM", "HiBiT"]).assign(
        CTF=100
    )
    bench.check(read(columns, read="hibit", response="remaining").curves())


def test_a_barcode_that_is_used_again(bench):
    grids = {"week1/p.csv": bench.grid(), "week2/p.csv": bench.grid(lambda well: well[2] * 200)}
    files = [bench.text(name, [["ID1: P-1"], *rows]) for name, rows in grids.items()]
    layout = bench.map(("P-1",))
    with pytest.raises(InputError, match="plate, file and run columns"):
        read(files, layout=layout)
    plates = pd.DataFrame({"plate": "P-1", "file": list(map(str, files)), "run": ["a", "b"]})
    assay = read(files, layout=layout, plates=plates)
    assert assay.qc[["plate", "run", "vehicle_median"]].to_numpy().tolist() == [
        ["P-1 (week1/p.csv)", "a", 40000],
        ["P-1 (week2/p.csv)", "b", 20000],
    ]

    def excluded(**row):
        exclude = pd.DataFrame([row | {"wells": "A1"}])
        wells = read(files, layout=layout, plates=plates, exclude=exclude).wells
        return wells.run[wells.left_out == "excluded"].tolist()

    assert excluded(plate="P-1 (week1/p.csv)") == ["a"]
    assert excluded(plate="P-1", file=r"week2\p.csv") == ["b"]
    with pytest.raises(InputError, match="used again"):
        excluded(plate="P-1")
    with pytest.raises(InputError, match='no row for plate "P-1" in this file'):
        read(files, layout=layout, plates=plates.assign(file=["week1/p.csv", "week3/p.csv"]))
