import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hookfit
from hookfit import HookfitError, InputError
from hookfit.models import MODELS
from hookfit.numerics.sources import source_with_imports
from hookfit.screening import parallel
from hookfit.settings import RunPriors
from hookfit.simulate import simulate_curves
from hookfit.store import keys
from hookfit.store.folder import Folder

CURVES = [curve for _, curve in simulate_curves(1, seed=1, shapes=("sigmoid", "full hook", "flat"))]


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
    code = """
import sys
from hookfit.curves import Curve
from hookfit.models import Screen
from hookfit.screening.worker import Settings, code_digest, fit_batch
curve = Curve("a", [-9, -8, -7, -6], [0, -10, -60, -80])
assert fit_batch({"a": (curve, Screen())}, Settings(), code_digest()).records
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("hookfit.")))
"""
    used = map(Path, subprocess.check_output([sys.executable, "-c", code], text=True).split())
    hashed = source_with_imports("hookfit.screening.worker")
    # Python runs a package's __init__.py on the way to its modules, whether it is needed or not.
    assert [p for p in used if p.stem != "__init__" and p.read_text("utf-8") not in hashed] == []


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


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_folder_whose_record_was_cut_short_is_mended_by_overwrite(tmp_path, fitted, kept):
    expected = hookfit.fit(CURVES, out=tmp_path).summary
    (tmp_path / "mine.txt").write_text("mine")
    record = tmp_path / "hookfit.json"
    record.write_bytes(record.read_bytes()[: int(kept * record.stat().st_size)])
    for attempt in (lambda: hookfit.load(tmp_path), lambda: hookfit.fit(CURVES, out=tmp_path)):
        with pytest.raises(InputError, match="--overwrite"):
            attempt()
    fitted.clear()
    hookfit.fit(CURVES, out=tmp_path, overwrite=True)
    assert_frame_equal(hookfit.load(tmp_path).summary, expected, check_exact=True)
    assert (fitted, (tmp_path / "mine.txt").read_text()) == ([], "mine")


@pytest.mark.parametrize("opened", ["before the run", "while it fits"])
def test_a_table_that_is_open_in_excel_is_named_and_nothing_is_lost(
    tmp_path, monkeypatch, fitted, opened
):
    earlier = hookfit.fit(CURVES, out=tmp_path).summary
    tables = {file: file.read_bytes() for file in tmp_path.glob("*.*") if file.suffix != ".json"}
    fitted.clear()
    real = Path.open

    def as_on_windows(path, mode="r", *rest, **more):
        is_open = path.name == "summary.csv" and (fitted or opened == "before the run")
        if is_open and mode == "r+b":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path, mode, *rest, **more)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", as_on_windows)
        with pytest.raises(InputError, match=r"summary\.csv .* open in Excel"):
            hookfit.fit(CURVES, out=tmp_path, seed=2, overwrite=True)
    assert {file: file.read_bytes() for file in tables} == tables
    assert_frame_equal(hookfit.load(tmp_path).summary, earlier)
    assert hookfit.fit(CURVES, out=tmp_path, seed=2, overwrite=True).settings.seed == 2
    assert len(fitted) == len(CURVES)


@pytest.mark.parametrize("model", ["screen", "paper"])
def test_a_change_of_defaults_leaves_stored_results_as_they_were(tmp_path, monkeypatch, model):
    curves = [*CURVES, *(replace(curve, run="2") for curve in CURVES)]
    name = CURVES[1].compound
    made = hookfit.fit(curves, out=tmp_path, model=model)
    curve, pooled = made.fits(name)[0].predict(), made.draws(name)["log10_dc50"]

    usual = MODELS[model]()
    other = replace(usual, eta_prior=usual.eta_prior[::-1], g_prior=usual.g_prior[::-1])
    monkeypatch.setitem(MODELS, model, lambda: other)
    monkeypatch.setitem(RunPriors.__init__.__kwdefaults__, "potency_sd", 1.0)
    loaded = hookfit.load(tmp_path)
    assert loaded.fits(name)[0].model == usual
    assert np.array_equal(loaded.fits(name)[0].predict(), curve)
    assert np.array_equal(loaded.draws(name)["log10_dc50"], pooled)
