"""If these fail, results that users have stored no longer open as they were."""

import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit.models import MODELS
from hookfit.report import write_report
from hookfit.store import migration

STORED = Path(__file__).with_name("format-1")


@pytest.fixture(params=["as stored", "saved again"])
def reopen(request, tmp_path):
    def reopen(model):
        results = hookfit.load(STORED / model)
        return results if request.param == "as stored" else hookfit.load(results.save(tmp_path))

    return reopen


@pytest.mark.parametrize("model", ["screen", "paper"])
def test_draws_curves_ranks_and_wells_are_those_of_the_version_that_stored_them(reopen, model):
    results, expected = reopen(model), dict(np.load(STORED / f"{model}-expected.npz"))
    found = {
        "ranks": results.rank(alpha=0.3).table.mean_rank,
        "wells": results.assay.wells.response,
    }
    for name in results.posteriors():
        found |= {f"{name}/{k}": results.draws(name)[k] for k in ("dmax", "log10_dc50")}
        for fit in results.fits(name):
            found[f"{name}/curves in run {fit.curve.run}"] = fit.predict()[::20, ::8]
    assert found.keys() == expected.keys()
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], atol=1e-3, err_msg=name)


@pytest.mark.parametrize("table", ["summary", "runs", "variation", "drift", "plate_qc", "left_out"])
def test_tables_are_as_they_were_written(reopen, table):
    found = reopen("screen").tables()[table]
    texts = found.select_dtypes(exclude=["number", "bool"]).columns
    written = pd.read_csv(STORED / "screen" / f"{table}.csv", dtype=dict.fromkeys(texts, str))
    found, written = (
        t.reset_index(drop=True).fillna(dict.fromkeys(texts, "")) for t in (found, written)
    )
    assert_frame_equal(found[written.columns], written, check_dtype=False, rtol=1e-5)


def test_flags_become_data(reopen):
    results = reopen("screen")
    assert ["; ".join(flags) for flags in results.flags] == results.summary["flags"].tolist()
    hook, *_, plate = results.flags[0]
    assert (hook.kind, hook.figures["points"]) == ("hook", 54)
    assert (plate.kind, plate.runs) == ("plate_failed", ("2",))


def test_it_still_plots_and_reports_with_no_refit(tmp_path, fitted):
    results = hookfit.load(shutil.copytree(STORED / "screen", tmp_path / "old"))
    assert "log10_dc50" in results.fits("007")[0].to_arviz().posterior
    assert len(results.plot().axes) >= 3
    page = write_report(results).read_text("utf-8")
    assert all(name in page for name in results.summary.compound)
    assert_frame_equal(hookfit.load(tmp_path / "old").summary, results.summary)
    assert fitted == []


@pytest.mark.parametrize("name", migration.MODELS)
def test_every_field_of_every_model_has_its_value_for_old_fits(name):
    assert {field.name for field in fields(MODELS[name])} == migration.MODELS[name].keys()
