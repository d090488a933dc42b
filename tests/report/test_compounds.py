"""A compound's view: the user's own columns, its structure, and its viability."""

import base64
import gzip
import json
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import hookfit
from hookfit.report import sections, structures
from hookfit.report.filters import filters
from hookfit.report.view import ScreenView

SAMPLES = Path(__file__).parents[1] / "assay" / "wells" / "simulated"


@pytest.fixture(scope="module")
def weeks():
    return ScreenView(hookfit.fit(SAMPLES / "week?.csv", reference="A-1", jobs=1))


def test_annotations_are_filters_with_each_rows_own_value(weeks):
    found = filters(weeks)
    labels = [facet.label for facet in found.facets]
    values = json.loads(gzip.decompress(base64.b64decode(found.packed)))["facets"]
    for name in ("batch", "series", "SMILES"):
        assert values[labels.index(name)] == [[text] for text in weeks.results.summary[name]]


def test_no_batch_of_the_reference_is_a_contender(weeks):
    (group,) = weeks.groups
    is_reference = (weeks.results.summary["compound"] == "A-1").to_numpy()
    assert is_reference.sum() == 2
    np.testing.assert_array_equal(np.isnan(group.standing().p_best), is_reference)


def test_structures_are_drawn_where_they_can_be(weeks, monkeypatch, capfd):
    pytest.importorskip("rdkit")
    assert sections.compounds(weeks).html.count('alt="Structure"') == len(weeks.rows)
    hexane = unquote(structures.structure({"Canonical SMILES": "CCCCCC"}))
    assert len(set(re.findall(r"bond-\d+", hexane))) == 5
    assert structures.structure({"SMILES": "n/a <b>"}) == ""
    assert capfd.readouterr().err == ""
    monkeypatch.setattr(structures, "find_spec", lambda name: None)
    assert 'alt="Structure"' not in sections.compounds(weeks).html


def test_viability_is_drawn_on_the_curve_in_the_page_and_from_python():
    results = hookfit.fit(SAMPLES / "viability-columns.csv", viability="CTF", jobs=1)
    cards = sections.compounds(ScreenView(results)).html.split("<article")
    for name, last in (("DEG-1", 0), ("TOX-1", -95)):  # simulated: only the second kills
        (card,) = (card for card in cards if f"<h3>{name}</h3>" in card)
        level = {n: float(y) - 4 for y, n in re.findall(r'y="([\d.]+)"[^>]*>(0|−100)<', card)}
        height = float(re.search(r'stroke-dasharray[^>]*,([\d.]+)"', card)[1])
        drawn = -100 * (height - level["0"]) / (level["−100"] - level["0"])
        assert drawn == pytest.approx(last, abs=15)
        (line,) = (a for a in results.plot(name).axes[0].lines if "Viability" in a.get_label())
        assert line.get_ydata()[-1] == pytest.approx(drawn, abs=0.5)
    assert "CC50" in card
