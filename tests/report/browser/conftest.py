"""The report as its reader gets it: unzipped somewhere else, in Chromium, with no network."""

import shutil

import pytest


@pytest.fixture(scope="session")
def sent(report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sent")
    shutil.unpack_archive(shutil.make_archive(folder / "sent", "zip", report.parent), folder / "in")
    return folder / "in" / "index.html"


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    sync_api.expect.set_options(timeout=30_000)
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report. A request for any other file, a console error or a dialog fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(file, anchor=""):
        page, own = context.new_page(), (file.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri() + anchor)
        page.wait_for_selector("#ranking .dataTable")
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def page(visit, sent):
    return visit(sent)


@pytest.fixture
def column():
    """The first line of each cell under a heading of the ranking."""

    def read(page, heading):
        cells = page.locator(f'#ranking td[data-label="{heading}"]')
        return [text.split("\n")[0] for text in cells.all_inner_texts()]

    return read


@pytest.fixture
def save():
    """Press a button, and return the file that the page saves."""

    def press(button, folder):
        with button.page.expect_download() as started:
            button.press("Enter")
        started.value.save_as(file := folder / started.value.suggested_filename)
        return file

    return press
