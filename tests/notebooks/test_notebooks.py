import subprocess
import sys
from unittest.mock import patch

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hookfit import examples
from hookfit.errors import InputError
from hookfit.notebooks import NotebookError, as_text, one_compound, prose, run_notebook
from hookfit.notebooks.parameters import check_parameters, read_parameters

DEFAULTS = {"reference": "", "alpha": 0.5, "seed": 1, "full": False, "by": []}


@pytest.fixture
def notebook(tmp_path):
    cells = [
        new_markdown_cell("# Title\n\nIntroduction."),
        new_code_cell('data = ""\nseed = 1', metadata={"tags": ["parameters"]}),
        new_code_cell("from hookfit.notebooks import *\nstart()"),
        new_code_cell("seed = 1 / seed\nsimulated('All of it.')"),
        new_code_cell("provenance()"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = tmp_path / "{in}.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def test_plain_papermill_refuses_a_misspelt_parameter(notebook, tmp_path):
    notebook.rename(tmp_path / "in.ipynb")
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", "-p", "dta", "my.csv"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "no parameter 'dta'. Did you mean 'data'?" in result.stderr


def test_a_run_shows_its_banner_and_ends_with_its_parameters(notebook, tmp_path):
    (data := tmp_path / "wells.csv").touch()
    output = tmp_path / "new {x}" / "out.ipynb"
    run_notebook(notebook, output, {"seed": 4, "data": str(data)})
    *_, notice, last = (cell.get("outputs") for cell in nbformat.read(output, as_version=4).cells)
    assert notice[0].metadata[prose.BANNER]["text"] == "All of it."
    assert as_text("data = 'wells.csv', seed = 4") in last[0].data["text/markdown"]
    assert "numpy" in last[0].data["text/markdown"]


def test_a_failing_cell_is_named(notebook, tmp_path):
    with pytest.raises(NotebookError, match="cell 4: ZeroDivisionError"):
        run_notebook(notebook, tmp_path / "out.ipynb", {"seed": 0})


@pytest.mark.parametrize(
    ("passed", "message"),
    [
        ({"reference": 7}, "-r"),
        ({"full": "false"}, "True or False"),
        ({"seed": 1.5}, "whole number"),
        ({"alpha": "half"}, "a number"),
        ({"colour": 1}, "Its parameters are: reference, alpha"),
    ],
)
def test_a_wrong_parameter_is_refused(passed, message):
    with pytest.raises(InputError, match=message):
        check_parameters(passed, DEFAULTS)


def test_parameters_are_constants():
    assert read_parameters("a = [1, 1 / 2]  # why\nb: str = 'x'") == {"a": [1, 0.5], "b": "x"}
    with pytest.raises(InputError, match="b = a"):
        read_parameters("a = 1\nb = a + 1")


@given(st.lists(st.sampled_from([*"<>&$*_`{}[]()#|\\!=-:~", "b", "1.", "&amp;"]), min_size=1))
def test_text_stays_text_in_markdown(pieces):
    text = "".join(pieces)
    _, inline, _ = MarkdownIt().parse(as_text(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


@given(st.lists(st.sampled_from([*"<>&$*_`{}[]()#|\\!=-:~", "b", "1.", "&amp;"]), min_size=1))
def test_a_template_keeps_its_own_markup_and_shows_its_values_as_typed(pieces):
    name, inner, shown = "".join(pieces), t"*{-0.25:.1f}*", []
    with patch.object(prose, "_display", lambda markdown, _: shown.append(markdown)):
        prose.say(t"""
            {name} is {inner} and {name!r:>3}
        """)
    expected = f"<p>{escapeHtml(name)} is <em>-0.2</em> and {escapeHtml(repr(name))}</p>\n"
    assert MarkdownIt().render(shown[0]) == expected


def test_without_the_authors_data_a_chapter_says_so_and_simulates(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(prose, "_display", lambda text, metadata: shown.append(text))
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setenv("HOOKFIT_DATA", "")
    monkeypatch.setenv("HOOKFIT_DATA_URL", "file:///nowhere")
    curve, is_authors = one_compound()
    assert not is_authors
    assert "Simulated" in curve.compound
    assert "reproduces no published value" in shown[0]


def test_a_chapter_takes_the_compound_asked_for_or_refuses():
    data = str(examples.path("nine-compounds"))
    curve, is_authors = one_compound(data, compound="Compound 3", unit="")
    assert (curve.compound, len(curve.response), is_authors) == ("Compound 3", 72, False)
    with pytest.raises(InputError, match="It has 'Compound 1'"):
        one_compound(data, compound="3")
    with pytest.raises(InputError, match="name that file in data"):
        one_compound(controls="controls.csv")


def test_a_chapter_names_the_compounds_that_it_is_not_about(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(prose, "_display", lambda text, metadata: shown.append(text))
    doses = {"SHORT": 2, "A": 5, "B": 5}
    rows = [f"{name},{10**n},{-20 * n}" for name, count in doses.items() for n in range(count)]
    (data := tmp_path / "wells.csv").write_text("\n".join(["compound,dose_nM,response", *rows]))
    curve, _ = one_compound(str(data), response="change")
    assert curve.compound == "A"
    assert as_text("SHORT: too few doses") in shown[0]
    assert shown[1].endswith("set `compound` to B.")


def test_a_bound_at_the_start_of_a_line_is_no_quotation(monkeypatch):
    shown = []
    monkeypatch.setattr(prose, "_display", lambda markdown, _: shown.append(markdown))
    prose.say("The chance is\n> 99%.\n\n- DC50 is\n  > 1 µM.")
    page = MarkdownIt().render(shown[0])
    assert "blockquote" not in page
    assert page.count("&gt;") == 2
