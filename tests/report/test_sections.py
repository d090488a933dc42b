import html
import re
from pathlib import Path

import numpy as np
import pytest

import hookfit
from hookfit.curves import Curve
from hookfit.errors import InputError
from hookfit.notebooks.execution import default_parameters
from hookfit.notebooks.parameters import read_parameters
from hookfit.report import NOTEBOOK, figures, sections
from hookfit.report.parameters import parameters_cell
from hookfit.report.view import ScreenView
from hookfit.simulate import hill

SECTIONS = sorted(set(sections.__all__) - {"assets", "open_screen", "options_in"})


def words(section):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", section.html)).split())


def whole(results):
    screen = ScreenView(results)
    text = " ".join(words(getattr(sections, name)(screen)) for name in SECTIONS)
    assert not re.search(r"\b(nan|None|inf)\b", re.sub("None (has|was)", "", text))
    return text


@pytest.fixture(scope="module")
def screen(results):
    return ScreenView(results)


def test_every_well_left_out_is_listed_with_its_reason(screen):
    assert re.search(r"<b>x</b> .* <u>fly.* 1 A05", words(sections.left_out(screen)))


def test_selectivity_shows_the_simulated_shift(screen):
    folds = re.findall(r"([0-9.]+)× [0-9.]+ to", words(sections.selectivity(screen)))
    assert len(folds) >= 8
    assert np.median([float(fold) for fold in folds]) == pytest.approx(10**0.65, rel=0.2)


def test_runs_show_their_ratio_drift_and_what_one_run_leaves_out(screen):
    text = words(sections.runs(screen))
    for phrase in ("Minimum significant ratio", "Reference drift", "Run 2", "only for target {t}"):
        assert phrase in text


def test_what_needs_a_look_says_why_and_what_to_do(screen):
    text = words(sections.attention(screen))
    assert "DC50 is below the lowest dose Test lower doses" in text
    assert "too few doses (2; at least 4 are needed)" in text


def test_provenance_has_the_command_hashes_seed_and_scale(screen, results):
    text = words(sections.provenance(screen))
    for fact in ("hookfit report 'a <b>.csv'", "seed = 1", "numpy", results.assay.scale):
        assert fact in text
    assert all(digest in text for digest in results.assay.inputs.values())


def test_twins_are_too_close_to_call_and_worth_a_retest(make_wells):
    wells = make_wells({"a": hill(80, -8)})
    twin = wells.replace({"compound": {"a": "b"}}).assign(plate="other")
    screen = ScreenView(hookfit.fit(wells, twin, response="change", jobs=1))
    assert "but it is close" in words(sections.overview(screen))
    assert len(re.findall("chance of being the best", words(sections.retest(screen)))) == 2


def test_one_compound(make_wells):
    text = whole(hookfit.fit(make_wells({"a": hill(80, -8)}), response="change"))
    assert "a is active" in text
    assert "One run only" in text
    assert text.count("Chance best") == 1  # among the terms


def test_nothing_active_names_no_winner(make_wells):
    text = whole(hookfit.fit(make_wells(dict.fromkeys("abc", hill(0, -8))), response="change"))
    assert "No compound is clearly active" in text
    assert "ranks first" not in text


def test_a_rising_assay_never_says_dc50_or_dmax(make_wells):
    wells = make_wells({"a": hill(-400, -8), "b": hill(-90, -4.8), "c": hill(-90, -11)})
    text = whole(hookfit.fit(wells, response="change", direction="up", jobs=1))
    assert "EC50" in text
    assert not re.search("DC50|Dmax", text)


def test_curves_that_all_failed_keep_their_reasons():
    curves = [Curve("empty", [], []), Curve("one", [-8], [-5]), Curve("nan", [-8], [np.nan])]
    text = " ".join(words(getattr(sections, n)(ScreenView(hookfit.fit(curves)))) for n in SECTIONS)
    assert "No curve could be fitted" in text
    assert "not a finite number" in text


def test_many_groups_get_a_table_of_leaders_and_a_menu(make_wells, monkeypatch):
    monkeypatch.setattr(figures, "_draw", lambda *_: [(n, n, figures.Figure()) for n in names])
    names = ["potency-depth", "rank-probabilities", "alpha"]
    effects = {"weak": hill(50, -6), "strong": hill(90, -8)}
    parts = [make_wells(effects, n, line=f"L{n % 3}", time=f"{n // 3} h") for n in range(6)]
    screen = ScreenView(hookfit.fit(*parts, response="change", by=["line", "time"], jobs=1))
    assert words(sections.overview(screen)).count("strong") == 6
    assert sections.comparison(screen).html.count("<option") == 6
    assert sections.selectivity(screen).html.count(">strong</a>") == 6


def test_every_group_of_very_many_gets_its_figures(make_wells, monkeypatch):
    monkeypatch.setattr(figures, "one_plot", lambda *_, **__: None)
    monkeypatch.setattr(figures, "slide", lambda *_: "")
    effects = {"weak": hill(50, -6), "strong": hill(90, -8)}
    parts = [make_wells(effects, seed, line=f"L{seed}") for seed in range(50)]
    screen = ScreenView(hookfit.fit(*parts, response="change", by="line", jobs=1))
    assert sections.comparison(screen).html.count("<article") == 50


def test_options_are_refused_with_stored_results(results):
    with pytest.raises(InputError, match="alpha would have no effect"):
        sections.open_screen(str(results.folder), None, alpha=0, unit="")


def test_the_notebook_takes_every_option():
    """If this fails, run `python -m hookfit.report.parameters`."""
    assert default_parameters(NOTEBOOK) == read_parameters(parameters_cell())


def test_the_manual_explains_every_column(results):
    manual = Path(__file__).parents[2] / "book" / "manual" / "results.md"
    explained = set(re.findall(r"`(\w+)`", manual.read_text(encoding="utf-8")))
    columns = {re.sub("_(lo|hi)$", "", name) for name in (*results.summary, *results.runs)}
    assert columns - explained == set(results.by)


def test_troubles_with_the_whole_screen_come_first(make_wells):
    wells = make_wells({"a": hill(-80, -8), "b": hill(80, -8)})
    text = words(sections.overview(ScreenView(hookfit.fit(wells, response="change", curve="mean"))))
    assert "1 curve moved against the assay's direction" in text
    assert "Intervals are too narrow" in text


def test_figures_never_replace_a_users_files(screen, tmp_path):
    (tmp_path / "alpha.png").write_text("mine")
    with pytest.raises(InputError, match="already holds files"):
        sections.comparison(screen, tmp_path)
