"""Sound input gives its own values, any other a table or our own error, within the limits."""

import contextlib
import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hookfit.assay import read
from hookfit.assay.cells.limits import LIMITS
from hookfit.assay.cells.sheets import to_number
from hookfit.errors import InputError

ECHO = Path(__file__).parents[1] / "echo-run"
WORDS = (
    "|0|1|2|12|-3|1e999|1e-320|1,234|0,5|10 nM|5 ug/mL|7*|85%|N/A|A|B|a|A1|B2:C3|P1|DMSO|blank|max|"
    'compound|conc|conc_nM|response|plate|well|row|column|role|run|unit|exclude|time|mean|rep1|"|'
    "ID1: P1|Barcode|Destination Well|Total|source|+x|²|٣|\0"
)
CELLS = st.sampled_from(WORDS.split("|")) | st.text(max_size=4)
EDITS = st.lists(
    st.tuples(
        st.sampled_from(["cell", "header", "fill", "no row", "no column", "cut", "again"]),
        st.integers(0, 99),
        st.integers(0, 99),
        CELLS,
    ),
    min_size=1,
    max_size=4,
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "unit": st.just("nM"),
        "response": st.sampled_from(["signal", "remaining", "change"]),
        "direction": st.just("up"),
    },
)
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def attempt(*sources, **options):
    """The readings that were used; none if the input is refused."""
    with contextlib.suppress(InputError):
        assay = read(*sources, **options)
        used = assay.wells[assay.wells.left_out == ""]
        assert np.isfinite(used.signal).all()
        assert (
            not assay.wells.drop(columns=["log10_conc", "signal", "response"]).isna().any(axis=None)
        )
        curves = assay.curves()
        assert sum(len(curve.response) for curve in curves) == (used.role == "sample").sum()
        assert all(np.isfinite(curve.log10_conc).all() for curve in curves)
        return used.signal.tolist()
    return []


def edited(rows, edits):
    rows = [list(row) for row in rows]
    for kind, r, c, text in edits:
        if not rows:
            break
        r = 0 if kind == "header" else r % len(rows)
        c %= len(rows[r]) + 1
        if kind in ("cell", "header"):
            rows[r][c : c + 1] = [text]
        elif kind == "fill":
            rows[1:] = [[*row[:c], text, *row[c + 1 :]] for row in rows[1:]]
        elif kind == "no column":
            rows = [row[:c] + row[c + 1 :] for row in rows]
        else:
            rows = {"no row": rows[:r] + rows[r + 1 :], "cut": rows[:r], "again": rows + rows[r:]}[
                kind
            ]
    return rows


@pytest.mark.parametrize(
    "role",
    [
        "long",
        "down",
        "across",
        "controls",
        "grid",
        "list",
        "map",
        "map grids",
        "echo",
        "plates",
        "exclude",
    ],
)
@reusing_the_folder
@given(edits=EDITS, options=OPTIONS)
def test_damaged_tables(bench, role, edits, options):
    plate = bench.plate()
    echo = [
        "Destination Plate Barcode",
        "Destination Well",
        "Sample ID",
        "Destination Concentration",
        "Destination Concentration Units",
        "Actual Volume",
    ]
    rows = {
        "long": [
            ["compound", "conc_nM", "response", "plate", "note"],
            *([*w, "P1", "x"] for w in bench.wells()),
        ],
        "down": [
            ["conc_nM", "MZ1", ""],
            *([d, *v] for d, v in zip(bench.doses_nm, bench.remaining["MZ1"], strict=True)),
        ],
        "across": [
            ["conc_nM", 0, *bench.doses_nm],
            ["MZ1", 100, 99, 80, 31, 9, 28],
            ["X", 99, 98, 97, 80, 50, 20],
        ],
        "controls": [["plate", "response"], ["P1", 99], ["P1", 101]],
        "grid": [["ID1: P1"], *bench.grid()],
        "list": [["Well", "RLU"], *([f"{r}{c}", w[2] * 400] for (r, c), w in plate.items())],
        "map": [
            ["well", "compound", "conc_nM"],
            *([f"{r}{c}", *w[:2]] for (r, c), w in plate.items()),
        ],
        "map grids": bench.grid(lambda w: w[0], "compound", (4, 6))
        + bench.grid(lambda w: w[1], "conc_nM", (4, 6)),
        "echo": [echo, *(["P1", f"{r}{c}", *w[:2], "nM", 25] for (r, c), w in plate.items())],
        "plates": [["plate", "run", "target"], ["P1", 1, "X"], ["P2", 2, "X"]],
        "exclude": [["plate", "wells", "reason"], ["P1", "A1:B2", "bubble"]],
    }[role]
    damaged, grid = (
        bench.text("damaged.csv", edited(rows, edits)),
        bench.text("P1.csv", bench.grid()),
    )
    if role in ("long", "down", "across"):
        signal = attempt(damaged, **options)
    elif role in ("grid", "list"):
        signal = attempt(damaged, layout=bench.map(), **options)
    else:
        keyword = role if role in ("controls", "plates", "exclude") else "layout"
        signal = attempt(grid, **{"layout": bench.map(), keyword: damaged}, **options)
    # No reading is made up: each stands in a cell.
    cells = [str(cell) for row in (*rows, *bench.grid()) for cell in row] + [e[3] for e in edits]
    numbers = {to_number(cell.strip("<>≤≥%* \0"), mark) for cell in cells for mark in ".,"}
    assert set(signal) <= numbers


NAMES = st.lists(
    st.sampled_from(
        ["MZ1", "007", "NA", "1E5", "a,b", 'x "y"', "Müller-3", "化合物", "=1+1", "KX;2"]
    ),
    min_size=1,
    max_size=3,
    unique=True,
)
STYLES = st.fixed_dictionaries(
    {
        "layout": st.sampled_from(["long", "down", "across"]),
        "file": st.sampled_from([",", ";", "\t", "xlsx", "frame"]),
        "decimal": st.sampled_from(".,"),
        "unit": st.sampled_from([("pM", -12), ("nM", -9), ("µM", -6)]),
        "title": st.booleans(),
    }
)


@reusing_the_folder
@given(names=NAMES, style=STYLES, seed=st.integers(0, 999))
def test_what_was_written_is_read(bench, names, style, seed):
    """No refusal is allowed here: every reading comes back under its own compound and dose."""
    doses, (unit, power) = [0.25, 2.5, 25, 250, 2500], style["unit"]
    noise = np.random.default_rng(seed).uniform(-4, 4, (len(names), len(doses)))
    values = dict(
        zip(names, (noise + np.array([98, 85, 50, 20, 9])).round(2).tolist(), strict=True)
    )
    wells = [(n, d, v) for n in names for d, v in zip(doses, values[n], strict=True)]
    rows = {
        "long": [["compound", f"conc ({unit})", "response"], *wells],
        "down": [[f"conc ({unit})", *names], *zip(doses, *values.values(), strict=True)],
        "across": [
            ["compound", *(f"{d} {unit}" for d in doses)],
            *([n, *values[n]] for n in names),
        ],
    }[style["layout"]]
    title = [["Degradation at 6 h"], []] if style["title"] else []
    if style["file"] == "frame":
        source = pd.DataFrame(rows[1:], columns=rows[0])
    elif style["file"] == "xlsx":
        source = bench.book("a.xlsx", {"S": [*title, *rows]}, formulas_as_text)
    else:
        mark = style["decimal"]
        rows = [[c if isinstance(c, str) else str(c).replace(".", mark) for c in r] for r in rows]
        source = bench.text("a.csv", [*title, *rows], style["file"])
    found = read(source, response="remaining").wells
    assert sorted(zip(found.compound, found.log10_conc.round(6), found.signal, strict=True)) == (
        sorted((name, round(np.log10(dose) + power, 6), value) for name, dose, value in wells)
    )
    assert (found.left_out == "").all()


def formulas_as_text(book):
    for row in book["S"]:
        for cell in row:
            if cell.data_type == "f":
                cell.data_type = "s"


@reusing_the_folder
@given(row=st.integers(1, 24), text=CELLS)
def test_a_damaged_reading_changes_no_other_well(bench, row, text):
    rows = bench.long()
    rows[row][2] = text
    try:
        wells = read(bench.text("a.csv", rows), response="remaining").wells
    except InputError as refusal:
        # Only a number that cannot be read, or cannot be on this scale, may stop the run.
        assert any(character.isdigit() for character in text), refusal
        return
    others = wells[wells.source != f"a.csv, row {row + 1}"]
    assert list(zip(others.compound, others.signal, strict=True)) == [
        (name, value) for number, (name, _, value) in enumerate(bench.wells(), 1) if number != row
    ]


@reusing_the_folder
@given(rows=st.lists(st.lists(CELLS, max_size=5), max_size=6), options=OPTIONS)
def test_arbitrary_cells(bench, rows, options):
    path = bench.text("a.csv", rows)
    attempt(path, **options)
    attempt(path, doses="1,10,100", **options)
    attempt(path, layout=path, **options)
    attempt(pd.DataFrame(map(dict, map(enumerate, rows))), **options)


@pytest.mark.parametrize(
    "start", [b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"<GraphPadPrismFile>"]
)
@reusing_the_folder
@given(data=st.binary(max_size=200))
def test_arbitrary_bytes(bench, start, data):
    (bench.folder / "a").write_bytes(start + data)
    attempt("a")


@reusing_the_folder
@given(at=st.integers(0, 18_000), data=st.binary(min_size=1, max_size=4))
def test_damaged_workbooks(bench, at, data):
    whole = (ECHO / "KIN1-01.xlsx").read_bytes()
    (bench.folder / "a.xlsx").write_bytes(whole[:at] + data + whole[at + len(data) :])
    attempt("a.xlsx", layout=bench.map())


@pytest.mark.parametrize("source", ["missing.csv", ".", "a\0b", 7])
def test_not_a_file(bench, source):
    with pytest.raises(InputError, match=r"cannot be read|give a path"):
        read(source)


@pytest.mark.parametrize(
    ("what", "limit"), [("bytes", 99), ("rows", 20), ("cells", 60), ("wells", 23), ("doses", 4)]
)
def test_limits(bench, monkeypatch, what, limit):
    monkeypatch.setitem(LIMITS, what, limit)
    with pytest.raises(InputError, match=f"over the limit of {limit} {what}"):
        read(bench.text("a.csv", bench.long()))


def test_small_files_that_unpack_to_large_ones(bench, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 100_000)
    (bench.folder / "a.gz").write_bytes(gzip.compress(b"0" * 10**6))
    with zipfile.ZipFile(
        bench.book("a.xlsx", {"a": bench.long()}), "a", zipfile.ZIP_DEFLATED
    ) as book:
        book.writestr("xl/filler.xml", b" " * 10**6)
    for name in ("a.gz", "a.xlsx"):
        with pytest.raises(InputError, match="once unpacked, is over the limit"):
            read(name)


def test_a_stray_cell_in_the_far_corner(bench):
    path = bench.book(
        "a.xlsx", {"a": bench.long()}, lambda book: book["a"].cell(1_048_576, 16_384, "x")
    )
    with pytest.raises(InputError, match="stray cells"):
        read(path)
