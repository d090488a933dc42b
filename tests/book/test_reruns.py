"""Every chapter that takes data, run on files unlike its own, must be true of them."""

import html
import re
from itertools import product
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from book.page import render_page
from hookfit.notebooks.execution import default_parameters
from hookfit.simulate import hill, ternary

pytestmark = pytest.mark.stan

ROOT = Path(__file__).parents[2]
CHAPTERS = [p for p in sorted(ROOT.glob("book/**/[!.]*.ipynb")) if "data" in default_parameters(p)]
QUICK = {"engine": "fast", "repeats": 3, "live_curves": 20, "draws": 500, "folds": 2}
DOSES_NM = 10_000 / 3.16 ** np.arange(10)
ODD_NAME = "*A*_[b](c) <i>$5$"

FLAT = hill(0, -7)
# More active compounds than one figure names, beside a target on which nothing is active.
CROWD = {("KIN1", f"CPD-{n:02}"): hill(95 - 3 * n, -8.5 + 0.15 * n) for n in range(1, 12)} | {
    ("KIN1", "007"): ternary(85, -6.9, 0.6, 2),
    ("KIN1", ODD_NAME): hill(95, -8.7),
    ("KIN1", "INERT"): FLAT,
    ("KIN1", "SHORT"): hill(90, -6),
    ("KIN2", "CPD-01"): FLAT,
    ("KIN2", "ONLY-KIN2"): FLAT,
}
SCREENS = {
    "crowd": CROWD,
    "none active": {("KIN1", name): FLAT for name in ("INERT-1", "INERT-2")},
    "one compound": {("KIN1", "ALONE"): hill(90, -7.5)},
}


def write_screen(path, effects):
    """Simulated wells in duplicate. SHORT has too few doses to be fitted."""
    rows = [(target, "DMSO", 0, 0) for target in dict.fromkeys(t for t, _ in effects)] * 16
    for (target, name), effect in effects.items():
        doses = DOSES_NM[:3] if name == "SHORT" else DOSES_NM
        rows += [(target, name, nm, -effect(np.log10(nm) - 9)) for nm in doses.repeat(2)]
    wells = pd.DataFrame(rows, columns=["target", "compound", "concentration_nM", "response"])
    wells["response"] += np.random.default_rng(1).normal(0, 3, len(wells))
    wells.to_csv(path, index=False)


@pytest.fixture(scope="module")
def kernel():
    """One for all the runs, since starting it and importing take longer than most of them."""
    manager = KernelManager()
    manager.start_kernel(cwd=str(ROOT))
    yield manager
    manager.shutdown_kernel(now=True)


def rerun(chapter, kernel, **parameters):
    quick = {name: QUICK[name] for name in default_parameters(chapter).keys() & QUICK}
    notebook = parameterize_notebook(load_notebook_node(str(chapter)), quick | parameters)
    notebook.cells.insert(1, nbformat.v4.new_code_cell("%reset -f"))
    client = NotebookClient(notebook, km=kernel)
    try:
        return client.execute()
    finally:
        client.kc.stop_channels()


def cases():
    """A chapter about one compound takes a single active one from the crowd, so needs no more."""
    for chapter, screen in product(CHAPTERS, SCREENS):
        if screen != "one compound" or "compound" not in default_parameters(chapter):
            yield pytest.param(chapter, screen, id=f"{chapter.stem}-{screen}")


@pytest.mark.parametrize(("chapter", "screen"), list(cases()))
def test_a_rerun_is_true_of_its_data(chapter, screen, kernel, tmp_path):
    write_screen(data := tmp_path / "wells.csv", SCREENS[screen])
    by = {"by": "target"} if screen == "crowd" else {}
    notebook = rerun(chapter, kernel, data=str(data), response="change", **by)
    (tmp_path / "page.html").write_text(page := render_page(notebook), encoding="utf-8")
    text = html.unescape(re.sub(r"(?s)<(script|style)>.*?</\1>|<[^>]*>", "", page))

    assert [name for _, name in SCREENS[screen] if name not in text] == []
    assert not re.findall(r"(?i).*(?:\b(?:nan|inf|nine)\b|<NA>|\{cite|Template\().*", text)
    assert str(tmp_path) not in page
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [o.text for o in outputs if o.get("name") == "stderr" and "Compiling" not in o.text]
    if by:
        assert "KIN2" in text
    if screen == "none active":
        assert not re.findall(r".*(?:comes first|best mean rank|does best|is number \d).*", text)
