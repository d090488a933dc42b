"""Nothing is cut off: at a desk, on a phone, or on paper."""

import pytest

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect

A4 = 718
CUT_OFF = """() => [...document.querySelectorAll("main :is(td, th, svg, img, select, input, dd)")]
    .filter((part) => part.checkVisibility())
    .filter((part) => {
        const frame = part.closest(".listing, article, main").getBoundingClientRect();
        return part.getBoundingClientRect().right > Math.min(frame.right, innerWidth) + 1;
    })
    .map((part) => part.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize(
    ("media", "width"),
    [("screen", 1340), ("screen", 1000), ("screen", 760), ("screen", 360), ("print", A4)],
)
def test_every_cell_figure_and_control_is_within_the_page(page, media, width):
    for tool in page.locator(".tools summary").all():
        tool.click()
    expect(page.locator(".overlay svg")).to_be_visible()
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator('#ranking td[data-label="Flags"]').first).to_be_visible()


def test_paper_gets_every_row_of_a_paged_table(page):
    rows = page.locator("#selectivity tbody tr")
    expect(rows).to_have_count(12)
    page.evaluate("""addEventListener("beforeprint", () => {
        window.printed = document.querySelectorAll("#selectivity tbody tr").length;
    })""")
    page.pdf()
    assert page.evaluate("window.printed") == 50
    expect(rows).to_have_count(12)
