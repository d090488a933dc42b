"""Numbers, units, names and scales as people type them."""

import numpy as np
import pandas as pd
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

HEADER = ["compound", "concentration", "response"]


@pytest.mark.parametrize(
    ("header", "dose", "unit"),
    [
        ("concentration", lambda nm: nm * 1e-9, "M"),
        ("concentration", lambda nm: nm / 1e6, "mM"),
        ("conc (µM)", lambda nm: nm / 1000, None),
        ("CONC (ΜM)", lambda nm: nm / 1000, "um"),
        ("conc_pM", lambda nm: f"{nm * 1000:,.1f}", None),
        ("concentration", lambda nm: np.log10(nm) - 9 if nm else 0, "log10M"),
        ("log[PROTAC], M", lambda nm: np.log10(nm) - 9 if nm else "", None),
        ("log10 conc (nM)", lambda nm: np.log10(nm) if nm else "-inf", None),
        ("concentration", lambda nm: f"{nm} nM" if nm < 100 else f"{nm / 1000}μM", None),
    ],
)
def test_any_unit(bench, header, dose, unit):
    rows = [["compound", header, "response"], *([c, dose(d), v] for c, d, v in bench.wells())]
    bench.check(read(bench.text("a.csv", rows), unit=unit).curves())


def test_a_column_of_units(bench):
    rows = [[c, *((d, "nM") if d < 99 else (d / 1000, "uM")), v] for c, d, v in bench.wells()]
    bench.check(read(bench.text("a.csv", [["compound", "dose", "unit", "value"], *rows])).curves())


SCALES = {
    "change": lambda v: v - 100,
    "degradation": lambda v: 100 - v,
    "remaining": lambda v: v,
    "fraction": lambda v: v / 100,
    "signal": lambda v: v * 1234.567,
}


def on_scale(bench, scale, header="response", wells=slice(None)):
    rows = [[c, d, SCALES[scale](v)] for c, d, v in bench.wells()[wells]]
    return pd.DataFrame(rows, columns=["compound", "conc_nM", header])


@pytest.mark.parametrize("scale", SCALES)
def test_any_scale(bench, scale):
    stated = read(on_scale(bench, scale), response=scale)
    bench.check(stated.curves())
    inferred = read(
        on_scale(bench, scale, "% degradation" if scale == "degradation" else "response")
    )
    bench.check(inferred.curves())
    assert inferred.scale == stated.scale.replace("as stated", "inferred from the data")


def test_a_scale_in_doubt_names_the_choices(bench):
    # A rise from 0 may be degradation or a rising assay, and values near 1 may be raw absorbance.
    for frame in (on_scale(bench, "degradation"), on_scale(bench, "fraction", wells=slice(-4))):
        with pytest.raises(
            InputError, match=r"in doubt.*change.*degradation.*remaining.*fraction.*signal"
        ):
            read(frame)


@pytest.mark.parametrize("wells", [slice(None), slice(-4)])
@pytest.mark.parametrize(
    ("actual", "stated"),
    [
        ("signal", "remaining"),
        ("signal", "change"),
        ("remaining", "change"),
        ("remaining", "fraction"),
        ("fraction", "remaining"),
        ("fraction", "change"),
        ("change", "remaining"),
        ("change", "fraction"),
        ("degradation", "remaining"),
        ("remaining", "degradation"),
    ],
)
def test_a_scale_that_the_data_contradict(bench, actual, stated, wells):
    with pytest.raises(InputError, match="the readings cannot be"):
        read(on_scale(bench, actual, wells=wells), response=stated)


def test_raw_signal_needs_vehicle(bench):
    with pytest.raises(InputError, match="raw signal but no vehicle"):
        read(on_scale(bench, "signal", wells=slice(10)))


@pytest.mark.parametrize("thousands", ["", ".", " ", "\u00a0", "'"])
def test_semicolons_and_decimal_commas(bench, thousands):
    def number(value):
        return f"{value:,}".replace(",", "_").replace(".", ",").replace("_", thousands)

    rows = [f" {c} ; {number(d)};{number(v * 100)};;" for c, d, v in bench.wells()]
    lines = [
        "\ufeffsep=;",
        "Assay 12, HiBiT;;;;",
        "",
        "COMPOUND;Conc, nM;Signal;;",
        *rows,
        ";;;;",
        "Total;;1;;",
    ]
    bench.check(read(bench.text("a.csv", "\r\n".join(lines))).curves())


def test_a_mark_that_could_be_either(bench):
    rows = [
        [c, f"{d:g} nM".replace("0.3 n", "300 p"), f"{v * 400:,.0f}"] for c, d, v in bench.wells()
    ]
    path = bench.text("a.csv", [HEADER, *rows], ";")
    with pytest.raises(InputError, match=r'row 2: "39,800".*--decimal'):
        read(path)
    assert read(path, decimal=".").wells.signal[0] == 39800
    assert read(path, decimal=",", response="signal").wells.signal[0] == 39.8


@pytest.mark.parametrize("text", ["N/A", "", "#DIV/0!", "NaN", "inf", "n.d."])
def test_a_cell_with_no_reading_is_listed(bench, text):
    assay = read(bench.text("a.csv", [*bench.long(), ["MZ1", 3, text]]))
    bench.check(assay.curves())
    (well,) = assay.left_out.itertuples()
    assert well.source == "a.csv, row 26"
    assert (text or "no reading") in well.left_out


def test_names_stay_as_typed(bench):
    names = [
        "007",
        "7",
        "NA",
        "1E5",
        "null",
        "1.50",
        "=1+1",
        "<b>x</b>",
        "a,b",
        'say "x"',
        "化合物",
        "1a",
        "1A",
        "Total",
    ]
    rows = [[name, d, v] for name in names for _, d, v in bench.wells()[:10]]
    for path in (bench.text("a.csv", [HEADER, *rows]), pd.DataFrame(rows, columns=HEADER)):
        curves = read(path, unit="nM", response="remaining").curves()
        assert [curve.compound for curve in curves] == sorted(names)


def test_a_slip_of_case_is_the_same_compound(bench):
    rows = bench.long()
    rows[3][0] = "mz1 "
    bench.check(read(bench.text("a.csv", rows)).curves())


def test_doses_that_differ_by_rounding_are_one():
    def doses(values):
        frame = pd.DataFrame({"conc_nM": values, "response": np.linspace(0, -90, len(values))})
        return 10 ** (read(frame, response="change").curves()[0].doses + 9)

    np.testing.assert_allclose(
        doses([0.33, 0.3333, 1.014, 0.99, 3.16, 3.2]), [0.332, 1, 3.18], rtol=0.01
    )
    assert len(doses(10 * 1.04 ** np.arange(40))) == 40
    assert len(doses(10 * 1.2 ** np.arange(12))) == 12


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t, {"unit": None}, "has no unit.*--unit"),
        (lambda t: t, {"unit": "mg"}, "--unit has"),
        (lambda t: t, {"unit": "M"}, "outside 1e-21 to 1 M"),
        (lambda t: t, {"unit": "log10M"}, "outside 1e-21 to 1 M"),
        (lambda t: t.rename(columns={"concentration": "conc_uM"}), {}, "disagree"),
        (lambda t: t.rename(columns={"concentration": "conc (mg/kg)"}), {}, "not molar"),
        (lambda t: t.rename(columns={"concentration": "amount"}), {}, "no doses.*amount"),
        (
            lambda t: t[:-4].assign(concentration=np.log10(t.concentration[:-4]) - 9),
            {},
            "already logged",
        ),
        (
            lambda t: t[:-4].assign(concentration=np.log10(t.concentration[:-4])),
            {},
            "already logged",
        ),
        (lambda t: t[:-4].assign(concentration=[*np.arange(10) / 2] * 2), {}, "already logged"),
        (lambda t: t.replace({"concentration": {3: -3}}), {}, "row 4.*negative"),
        (lambda t: t.replace({"concentration": {3: np.nan}}), {}, "row 4.*no dose"),
        (lambda t: t.astype(str).replace("3.0", "3 U/mL"), {}, "row 4.*in no known unit"),
        (lambda t: t.astype(str).replace("77.0", "about 77"), {}, "row 5.*about 77"),
        (lambda t: t.replace("007", ""), {}, "row 12.*no compound"),
        (lambda t: t.assign(dose=t.concentration), {}, "2 columns could be the concentration"),
        (lambda t: t.assign(signal=t.response), {}, "2 columns could be the response"),
        (lambda t: t.assign(drug=t.compound), {}, "2 columns could be the compound"),
        (lambda t: t[::2].assign(SD=2.5), {}, "means without their wells"),
        (
            lambda t: t.rename(columns={"response": "Mean response"}),
            {},
            "means without their wells",
        ),
        (lambda t: t.assign(role="hi"), {}, 'unknown role "hi".*--role'),
        (lambda t: t.assign(well="A1", plate="P"), {}, "A01 is there twice"),
        (lambda t: t, {"by": "target"}, "--by target: no input"),
        (lambda t: t, {"columns": ["plate=apid"]}, "plate=apid: no input"),
        (lambda t: t, {"columns": ["apid"]}, "FIELD=HEADER"),
        (lambda t: t, {"response": "percent"}, "--response has"),
        (lambda t: t[:0], {}, "no rows"),
    ],
)
def test_mistakes_name_their_cause(bench, change, options, message):
    frame = change(pd.DataFrame(bench.wells(), columns=HEADER))
    with pytest.raises(InputError, match=message):
        read(frame, **{"unit": "nM"} | options)


@pytest.mark.parametrize(
    ("line", "message"),
    [("MZ1,3,77,5", "row 3 has more cells"), ('"MZ1,3,77', "row 3: a cell never ends")],
)
def test_broken_rows_are_not_lost(bench, line, message):
    lines = [",".join(map(str, row)) for row in bench.long()]
    with pytest.raises(InputError, match=message):
        read(bench.text("a.csv", "\n".join([*lines[:2], line, *lines[2:]])))


def test_columns_and_roles_by_option(bench):
    rows = [[c, d or 5, v, 1, "t" if d else "n", 1] for c, d, v in bench.wells()] + [
        ["MZ1", 3, 1, 1, "t", 0]
    ]
    frame = pd.DataFrame(rows, columns=["spid", "amount", "rval", "response", "wllt", "wllq"])
    columns = {
        "compound": "spid",
        "concentration": "AMOUNT",
        "response": "rval",
        "role": "wllt",
        "include": "wllq",
    }
    bench.check(read(frame, unit="nM", columns=columns, roles=["t=sample", "n=vehicle"]).curves())


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        ("cell_line", ("HeLa", "MCF7")),
        ("Time (h)", (1, 2)),
        ("Treatment", ("", "+MG132")),
    ],
)
def test_an_unused_column_that_splits_a_curve(bench, column, levels):
    frame = pd.concat(on_scale(bench, "remaining").assign(**{column: level}) for level in levels)
    with pytest.raises(InputError, match="second cell line or time point.*--by.*--ignore-column"):  # noqa: RUF043
        read(frame)
    assert len(read(frame, ignore_columns=column).curves()) == 2
    if all(levels):
        curves = read(frame, by=column.upper()).curves()
        bench.check(curves[:2])
        bench.check(curves[2:])


@pytest.mark.parametrize(
    "more",
    [
        {"replicate": ["x", "y"] * 12},
        {"set": [1, 2] * 12},
        {"cell_line": "HeLa"},
        {"cell count": range(24)},
        {"notes": ["", "ok"] * 12},
    ],
)
def test_harmless_columns(bench, more):
    bench.check(read(on_scale(bench, "remaining").assign(**more)).curves())


def test_an_unrecognised_compound_column_is_not_pooled(bench):
    for names in ({}, {"MZ1": "A", "007": "B"}):
        frame = on_scale(bench, "remaining").replace(names).rename(columns={"compound": "spid"})
        with pytest.raises(InputError, match="compound=spid"):
            read(frame)


def test_files_on_different_scales(bench):
    for wells in (slice(None), slice(-4)):
        one, other = (on_scale(bench, scale, wells=wells) for scale in ("remaining", "fraction"))
        with pytest.raises(InputError, match="the readings cannot be"):
            read(one.assign(run=1), one.assign(run=2), other.assign(run=3), response="remaining")


def test_by_plate(bench):
    frame = pd.concat(on_scale(bench, "signal").assign(plate=name) for name in "AB")
    assert read(frame, by="plate").curves()[2].group == (("Plate", "B"),)


@pytest.mark.parametrize("column", ["target", "cell line"])
def test_a_target_that_changes_with_the_run_is_not_pooled(bench, column):
    runs = [on_scale(bench, "remaining").assign(run=n, date=f"{n} Jan") for n in (1, 2)]
    assert len(read(pd.concat(runs)).curves()) == 4
    targets = [
        run.assign(**{column: name}) for run, name in zip(runs, ("BRD4", "BRD2"), strict=True)
    ]
    with pytest.raises(InputError, match=f'--by "{column}"'):
        read(pd.concat(targets))
