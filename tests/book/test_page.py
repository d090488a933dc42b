import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from book.page import render_page
from hookfit import InputError
from hookfit.notebooks.prose import BANNER

TEXT = "# Title\n\nSee [the manual](../manual/input.md), [a paper](https://doi.org/1) and $x<1$."


def executed(*outputs, count=1):
    cell = new_code_cell(
        "data = '/home/me/wells.csv'", execution_count=count, outputs=list(outputs)
    )
    return new_notebook(cells=[new_markdown_cell(TEXT), cell])


def test_one_command_makes_a_page_with_its_notice_first_no_code_and_no_dead_links(tmp_path):
    notice = new_output("display_data", {"text/markdown": "> Simulated."}, metadata={BANNER: {}})
    table = new_output("display_data", {"text/html": "<table></table>", "text/plain": "plain"})
    nbformat.write(executed(table, notice), notebook := tmp_path / "out.ipynb")
    command = [sys.executable, "-m", "book.page", notebook]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    page = (tmp_path / "out.html").read_text(encoding="utf-8").partition("<script>")[0]
    order = [
        "<h1>Title",
        "Simulated.",
        "<a>the manual",
        '"https://doi.org/1"',
        r"\(x&lt;1\)",
        "<table>",
    ]
    assert sorted(order, key=page.index) == order
    assert "/home/me" not in page


def test_a_notebook_that_failed_or_never_ran_makes_no_page():
    with pytest.raises(InputError, match="has not been run"):
        render_page(executed(count=None))
    with pytest.raises(InputError, match="no unit"):
        render_page(
            executed(new_output("error", ename="InputError", evalue="no unit", traceback=[]))
        )
