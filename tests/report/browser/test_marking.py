"""From a point on a curve to its well, and from marked wells to a refit without them."""

import shlex
import subprocess
import sys

import pandas as pd
import pytest

import hookfit
from hookfit.report import write_report
from hookfit.simulate import hill

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect


def test_a_point_leads_to_its_own_well_and_back(page, results):
    page.locator("#ranking td.name").get_by_text("SIM-2", exact=True).last.click()
    card = page.locator("#compounds article:visible")
    expect(card.locator("h3")).to_have_text("SIM-2")
    card.locator(".curve a").last.click()
    wells = results.assay.wells.query("compound == 'SIM-2' and target == '{t}'")
    well = wells.sort_values(["log10_conc", "response"], ascending=[False, True]).iloc[0]
    plate = page.locator("#plate-qc article:visible")
    expect(plate.locator("h3")).to_have_text(well["plate"])
    expect(plate.locator("output")).to_contain_text(f"{well['well']} SIM-2 · 10 µM")
    cursor = plate.locator(".cursor")
    expect(cursor).to_be_in_viewport()
    assert (cursor.get_attribute("x"), cursor.get_attribute("y")) == (
        str(int(well["well"][1:]) - 1),
        str(ord(well["well"][0]) - ord("A")),
    )
    plate.locator("output a").click()
    expect(card).to_be_in_viewport()


def test_wells_marked_by_keyboard_and_pointer_are_left_out_by_the_command_shown(
    visit, make_wells, save, tmp_path
):
    effects = {"a": hill(80, -8), "b": hill(60, -7)}
    runs = [make_wells(effects, run).assign(run=run, plate='=P "1",é') for run in (1, 2)]
    pd.concat(runs).to_csv(tmp_path / "wells.csv", index=False)
    (tmp_path / "old.csv").write_text("plate,run,wells,reason\nall,2,D3,a fly\n")
    options = {"response": "change", "exclude": tmp_path / "old.csv", "jobs": 1}
    results = hookfit.fit(tmp_path / "wells.csv", out=tmp_path / "out", **options)
    page = visit(write_report(results))

    page.locator("#ranking td.name a").first.press("Enter")
    expect(page.locator("#compounds article").first).to_be_focused()
    for key in ("Tab", "ArrowLeft", "Enter"):  # round to the last point, at the top dose
        page.keyboard.press(key)
    plate = page.locator("#plate-qc article:has(.cursor)")
    expect(plate.locator("output")).to_contain_text("11 a · 10 µM")
    run, row = plate.locator("header").inner_text()[-1], plate.locator("output").inner_text()[0]
    page.keyboard.press("ArrowLeft")
    expect(plate.locator("output")).to_contain_text(f"{row}10")
    page.keyboard.press("Enter")
    page.get_by_placeholder("Why?").fill('-a "bubble", maybe')

    image = plate.locator("image")
    image.scroll_into_view_if_needed()
    well = image.bounding_box()["width"] / 12
    for x, y in ((0.5, 2.5), (4.5, 2.5)):
        corner = image.bounding_box()
        page.mouse.click(corner["x"] + x * well, corner["y"] + y * well)
        plate.get_by_role("button", name="Mark to leave out").press("Enter")
    expect(plate.locator(".marked")).to_have_count(3)
    page.locator(".marking li button").last.click()
    expect(plate.locator(".marked")).to_have_count(2)

    save(page.locator(".save-marks"), results.folder)
    command = shlex.split(page.locator(".marking code").inner_text())
    done = subprocess.run([sys.executable, "-m", *command], cwd=results.folder, capture_output=True)
    assert done.returncode == 0, done.stderr
    left_out = hookfit.load(results.folder).assay.left_out
    assert set(left_out[["run", "well", "left_out"]].itertuples(index=False, name=None)) == {
        ("2", "D03", "excluded: a fly"),
        (run, f"{row}10", 'excluded: -a "bubble", maybe'),
        (run, "C01", "excluded: marked in the report"),
    }
