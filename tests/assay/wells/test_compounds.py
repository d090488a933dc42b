"""Batches, and the columns that describe a compound."""

import pytest

from hookfit.assay import read


@pytest.mark.parametrize("header", ["batch", "Lot No.", "Compound Batch ID"])
def test_batches_are_curves_of_their_own(lab, header):
    table = lab.table(
        lab.series("A", 30, **{header: "01"}),
        lab.series("A", 300, **{header: "02"}),
        lab.series("B", **{header: "07"}),
        lab.vehicle(),
    )
    first, second, other = read(table).curves()
    assert [c.compound for c in (first, second, other)] == ["A (batch 01)", "A (batch 02)", "B"]
    assert (second.batch_of, other.batch_of) == (("A", "02"), ("B", "07"))
    lab.check(first, 30)
    lab.check(second, 300)


def test_the_saved_batches(lab):
    for curve, dc50 in zip(read(lab.samples / "two-batches.csv").curves(), (30, 300), strict=True):
        lab.check(curve, dc50)


def test_one_batch_however_it_was_typed(lab):
    runs = [lab.series("A", gain=100, run=n, batch=b) for n, b in enumerate(("01", "1", ""))]
    assert {c.batch_of for c in read(lab.table(*runs), response="remaining").curves()} == {
        ("A", "01")
    }


def test_a_batch_of_the_assay_is_no_batch_of_a_compound(lab):
    parts = [
        part
        for n, dc50 in ((1, 30), (2, 300))
        for part in (lab.series("A", dc50, batch=n), lab.vehicle(batch=n))
    ]
    advice = lab.advice(lab.table(*parts), 'unused column "batch"')
    assert [(c.compound, c.run) for c in advice["--column run=batch"].curves()] == [
        ("A", "1"),
        ("A", "2"),
    ]
    curves = read(lab.table(*parts), columns="batch=batch").curves()
    assert [c.compound for c in curves] == ["A (batch 1)", "A (batch 2)"]


def test_columns_that_are_constant_for_a_compound(lab):
    table = lab.table(
        lab.series("A", series="007", SMILES="", notes="", reader=[1, 2] * 10),
        lab.series("B", series="=x", SMILES="CCN", notes="", reader=[1, 2] * 10),
        lab.vehicle(),
    )
    table.loc[0, ["SMILES", "notes"]] = "CCO", "bubble"
    compounds = read(table).compounds.drop(columns=["parent", "batch"])
    assert compounds.to_numpy().tolist() == [["A", "007", "CCO"], ["B", "=x", "CCN"]]
