"""Prism's two formats, its excluded values and its stand-in for zero."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from hookfit.assay import read
from hookfit.errors import InputError

SIMULATED = Path(__file__).parent / "simulated"


def project(bench, x, excluded=(), x_title="Dose (nM)"):
    """The bench's experiment as a .prism file, with a first row of vehicle at the X given."""
    vehicle = np.reshape(bench.vehicle, (2, 2))
    sets = [np.vstack([v, rows]) for v, rows in zip(vehicle, bench.remaining.values(), strict=True)]
    rows = [["", dose, *row] for dose, row in zip(x, np.hstack(sets), strict=True)]
    table = {"uid": "t", "format": "xy", "dataFormat": "y_replicates", "replicatesCount": 2}
    table |= {"rowTitlesDataSet": "r", "xDataSet": "x", "dataSets": list(bench.remaining)}
    marks = {"cellAttributes": [{"rows": span, "attributes": ["EXCLUDED"]} for span in excluded]}
    ranges = [{"range": "0", "replicate": {}}, {"range": "1~1", "replicate": marks}]
    members = {
        "document.json": {"sheets": {"data": ["s"]}},
        "data/sheets/s/sheet.json": {"title": "Run 1", "table": table},
        "data/sets/x.json": {"title": x_title, "replicates": [{}]},
        "data/sets/MZ1.json": {"title": {"string": "MZ1"}, "replicate ranges": ranges},
        "data/sets/007.json": {"title": "007", "replicates": [{}, {}]},
    }
    with ZipFile(path := bench.folder / "run.prism", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
        archive.writestr("data/tables/t/data.csv", "\n".join(",".join(map(str, r)) for r in rows))
    return path


def test_a_prism_project(bench):
    x = [0, *bench.doses_nm]
    curves = read(project(bench, x)).curves()
    bench.check(curves)
    struck = read(project(bench, x, excluded=["1~2", "5"])).left_out
    assert (set(struck.compound), sorted(struck.signal)) == ({"MZ1"}, [24.5, 77, 96.25])
    bench.text("bad.prism", "").write_bytes((bench.folder / "run.prism").read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged Prism file"):
        read("bad.prism")


def test_a_real_prism_project(public_data):
    path, options = (
        public_data / "prism-10" / "demo_dataset.prism",
        {"unit": "nM", "response": "signal"},
    )
    wells = read(path, sheet="XY: Entering replicate data", **options).wells
    assert wells.groupby("compound").size().tolist() == [18, 18]
    with pytest.raises(InputError, match="holds means"):
        read(path, sheet="Y SD", **options)


@pytest.mark.parametrize("is_log", [False, True])
def test_a_very_low_dose_stands_in_for_zero(bench, is_log):
    x, title = np.array([0.003, *bench.doses_nm]), "Dose (nM)"
    if is_log:
        x, title = (np.log10(x) - 9).round(7), "log[PROTAC], M"
    bench.check(read(project(bench, x, x_title=title)).curves())
    kept = read("run.prism", roles=f"{x[0]}=sample").curves()
    assert [len(curve.doses) for curve in kept] == [6, 6]


def test_the_end_of_an_even_series_is_a_dose(bench):
    curves = read(project(bench, 100.0 ** np.arange(-2, 4))).curves()
    assert [len(curve.doses) for curve in curves] == [6, 6]


def test_the_stand_in_gives_the_curve_of_a_true_zero():
    one, two = (read(SIMULATED / f"prism-zero-as-{x}.pzfx").curves()[0] for x in ("0", "minus-12"))
    for name in ("log10_conc", "response", "controls"):
        np.testing.assert_array_equal(getattr(one, name), getattr(two, name))


@pytest.mark.parametrize(
    ("spelling", "left_out"),
    [
        ('Excluded="1"', [140]),
        ('Excluded="true"', [140]),
        ('excluded="TRUE"', [140]),
        ('Excluded="0"', []),
    ],
)
def test_excluded_values(bench, spelling, left_out):
    text = (SIMULATED / "prism-excluded-true.pzfx").read_text().replace('Excluded="true"', spelling)
    assay = read(bench.text("p.pzfx", text), response="remaining")
    assert assay.left_out.signal.tolist() == left_out


def test_a_file_wrapped_in_a_style_sheet():
    (curve,) = read(SIMULATED / "prism-wrapped.pzfx").curves()
    assert (curve.compound, len(curve.response)) == ("KX-2", 18)
