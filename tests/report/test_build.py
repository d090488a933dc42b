import re
import subprocess
import sys

import nbformat
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

import hookfit
from hookfit.errors import InputError
from hookfit.report import NOTEBOOK, build, write_report
from hookfit.report.workbook import _write_sheet
from hookfit.simulate import hill


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_page_was_made_by_papermill_and_names_no_local_folder(report, results):
    executed = report.with_name("report.ipynb")
    assert nbformat.read(executed, 4).metadata.papermill.exception is None
    assert results.folder.parent.name not in report.read_text(encoding="utf-8")
    assert results.folder.parent.name not in executed.read_text(encoding="utf-8")


def test_figures_for_slides_have_safe_names(report, results):
    names = [file.name for file in (results.folder / "figures").iterdir()]
    assert len(names) == 2 * 5 * 2
    assert all(re.fullmatch(r"0[12][-A-Za-z]+\.(png|svg)", name) for name in names)


def test_the_figures_and_summary_travel_with_the_page(report, results):
    for file in (*results.folder.glob("figures/*"), results.folder / "summary.csv"):
        assert (report.parent / file.relative_to(results.folder)).read_bytes() == file.read_bytes()


def test_a_section_with_nothing_to_say_is_in_neither_the_menu_nor_the_page(make_wells, tmp_path):
    results = hookfit.fit(make_wells({"a": hill(80, -8)}), response="change", out=tmp_path)
    page = write_report(results).read_text(encoding="utf-8")
    menu = re.findall(r'<li><a href="#([\w-]+)">', page)
    assert menu == re.findall(r'<section id="([\w-]+)">', page)
    assert {"ranking", "compounds", "plate-qc"} < set(menu)
    assert not {"selectivity", "wells-left-out", "potency-depth-and-rank"} & set(menu)


def test_the_workbook_holds_the_summary_and_no_formula_or_link(report, results):
    workbook = openpyxl.load_workbook(results.folder / "results.xlsx")
    heading, *rows = workbook.worksheets[0].values
    summary = pd.DataFrame(rows, columns=heading)
    assert summary["compound"].tolist() == results.summary["compound"].tolist()
    pd.testing.assert_series_equal(summary["dc50_nm"], results.summary["dc50_nm"], rtol=1e-5)
    assert {"runs", "selectivity", "plate_qc", "left_out", "wells"} < set(workbook.sheetnames)
    cells = [cell for sheet in workbook for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1))
@example("<r>a & b</r>")
@example("{=1+1}")
def test_any_text_survives_a_sheet(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.xlsx"
    with Workbook(path, {"constant_memory": True}) as workbook:
        _write_sheet(workbook, "a", pd.DataFrame({text: [text]}))
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_name("a", load_merged_cells=False)
    assert sheet.to_python() == [[text], [text]]


def test_a_failed_build_leaves_the_earlier_report(report, results, monkeypatch, tmp_path):
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells[2:] = [nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(notebook, tmp_path / "report.ipynb")
    monkeypatch.setattr(build, "NOTEBOOK", tmp_path / "report.ipynb")
    before = contents(results.folder)
    with pytest.raises(ZeroDivisionError):
        write_report(results)
    assert contents(results.folder) == before


def test_someone_elses_workbook_is_never_replaced(make_wells, tmp_path):
    results = hookfit.fit(make_wells({"a": hill(80, -8)}), response="change")
    with pytest.raises(InputError, match="out="):
        write_report(results)
    results.save(tmp_path)
    (tmp_path / "results.xlsx").write_text("mine")
    with pytest.raises(InputError, match="not written by hookfit"):
        write_report(results)
    assert (tmp_path / "results.xlsx").read_text() == "mine"
    assert not (tmp_path / "report").exists()


def papermill(folder, *parameters):
    command = [sys.executable, "-m", "papermill", NOTEBOOK, "out.ipynb", *parameters]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_plain_papermill_reports_on_a_users_files(make_wells, tmp_path):
    for name in ("first", "second"):
        wells = make_wells({f"my {name}": hill(80, -8)}).assign(plate=name)
        wells.to_csv(tmp_path / f"{name}.csv", index=False)
    done = papermill(tmp_path, "-p", "data", "*.csv", "-p", "response", "change")
    assert done.returncode == 0, done.stderr
    assert all(
        name in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
        for name in ("my first", "my second")
    )


def test_a_misspelt_parameter_never_reports_on_the_example(tmp_path):
    done = papermill(tmp_path, "-p", "dta", "mine.csv")
    assert done.returncode != 0
    assert "Did you mean 'data'" in done.stderr
