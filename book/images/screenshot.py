"""Remake report.png from the simulated example: python book/images/screenshot.py"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import hookfit
from hookfit import examples
from hookfit.report import write_report

LABEL = "document.querySelector('h1').append(' (simulated data)')"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = write_report(hookfit.fit(examples.path("screen"), reference="SIM-REF", out=folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1340, "height": 720}, offline=True)
        page.goto(report.as_uri())
        page.wait_for_selector("#ranking .dataTable")
        page.evaluate(LABEL)
        picture = Image.open(io.BytesIO(page.screenshot()))
    small = picture.convert("RGB").quantize(
        256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    )
    small.save(Path(__file__).with_name("report.png"), optimize=True)


if __name__ == "__main__":
    main()
