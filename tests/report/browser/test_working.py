"""Ranking anew, filtering, overlaying and saving, each checked against the library."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from hookfit.wording import format_chance

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect


def expect_names(page, names):
    expect(page.locator("#ranking td.name")).to_have_text(list(names))


def test_the_tools_are_folded_away_until_asked_for(page):
    controls = page.locator("#ranking :is(input, select, button):visible")
    expect(controls).to_have_count(1)  # the menu of groups
    expect(page.locator(".marking")).to_be_hidden()


@pytest.mark.parametrize(("keys", "alpha", "floor"), [("Home", 0, 90), ("ArrowLeft", 0.25, 0)])
def test_another_weight_and_floor_give_the_librarys_ranks(
    page, column, results, keys, alpha, floor
):
    page.get_by_text("Rank differently").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press(keys)
    page.get_by_label("Floor on Dmax").select_option(str(floor))
    options = f"--alpha {alpha}" + (f" --min-dmax {floor}" if floor else "")
    expect(page.locator(".changed code")).to_have_text(options)

    names, spans, best, better = [], [], [], []
    for group in results.groups:
        ranking = results.rank(alpha=alpha, min_dmax=floor, **group)
        ranks = dict(zip(ranking.compounds, ranking.ranks, strict=True))
        reference = ranks.pop(results.reference)
        first = np.min(list(ranks.values()), axis=0)
        for row in ranking.table.itertuples():
            own, is_range = ranks.get(row.compound), row.rank_lo < row.rank_hi
            spans.append(
                f"{row.rank} {row.rank_lo} to {row.rank_hi}" if is_range else str(row.rank)
            )
            best.append("" if own is None else format_chance(np.mean(own == first)))
            better.append("reference" if own is None else format_chance(np.mean(own < reference)))
        names += [*ranking.compounds, "few"]
        for of_the_failed in (spans, best, better):
            of_the_failed.append("")
    assert floor == 0 or names != results.summary["compound"].tolist()
    expect_names(page, names)
    expect(page.locator("#ranking td.rank")).to_have_text(spans)
    assert column(page, "Chance best") == best
    assert column(page, "Beats reference") == better

    page.get_by_role("button", name="Reset").press("Enter")
    expect_names(page, results.summary["compound"])
    expect(page.locator(".changed")).to_be_hidden()


def test_filters_keep_the_rows_that_are_known_to_pass(page, results):
    page.get_by_text("Filter", exact=True).click()
    summary, form = results.summary, page.locator(".filters")
    bounded = summary.query("dc50_qualifier == '>'")
    assert len(bounded)
    for label, value, kept in [
        ("Call", "inactive", summary["status"] == "inactive"),
        ("Flag", "below the lowest dose", summary["dc50_qualifier"] == "<"),
        ("Flag", "no flag", summary["flags"] == ""),
        ("Show", "target {t}", summary["target"] == "{t}"),
        ("DC50 at most", "50", summary["dc50_nm"] <= 50),
        ("DC50 at most", "1e6", summary["dc50_nm"].notna() & ~summary.index.isin(bounded.index)),
        ("Dmax at least", "85", summary["dmax"] >= 85),
    ]:
        control = form.get_by_label(label).first
        control.fill(value) if " at " in label else control.select_option(value)
        assert 0 < kept.sum() < len(summary)
        expect_names(page, summary["compound"][kept])
        expect(form.locator("output")).to_have_text(f"{kept.sum()} of {len(summary)} shown")
        form.get_by_role("button", name="Show all").click()
        expect_names(page, summary["compound"])


def test_an_overlay_has_the_reference_and_the_fitted_curves(page, results, save, tmp_path):
    page.get_by_text("Overlay curves").press("Enter")
    names, target = page.locator(".overlay li b"), results.groups[0]["target"]
    leader = results.summary["compound"].iloc[0]
    expect(names).to_have_text([f"{name} · {target}" for name in (leader, results.reference)])
    page.locator(".overlay .clear").click()
    expect(names).to_have_count(0)
    page.get_by_label("Overlay SIM-3, {t}").press("Space")
    expect(names).to_have_text(["SIM-3 · {t}", f"{results.reference} · {{t}}"])

    drawing = ElementTree.parse(save(page.locator(".overlay [value=svg]"), tmp_path))
    level = {text.text: float(text.get("y", 0)) - 4 for text in drawing.findall(".//{*}text")}
    ours, other, *_ = drawing.findall(".//{*}path[@class='median']")
    heights = np.array([point.split(",")[1] for point in ours.get("d").split()], float)
    drawn = -100 * (heights - level["0"]) / (level["−100"] - level["0"])
    (fit,) = results.fits("SIM-3", target="{t}")
    assert drawn == pytest.approx(np.median(fit.predict(fit.curve.grid(len(drawn))), 0), abs=1.5)
    assert ours.get("stroke") != other.get("stroke")


def test_a_compound_is_overlaid_across_its_conditions(page, results):
    row = page.locator("#selectivity tbody tr").nth(4)
    name = row.locator(".name").inner_text()
    row.get_by_role("button").press("Enter")
    conditions = [f"{name} · {group['target']}" for group in results.groups]
    expect(page.locator(".conditions li b")).to_have_text(conditions)
    expect(page.locator(".conditions svg > .median")).to_have_count(3)  # one has two runs


def test_any_compounds_figure_can_be_saved(page, save, tmp_path):
    page.locator("#ranking td.name").get_by_text("<b>x</b>").last.click()
    card = page.locator("#compounds article:visible")
    expect(card.locator("header")).to_contain_text("target {t}")
    drawing = ElementTree.parse(save(card.locator("[value=svg]"), tmp_path))
    texts = [text.text for text in drawing.findall(".//{*}text")]
    assert "<b>x</b> · {t}" in texts
    assert any(text.startswith("Dmax") for text in texts)
    assert len(drawing.findall(".//{*}circle")) == 20
    for button in (card.locator("[value=png]"), page.locator("figure [value=png]").first):
        pixels = imread(save(button, tmp_path))
        assert pixels.shape[1] > 1500
        assert 0.01 < np.mean(pixels[..., :3].min(axis=2) < 0.9) < 0.5
