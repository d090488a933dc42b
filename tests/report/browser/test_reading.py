"""What a reader sees, and finds by sorting, searching and following links."""

import pytest

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect


def nanomolar(text):
    *_, number, unit = text.split()
    return float(number) * {"pM": 1e-3, "nM": 1, "µM": 1e3}[unit]


def test_it_opens_on_the_decision(page, column, results):
    leaders = results.summary.query("rank == 1")["compound"].tolist()
    assert page.locator(".headline a").all_inner_texts() == leaders
    expect(page.locator("#ranking thead")).to_be_in_viewport()
    assert column(page, "Compound") == results.summary["compound"].tolist()
    assert page.locator("#ranking .thumbnail").count() == len(results.summary)


def test_doses_sort_as_numbers_across_units_and_bounds_with_blanks_last(page, column):
    for descending in (False, True):
        page.click("#ranking th:has-text('DC50')")
        expect(page.locator("#ranking th[aria-sort]")).to_have_attribute(
            "aria-sort", "descending" if descending else "ascending"
        )
        shown = column(page, "DC50")
        doses = [text for text in shown if text]
        assert {"<", ">", "pM", "nM", "µM"} <= set(" ".join(doses).split())
        assert shown[: len(doses)] == doses
        assert len(doses) < len(shown)
        values = [nanomolar(text) for text in doses]
        assert values == sorted(values, reverse=descending)


def test_names_sort_as_people_count(page, column):
    page.select_option(".filters select[data-facet='0']", index=1)
    expect(page.locator(".filters output")).to_contain_text("shown")
    page.click("#ranking th:has-text('Compound')")
    page.wait_for_selector("#ranking th[aria-sort]")
    names = [name for name in column(page, "Compound") if name.startswith("SIM")]
    assert names == [f"SIM-{n}" for n in range(14)]


def test_every_link_has_a_target(page, sent):
    links = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
    links = [link.partition("&well=")[0] for link in links]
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
    page.locator("#ranking td.name a").nth(6).click()
    page.reload()
    expect(title).to_have_text(names.iloc[6])
    page.click("#compounds button:has-text('Next')")
    expect(title).to_have_text(names.iloc[7])


@pytest.mark.parametrize(
    ("anchor", "group"),
    [
        ("#compound=SIM-3&target=%7Bt%7D", "{t}"),
        ("#compound=SIM-3&target={t}&time=6+h", "{t}"),
        ("#compound=SIM-3", "../$a$ <i>"),
    ],
)
def test_a_link_goes_by_name_even_if_the_groups_have_changed(visit, sent, anchor, group):
    view = visit(sent, anchor).locator("#compounds article:visible")
    expect(view.locator("h3")).to_have_text("SIM-3")
    expect(view.locator("header")).to_contain_text(f"target {group}")
    expect(view).to_be_in_viewport()


def test_a_plate_opens_its_heat_map(page):
    link = page.locator("#plate-qc td.name a").nth(5)
    link.click()
    expect(page.locator("#plate-qc article:visible h3")).to_have_text(link.inner_text())
    expect(page.locator("#plate-qc article:visible svg")).to_be_in_viewport()


def test_a_long_table_can_be_paged_and_searched(page):
    listing = page.locator("#selectivity")
    rows = listing.locator("tbody tr")
    expect(rows).to_have_count(12)
    listing.get_by_label("Next").click()
    expect(listing.locator(".dt-info")).to_have_text("13 to 24 of 50")
    assert listing.locator(".dt-paging").bounding_box()["x"] > listing.bounding_box()["x"]
    listing.locator("input[type=search]").fill("<b>")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text("<b>x</b>")


def test_every_figure_is_drawn(page):
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == 8
    assert min(widths) > 0
