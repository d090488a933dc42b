"""Several tables on a sheet are each read under their own header, or the run stops."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hookfit.assay import read
from hookfit.errors import InputError

TABLE = st.fixed_dictionaries(
    {
        "shape": st.sampled_from(["down", "long", "across"]),
        "unit": st.sampled_from(["pM", "nM", "µM"]),
        "fold": st.sampled_from([3, 4, 10]),
        "doses": st.integers(6, 8),
        "dc50": st.sampled_from([3, 30, 300]),
        "seed": st.integers(0, 99),
    }
)


@pytest.mark.parametrize("arrangement", ["under", "beside", "both"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(
    plans=st.lists(TABLE, min_size=2, max_size=4), gap=st.integers(0, 2), is_titled=st.booleans()
)
def test_any_arrangement_of_tables(bench, lab, arrangement, plans, gap, is_titled):
    compounds, tables = [], []
    for number, plan in enumerate(plans):
        curve = {name: plan[name] for name in ("fold", "doses", "dc50", "seed")}
        compounds.append(lab.Compound(f"KX-{number}", **curve))
        # With no gap, only tables of one shape can be told apart, by eye or otherwise.
        shape = plan["shape"] if gap or arrangement == "under" else plans[0]["shape"]
        title = [[f"KX-{number}"]] if is_titled else []
        tables.append([*title, *getattr(compounds[-1], shape)(plan["unit"])])
    if arrangement == "both":
        rows = lab.under(lab.beside(*tables[:2], gap=gap), *tables[2:])
    else:
        rows = getattr(lab, arrangement)(*tables, gap=gap)
    lab.check(read(bench.text("a.csv", rows), response="remaining"), *compounds)


def test_columns_of_tables_of_unequal_length(bench, lab):
    c, d = lab.Compound("C", doses=6), lab.Compound("D", doses=10)
    rows = lab.beside(lab.under(lab.a.down(), c.down()), lab.under(d.down(), lab.b.down("uM")))
    lab.check(read(bench.book("a.xlsx", {"S": rows})), lab.a, lab.b, c, d)


def test_a_table_that_starts_lower_down(bench, lab):
    rows = lab.beside(lab.a.down(), [[], [], [], *lab.b.down("uM")])
    lab.check(read(bench.text("a.csv", rows)), lab.a, lab.b)


@pytest.mark.parametrize("arrangement", ["under", "beside"])
@pytest.mark.parametrize("title", [["{}"], ["", "{}"], ["Compound:", "{}"], ["Compound", "{}"]])
def test_titles_name_the_compounds(bench, lab, arrangement, title):
    tables = [
        [[cell.format(c.name) for cell in title], *c.down(headers=["rep 1", "rep 2"])]
        for c in (lab.a, lab.b)
    ]
    rows = [["HiBiT, 12 March"], *getattr(lab, arrangement)(*tables)]
    lab.check(read(bench.text("a.csv", rows)), lab.a, lab.b)


def test_a_title_with_no_header_of_its_own(bench, lab):
    header, *first = lab.a.down(headers=["rep 1", "rep 2"])
    rows = [header, ["MZ1"], *first, ["dBET6 (µM)"], *lab.b.down("uM")[1:]]
    lab.check(read(bench.text("a.csv", rows)), lab.a, lab.b)


def test_a_remark_does_not_start_a_compound(bench, lab):
    rows = lab.a.down(headers=["rep 1", "rep 2"])
    rows.insert(5, ["new tips from here"])
    lab.check(read(bench.text("MZ1.csv", rows), ignore_columns="heading"), lab.a)


@pytest.mark.parametrize("row", [["", "uM"], ["Concentration (µM)"], ["Doses below are in µM"]])
def test_a_change_of_unit(bench, lab, row):
    rows = [*lab.a.long(), row, *lab.b.long("uM")[1:]]
    lab.check(read(bench.text("a.csv", rows)), lab.a, lab.b)


def test_a_unit_in_a_name_must_agree_with_the_header(bench, lab):
    rows = [*lab.a.across(), *(["B (µM)", *row[1:]] for row in lab.a.across()[1:])]
    with pytest.raises(InputError, match=r'"B \(µM\)" gives another unit'):
        read(bench.text("a.csv", rows))


@pytest.mark.parametrize("corner", ["", "dBET6", "Sample"])
def test_doses_across_under_any_corner(bench, lab, corner):
    first, second = lab.a.across(), lab.b.across()
    first[0][0], second[0][0] = "Compound", corner
    lab.check(read(bench.text("a.csv", first + second), unit="nM"), lab.a, lab.b)


def test_new_names_with_nothing_over_the_doses(bench, lab):
    rows = [*lab.a.down(), [], ["", "dBET6", "dBET6"], *lab.b.down()[1:]]
    (options,) = lab.advice(path := bench.text("a.csv", rows), "has no unit.*--unit") or [{}]
    lab.check(read(path, unit="nM", **options), lab.a, lab.b)


@pytest.mark.parametrize(
    "title", [["Plate {}"], ["Plate", "{}"], ["Barcode:", "AB00{}"], ["plate #{}"], ["Set {}"], []]
)
@pytest.mark.parametrize("is_header_repeated", [True, False])
def test_each_plate_has_its_own_vehicle(bench, lab, title, is_header_repeated):
    if not (title or is_header_repeated):
        title = ["Plate {}, HiBiT"]
    first, second = ([cell.format(number) for cell in title] for number in (1, 2))
    dim = lab.b.long(gain=200)[0 if is_header_repeated else 1 :]
    assay = read(bench.text("a.csv", [first, *lab.a.long(gain=500), [], second, *dim]))
    lab.check(assay, lab.a, lab.b, gains={"MZ1": 500, "dBET6": 200})
    vehicle = assay.wells[assay.wells.role == "vehicle"]
    assert vehicle.response.abs().max() < 5


def test_plate_1_of_two_files_is_two_plates(bench, lab):
    files = [
        bench.text(f"{name}.csv", [["Plate 1"], *one.long(), ["Plate 2"], *other.long()])
        for name, one, other in [("x", lab.a, lab.b), ("y", lab.Compound("C"), lab.Compound("D"))]
    ]
    assert sorted(set(read(files).wells.plate)) == [f"{f} Plate {n}" for f in "xy" for n in "12"]


def test_titles_name_runs_and_conditions(bench, lab):
    def titled(first, second):
        return bench.text("a.csv", [first, *lab.a.down(), [], second, *lab.a.down()])

    assert [c.run for c in read(titled(["Run 1"], ["Run 2"])).curves()] == ["Run 1", "Run 2"]
    assert len(read(titled(["Replicate 1"], ["Replicate 2"])).curves()) == 1
    curves = read(titled(["Cell line", "HeLa"], ["Cell line", "MCF7"]), by="cell line").curves()
    assert [curve.group[0][1] for curve in curves] == ["HeLa", "MCF7"]


def test_a_title_spans_the_tables_beside_it(bench, lab):
    band = lab.beside(lab.a.down(), lab.b.down())
    path = bench.text("a.csv", [["HeLa"], *band, [], ["MCF7"], *band])
    curves = read(path, by="heading").curves()
    assert sorted((c.group[0][1], c.compound) for c in curves) == [
        (line, name) for line in ("HeLa", "MCF7") for name in ("MZ1", "dBET6")
    ]


@pytest.mark.parametrize("second", ["titled", "headed", "bare"])
def test_the_same_compound_again_is_not_pooled(bench, lab, second):
    other = lab.Compound("MZ1", dc50=3).down()
    more = {"titled": [["24 h"], *other], "headed": other, "bare": other[1:]}[second]
    path = bench.text("a.csv", [["6 h"] if second == "titled" else [], *lab.a.down(), [], *more])
    apart, pooled, runs, compounds = (
        read(path, **options).curves() for options in lab.advice(path, "is in several tables")
    )
    assert len({curve.group for curve in apart}) == len({curve.run for curve in runs}) == 2
    assert [len(curve.response) for curve in pooled] == [32]
    assert len({curve.compound for curve in compounds}) == 2


def test_untitled_tables_that_read_alike_are_replicates(bench, lab):
    again = lab.Compound("MZ1", dc50=100, seed=9)
    lab.check(read(bench.text("a.csv", lab.under(lab.a.down(), again.down()))), lab.a, again)


def test_a_normalised_copy_is_not_more_wells(bench, lab):
    with pytest.raises(InputError, match="worked out from another, delete it"):
        read(bench.text("a.csv", lab.beside(lab.a.down(gain=500), lab.a.down())))


@pytest.mark.parametrize("arrangement", ["under", "beside"])
@pytest.mark.parametrize("shape", ["down", "long", "across"])
@pytest.mark.parametrize(
    "aside",
    [
        [["Compound", "DC50 (nM)", "Dmax"], ["MZ1", 98, 91], ["dBET6", 3.1, 89]],
        [["DC50", 98], ["Hill slope", 1.1], ["R2", 0.99]],
        [["Dose (nM)", "Mean", "SD"], *([10**n, 90.5 - 17 * n, 2.5] for n in range(5))],
    ],
)
def test_earlier_results_are_skipped(bench, lab, arrangement, shape, aside):
    assay = read(bench.text("a.csv", getattr(lab, arrangement)(getattr(lab.a, shape)(), aside)))
    lab.check(assay, lab.a)
    assert any("skipped" in note for note in assay.notes)


def test_settings_beside_a_table_are_skipped(bench, lab):
    settings = [["Cells a well", 5000], ["Hours", 6], ["Top dose", 10000], ["Dilution", 3]]
    lab.check(read(bench.text("a.csv", lab.beside(lab.a.down(), settings))), lab.a)


@pytest.mark.parametrize("shape", ["down", "long", "across"])
@pytest.mark.parametrize("where", ["above", "beside", "controls"])
def test_numbers_left_over_stop_the_run(bench, lab, shape, where):
    table, numbers = getattr(lab.a, shape)(), [[91.5, 48.5, 77.5]] * 4
    rows = {
        "above": lab.under(numbers, table),
        "beside": lab.beside(table, [[], *numbers]),
        "controls": lab.under([["DMSO", 99.5, 101.5]], table),
    }[where]
    with pytest.raises(InputError, match=r"belong to no table|has no header"):
        read(bench.text("a.csv", rows))


def test_doses_under_a_name_are_not_a_compound(bench, lab):
    second = [["dBET6", "rep 1", "rep 2"], *lab.b.down()[1:]]
    with pytest.raises(InputError, match="columns 4 to 6: these numbers belong to no table"):
        read(bench.text("a.csv", lab.beside(lab.a.down(), second, gap=0)))


def test_each_compounds_doses_must_be_next_to_it(bench, lab):
    rows = [["MZ1 conc (nM)", "B conc (nM)", "MZ1", "B"]]
    rows += [[dose, dose / 100, *pair] for dose, *pair in lab.a.down()[1:]]
    for options in ({}, {"columns": "concentration=MZ1 conc (nM)"}):
        with pytest.raises(InputError, match="just left of its readings"):
            read(bench.text("a.csv", rows), **options)


def test_logged_doses_beside_the_doses_are_not_a_compound(bench, lab):
    header, *rows = lab.a.down()
    rows = [[dose, -5 - n / 2 if dose else "", *pair] for n, (dose, *pair) in enumerate(rows)]
    lab.check(read(bench.text("a.csv", [[header[0], "log [M]", *header[1:]], *rows])), lab.a)


def test_a_name_typed_once_stands_for_its_rows(bench, lab):
    rows = [lab.a.long()[0]]
    for compound in (lab.a, lab.b):
        wells = enumerate(compound.long()[1:])
        rows += [["" if n else compound.name, *well[1:]] for n, well in wells]
    lab.check(read(bench.text("a.csv", rows)), lab.a, lab.b)


def test_rows_of_replicates(bench, lab):
    header, one, other = lab.a.across()
    for corner, stem in (("Compound", "MZ1 rep "), ("MZ1", "Rep")):
        rows = [[corner, *header[1:]], [f"{stem}1", *one[1:]], [f"{stem}2", *other[1:]]]
        lab.check(read(bench.text("a.csv", rows), unit="nM"), lab.a)


def test_the_notes_say_which_cells_were_used(bench, lab):
    notes = read(bench.text("a.csv", lab.beside(lab.a.down(), lab.b.down("uM")))).notes
    assert notes[1] == (
        'a.csv, rows 2 to 9: readings from columns 6 to 7 ("dBET6 rep 1", "dBET6 rep 2"); '
        'compound from the header; concentration from "Dose (uM)".'
    )


@pytest.mark.parametrize("stem", ["CDK9 glue ", "BRD4 degrader_", "MZ1 analog ", "BRD4 PROTAC #"])
def test_numbered_kinds_of_compound_stay_apart(bench, lab, stem):
    curves = read(bench.text("a.csv", lab.a.down(headers=[f"{stem}1", f"{stem}2"]))).curves()
    assert [curve.compound for curve in curves] == [f"{stem}1", f"{stem}2"]


@pytest.mark.parametrize("stem", ["BRD4_", "BRD4 ", "KX-R", "BRD4 VHL "])
def test_numbered_columns_that_disagree_are_not_merged(bench, lab, stem):
    pairs = zip(lab.a.down()[1:], lab.Compound("", dc50=10).down()[1:], strict=True)
    rows = [[one[0], one[1], other[1]] for one, other in pairs]
    with pytest.raises(InputError, match="replicates or different compounds"):
        read(bench.text("a.csv", [["Dose (nM)", f"{stem}1", f"{stem}2"], *rows]))
    for form, count in (("BRD4 rep {}", 1), ("BRD4-{}", 2)):
        path = bench.text("a.csv", [["Dose (nM)", form.format(1), form.format(2)], *rows])
        assert len(read(path).curves()) == count


@pytest.mark.parametrize("shape", ["long", "across"])
@pytest.mark.parametrize("name", ["R2", "Top", "EC50", "KX-1:", ":smile:"])
def test_a_compound_may_be_named_like_a_result_or_a_label(bench, lab, shape, name):
    odd = lab.Compound(name)
    rows = [*getattr(lab.a, shape)(), *getattr(odd, shape)()[1:], ["Hill slope", 1.1]]
    lab.check(read(bench.text("a.csv", rows)), lab.a, odd)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(("second", "option"), [("CTF", "viability"), ("GAPDH", "divide_by")])
def test_a_second_read_is_never_advised_as_the_response(bench, lab, is_first, second, option):
    rows = [
        [*row[:2], *([other, row[2]] if is_first else [row[2], other])]
        for row, other in zip(lab.a.long(), [second, *range(200, 300)], strict=False)
    ]
    rows[0] = [{"response": "HiBiT"}.get(cell, cell) for cell in rows[0]]
    advised = lab.advice(path := bench.text("a.csv", rows), "could be the response")
    assert advised == [{"read": "HiBiT"}, {option: second}]
    assert len(read(path, **advised[0] | advised[1]).curves()) == 1
