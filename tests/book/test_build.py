"""The book's own configuration and extension, on a project of two small chapters."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import papermill
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import sync_playwright

from hookfit.notebooks.execution import default_parameters

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(ROOT.glob("book/**/[!.]*.ipynb"))

FIRST = """
import matplotlib.pyplot as plt
from book.common.display import show_figure
print("value", open("data/wells.csv").read(), "full", full)
plt.subplots(1, 3, figsize=(9, 3))
show_figure('Three "empty" panels.')
"""
SECOND = """
from hookfit import datasets
from hookfit.notebooks import start, unavailable
start()
try:
    print(datasets.fetch("toy.csv").read_text())
except datasets.DataUnavailable as error:
    unavailable(error, "Nothing is shown.")
"""
# Both the build and its kernels must know the toy data set.
SHA256 = hashlib.sha256(b"public").hexdigest()
REGISTER = f"""
from hookfit import datasets
datasets.REGISTRY["toy.csv"] = datasets.PublicFile("toy.csv", "{SHA256}")
def setup(app): pass
"""


class Project:
    def __init__(self, root):
        self.root = root
        for folder in ("_ext", "common"):
            shutil.copytree(ROOT / "book" / folder, root / "book" / folder)
        for file in ("references.bib", "page.py"):
            shutil.copy(ROOT / "book" / file, root / "book")
        config = (ROOT / "_config.yml").read_text()
        self.write("_config.yml", config.replace("extra_extensions: [", "extra_extensions: [toy, "))
        pages = "".join(
            f"  - file: {name}\n" for name in ("second", "manual/api", "manual/glossary")
        )
        self.write("_toc.yml", f"format: jb-book\nroot: first\nchapters:\n{pages}")
        self.write("manual/api.md", "# API\n\n```{py:function} hookfit.hook()\n```\n")
        self.write("manual/glossary.md", "# Glossary\n\n## Hook\n\nA rebound.\n")
        self.write("data/wells.csv", "17")
        self.write("book/_ext/toy.py", REGISTER)
        self.chapter("first", FIRST, parameters="full = False")
        self.chapter("second", "from book._ext import toy" + SECOND)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def chapter(self, name, code, text="$x^2$", parameters="seed = 1"):
        cells = [
            new_markdown_cell(f"# {name}\n\n{text}"),
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            new_code_cell(code),
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        self.write(f"{name}.ipynb", nbformat.writes(notebook))

    def build(self, passes=True, **env):
        """The chapters that ran."""
        own = {
            "HOOKFIT_DATA": str(self.root / ".public"),
            "HOOKFIT_DATA_URL": "file:///nowhere",
            "HOOKFIT_BOOK_PARAMETERS": "",
        }
        result = subprocess.run(
            ["jupyter-book", "build", "."],
            cwd=self.root,
            env=os.environ | own | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.console = result.stdout
        assert (result.returncode == 0) == passes, self.console
        return sorted(re.findall(r"Running (first|second)\b", self.console))

    def page(self, name):
        return (self.root / "_build" / "html" / f"{name}.html").read_text()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_chapter_is_rerun_when_its_inputs_change_and_only_then(project):
    assert project.build() == ["first", "second"]
    assert "value 17" in project.page("first")
    assert "NOTE second: Data not available" in project.console
    assert "Nothing is shown." in project.page("second")
    for script in re.findall(r'<script[^>]* src="([^"?]*)', project.page("first")):
        assert (project.root / "_build" / "html" / script).is_file()

    project.chapter("first", FIRST, text="New words.", parameters="full = False")
    assert project.build() == []
    assert "New words." in project.page("first")
    assert "NOTE second" in project.console

    project.write("data/wells.csv", "18")
    assert project.build() == ["first", "second"]
    assert "value 18" in project.page("first")

    project.write(".public/toy.csv", "public")
    assert project.build() == ["first", "second"]
    assert "Data not available" not in project.page("second")

    assert project.build(HOOKFIT_BOOK_PARAMETERS="{full: true}") == ["first"]
    assert "full True" in project.page("first")


@pytest.mark.browser
def test_a_book_on_disk_can_be_searched_saved_and_read_on_a_phone(project):
    project.build()
    site = project.root / "_build" / "html"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.goto(f"{(site / 'search.html').as_uri()}?q=hook")
        page.wait_for_selector("#search-results li:has-text('hookfit.hook')")
        assert page.locator("#search-results li").first.inner_text().startswith("Glossary")

        page.goto((site / "first.html").as_uri())
        page.click(".dropdown-download-buttons > button")
        with page.expect_download() as download:
            page.click(".btn-download-source-button")
        assert download.value.suggested_filename == "first.ipynb"
        assert download.value.path().read_bytes() == (project.root / "first.ipynb").read_bytes()

        wide = page.get_by_alt_text('Three "empty" panels.').bounding_box()
        page.set_viewport_size({"width": 390, "height": 800})
        page.reload()
        narrow = page.get_by_alt_text('Three "empty" panels.').bounding_box()
    assert wide["width"] > wide["height"]
    assert narrow["width"] < min(narrow["height"], 390)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('overflow')", "stderr was found"),
    ],
)
def test_a_fault_fails_every_build_until_it_is_mended(code, message, project):
    project.chapter("second", code)
    for _ in range(2):
        project.build(passes=False)
        assert message in project.console


def test_a_misspelt_book_parameter_fails_the_build(project):
    project.build(passes=False, HOOKFIT_BOOK_PARAMETERS="{ful: true}")
    assert "No chapter has a parameter called ful" in project.console


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_is_listed_parameterised_and_free_of_outputs(path):
    code = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert path.relative_to(ROOT).with_suffix("").as_posix() in (ROOT / "_toc.yml").read_text()
    assert not any(cell.outputs for cell in code)
    assert "parameters" in code[0].metadata.tags
    assert "start()" in code[1].source
    assert "provenance()" in code[-1].source
    # papermill's own reading of the cell, for --help-notebook, trips on "=" in a comment.
    assert set(papermill.inspect_notebook(path)) == set(default_parameters(path))
    # The performance page only shows a stored table, so a seed there would do nothing.
    assert path.stem == "performance" or "seed" in default_parameters(path)
    assert path.parent.name != "paper" or "full" in default_parameters(path)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_describes_its_figures_and_has_no_markup_that_only_the_book_can_show(path):
    source = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    assert "plt.show()" not in source
    assert not re.findall(r"\{[a-z:]+\}`\w.*", source)
