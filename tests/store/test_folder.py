import errno
import json
import os
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import HookfitError, InputError, fitting
from hookfit.screening import parallel
from hookfit.simulate import simulate_curves
from hookfit.store import keys
from hookfit.store.folder import Folder

CURVES = [curve for _, curve in simulate_curves(1, seed=1, shapes=("sigmoid", "full hook", "flat"))]
STORED = Path(__file__).with_name("stored-result")


@pytest.fixture
def fitted(monkeypatch):
    """The compounds that have been fitted so far."""
    names, real = [], fitting.fit_curve

    def fit_curve(curve, settings):
        names.append(curve.compound)
        return real(curve, settings)

    monkeypatch.setattr(fitting, "fit_curve", fit_curve)
    return names


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_results_are_the_same_in_memory_stored_reloaded_and_copied(tmp_path, fitted):
    curves = [*CURVES, *(replace(curve, run="2") for curve in CURVES)]
    memory = hookfit.fit(curves)
    hookfit.fit(curves, out=tmp_path / "a")
    fitted.clear()
    memory.save(tmp_path / "b")
    hookfit.load(tmp_path / "a").save(tmp_path / "c")
    (tmp_path / "a").rename(tmp_path / "moved")
    for name in ("moved", "b", "c"):
        loaded = hookfit.load(tmp_path / name)
        for table, expected in memory.tables().items():
            assert_frame_equal(loaded.tables()[table], expected, check_exact=True)
        assert np.array_equal(loaded.rank(alpha=1).ranks, memory.rank(alpha=1).ranks)
        one, other = (found.fits(CURVES[1].compound)[1] for found in (loaded, memory))
        assert np.array_equal(one.predict(), other.predict())
    assert fitted == []


def test_the_assay_comes_back_as_it_was(tmp_path):
    first = CURVES[0]
    wells = pd.DataFrame(
        {"concentration_nM": 10 ** (first.log10_conc + 9), "response": first.response}
    )
    assay = hookfit.read(wells.assign(compound="NA", line="µ"), response="change", by="line")
    hookfit.fit(assay, out=tmp_path)
    loaded = hookfit.load(tmp_path).assay
    assert_frame_equal(loaded.wells, assay.wells, check_dtype=False, check_exact=True)
    assert_frame_equal(loaded.qc, assay.qc, check_dtype=False, check_column_type=False)
    assert (loaded.by, loaded.scale, loaded.inputs) == (assay.by, assay.scale, assay.inputs)


@pytest.mark.parametrize("earlier", [False, True])
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, fitted, earlier):
    monkeypatch.setitem(parallel.BATCH_CURVES, "fast", 1)
    hookfit.fit(CURVES, out=tmp_path / "clean")
    expected, real = (tmp_path / "clean/summary.csv").read_bytes(), os.replace
    for allowed in count():
        out, writes = tmp_path / str(allowed), count()
        old = earlier and hookfit.fit(CURVES[:1], out=out, seed=2)

        def failing(*paths, allowed=allowed, writes=writes):
            if next(writes) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            real(*paths)

        fitted.clear()
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            try:
                hookfit.fit(CURVES, out=out, overwrite=earlier)
                break
            except OSError:
                pass
        if old:
            assert_frame_equal(hookfit.load(out).rank().table, old.rank().table)
        else:
            with pytest.raises(InputError, match=r"not finished|no results"):
                hookfit.load(out)
        hookfit.fit(CURVES, out=out, overwrite=earlier)
        assert (out / "summary.csv").read_bytes() == expected
        assert len(fitted) <= len(CURVES) + 1
        assert len(list(out.glob("draws/*"))) == len(list(tmp_path.glob("clean/draws/*")))
    assert allowed > len(CURVES) + 3


@pytest.mark.parametrize(
    ("change", "refits"),
    [("data", 1), ("fit settings", 3), ("ranking options", 0), ("fitting code", 3)],
)
def test_changes_need_overwrite_and_refit_only_what_is_stale(
    tmp_path, monkeypatch, fitted, change, refits
):
    hookfit.fit(CURVES, out=tmp_path)
    before = contents(tmp_path)
    curves = list(CURVES)
    options = {"fit settings": {"seed": 2}, "ranking options": {"alpha": 1}}.get(change, {})
    if change == "data":
        curves[0] = replace(curves[0], controls=curves[0].controls[1:])
    if change == "fitting code":
        for module in (keys, hookfit.results.provenance, parallel, hookfit.screening.worker):
            monkeypatch.setattr(module, "code_digest", lambda: "another")
    with pytest.raises(InputError, match=f"different {change}\\."):
        hookfit.fit(curves, out=tmp_path, **options)
    assert contents(tmp_path) == before

    fitted.clear()
    replaced = hookfit.fit(curves, out=tmp_path, overwrite=True, **options)
    assert len(fitted) == refits
    assert_frame_equal(replaced.summary, hookfit.fit(curves, **options).summary, check_exact=True)


def test_all_code_that_a_fit_imports_is_in_its_key():
    package = Path(hookfit.__file__).parent
    hashed = {path for pattern in keys._FITTING_CODE for path in package.glob(pattern)}
    for path in hashed - {package / "worker.py", package / "flags.py"}:
        for line in path.read_text("utf-8").splitlines():
            if line.strip().startswith("from hookfit.") and "hookfit.errors" not in line:
                module = package.joinpath(*line.split()[1].split(".")[1:])
                assert {module.with_suffix(".py"), module / "__init__.py"} & hashed, line


@pytest.mark.parametrize("name", ["summary.csv", "runs.csv", "hookfit.json"])
def test_files_that_are_not_ours_are_never_replaced(tmp_path, fitted, name):
    (tmp_path / name).write_text("my own")
    with pytest.raises(InputError, match=name):
        hookfit.fit(CURVES, out=tmp_path, overwrite=True)
    assert (contents(tmp_path), fitted) == ({tmp_path / name: b"my own"}, [])


def test_an_edited_table_needs_overwrite(tmp_path):
    hookfit.fit(CURVES, out=tmp_path)
    (tmp_path / "summary.csv").write_text("with my notes")
    with pytest.raises(InputError, match="edited"):
        hookfit.fit(CURVES, out=tmp_path)
    hookfit.fit(CURVES, out=tmp_path, overwrite=True)
    assert (tmp_path / "summary.csv").read_text().startswith("compound,")


def test_added_files_go_with_their_results_and_others_stay(tmp_path):
    results = hookfit.fit(CURVES, out=tmp_path)
    with results.adding_files() as staging:
        (staging / "report").mkdir()
        (staging / "report/index.html").write_text("ours")
    (tmp_path / "report/notes.txt").write_text("theirs")
    hookfit.fit(CURVES, out=tmp_path)
    assert (tmp_path / "report/index.html").exists()
    hookfit.fit(CURVES, out=tmp_path, alpha=1, overwrite=True)
    assert [path.name for path in tmp_path.glob("report/*")] == ["notes.txt"]
    with pytest.raises(InputError, match="replaced"), results.adding_files():
        pass


def test_a_second_writer_is_turned_away(tmp_path):
    with Folder(tmp_path).writing(), pytest.raises(HookfitError, match="Another run"):
        hookfit.fit(CURVES, out=tmp_path)


@pytest.mark.parametrize("damage", ["cut", "flip", "delete"])
def test_damaged_draws_are_noticed_and_refitted(tmp_path, fitted, damage):
    expected = hookfit.fit(CURVES, out=tmp_path / "first").summary
    out = (tmp_path / "first").rename(tmp_path / "out")
    chunk = min(out.glob("draws/fits-*"))
    content = bytearray(chunk.read_bytes())
    content[-5000] ^= 1
    chunk.write_bytes(content[:5000] if damage == "cut" else content)
    if damage == "delete":
        chunk.unlink()
    with pytest.raises(HookfitError, match="missing or damaged"):
        hookfit.load(out).rank()
    fitted.clear()
    assert_frame_equal(hookfit.fit(CURVES, out=out).summary, expected, check_exact=True)
    assert 1 <= len(fitted) < len(CURVES)


def test_another_format_is_named(tmp_path):
    (tmp_path / "hookfit.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        hookfit.load(tmp_path)


def test_a_result_stored_in_this_format_still_opens(fitted):
    """If this fails, results that users have stored are unreadable too: raise FORMAT."""
    results = hookfit.load(STORED)
    written = pd.read_csv(STORED / "summary.csv", dtype={"compound": str})
    assert results.summary.compound.tolist() == written.compound.tolist()
    assert results.summary.dmax.tolist() == pytest.approx(written.dmax, rel=1e-5, nan_ok=True)
    assert results.rank(alpha=1).table.compound[0] == "simulated potent"
    assert results.rank(alpha=0).table.compound[0] == "simulated deep"
    (fit, _) = results.fits("simulated deep")
    assert np.median(fit.predict()[:, -1]) == pytest.approx(-95, abs=8)
    assert "log10_dc50" in fit.to_arviz().posterior
    assert len(results.plot().axes) >= 2
    assert fitted == []
