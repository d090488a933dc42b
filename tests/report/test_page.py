"""The report as its reader gets it: unzipped somewhere else, in Chromium, with no network."""

import shutil

import pytest

pytestmark = pytest.mark.browser
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def sent(report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sent")
    shutil.unpack_archive(shutil.make_archive(folder / "sent", "zip", report.parent), folder / "in")
    return folder / "in" / "index.html"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, sent):
    """Every test fails on a request for any other file, a console error or a dialog."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda r: r.url.startswith((sent.as_uri(), "data:")) or faults.append(r.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.goto(sent.as_uri())
    page.wait_for_selector("#ranking .dataTable")
    yield page
    page.context.close()
    assert faults == []


def column(page, section, heading):
    headings = [text.strip() for text in page.locator(f"{section} thead th").all_inner_texts()]
    cells = page.locator(f"{section} tbody td:nth-child({headings.index(heading) + 1})")
    return [text.split("\n")[0] for text in cells.all_inner_texts()]


def nanomolar(text):
    *_, number, unit = text.split()
    return float(number) * {"pM": 1e-3, "nM": 1, "µM": 1e3}[unit]


def test_it_opens_on_the_decision(page, results):
    leaders = results.summary.query("rank == 1")["compound"].tolist()
    assert page.locator(".headline a").all_inner_texts() == leaders
    expect(page.locator("#ranking thead")).to_be_in_viewport()
    assert column(page, "#ranking", "Compound") == results.summary["compound"].tolist()
    assert page.locator("#ranking .thumbnail").count() == len(results.summary)


def test_doses_sort_as_numbers_across_units_and_bounds_with_blanks_last(page):
    for descending in (False, True):
        page.click("#ranking th:has-text('DC50')")
        expect(page.locator("#ranking th[aria-sort]")).to_have_attribute(
            "aria-sort", "descending" if descending else "ascending"
        )
        shown = column(page, "#ranking", "DC50")
        doses = [text for text in shown if text]
        assert {"<", ">", "pM", "nM", "µM"} <= set(" ".join(doses).split())
        assert shown[: len(doses)] == doses
        assert len(doses) < len(shown)
        values = [nanomolar(text) for text in doses]
        assert values == sorted(values, reverse=descending)


def test_names_sort_as_people_count(page):
    page.select_option("#ranking .groups select", index=1)
    page.click("#ranking th:has-text('Compound')")
    page.wait_for_selector("#ranking th[aria-sort]")
    names = [name for name in column(page, "#ranking", "Compound") if name.startswith("SIM")]
    assert names == [f"SIM-{n}" for n in range(14)]


def test_every_link_has_a_target(page, sent):
    links = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
    anchors = set(page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)")) | {"#"}
    assert len(links) > 100
    assert [link for link in links if link not in anchors] == ["results.xlsx", "summary.csv"]
    assert all((sent.parent / name).is_file() for name in ("results.xlsx", "summary.csv"))


def test_each_name_is_text_and_leads_to_its_own_view(page, hostile):
    view = page.locator("#compounds article:visible")
    for name in hostile:
        page.locator("#ranking td.name").get_by_text(name, exact=True).last.click()
        expect(view.locator("h3")).to_have_text(name)
        expect(view).to_be_in_viewport()
    expect(view.locator("circle")).to_have_count(20)
    assert page.locator("main u, main td b, main td i, main h3 *, img[src='x']").count() == 0


def test_views_can_be_stepped_through_and_linked_to(page, results):
    names, title = results.summary["compound"], page.locator("#compounds article:visible h3")
    page.click("#compounds button:has-text('Previous')")
    expect(title).to_have_text(names.iloc[-1])
    page.goto(f"{page.url}#compound-7")
    page.reload()
    expect(title).to_have_text(names.iloc[6])
    page.click("#compounds button:has-text('Next')")
    expect(title).to_have_text(names.iloc[7])


def test_a_plate_opens_its_heat_map(page):
    link = page.locator("#plate-qc td.name a").nth(5)
    link.click()
    expect(page.locator("#plate-qc article:visible h3")).to_have_text(link.inner_text())
    expect(page.locator("#plate-qc article:visible svg")).to_be_in_viewport()


def test_a_long_table_can_be_paged_and_searched(page):
    listing = page.locator("#selectivity")
    rows = listing.locator("tbody tr")
    expect(rows).to_have_count(10)
    listing.get_by_label("Next").click()
    expect(listing.locator(".dt-info")).to_have_text("11 to 20 of 25")
    assert listing.locator(".dt-paging").bounding_box()["x"] > listing.bounding_box()["x"]
    listing.locator("input[type=search]").fill("<b>")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("<b>x</b>")


def test_every_figure_is_drawn_and_nothing_overflows_the_page(page):
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == 8
    assert min(widths) > 0
    for width in (1280, 420):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
