"""The manual's examples, run as they are printed, up to the point where fitting would start."""

import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import hookfit
from hookfit.assay import read
from hookfit.assay.cells.limits import LIMITS
from hookfit.cli import app
from hookfit.errors import InputError

MANUAL = Path(__file__).parents[2] / "book" / "manual"


def assays_of(page, bench, monkeypatch):
    """Write the page's files, and read the input of each command or piece of Python."""
    text = (MANUAL / page).read_text(encoding="utf-8")
    for name, content in re.findall(r":caption: (\S+)\n(.*?)```", text, re.DOTALL):
        bench.text(name, content)
    assays = {}

    def stop_after_reading(*files, out, **options):
        keywords = inspect.signature(read).parameters
        assays[out.name] = read(*files, **{k: v for k, v in options.items() if k in keywords})
        raise SystemExit(0)

    monkeypatch.setattr(hookfit, "fit", stop_after_reading)
    for kind, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if kind == "python":
            exec(code, names := {})
            assays["python"] = names["assay"]
            continue
        for line in code.replace("\\\n", " ").splitlines():
            result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
            assert result.exit_code == 0, result.output
    return assays


@pytest.mark.parametrize(("page", "examples"), [("input.md", 6), ("plates.md", 5)])
def test_every_example_holds_the_same_wells(bench, monkeypatch, page, examples):
    assays = assays_of(page, bench, monkeypatch)
    assert len(assays) == examples
    for name, assay in assays.items():
        (curve,) = assay.curves()
        expected = [-9, -5, -52, -45, -88, -85, -73, -69]
        if name == "out-exclude":
            expected.remove(-85)
        assert (curve.response.tolist(), curve.controls.tolist()) == (expected, [-2, 2]), name
        assert curve.doses.tolist() == [-9, -8, -7, -6]
        assert curve.compound == "CPD-1"


def test_the_limits_are_those_stated():
    stated = (MANUAL / "input.md").read_text(encoding="utf-8").partition("## Limits")[2]
    for what, limit in LIMITS.items():
        assert (f"{limit // 2**20} MiB" if what == "bytes" else f" {limit:,}") in stated


def test_public_data(bench, monkeypatch, public_data):
    for folder in public_data.iterdir():
        (bench.folder / folder.name).symlink_to(folder)
    assays = assays_of("public-data.md", bench, monkeypatch)
    curves = {name: assay.curves() for name, assay in assays.items()}
    (paper,) = curves["out-paper"]
    assert (len(paper.doses), len(paper.response), len(paper.controls)) == (12, 24, 64)
    assert len({curve.group for curve in curves["python"]}) == 17
    assert len({curve.compound for curve in curves["python"]}) == 144
    assert [len(curve.doses) for curve in curves["out-ncats"]] == [11] * 1382
    assert (len(assays["out-toxcast"].wells), len(assays["out-toxcast"].qc)) == (53_608, 436)
    assert len(assays["out-clariostar"].wells) == 6 * 48
    assert [curve.run for curve in curves["out-envision"]] == ["1", "2"]
    assert (assays["out-struck"].wells.left_out == "struck out").sum() == 3
    assert all(np.isfinite(c.response).all() for found in curves.values() for c in found)
    for name, cause in (("x_error_y_sdn", "means"), ("comma_decimal", "not an XY table")):
        with pytest.raises(InputError, match=cause):
            read(public_data / "prism" / f"{name}.pzfx", unit="uM")


def test_the_advice_for_pandas_keeps_names(bench):
    (line,) = re.findall(r"pd\.read_csv\(.*", (MANUAL / "input.md").read_text(encoding="utf-8"))
    bench.text("bret.csv", "compound,donor\nNA,1\n007,2\n")
    assert eval(line, {"pd": pd}).compound.tolist() == ["NA", "007"]
